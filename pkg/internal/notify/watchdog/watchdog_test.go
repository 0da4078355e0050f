package watchdog

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
)

var monday = time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC)

// add queues a job on Monday, and then changes it.
func add(tx *ledger.Tx, item ledger.Item, change func(*ledger.Job)) ledger.JobID {
	tx.PutAccount(ledger.Account{Name: "me", Platform: "mastodon", Role: ledger.Announcements})
	item.ID = "post"
	job := ledger.Job{ID: ledger.JobID{Account: "me", Item: tx.AddItem(item).ID}}
	job.Enqueue(monday)
	change(&job)
	tx.PutJob(job)
	return job.ID
}

func TestWaitingForATurnIsNotBeingLate(t *testing.T) {
	const day = 24 * time.Hour
	for name, c := range map[string]struct {
		item     ledger.Item
		lastPost time.Time
		// lateAfter is counted from Monday morning; zero for never.
		lateAfter time.Duration
	}{
		"an announcement":            {ledger.Item{Kind: ledger.Article}, time.Time{}, day},
		"one behind the daily limit": {ledger.Item{Kind: ledger.Article}, monday.Add(day), 2*day + 15*time.Hour},
		"a text, which has no limit": {ledger.Item{Kind: ledger.Text}, monday.Add(day), day},
		"a line with a time":         {ledger.Item{Kind: ledger.Line, Date: monday.Add(7 * day)}, time.Time{}, 8 * day},
		"a line without":             {ledger.Item{Kind: ledger.Line}, time.Time{}, 0},
	} {
		tx := ledger.NewState().Edit()
		if !c.lastPost.IsZero() {
			tx.Publish(c.lastPost, add(tx, ledger.Item{Kind: ledger.Article}, func(*ledger.Job) {}), "text", ledger.Remote{})
		}
		add(tx, c.item, func(*ledger.Job) {})
		late := func(after time.Duration) bool {
			problems := Watch{Now: monday.Add(after), Location: time.UTC, Threshold: 5}.Problems(tx.State)
			return slices.ContainsFunc(problems, func(p Problem) bool { return p.Sort == Overdue })
		}
		if c.lateAfter == 0 && late(100*day) || c.lateAfter > 0 && (late(c.lateAfter) || !late(c.lateAfter+time.Minute)) {
			t.Errorf("%s does not become overdue after %v", name, c.lateAfter)
		}
	}
}

func TestTheBodyFitsHoweverMuchIsWrong(t *testing.T) {
	tx := ledger.NewState().Edit()
	reason := strings.Repeat("no ", 25_000)
	for i := range 2000 {
		add(tx, ledger.Item{Kind: ledger.Article, Source: fmt.Sprint(i, ".md")}, func(j *ledger.Job) { j.Refuse(monday, "text", reason) })
	}
	watch := Watch{Now: monday, Location: time.UTC}
	problems := watch.Problems(tx.State)
	body := watch.Body(tx.State, problems)
	if len(problems) != 2000 || len(body) > 65_536 || !strings.Contains(body, "and 1999 more like it") {
		t.Errorf("%d problems make a body of %d bytes", len(problems), len(body))
	}
	if again := unreported(body, problems); len(again) > 0 {
		t.Errorf("%d would be announced again", len(again))
	}
}

func TestAnAlertIsRepeatedOnlyIfItMayNotHaveArrived(t *testing.T) {
	l, err := ledger.Open(t.Context(), store.NewMemory(), "refs/state", clock.NewVirtual(monday), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	hold := func(j *ledger.Job) { j.Hold(monday, ledger.Lookalike, "doubt") }
	if err := l.Update(t.Context(), "hold", func(tx *ledger.Tx) { add(tx, ledger.Item{}, hold) }); err != nil {
		t.Fatal(err)
	}
	var headings []string
	for _, answer := range []error{platform.Errorf(platform.Down, "refused"), platform.Errorf(platform.Unknown, "timeout"), nil, nil} {
		keeper := Keeper{Watch: Watch{Now: monday, Location: time.UTC, Threshold: 5}, Clock: clock.NewVirtual(monday), Ledger: l}
		_, err := keeper.Alert(t.Context(), "", Outcome{}, func(_ context.Context, text string) error {
			heading, _, _ := strings.Cut(text, "\n")
			headings = append(headings, strings.TrimPrefix(heading, "omni-publish: post "))
			return answer
		})
		if (err == nil) != (answer == nil) {
			t.Errorf("Alert = %v after %v", err, answer)
		}
	}
	if want := []string{"failed", "failed", "failed (this may be a repeat)"}; !slices.Equal(headings, want) {
		t.Errorf("sent %q, want %q", headings, want)
	}
}

func TestAnAlertMentionsNobody(t *testing.T) {
	got := message("a/b", Problem{Title: "@alice.md is held", Evidence: "ask (@bobby) or me@example.com at https://example.com/@me"}, "", false)
	if want := "omni-publish needs you in a/b\n\n@\u2060alice.md is held\n\nask (@\u2060bobby) or me@example.com at https://example.com/@me"; got != want {
		t.Errorf("got %+q, want %+q", got, want)
	}
}
