package engine_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
)

var (
	lost           = platform.Once.Failure("no answer")
	lostRepeatable = platform.Idempotent.Failure("no answer")
	down           = platform.Harmless.Failure("cannot connect")
	invalid        = platform.Errorf(platform.Invalid, "a bad tag")
	dead           = platform.Errorf(platform.Dead, "the key is revoked")
)

func limited(wait time.Duration) error {
	return &platform.Error{Class: platform.RateLimited, Message: "slow down", RetryAfter: wait}
}

func fails(method string, errs ...error) map[string][]error { return map[string][]error{method: errs} }

func TestSendingANewPost(t *testing.T) {
	existing := func(p post.Post) []platform.Existing { return []platform.Existing{{Remote: made, Post: p}} }
	for name, c := range map[string]struct {
		script
		want string
	}{
		"all goes well":                  {script{}, "identify list prepare publish: published"},
		"the account has it":             {script{listing: existing(wanted)}, "identify list: published, adopted"},
		"the account has its title":      {script{listing: existing(post.Post{Title: "A"})}, "identify list: pending, held"},
		"the look fails once":            {script{fails: fails("list", down)}, "identify list list prepare publish: published"},
		"the look keeps failing":         {script{fails: fails("list", down, down)}, "identify list list: pending, failing"},
		"the key is dead":                {script{fails: fails("identify", dead)}, "identify: pending, paused"},
		"the post is refused":            {script{fails: fails("prepare", invalid)}, "identify list prepare: rejected"},
		"a short rate limit":             {script{fails: fails("publish", limited(time.Minute))}, "identify list prepare publish publish: published"},
		"a long rate limit":              {script{fails: fails("publish", limited(time.Hour))}, "identify list prepare publish: retryable, rate-limited"},
		"only this job has to wait":      {script{fails: fails("publish", platform.Errorf(platform.Down, "later").ForOneJob())}, "identify list prepare publish: retryable"},
		"the request never left":         {script{fails: fails("publish", down, down)}, "identify list prepare publish publish: retryable, failing"},
		"a lost answer, safe to repeat":  {script{fails: fails("publish", lostRepeatable)}, "identify list prepare publish publish: published"},
		"a lost answer, found":           {script{fails: fails("publish", lost), verdict: platform.Found}, "identify list prepare publish find: published"},
		"a lost answer, absent":          {script{fails: fails("publish", lost), verdict: platform.Absent}, "identify list prepare publish find publish: published"},
		"a lost answer, no telling":      {script{fails: fails("publish", lost)}, "identify list prepare publish find: outcome_unknown, held"},
		"an error of no known class":     {script{fails: fails("publish", errors.New("odd"))}, "identify list prepare publish find: outcome_unknown, held"},
		"a refusal after a lost answer":  {script{fails: fails("publish", lostRepeatable, invalid)}, "identify list prepare publish publish find: outcome_unknown, held"},
		"a dead key after a lost answer": {script{fails: fails("publish", lostRepeatable, dead)}, "identify list prepare publish publish: outcome_unknown, held, paused"},
		"two sends vanish": {script{fails: fails("publish", lost, lost), verdict: platform.Absent},
			"identify list prepare publish find publish find: retryable, failing"},
		"it is skipped between two requests": {script{during: map[string]func(*client){"prepare": skip}}, "identify list prepare: skipped"},
		"it is skipped as it goes public":    {script{during: map[string]func(*client){"publish": skip}}, "identify list prepare publish: published"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "me")
			f.clients[0].script = c.script
			if outcomes := f.work(); outcomes[0].Err != nil {
				t.Error(outcomes[0].Err)
			}
			if got := f.clients[0].outcome(); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func skip(c *client) {
	c.editJob(func(j *ledger.Job) { j.Dismiss(ledger.Reason{Code: ledger.SkippedInTriage}) })
}

func TestWhatAnEarlierRunLeft(t *testing.T) {
	claim := func(operation ledger.Operation) func(*client) {
		return func(c *client) {
			c.editJob(func(j *ledger.Job) {
				j.Take(monday, ledger.Claim{ID: "theirs", Operation: operation, Fingerprint: wanted.Fingerprint(), Deadline: monday, Settles: monday.Add(settle)}, ledger.Item{})
				j.SetHandle([]byte(`"draft"`))
			})
		}
	}
	publishOlderText := func(c *client) {
		c.edit(func(tx *ledger.Tx) { tx.Publish(monday, c.job, "older", ledger.Remote(made)) })
	}
	wantDraft := func(c *client) {
		c.editJob(func(j *ledger.Job) { j.Aim(monday, ledger.Want{Fingerprint: wanted.Fingerprint(), Draft: true}) })
	}
	shortRun := func(c *client) { c.budget = settle / 2 }
	for name, c := range map[string]struct {
		before  []func(*client)
		verdict platform.Verdict
		want    string
		// waits reports that the run lasts until the claim has settled.
		waits bool
	}{
		"an edit":                             {before: steps(publishOlderText), want: "identify update: published"},
		"a draft":                             {before: steps(wantDraft), want: "identify list prepare: skipped"},
		"a claim whose post is there":         {steps(claim(ledger.Create)), platform.Found, "identify find: published", false},
		"a claim whose post is absent":        {steps(claim(ledger.Create)), platform.Absent, "identify find list publish: published", true},
		"absence before the claim settles":    {steps(claim(ledger.Create), shortRun), platform.Absent, "identify find: outcome_unknown, held", false},
		"a claim for a draft":                 {steps(wantDraft, claim(ledger.SaveDraft)), platform.Drafted, "identify find list redraft: skipped", false},
		"a claim for an edit":                 {before: steps(publishOlderText, claim(ledger.Update)), want: "identify update: published", waits: true},
		"a claim that only a later one knows": {steps(claim("boost")), platform.Absent, "identify: outcome_unknown, held", true},
		"a hold that only a later one knows": {before: steps(func(c *client) {
			c.editJob(func(j *ledger.Job) { j.Hold(monday, "later", "evidence") })
		}), want: "identify list: pending, held"},
		"a claim that triage has skipped": {steps(claim(ledger.Create), skip), platform.Absent, "identify: skipped", false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "me")
			me := f.clients[0]
			me.verdict = c.verdict
			for _, step := range c.before {
				step(me)
			}
			f.work()
			if got, waited := me.outcome(), !f.clock.Now().Before(monday.Add(settle)); got != c.want || waited != c.waits {
				t.Errorf("got  %s, waited %v\nwant %s, waited %v", got, waited, c.want, c.waits)
			}
		})
	}
}

func steps(list ...func(*client)) []func(*client) { return list }

func TestAFaultStaysWithItsAccount(t *testing.T) {
	f := newFixture(t, "buggy", "dead", "well")
	f.clients[0].during = map[string]func(*client){"list": func(*client) { panic("oops") }}
	f.clients[1].fails = fails("identify", dead)
	outcomes := f.work()
	if err := outcomes[0].Err; err == nil || !strings.Contains(err.Error(), "oops") || outcomes[1].Fault.Health != ledger.Paused {
		t.Errorf("the outcomes are %+v", outcomes)
	}
	if got := f.clients[2].outcome(); got != "identify list prepare publish: published" {
		t.Errorf("the third account got %s", got)
	}
}

func TestASlowAccountHardlyKeepsAnother(t *testing.T) {
	f := newFixture(t, "slow", "well")
	var took time.Duration
	f.clients[0].during = map[string]func(*client){"list": func(*client) { f.clock.Advance(time.Minute) }}
	f.clients[1].during = map[string]func(*client){"publish": func(*client) { took = f.clock.Now().Sub(monday) }}
	if f.work(); took != 1500*time.Millisecond {
		t.Errorf("the other account published after %v", took)
	}
}

func TestAPausedAccountIsTriedOnceADay(t *testing.T) {
	f := newFixture(t, "me")
	me := f.clients[0]
	me.fails = fails("identify", dead)
	for _, want := range []string{"identify: pending, paused", "pending, paused", "identify list prepare publish: published"} {
		me.calls = nil
		if f.work(); me.outcome() != want {
			t.Errorf("at %v: got %s, want %s", f.clock.Now(), me.outcome(), want)
		}
		f.clock.Advance(12 * time.Hour)
	}
}

// refusing takes no more pushes.
type refusing struct{ store.Store }

func (refusing) Swap(context.Context, store.Change) (*store.Tree, error) {
	return nil, store.ErrRefused
}

func TestNothingIsSentWithoutAClaim(t *testing.T) {
	f := newFixture(t, "me")
	shared := &struct{ store.Store }{f.store}
	f.store = shared
	f.clients[0].during = map[string]func(*client){"list": func(*client) { shared.Store = refusing{shared.Store} }}
	outcome := f.work()[0]
	if got := f.clients[0].outcome(); got != "identify list: pending" || !errors.As(outcome.Err, new(engine.RecordError)) {
		t.Errorf("got %s, and the error %v", got, outcome.Err)
	}
}
