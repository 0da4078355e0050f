package plan_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
)

const day = 24 * time.Hour

// check plans, compares the decisions, and requires that planning again changes nothing.
func (b *blog) check(want string) {
	b.Helper()
	b.plan()
	if got := b.decisions(); got != want {
		b.Errorf("got  %s\nwant %s", got, want)
	}
	settled := b.state
	if b.plan(); !reflect.DeepEqual(settled, b.state) || len(b.last.Findings)+len(b.last.Rejected) > 0 {
		b.Errorf("another plan changes the ledger, or finds %v", b.last.Findings)
	}
}

func TestWhatANewFileIsOwed(t *testing.T) {
	for name, c := range map[string]struct{ setting, value, front, body, want string }{
		"an article":                  {want: "journal/a create"},
		"a draft":                     {front: "draft: true", want: "journal/a leave draft"},
		"a draft that is uploaded":    {"drafts", "upload", "draft: true", "", "journal/a draft"},
		"one that opts out":           {front: "omni_publish: false", want: "journal/a leave opted_out"},
		"one dated tomorrow":          {front: "date: 2026-06-02", want: "journal/a leave future"},
		"one dated 59 days ago":       {front: "date: 2026-04-03", want: "journal/a create"},
		"one dated 61 days ago":       {front: "date: 2026-04-01", want: "journal/a leave old_backlog"},
		"an old one with backfill":    {front: "date: 2020-01-01\nomni_publish: {backfill: true}", want: "journal/a create"},
		"an old one under since":      {"since", "2019-01-01", "date: 2020-01-01", "", "journal/a create"},
		"one that is only announced":  {front: "omni_publish: {accounts: [feed]}", want: "feed/a announce; journal/a leave left_out"},
		"one with an error":           {body: "BROKEN", want: "journal/a reject refused"},
		"one that lacks a setting":    {body: "LACKING", want: "journal/a wait obstacle"},
		"an old one with an error":    {front: "date: 2020-01-01", body: "BROKEN", want: "journal/a leave old_backlog"},
		"unreadable front matter":     {front: "title: [", want: "journal/a reject refused"},
		"an account that is misspelt": {front: "omni_publish: {accounts: [journal, fed]}", want: "journal/a reject refused"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBlog(t, true)
			if c.setting != "" {
				b.settings[c.setting] = c.value
			}
			b.write("a", c.front, c.body)
			b.check(c.want)
		})
	}
}

func TestTheFirstRunLeavesWhatIsOut(t *testing.T) {
	for name, c := range map[string]struct {
		before func(*blog)
		want   string
	}{
		"the only article is new": {func(*blog) {}, "journal/a create"},
		"two are backlog":         {func(b *blog) { b.write("b", "", "B") }, "journal/a leave backlog; journal/b leave backlog"},
		"unless since is all":     {func(b *blog) { b.write("b", "", "B"); b.settings["since"] = "all" }, "journal/a create; journal/b create"},
		"a draft is new once it is out": {func(b *blog) {
			b.write("b", "draft: true", "B")
			b.plan()
			b.write("b", "", "B")
		}, "journal/a leave backlog; journal/b create"},
		"a wider glob finds nothing new": {func(b *blog) {
			b.write("notes/b", "", "B")
			b.plan()
			b.settings["articles"] = "**/*.md"
		}, "journal/a create; journal/b leave backlog"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBlog(t, false)
			b.write("a", "", "A")
			c.before(b)
			b.check(c.want)
		})
	}
}

func TestWhatFollowsAPublishedArticle(t *testing.T) {
	move := func(b *blog, name, front, body string) { delete(b.files, "a.md"); b.write(name, front, body) }
	for name, c := range map[string]struct {
		change func(*blog)
		want   string
	}{
		"nothing":                      {func(*blog) {}, "feed/a announce; journal/a leave"},
		"an edit":                      {func(b *blog) { b.write("a", "", "Better") }, "feed/a announce; journal/a update"},
		"an edit, undone":              {func(b *blog) { b.write("a", "", "Better"); b.plan(); b.write("a", "", "Words") }, "feed/a announce; journal/a leave"},
		"a broken edit":                {func(b *blog) { b.write("a", "", "BROKEN") }, "feed/a announce; journal/a reject refused"},
		"a draft again":                {func(b *blog) { b.write("a", "draft: true", "Better") }, "feed/a leave draft; journal/a leave"},
		"no announcement":              {func(b *blog) { b.write("a", "omni_publish: {announce: false}", "Words") }, "feed/a leave announce_off; journal/a leave"},
		"two months":                   {func(b *blog) { b.now = b.now.Add(61 * day) }, "feed/a leave too_old_to_announce; journal/a leave"},
		"its removal":                  {func(b *blog) { delete(b.files, "a.md") }, "feed/a leave removed; journal/a leave"},
		"a rename":                     {func(b *blog) { move(b, "b", "title: a", "Words") }, "feed/a announce; journal/a leave"},
		"a rename, known by its body":  {func(b *blog) { move(b, "b", "", "Words") }, "feed/a announce; journal/a update"},
		"a rename, known by its title": {func(b *blog) { move(b, "b", "title: a", "Better") }, "feed/a announce; journal/a update"},
		"a rename, known by its URL": {func(b *blog) { move(b, "b", "published_urls: {journal: 'https://journal.example/a'}", "Better") },
			"feed/a announce; journal/a update"},
		"another in its place": {func(b *blog) { move(b, "b", "", "Other") }, "feed/a leave removed; journal/a leave; journal/b hold lookalike"},
		"a skipped announcement": {func(b *blog) {
			b.editJob("feed/a", func(j *ledger.Job) { j.Dismiss(ledger.Reason{Code: ledger.SkippedInTriage}) })
			b.write("a", "", "Better")
		}, "feed/a leave skipped_in_triage; journal/a update"},
		"its removal while a claim is open": {func(b *blog) {
			b.editJob("feed/a", func(j *ledger.Job) { j.Take(b.now, ledger.Claim{ID: "1", Operation: ledger.Create}, ledger.Item{}) })
			delete(b.files, "a.md")
		}, "feed/a wait unconfirmed; journal/a leave"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBlog(t, true)
			b.publish("a", "Words")
			c.change(b)
			b.check(c.want)
		})
	}
}

func TestAnAdoptedPostIsEditedOnlyIfItsFileSaysSo(t *testing.T) {
	for name, c := range map[string]struct {
		named             bool
		front, body, want string
	}{
		"named, unchanged":    {true, "", "Words", "journal/a leave"},
		"named, edited":       {true, "", "Better", "journal/a update"},
		"not named, edited":   {false, "", "Better", "journal/a leave"},
		"not named, but told": {false, "omni_publish: {update: true}", "Words", "journal/a update"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBlog(t, true)
			b.write("a", "", "Words")
			b.plan()
			b.edit(func(tx *ledger.Tx) { tx.Adopt(b.now, ledger.ParseJobID("journal/a"), ledger.Remote{ID: "1"}, c.named) })
			b.write("a", c.front, c.body)
			b.check(c.want)
		})
	}
}

func TestAnAdoptedReleaseIsLeftAsItIs(t *testing.T) {
	b := newBlog(t, false)
	b.settings["release-articles"] = "journal"
	b.plan()
	announce := func(tx *ledger.Tx) {
		b.last.Tx = tx
		b.last.Release(plan.Release{Tag: "v1", Title: "v1", Notes: "Faster.", URL: "https://example.com/releases/v1"})
	}
	b.edit(announce)
	b.edit(func(tx *ledger.Tx) {
		tx.Adopt(b.now, ledger.ParseJobID("journal/release-v1"), ledger.Remote{ID: "1"}, false)
	})
	b.edit(announce)
	b.check("feed/release-v1 announce; journal/release-v1 leave")
}

func TestARejectionIsNewsOnceWhateverItsWords(t *testing.T) {
	b := newBlog(t, true)
	for _, step := range []struct {
		wording, body string
		news          bool
	}{{"found ", "BROKEN", true}, {"found ", "BROKEN", false}, {"this is ", "BROKEN", false}, {"this is ", "Still BROKEN", true}} {
		b.wording = step.wording
		b.write("a", "", step.body)
		b.plan()
		job, _ := b.state.Job(ledger.ParseJobID("journal/a"))
		if news := len(b.last.Rejected) > 0; news != step.news || job.Standing().Reason.Detail != step.wording+"BROKEN" {
			t.Errorf("%+v: news is %v, and the reason %+v", step, news, job.Standing().Reason)
		}
	}
}

func TestOurOwnKeyDoesNotMakeARejectionNews(t *testing.T) {
	b := newBlog(t, true)
	b.write("a", "tags: [go]", "BROKEN")
	b.plan()
	b.write("a", "tags: [go]\npublished_urls: {other: 'https://other.example/a'}", "BROKEN")
	if b.plan(); len(b.last.Rejected)+len(b.last.Findings) > 0 || b.decisions() != "journal/a reject refused" {
		t.Errorf("%s, with the findings %v", b.decisions(), b.last.Findings)
	}
}

func TestTheQueueFile(t *testing.T) {
	const sent = `{"text": "Version 2 of the library is out"}`
	for name, c := range map[string]struct{ lines, want string }{
		"a sent line":        {sent, "feed/Version 2 of the library is out leave"},
		"a typo fixed in it": {`{"text": "Version 2 of the library is out!"}`, "feed/Version 2 of the library is out! leave"},
		"a rewrite of it": {`{"text": "Version 3 of our library is out"}`,
			"feed/Version 2 of the library is out leave; feed/Version 3 of our library is out hold lookalike"},
		"a line for later": {sent + "\n" + `{"text": "Later", "at": "2026-06-02T09:00:00Z"}`, "feed/Version 2 of the library is out leave; feed/Later wait scheduled"},
		"a line for now":   {sent + "\n" + `{"text": "Now", "at": "2026-06-01T09:00:00Z"}`, "feed/Version 2 of the library is out leave; feed/Now announce scheduled"},
		"a marked line":    {sent + "\n" + `{"text": "Done", "posted_at": "2026-01-01"}`, "feed/Version 2 of the library is out leave"},
	} {
		t.Run(name, func(t *testing.T) {
			b := blogThatSent(t, sent)
			b.files["queue.jsonl"] = &fstest.MapFile{Data: []byte(c.lines)}
			b.check(c.want)
		})
	}
}

func TestAReleaseWaitsForAPlatformOfALaterVersion(t *testing.T) {
	b := newBlog(t, true)
	b.edit(func(tx *ledger.Tx) {
		tx.PutAccount(ledger.Account{Name: "later", Platform: "later", Role: ledger.Articles, Since: monday})
		tx.AddItem(ledger.Item{ID: "v1", Kind: ledger.Release, Source: "v1", Title: "v1"})
	})
	b.editJob("later/v1", func(j *ledger.Job) { j.Enqueue(monday) })
	b.check("later/v1 create")
}

func TestEachEditedLineIsKnownAmongHundreds(t *testing.T) {
	const lines = 300
	words := strings.Fields("we ship a new release of the tea library today and it brews faster than ever with fewer bugs for you")
	file := func(edit func(n int, text []string)) *fstest.MapFile {
		random, data := rand.New(rand.NewPCG(1, 2)), ""
		for n := range lines {
			text := make([]string, 30)
			for i := range text {
				text[i] = words[random.IntN(len(words))]
			}
			edit(n, text)
			data = fmt.Sprintf("{\"text\": %q}\n", strings.Join(text, " ")) + data
		}
		return &fstest.MapFile{Data: []byte(data)}
	}
	b := newBlog(t, true)
	b.settings["queue-file"], b.files["queue.jsonl"] = "queue.jsonl", file(func(int, []string) {})
	b.plan()
	b.edit(func(tx *ledger.Tx) {
		for _, job := range tx.Jobs() {
			tx.Publish(b.now, job.ID, "text", ledger.Remote{ID: "1"})
		}
	})
	// Every other line has a slip put right, and the rest a fifth of their words replaced.
	b.files["queue.jsonl"] = file(func(n int, text []string) {
		text[n%len(text)] += "x"
		for i := 0; n%2 == 1 && i < len(text); i += 5 {
			text[i] = "coffee"
		}
	})
	b.plan()
	var jobs, held int
	b.edit(func(tx *ledger.Tx) {
		for item, job := range tx.Jobs() {
			if jobs++; job.Held() {
				held++
			} else if !job.Exists() {
				t.Errorf("%q would be posted again", item.Title)
			}
		}
	})
	if jobs != lines+lines/2 || held != lines/2 {
		t.Errorf("there are %d jobs, %d of them held", jobs, held)
	}
}

func TestOnlyTheFrontOfALongQueueIsRenderedAgain(t *testing.T) {
	b := newBlog(t, true)
	b.edit(func(tx *ledger.Tx) {
		account, _ := tx.Account("journal")
		account.SetPace(ledger.Pace{DailyLimit: 1})
		tx.PutAccount(account)
	})
	for n := range 60 {
		b.write(fmt.Sprintf("a%02d", n), "", fmt.Sprint("Text ", n))
	}
	rendered := func(when string, want int) {
		t.Helper()
		b.renders = 0
		if b.plan(); b.renders != want {
			t.Errorf("%s, %d articles are rendered, want %d", when, b.renders, want)
		}
	}
	rendered("at first", 60)
	rendered("with no change", 51)
	b.write("a59", "", "Text 59, BROKEN")
	rendered("after an edit to the last", 52)
	if !strings.Contains(b.decisions(), "journal/a59 reject") {
		t.Errorf("the edit has gone unnoticed: %s", b.decisions())
	}
}

func TestLongerLinesDoNotHideALinesOwnPost(t *testing.T) {
	const was, is = "Version two of the librrary is out", "Version two of the library is out"
	lines := fmt.Sprintf("{\"text\": %q}\n", was)
	for letter := range 12 {
		lines += fmt.Sprintf("{\"text\": \"%s, and here is all about its part %c, at length\"}\n", is, 'a'+letter)
	}
	b := blogThatSent(t, lines)
	b.files["queue.jsonl"] = &fstest.MapFile{Data: fmt.Appendf(nil, `{"text": %q}`, is)}
	if b.plan(); b.sends() != 0 {
		t.Errorf("the line is posted again: %s", b.decisions())
	}
}

// blogThatSent has a queue file whose lines have all gone out.
func blogThatSent(t *testing.T, lines string) *blog {
	t.Helper()
	b := newBlog(t, true)
	b.settings["queue-file"], b.files["queue.jsonl"] = "queue.jsonl", &fstest.MapFile{Data: []byte(lines)}
	b.plan()
	b.edit(func(tx *ledger.Tx) {
		for _, job := range tx.Jobs() {
			tx.Publish(b.now, job.ID, "text", ledger.Remote{ID: "1"})
		}
	})
	return b
}
