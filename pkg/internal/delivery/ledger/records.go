package ledger

import (
	"cmp"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

// Kind says where an item came from.
type Kind string

// The kinds of item.
const (
	Article Kind = "article"
	Release Kind = "release"
	Text    Kind = "text" // the text setting
	Line    Kind = "line" // a line of the queue file
)

// An Item is something to post. It has one Job for each account.
type Item struct {
	// ID is made from the item's first name, and outlives renames.
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Source is an article's path, a release's tag, or a text's key.
	Source string `json:"source"`
	// Title is, for a text or a line, the whole text.
	Title string `json:"title,omitempty"`
	// Digest identifies the file less our key, and BodyHash its body alone.
	Digest   string `json:"digest,omitempty"`
	BodyHash string `json:"body_hash,omitempty"`
	// Seen is when it was first seen. Date is the author's date or else, for
	// an article, when it was first seen out of draft; a line is due then.
	Seen time.Time `json:"seen"`
	Date time.Time `json:"date,omitzero"`
	// Predates names the accounts at whose first run it was already out.
	Predates []string `json:"predates,omitempty"`
	// Gone reports that its file or line has left the branch.
	Gone bool `json:"gone,omitempty"`
	// Doubt names the vanished items that it may be a renamed copy of.
	Doubt []string `json:"doubt,omitempty"`
	// Unreadable says why the file cannot be read.
	Unreadable string `json:"unreadable,omitempty"`
	// Written identifies what was last written back to its file.
	Written string `json:"written,omitempty"`
	// Notes is a release's Markdown, which is in no file.
	Notes string `json:"notes,omitempty"`

	Pitch Pitch `json:"pitch,omitzero"`
	// Announced reports that its one round of announcements has been queued,
	// or forgone. Copy is the address of its first published copy.
	Announced bool   `json:"announced,omitempty"`
	Copy      string `json:"copy,omitempty"`
	// DraftsDue reports that its drafts for manual channels have yet to be shown.
	DraftsDue bool `json:"drafts_due,omitempty"`
}

// A Pitch is all that an announcement needs, so that a run which does not know
// the site's settings can send it.
type Pitch struct {
	Teaser post.Teaser `json:"teaser"`
	// Audience maps each social account to the author's text for it, if any.
	Audience map[string]string `json:"audience,omitempty"`
	// Manual reports that drafts for manual channels are wanted.
	Manual bool `json:"manual,omitempty"`
}

// Postponed reports a teaser that has lost its audience, as when its article is
// withdrawn. Should a request that was under way publish that, it is not announced yet.
func (p Pitch) Postponed() bool { return p.Teaser.Title != "" && len(p.Audience) == 0 && !p.Manual }

// TeaserFor returns the material for account's announcement.
func (i Item) TeaserFor(account string) post.Teaser {
	teaser := i.Pitch.Teaser
	if text := i.Pitch.Audience[account]; text != "" {
		teaser.Text = text
	}
	if teaser.Link == "" {
		teaser.Link = i.Copy
	}
	return teaser
}

// Label is what a person knows the item by.
func (i Item) Label() string {
	if i.Kind == Article || i.Kind == Release || i.Title == "" {
		return cmp.Or(i.Source, i.ID)
	}
	words := []rune(strings.Join(strings.Fields(i.Title), " "))
	if len(words) > maxLabel {
		words = append(words[:maxLabel], '…')
	}
	return "“" + string(words) + "”"
}

const maxLabel = 50

// Automatic reports whether posting the item counts against the daily limit.
func (i Item) Automatic() bool { return i.Kind == Article || i.Kind == Release }

// An Account is what is known about one name in the settings.
type Account struct {
	Name     string `json:"name"`
	Platform string `json:"platform"`
	Social   bool   `json:"social,omitempty"`
	// RemoteID pins the name to the account on the platform, which calls it RemoteName.
	RemoteID   string `json:"remote_id,omitempty"`
	RemoteName string `json:"remote_name,omitempty"`
	// Since is its first run: the first that looked at the articles for it.
	Since time.Time `json:"since,omitzero"`
	// Retired accounts are left out of everything until a run has their secret.
	Retired    bool       `json:"retired,omitempty"`
	Credential Credential `json:"credential,omitzero"`
	Fault      Fault      `json:"fault,omitzero"`
	// Streak and Failures count the runs in which a fault blocked its work: in
	// a row, and in total.
	Streak   int `json:"streak,omitempty"`
	Failures int `json:"failures,omitempty"`
}

// A Credential describes a secret without holding it.
type Credential struct {
	// Version rises when the secret is replaced or renewed.
	Version int `json:"version"`
	// Tag tells this secret from the next, and Settings the account's other
	// fields. Checked reports that the platform has said whose they are.
	Tag      string `json:"tag"`
	Settings string `json:"settings"`
	Checked  bool   `json:"checked,omitempty"`
	// Commands are those that have run with a secret for the account or, before
	// the first Version, with half of its settings.
	Commands []string `json:"commands,omitempty"`
	// Sealed is the renewed token, encrypted under state-key.
	Sealed  string    `json:"sealed,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
	// Refresh is when a token that does not last is next refreshed.
	Refresh time.Time `json:"refresh,omitzero"`
	// Lease is until when one run has the sole right to renew it.
	Lease time.Time `json:"lease,omitzero"`
}

// Health is an account's state.
type Health string

// The states of an account.
const (
	Healthy Health = "ok"
	Limited Health = "rate-limited"
	Failing Health = "failing"
	Paused  Health = "paused"
)

// A Fault is what last blocked an account. The zero Fault is none.
type Fault struct {
	Health  Health    `json:"health"`
	Message string    `json:"message"`
	Fix     string    `json:"fix,omitempty"`
	Since   time.Time `json:"since"`
	// Until is when the account may be tried again.
	Until time.Time `json:"until,omitzero"`
	// Stranger is the remote account that the secret now belongs to, if that
	// is the fault.
	Stranger string `json:"stranger,omitempty"`
}

// Health returns the account's state.
func (a Account) Health() Health {
	if a.Fault.Health == "" {
		return Healthy
	}
	return a.Fault.Health
}

// Meta is what belongs to no item or account.
type Meta struct {
	// Site identifies the settings with which publish last found the articles.
	Site string `json:"site,omitempty"`
	// Issue is the watchdog issue's number. Until IssueLease, one run has the
	// sole right to create it or to comment on it.
	Issue      int       `json:"issue,omitempty"`
	IssueLease time.Time `json:"issue_lease,omitzero"`
	// Pull is the number of the pull request that writes URLs back, and
	// Unwritten is why they last could not be written at all.
	Pull      int    `json:"pull,omitempty"`
	Unwritten string `json:"unwritten,omitempty"`
	// Sleepers are the queue runs that began to wait and have not finished.
	Sleepers []Sleeper `json:"sleepers,omitempty"`
	// Alerts holds the current problems that went to Telegram.
	Alerts map[string]Alert `json:"alerts,omitempty"`
	// Obeyed are the latest triage commands that were carried out.
	Obeyed []string `json:"obeyed,omitempty"`
}

const (
	// maxSleepers bounds the notes of a queue whose every run is stopped.
	maxSleepers = 10
	// maxObeyed is far more commands than are given in the 30 days that a run can be re-run.
	maxObeyed = 500
)

// AddSleeper notes that a queue run begins to wait.
func (m *Meta) AddSleeper(s Sleeper) { m.Sleepers = appendLatest(m.Sleepers, s, maxSleepers) }

// AddObeyed notes that a triage command has been dealt with.
func (m *Meta) AddObeyed(key string) { m.Obeyed = appendLatest(m.Obeyed, key, maxObeyed) }

// An Alert is a message about one problem. Until Lease, one run is sending it.
type Alert struct {
	Arrived bool      `json:"arrived,omitempty"`
	Lease   time.Time `json:"lease,omitzero"`
}

// A Sleeper is a queue run's note that it has started.
type Sleeper struct {
	ID      string    `json:"id"`
	URL     string    `json:"url,omitempty"`
	Started time.Time `json:"started"`
	// Ends is when it will have finished, if nothing stops it.
	Ends time.Time `json:"ends"`
	// Lost is when it was found to have been stopped.
	Lost time.Time `json:"lost,omitzero"`
}
