// Package platform is the contract between the engine and the services that it
// posts to. A client speaks to one account and classifies its own errors. It
// never retries and never sees the ledger.
package platform

import (
	"context"
	"encoding/json"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

// A Sender is one account on one platform, for one run and one goroutine.
// Its errors are of type *Error.
type Sender interface {
	// Identify checks the credential and says whose it is. It succeeds before
	// any other method is called.
	Identify(ctx context.Context) (Identity, error)

	// Publish makes the handle's post public, with the content of p, which may
	// have been edited since Prepare. A Sender that is no Client gets no handle.
	Publish(ctx context.Context, h Handle, p post.Post) (Remote, error)
}

// A Client is a Sender whose posts can be read, and so are made exactly once.
type Client interface {
	Sender

	// List returns the account's posts, or an error if any page failed. An
	// article platform lists everything, drafts included, without the bodies.
	// A social platform goes back at least to since, or else returns what it
	// could read with an error whose cause is a CutShort.
	List(ctx context.Context, since time.Time) ([]Existing, error)

	// Prepare returns a handle by which p can be published and found again.
	// Nothing becomes public. attempt is the claim's random id.
	Prepare(ctx context.Context, p post.Post, attempt string) (Handle, error)

	// Find says what became of an attempt whose outcome is unknown. It only
	// reads, and uses nothing read before the call.
	Find(ctx context.Context, a Attempt) (Finding, error)
}

// An Updater can change a published post in place. An announcement keeps its pictures.
type Updater interface {
	Update(ctx context.Context, r Remote, p post.Post) (Remote, error)
}

// A Remover can take a post back: an announcement is deleted, and an article leaves
// public view with its text as it stands. A post that is gone already is no error.
type Remover interface {
	Remove(ctx context.Context, r Remote) error
}

// A Restorer can show an article again that Remove has hidden, with its text as it
// stands. One that is in view already is no error, and one that was deleted is Invalid.
type Restorer interface {
	Restore(ctx context.Context, r Remote) (Remote, error)
}

// A Locator stands in for a listing where there is none, for a post that is known by its address alone.
type Locator interface {
	// Locate returns the id in the address of one of this account's posts, or "".
	Locate(address string) string
}

// A Recreator has a Remove that deletes an article, so that it is restored by being written again
// under its old id. One that is there already is no error.
type Recreator interface {
	Recreate(ctx context.Context, r Remote, p post.Post) (Remote, error)
}

// A Reader shows a post as it stands, so that an edit made on the platform is
// not overwritten. Both methods give the same fields, rewritten in the same way.
type Reader interface {
	// Read returns nil if the platform does not show the post.
	Read(ctx context.Context, r Remote) (*post.Post, error)
	// Saved returns the post as the answer to the latest write showed it, once; or nil.
	Saved() *post.Post
}

// An Exporter can list an account's articles whole, with their bodies.
type Exporter interface {
	Export(ctx context.Context) ([]Existing, error)
}

// A Seeker has articles that List leaves out: hidden ones, or colleagues'.
type Seeker interface {
	// Seek returns, whole, the articles at the addresses that posts with those titles and slugs would get.
	Seek(ctx context.Context, posts []post.Post) ([]Existing, error)
}

// A Drafter can change the draft behind a handle without publishing it.
type Drafter interface {
	Redraft(ctx context.Context, h Handle, p post.Post) (Handle, error)
	// DraftID returns the id under which List gives the handle's draft.
	DraftID(h Handle) string
}

// A Mailer has a Publish that also mails a post that has Mail set, at most once for each handle.
// No other call sends mail.
type Mailer interface {
	// Mailed reports whether the latest answer that showed the post said that it has been mailed.
	Mailed(r Remote) bool
}

// A Stager has harmless, repeatable work to do before a post is sent, such as
// uploading images. It runs ahead of the claim, so it may take its time. The
// returned post is the one that is sent; notes are shown to the author.
type Stager interface {
	Stage(ctx context.Context, p post.Post, cache Cache) (staged post.Post, notes []string, err error)
}

// A Pacer has to wait before a write: for a rate limit, or for the platform to
// finish with h, which is nil ahead of Prepare and Update. The engine calls
// Ready ahead of each claim, so that waiting does not use up the claim's life.
type Pacer interface {
	Ready(ctx context.Context, h Handle) error
}

// A Measurer learns its length limit from the server, in Identify.
type Measurer interface {
	Measure() post.Measure
}

// A Renewer has a credential that expires and can be replaced.
type Renewer interface {
	// Resume makes the client use what an earlier Renew returned.
	Resume(s Session) error
	// Renew obtains a replacement and starts to use it.
	Renew(ctx context.Context) (Session, error)
}

// A Session is a renewed credential.
type Session struct {
	// Secret is opaque outside the client, and is only ever stored sealed.
	Secret []byte
	// Expires is when a person has to step in unless it is renewed; zero if never.
	Expires time.Time
}

// A Cache holds public facts about an account from run to run.
type Cache interface {
	Get(key string) (value string, ok bool)
	Put(key, value string)
}

// A Handle names a post that is not public yet: a draft id, a record key, a
// container id or an idempotency key. It is opaque JSON and holds no secret.
type Handle = json.RawMessage

// Identity is the remote account behind a credential.
type Identity struct {
	// ID never changes, and differs between any two places that a post could go.
	ID string
	// Name is what its owner calls it.
	Name string
	// Notes are further facts for doctor to show, such as scopes or a plan.
	Notes []string
	// Where is where a person finds the account's posts, if a program cannot.
	Where string
	// Unchecked reports that the platform could not be asked. ID then stands for the
	// credential, and a new one is taken to be for the same account.
	Unchecked bool
}

// Remote is a public post. Either field is empty if the platform withholds it.
type Remote struct {
	ID  string `json:"id,omitempty"`
	URL string `json:"url,omitempty"`
	// Receipt is the engine's to set: see ledger.Remote.
	Receipt string `json:"receipt,omitempty"`
}

// Existing is a post as List finds it, whoever made it.
type Existing struct {
	Remote
	// Aliases are other ids by which another tool may have recorded it.
	Aliases []string
	// Post holds what the platform gives back. CanonicalURL is empty unless one
	// was set. An announcement's Body is plain text.
	Post post.Post
	// Links are the whole addresses that an announcement points to.
	Links []string
	// Parent is the id of the post that an announcement answers, if any.
	Parent    string
	Published time.Time
	// Draft is set if the post is not public, and would publish it.
	Draft Handle
	// Attempt is the id that Prepare was given, if the post is a draft that bears it.
	// Such a draft has its body.
	Attempt string
	// Withheld marks a post that is in the trash, private or behind a password. It is not imported.
	Withheld bool
}

// An Attempt is what the ledger knows about a send whose outcome is unknown.
type Attempt struct {
	// ID is the one that Prepare was given, or would have been.
	ID    string
	Began time.Time
	// Handle is nil if the answer to Prepare never arrived.
	Handle Handle
	// Post is what was sent, less its images and, for an article, its body.
	Post post.Post
	// Settled reports that the request can no longer take effect. Before then
	// absence proves nothing, so Find need not work to establish it.
	Settled bool
	// Taken reports whether a remote id belongs to another job.
	Taken func(id string) bool
}

// A Verdict is the outcome of Find.
type Verdict int

const (
	// Inconclusive means that the evidence supports neither answer.
	Inconclusive Verdict = iota
	// Found means that the post is public.
	Found
	// Drafted means that the attempt had no handle and its draft exists.
	Drafted
	// Absent means that, once the attempt has settled, going on with
	// Finding.Handle cannot make a second post.
	Absent
)

// A Finding is a verdict and its evidence.
type Finding struct {
	Verdict Verdict
	// Remote is set when Found.
	Remote Remote
	// Handle is the one to go on with, when Drafted or Absent. Nil means that
	// the old one is provably dead, or that there was none.
	Handle Handle
	// Evidence says what was seen, in a sentence for the watchdog issue.
	Evidence string
	// Obstructed marks an Inconclusive verdict that is no fault of the platform's and that waiting
	// will not change: the draft's owner has scheduled, hidden or deleted it.
	Obstructed bool
}
