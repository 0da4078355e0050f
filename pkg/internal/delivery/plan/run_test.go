package plan_test

import (
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
)

// busyBlog has a post that went out today and has been edited, two new articles, and two queue lines.
func busyBlog(t *testing.T) *blog {
	b := newBlog(t, true)
	b.publish("edited", "Words")
	b.write("edited", "", "Better")
	b.write("newer", "date: 2026-05-30", "N")
	b.write("older", "date: 2026-05-20", "O")
	b.settings["queue-file"] = "queue.jsonl"
	b.files["queue.jsonl"] = &fstest.MapFile{Data: []byte(`{"id": "1", "text": "One"}` + "\n" + `{"id": "2", "text": "Something else"}`)}
	b.plan()
	return b
}

func TestWhatARunSends(t *testing.T) {
	all, two := plan.Scope{Mode: plan.SendAll}, ledger.Pace{DailyLimit: 2}
	for name, c := range map[string]struct {
		run    plan.Run
		before func(*blog)
		want   string
	}{
		"articles go oldest first": {run: plan.Run{Scope: all, Account: "journal"},
			want: "journal/older create; journal/newer create; journal/edited update"},
		"the daily limit counts today's post, and no edit": {run: plan.Run{Scope: all, Account: "journal", Pace: two},
			want: "journal/older create; journal/newer wait daily_limit; journal/edited update"},
		"it starts afresh at midnight": {plan.Run{Scope: all, Account: "journal", Pace: two}, func(b *blog) { b.now = b.now.Add(15 * time.Hour) },
			"journal/older create; journal/newer create; journal/edited update"},
		"an open claim has a place in it": {plan.Run{Scope: all, Account: "journal", Pace: two}, func(b *blog) {
			b.editJob("journal/older", func(j *ledger.Job) {
				j.Take(b.now, ledger.Claim{ID: "1", Operation: ledger.Create}, ledger.Item{Kind: ledger.Article})
			})
		}, "journal/newer wait daily_limit; journal/edited update"},
		"a post on which the platform chokes goes last": {plan.Run{Scope: all, Account: "journal"}, func(b *blog) {
			for range 3 {
				b.editJob("journal/older", func(j *ledger.Job) { j.NoAnswer(b.now, "timeout") })
			}
		}, "journal/newer create; journal/edited update; journal/older create"},
		"a held job takes no place": {plan.Run{Scope: all, Account: "journal", Pace: two}, func(b *blog) {
			b.editJob("journal/older", func(j *ledger.Job) { j.Hold(b.now, ledger.Lookalike, "it has a twin") })
		}, "journal/older hold lookalike; journal/newer create; journal/edited update"},
		"a fault stops everything": {run: plan.Run{Scope: all, Account: "journal", Fault: "the key is dead"},
			want: "journal/older wait account_fault; journal/newer wait account_fault; journal/edited wait account_fault"},
		"one undated line goes in a run": {run: plan.Run{Scope: all, Account: "feed"},
			want: "feed/edited announce; feed/line-1 announce; feed/line-2 wait one_per_run"},
		"a page that was down is tried again": {plan.Run{Scope: plan.Scope{Mode: plan.SendItem, Item: "edited"}, Account: "feed"}, func(b *blog) {
			b.editJob("feed/edited", func(j *ledger.Job) { j.Block(ledger.Reason{Code: ledger.PageDown}) })
		}, "feed/edited announce page_down"},
		"queue sends one of any sort": {run: plan.Run{Scope: plan.Scope{Mode: plan.SendQueue}, Account: "feed"},
			want: "feed/edited announce; feed/line-1 wait one_per_run; feed/line-2 wait one_per_run"},
		"queue sends no article": {run: plan.Run{Scope: plan.Scope{Mode: plan.SendQueue}, Account: "journal"}},
		"finish sends nothing":   {run: plan.Run{Account: "feed"}},
		"nor does a checkout that lacks the files": {
			run: plan.Run{Scope: all, Account: "journal", Has: func(ledger.Item, ledger.Account) bool { return false }}},
	} {
		t.Run(name, func(t *testing.T) {
			b := busyBlog(t)
			if c.before != nil {
				c.before(b)
			}
			if c.run.Has == nil {
				c.run.Has = b.last.Has
			}
			var got []string
			for _, d := range plan.Forecast(b.state, []plan.Run{c.run}, b.now, time.UTC) {
				got = append(got, describe(d))
			}
			if strings.Join(got, "; ") != c.want {
				t.Errorf("got  %s\nwant %s", strings.Join(got, "; "), c.want)
			}
		})
	}
}

func TestWhenAJobIsDue(t *testing.T) {
	b := busyBlog(t)
	b.files["queue.jsonl"].Data = append(b.files["queue.jsonl"].Data, "\n"+`{"id": "3", "text": "Later", "at": "2026-06-09T12:00:00Z"}`...)
	b.plan()
	got := map[string]time.Time{}
	for d := range plan.Decisions(b.state, b.now, time.FixedZone("", 2*60*60)) {
		got[d.Job.ID.String()] = d.Due
	}
	for job, want := range map[string]time.Time{
		"journal/edited": monday,
		"journal/older":  monday.Add(13 * time.Hour), // The account has posted today, which ends at 22:00 UTC.
		"feed/edited":    monday,
		"feed/line-1":    {},
		"feed/line-3":    monday.Add(8*day + 3*time.Hour),
	} {
		if due, ok := got[job]; !ok || !due.Equal(want) {
			t.Errorf("%s is due at %v, want %v", job, due, want)
		}
	}
}

func TestWhenAnAccountIsOffLimits(t *testing.T) {
	deadline := monday.Add(10 * time.Minute)
	for name, c := range map[string]struct {
		fault ledger.Fault
		want  bool
	}{
		"healthy":                      {},
		"paused":                       {ledger.Fault{Health: ledger.Paused, Until: monday.Add(time.Minute)}, true},
		"paused, and due to be tried":  {ledger.Fault{Health: ledger.Paused, Until: monday}, false},
		"limited for part of the run":  {ledger.Fault{Health: ledger.Limited, Until: monday.Add(time.Minute)}, false},
		"limited until the run's over": {ledger.Fault{Health: ledger.Limited, Until: deadline}, true},
	} {
		if got := plan.OffLimits(ledger.Account{Fault: c.fault}, monday, deadline); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
