package plan_test

import (
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
)

func TestWhenAnAnnouncementGoesAheadOfItsCopies(t *testing.T) {
	const (
		own   = "canonical_url: https://blog.example/a\n"
		named = own + "published_urls: {journal: 'https://journal.example/a'}"
	)
	nothing := func(*blog) {}
	down := func(b *blog) { b.fault("journal", ledger.Fault{Health: ledger.Failing}) }
	lost := func(b *blog) {
		down(b)
		b.edit(func(tx *ledger.Tx) { tx.EditMeta(func(m *ledger.Meta) { m.NoteLoss(monday.Add(-day), "it is gone") }) })
	}
	job := func(change func(*ledger.Job)) func(*blog) { return func(b *blog) { b.editJob("journal/a", change) } }
	for name, c := range map[string]struct {
		front, body  string
		then         func(*blog)
		looked, want bool
	}{
		"the account has yet to look":       {own, "", nothing, false, false},
		"it has looked":                     {own, "", nothing, true, true},
		"it has not looked for hours":       {own, "", func(b *blog) { b.now = b.now.Add(2 * time.Hour) }, false, true},
		"it is down":                        {own, "", down, false, true},
		"it would refuse the text":          {own, "BROKEN", nothing, false, true},
		"it lacks a setting":                {own, "LACKING", nothing, false, true},
		"it has not answered":               {own, "", job(func(j *ledger.Job) { j.Hold(monday, ledger.Unanswered, "timeout") }), true, true},
		"it has a lookalike":                {own, "", job(func(j *ledger.Job) { j.Hold(monday, ledger.Lookalike, "the same title") }), true, false},
		"a person has skipped the copy":     {own, "", job(func(j *ledger.Job) { j.Dismiss(ledger.Reason{Code: ledger.SkippedInTriage}) }), true, false},
		"it has adopted the article":        {own, "", func(b *blog) { b.adopt("journal/a") }, true, false},
		"the article has no address":        {"", "", down, true, false},
		"it has an error":                   {own + "date: someday", "", down, true, false},
		"another has its address":           {own, "", func(b *blog) { b.write("b", own, "Other") }, true, false},
		"its file names a post":             {named, "", down, false, false},
		"which turns out not to exist":      {named, "", nothing, true, true},
		"it may be older than the ledger":   {own, "", lost, false, false},
		"it is dated after the ledger loss": {own + "date: 2026-06-01", "", lost, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBlog(t, true)
			b.settings["site-url"] = "none"
			b.write("first", "draft: true", "Earlier")
			b.plan()
			b.write("a", c.front, "Words "+c.body)
			b.plan()
			c.then(b)
			b.plan()
			b.edit(func(tx *ledger.Tx) {
				plan.AnnounceAhead(tx, map[ledger.JobID]bool{ledger.ParseJobID("journal/a"): c.looked}, b.now, time.UTC)
			})
			if b.plan(); strings.Contains(b.decisions(), "feed/a announce") != c.want {
				t.Errorf("want it announced: %v; got %s", c.want, b.decisions())
			}
		})
	}
}

func (b *blog) adopt(id string) {
	b.edit(func(tx *ledger.Tx) { tx.Adopt(b.now, ledger.ParseJobID(id), ledger.Remote{ID: "1"}, false) })
}

func TestTheBacklogIsAnnouncedAtTheSocialAccountsPace(t *testing.T) {
	for pace, want := range map[ledger.Pace]string{
		{DailyLimit: 1}: "feed/new announce",
		{DailyLimit: 2}: "feed/new announce; feed/a announce",
		{DailyLimit: 1, Drips: true, BacklogPerDay: 2}: "feed/new announce; feed/a announce; feed/b announce",
		{Drips: true}: "feed/new announce",
	} {
		b := newBlog(t, false)
		b.settings["since"] = "all"
		for name, date := range map[string]string{"a": "05-20", "b": "05-21", "c": "05-22"} {
			b.write(name, "date: 2026-"+date+"\ncanonical_url: https://blog.example/"+name, name)
		}
		b.plan()
		b.write("new", "canonical_url: https://blog.example/new", "New")
		b.plan()
		b.pace("feed", pace)
		b.fault("journal", ledger.Fault{Health: ledger.Paused, Message: "the key is dead"})
		if got := b.forecast("feed"); got != want {
			t.Errorf("%+v:\ngot  %s\nwant %s", pace, got, want)
		}
	}
}
