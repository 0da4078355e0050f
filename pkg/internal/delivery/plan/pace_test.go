package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
)

func (b *blog) configure(yaml string) {
	b.files[config.DefaultFile] = &fstest.MapFile{Data: []byte(yaml)}
}

// pace records the account's pace, as a run does.
func (b *blog) pace(name string, pace ledger.Pace) {
	b.edit(func(tx *ledger.Tx) {
		account, _ := tx.Account(name)
		account.SetPace(pace)
		tx.PutAccount(account)
	})
}

// forecast lists what a run of publish would do on those accounts, at their recorded pace.
func (b *blog) forecast(accounts ...string) string {
	var runs []plan.Run
	for _, name := range accounts {
		account, _ := b.state.Account(name)
		runs = append(runs, plan.Run{Scope: plan.Scope{Mode: plan.SendAll}, Account: name, Has: b.last.Has, Pace: account.Pace(), Fault: account.Fault.Message})
	}
	var got []string
	for _, d := range plan.Forecast(b.state, runs, b.now, time.UTC) {
		got = append(got, describe(d))
	}
	return strings.Join(got, "; ")
}

// timetable lists the account's items, each with the day of the month and the hour at which it is due.
func (b *blog) timetable(account string, location *time.Location) string {
	var got []string
	for job, at := range plan.TimetableOf(b.state, b.now, location) {
		if job.Account == account {
			got = append(got, job.Item+at.Format(" 2/15"))
		}
	}
	slices.Sort(got)
	return strings.Join(got, ", ")
}

// backlogBlog has three articles of released backlog, an edit to yesterday's post, and a new article.
func backlogBlog(t *testing.T, pace ledger.Pace) *blog {
	b := newBlog(t, false)
	b.settings["since"], b.now = "all", monday.Add(-day)
	for i := range 3 {
		b.write(fmt.Sprint("old", i), fmt.Sprintf("date: 2026-05-%d", 20+i), fmt.Sprint("Old ", i))
	}
	b.plan()
	b.publish("edited", "Words")
	b.now = monday
	b.write("edited", "", "Better")
	b.write("new", "", "New")
	b.pace("journal", pace)
	b.plan()
	return b
}

func TestNewWorkGoesBeforeTheBacklog(t *testing.T) {
	const first = "journal/new create; journal/edited update; "
	for name, c := range map[string]struct {
		pace        ledger.Pace
		sends, when string
		pile        int
	}{
		"no limit": {ledger.Pace{}, "journal/old0 create; journal/old1 create; journal/old2 create", "old0 1/09, old1 1/09, old2 1/09", 5},
		"one limit for both": {ledger.Pace{DailyLimit: 2},
			"journal/old0 create; journal/old1 wait daily_limit; journal/old2 wait daily_limit", "old0 1/09, old1 2/00, old2 2/00", 5},
		"a drip beside the limit": {ledger.Pace{DailyLimit: 1, Drips: true, BacklogPerDay: 2},
			"journal/old0 create; journal/old1 create; journal/old2 wait backlog_limit", "old0 1/09, old1 1/09, old2 2/00", 2},
		"a drip with no other limit": {ledger.Pace{Drips: true, BacklogPerDay: 1},
			"journal/old0 create; journal/old1 wait backlog_limit; journal/old2 wait backlog_limit", "old0 1/09, old1 2/00, old2 3/00", 2},
		"a drip that is stopped": {ledger.Pace{DailyLimit: 5, Drips: true},
			"journal/old0 wait backlog_limit; journal/old1 wait backlog_limit; journal/old2 wait backlog_limit", "", 2},
	} {
		t.Run(name, func(t *testing.T) {
			b := backlogBlog(t, c.pace)
			if got := b.forecast("journal"); got != first+c.sends {
				t.Errorf("got  %s\nwant %s", got, first+c.sends)
			}
			if got, want := b.timetable("journal", time.UTC), strings.TrimSuffix("edited 1/09, new 1/09, "+c.when, ", "); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			if got := plan.AgendaOf(b.state, "journal", b.now, time.UTC).Pile(); got != c.pile {
				t.Errorf("%d pile up, want %d", got, c.pile)
			}
		})
	}
}

func TestTodaysBacklogLeavesNewWorkItsPlace(t *testing.T) {
	for pace, want := range map[ledger.Pace]string{
		{DailyLimit: 1}: "new 2/00, old1 3/00, old2 4/00",
		{DailyLimit: 1, Drips: true, BacklogPerDay: 1}: "new 1/09, old1 2/00, old2 3/00",
	} {
		b := backlogBlog(t, pace)
		b.edit(func(tx *ledger.Tx) {
			job, _ := tx.Job(ledger.ParseJobID("journal/old0"))
			tx.Publish(b.now, job.ID, job.Want().Fingerprint, ledger.Remote{ID: "1"})
		})
		if got := b.timetable("journal", time.UTC); got != "edited 1/09, "+want {
			t.Errorf("%+v:\ngot  %s\nwant %s", pace, got, want)
		}
	}
}

func TestADelayCountsFromWhenTheArticleCameOut(t *testing.T) {
	tomorrow := func(front string) func(*blog) {
		return func(b *blog) { b.now = b.now.Add(day); b.write("a", front, "A") }
	}
	for name, c := range map[string]struct {
		front      string
		then       func(*blog)
		want, when string
	}{
		"undated":                  {"", nil, "wait delayed", "4/09"},
		"dated today":              {"date: 2026-06-01", nil, "wait delayed", "4/09"},
		"pushed late":              {"date: 2026-05-10", nil, "wait delayed", "4/09"},
		"edited meanwhile":         {"", tomorrow("tags: [go]"), "wait delayed", "4/09"},
		"dated in the future":      {"date: 2026-06-05 12:00", nil, "leave future", "8/12"},
		"whose date has come":      {"date: 2026-06-02", tomorrow("date: 2026-06-02"), "wait delayed", "5/00"},
		"brought forward":          {"date: 2026-07-01", tomorrow("date: 2026-05-30"), "wait delayed", "5/09"},
		"a draft until now":        {"date: 2026-05-10\ndraft: true", tomorrow("date: 2026-05-10"), "wait delayed", "5/09"},
		"backlog":                  {"date: 2020-01-01\nomni_publish: {backfill: true}", nil, "create", "1/09"},
		"once the delay has ended": {"", func(b *blog) { b.now = b.now.Add(3 * day) }, "create", "4/09"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBlog(t, true)
			b.pace("journal", ledger.Pace{DelaySeconds: 72 * 60 * 60})
			b.write("a", c.front, "A")
			if b.plan(); c.then != nil {
				c.then(b)
			}
			b.check("journal/a " + c.want)
			if got := b.timetable("journal", time.UTC); got != "a "+c.when {
				t.Errorf("due %s, want %s", got, c.when)
			}
			for d := range plan.Decisions(b.state, b.now, time.UTC) {
				if d.Job.Waiting() && d.Due.Format("2/15") != c.when {
					t.Errorf("it would be late from %v", d.Due)
				}
			}
		})
	}
}

func TestAnEditIsNotDelayed(t *testing.T) {
	b := newBlog(t, true)
	b.publish("a", "Words")
	b.write("a", "", "Better")
	for _, name := range []string{"journal", "feed"} {
		b.pace(name, ledger.Pace{DelaySeconds: 60})
	}
	b.check("feed/a wait delayed; journal/a update")
}

func TestTheTimetable(t *testing.T) {
	santiago, err := time.LoadLocation("America/Santiago")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		before        func(*blog)
		account, want string
		location      *time.Location
	}{
		"a day each":        {func(*blog) {}, "journal", "a 1/09, b 2/00, c 3/00", time.UTC},
		"the author's days": {func(*blog) {}, "journal", "a 1/11, b 2/00, c 3/00", time.FixedZone("", 2*60*60)},
		"a day that has no midnight": {func(b *blog) { b.now = time.Date(2026, 9, 5, 12, 0, 0, 0, santiago) },
			"journal", "a 5/12, b 6/01, c 7/00", santiago},
		"a future article takes its turn": {func(b *blog) {
			b.write("d", "date: 2026-06-02 12:00", "D")
			b.write("e", "date: 2026-06-09 12:00", "E")
		},
			"journal", "a 1/09, b 2/00, c 3/00, d 4/00, e 9/12", time.UTC},
		"a held job has no time": {func(b *blog) {
			b.editJob("journal/a", func(j *ledger.Job) { j.Hold(b.now, ledger.Unanswered, "no answer") })
		}, "journal", "b 1/09, c 2/00", time.UTC},
		"a rate limit": {func(b *blog) {
			b.fault("journal", ledger.Fault{Health: ledger.Limited, Until: monday.Add(2 * time.Hour)})
		}, "journal", "a 1/11, b 2/00, c 3/00", time.UTC},
		"a future article that is only announced": {func(b *blog) { b.write("d", "date: 2026-06-09\nomni_publish: {accounts: [feed]}", "D") },
			"feed", "d 9/00", time.UTC},
		"lines": {func(b *blog) {
			b.settings["queue-file"] = "queue.jsonl"
			b.files["queue.jsonl"] = &fstest.MapFile{Data: []byte(`{"id": "1", "text": "One"}` + "\n" + `{"id": "2", "text": "Something else"}` + "\n" + `{"id": "3", "text": "Later", "at": "2026-06-01 14:00"}`)}
		}, "feed", "line-1 1/09, line-2 2/00, line-3 1/14", time.UTC},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBlog(t, true)
			for _, name := range []string{"a", "b", "c"} {
				b.write(name, "", name)
			}
			b.plan()
			c.before(b)
			b.plan()
			if got := b.timetable(c.account, c.location); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func (b *blog) fault(name string, fault ledger.Fault) {
	b.edit(func(tx *ledger.Tx) {
		account, _ := tx.Account(name)
		account.Fault = fault
		tx.PutAccount(account)
	})
}

func TestAnAccountTakesOnlyItsAuthors(t *testing.T) {
	const hers, others = "journal/a create", "feed/a announce; journal/a leave other_author"
	for front, want := range map[string]string{
		"author: Ann Lee":                             hers,
		"Author: ' ann-LEE '":                         hers,
		"author: Ann Lee <ann@example.com>":           hers,
		"author: Bob and Ann Lee":                     hers,
		"authors: Bob, Ann Lee":                       hers,
		"authors: [bob, ann_lee]":                     hers,
		"author: {name: Ann Lee, picture: a.png}":     hers,
		"authors: [{name: Bob}, {id: annlee}]":        hers,
		"author: [{name: {given: Ann, family: Lee}}]": hers,
		"author: '[[Ann Lee]]'":                       hers,
		"author: content/authors/ann-lee.md":          hers,
		"extra: {author: Ann Lee}":                    hers,
		"author: Zoe\u0308":                           hers,
		"author: Roe, Jo":                             hers,
		"author: Roe, Al":                             others,
		"author: Ann":                                 others,
		"author: Joann Lee":                           others,
		"author: {name: Bob, bio: Ann Lee}":           others,
		"tags: [Ann Lee]":                             others,
	} {
		t.Run(front, func(t *testing.T) {
			b := newBlog(t, true)
			b.configure("accounts: {journal: {authors: [Ann Lee, Zoë, 'Roe, Jo']}}")
			b.write("a", front, "A")
			b.check(want)
		})
	}
}
