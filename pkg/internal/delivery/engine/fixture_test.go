package engine_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/secret"
)

const (
	stateRef = "refs/state"
	settle   = 2 * time.Minute
	address  = "https://example.com/a"
)

var (
	monday = time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC)
	wanted = post.Post{Title: "A", Body: "Words", CanonicalURL: address}
	made   = platform.Remote{ID: "1", URL: "https://journal.example/1"}
)

// A fixture is a ledger in memory in which each account has the article "a" to post.
type fixture struct {
	*testing.T
	clock   *clock.Virtual
	store   store.Store
	clients []*client
	budget  time.Duration
}

func newFixture(t *testing.T, accounts ...string) *fixture {
	f := &fixture{T: t, clock: clock.NewVirtual(monday), store: store.NewMemory(), budget: 10 * time.Minute}
	f.edit(func(tx *ledger.Tx) {
		tx.AddItem(ledger.Item{ID: "a", Kind: ledger.Article, Source: "a.md", Digest: "d", Seen: monday})
		for _, name := range accounts {
			c := &client{fixture: f, job: ledger.JobID{Account: name, Item: "a"}}
			f.clients = append(f.clients, c)
			tx.PutAccount(ledger.Account{Name: name, Role: ledger.Articles})
			job := ledger.Job{ID: c.job}
			job.Aim(monday, ledger.Want{Fingerprint: wanted.Fingerprint()})
			tx.PutJob(job)
		}
	})
	return f
}

// open reads the ledger as another run would.
func (f *fixture) open() *ledger.Ledger {
	l, err := ledger.Open(f.Context(), f.store, stateRef, f.clock, rand.Reader)
	if err != nil {
		f.Fatal(err)
	}
	return l
}

func (f *fixture) edit(change func(*ledger.Tx)) {
	if err := f.open().Update(f.Context(), "test", change); err != nil {
		f.Fatal(err)
	}
}

// work is one run of publish.
func (f *fixture) work() []engine.Outcome {
	e := &engine.Engine{
		Content: content{}, Clock: f.clock, Rand: rand.Reader, Scrubber: new(secret.Scrubber), Logf: f.Logf, Recording: f.Context(),
		RetryDelays: []time.Duration{time.Second}, ClaimLife: 30 * time.Second, Location: time.UTC, Deadline: f.clock.Now().Add(f.budget),
	}
	profile := &platform.Profile{Name: "journal", Title: "Journal", Articles: &platform.Articles{}}
	for _, c := range f.clients {
		e.Accounts = append(e.Accounts, engine.Account{Name: c.job.Account, Platform: profile, Client: c, Tag: "secret", Settle: settle})
		e.Names = append(e.Names, c.job.Account)
	}
	f.edit(func(tx *ledger.Tx) { e.Register(tx, "publish") })
	e.Ledger = f.open()
	outcomes := e.Work(f.Context(), plan.Scope{Mode: plan.SendAll})
	outcomes[0].Err = cmp.Or(outcomes[0].Err, e.Ledger.Save(f.Context()))
	return outcomes
}

type content struct{}

func (content) Has(ledger.Item, ledger.Account) bool { return true }
func (content) Answers(context.Context, string) bool { return true }
func (content) Post(ledger.Item, engine.Account, post.Measure) (post.Post, error) {
	return wanted, nil
}
func (content) Clues(ledger.Item, engine.Account) match.Clues {
	return match.Clues{Title: wanted.Title, Canonical: address}
}

// A client answers as its script says, and checks that each write has its claim.
type client struct {
	*fixture
	job ledger.JobID
	script
	calls []string
}

type script struct {
	// fails has the errors of each method's first calls.
	fails   map[string][]error
	listing []platform.Existing
	// verdict is what Find says, always.
	verdict platform.Verdict
	// during runs within each call of a method.
	during map[string]func(*client)
}

func (c *client) call(method string) (err error) {
	if n := len(c.calls); method != "find" || n == 0 || c.calls[n-1] != method { // Find is asked until the claim settles.
		c.calls = append(c.calls, method)
	}
	if during := c.during[method]; during != nil {
		during(c)
	}
	if left := c.fails[method]; len(left) > 0 {
		err, c.fails[method] = left[0], left[1:]
	}
	return err
}

func (c *client) record() ledger.Job {
	job, _ := c.open().State().Job(c.job)
	return job
}

func (c *client) editJob(change func(*ledger.Job)) {
	c.edit(func(tx *ledger.Tx) {
		job, _ := tx.Job(c.job)
		change(&job)
		tx.PutJob(job)
	})
}

func (c *client) write(method string, handle platform.Handle, operations ...ledger.Operation) error {
	job := c.record()
	if claim := job.Claim(); job.State() != ledger.Unknown || !slices.Contains(operations, claim.Operation) || !c.clock.Now().Before(claim.Deadline) {
		c.Errorf("%s was called while the job was %s, with the claim %+v", method, job.State(), claim)
	}
	if handle != nil && !job.HasHandle(handle) {
		c.Errorf("%s was called with a handle that the ledger lacks", method)
	}
	return c.call(method)
}

func (c *client) Identify(context.Context) (platform.Identity, error) {
	return platform.Identity{ID: c.job.Account, Name: c.job.Account}, c.call("identify")
}

func (c *client) List(context.Context, time.Time) ([]platform.Existing, error) {
	return c.listing, c.call("list")
}

func (c *client) Prepare(context.Context, post.Post, string) (platform.Handle, error) {
	return platform.Handle(`"draft"`), c.write("prepare", nil, ledger.Create, ledger.SaveDraft)
}

func (c *client) Redraft(_ context.Context, h platform.Handle, _ post.Post) (platform.Handle, error) {
	return h, c.write("redraft", h, ledger.SaveDraft)
}

func (c *client) DraftID(h platform.Handle) string { return string(h) }

func (c *client) Publish(_ context.Context, h platform.Handle, _ post.Post) (platform.Remote, error) {
	if err := c.write("publish", h, ledger.Create); err != nil {
		return platform.Remote{}, err
	}
	return made, nil
}

func (c *client) Update(context.Context, platform.Remote, post.Post) (platform.Remote, error) {
	return made, c.write("update", nil, ledger.Update)
}

func (c *client) Find(_ context.Context, a platform.Attempt) (platform.Finding, error) {
	return platform.Finding{Verdict: c.verdict, Remote: made, Handle: a.Handle, Evidence: "looked"}, c.call("find")
}

// outcome gives the calls, and then how the job and the account stand.
func (c *client) outcome() string {
	job := c.record()
	account, _ := c.open().State().Account(c.job.Account)
	text := fmt.Sprintf("%s: %s", strings.Join(c.calls, " "), job.State())
	for _, flag := range []struct {
		set  bool
		name string
	}{{job.Held(), "held"}, {job.Adopted(), "adopted"}, {account.Health() != ledger.Healthy, string(account.Health())}} {
		if flag.set {
			text += ", " + flag.name
		}
	}
	return strings.TrimPrefix(text, ": ")
}
