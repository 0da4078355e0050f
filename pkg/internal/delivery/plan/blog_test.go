package plan_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

var monday = time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC)

// The planner needs no more of a platform than this.
var platforms = platform.List{
	{Name: "journal", Title: "Journal", Secret: platform.Field{Name: "key"}, Articles: &platform.Articles{}},
	{Name: "feed", Title: "Feed", Secret: platform.Field{Name: "key"}, Announcements: &platform.Announcements{Measure: post.Measure{Limit: 300, Count: utf8.RuneCountInString}}},
}

// A blog is a branch, its checkout and its ledger, with the accounts journal and feed.
type blog struct {
	testing.TB
	files    fstest.MapFS
	settings map[string]string
	now      time.Time
	state    *ledger.State
	// wording opens each error that rendering finds.
	wording string
	last    *plan.Plan
	renders int
}

// newBlog returns one whose accounts have had their first run, or are about to.
func newBlog(t testing.TB, hasRun bool) *blog {
	b := &blog{TB: t, files: fstest.MapFS{}, now: monday, state: ledger.NewState(), settings: map[string]string{"articles": "*.md"}}
	b.edit(func(tx *ledger.Tx) {
		for _, p := range platforms {
			tx.PutAccount(ledger.Account{Name: p.Name, Platform: p.Name, Role: plan.RoleOf(p)})
		}
	})
	if hasRun {
		b.plan()
	}
	return b
}

func (b *blog) edit(change func(*ledger.Tx)) {
	tx := b.state.Edit()
	change(tx)
	b.state = tx.State
}

func (b *blog) editJob(id string, change func(*ledger.Job)) {
	b.edit(func(tx *ledger.Tx) {
		job, _ := tx.Job(ledger.ParseJobID(id))
		change(&job)
		tx.PutJob(job)
	})
}

// write makes NAME.md. Its title is its name, unless the front matter has one.
func (b *blog) write(name, front, body string) {
	if !strings.Contains(front, "title:") {
		front = "title: " + name + "\n" + front
	}
	b.files[name+".md"] = &fstest.MapFile{Data: []byte("---\n" + front + "\n---\n" + body + "\n")}
}

// publish writes the article, and records its post on journal.
func (b *blog) publish(name, body string) {
	b.write(name, "", body)
	b.plan()
	b.edit(func(tx *ledger.Tx) {
		job, _ := tx.Job(ledger.JobID{Account: "journal", Item: name})
		tx.Publish(b.now, job.ID, job.Want().Fingerprint, ledger.Remote{ID: name, URL: "https://journal.example/" + name})
	})
}

// render takes the word BROKEN in a file for an error at its line, and LACKING for a missing setting.
func (b *blog) render(e *site.Entry, _ render.Target) (post.Post, []post.Problem) {
	b.renders++
	text := string(b.files[e.Path].Data)
	var problems []post.Problem
	for _, word := range []string{"BROKEN", "LACKING"} {
		if before, _, found := strings.Cut(text, word); found {
			problems = append(problems, post.Problem{Line: 1 + strings.Count(before, "\n"), Severity: post.Error, Message: b.wording + word, Waits: word == "LACKING"})
		}
	}
	return post.Post{Title: e.Title, Body: e.BodyHash}, problems
}

// plan takes the steps of publish, with the files as the tip of the branch.
func (b *blog) plan() {
	b.Helper()
	c, err := config.Load(config.Sources{Platforms: platforms, Given: b.settings, Files: b.files, Getenv: func(string) string { return "" }})
	b.must(err)
	s, err := site.Open(b.files, c.Site.At(b.now))
	b.must(err)
	contents, repository := map[string][]byte{}, store.NewMemory()
	for path, file := range b.files {
		contents[path] = file.Data
	}
	tip := repository.Push("refs/heads/main", contents)
	view, err := checkout.Checkout{Files: b.files, Commit: tip.Commit, Site: s}.Compare(b.Context(), repository, tip, plan.Paths(b.state, c))
	b.must(err)
	b.edit(func(tx *ledger.Tx) {
		b.last = &plan.Plan{Tx: tx, View: view, Config: c, Now: b.now, Accounts: platforms.Names(), Render: b.render}
		b.last.Articles()
		b.last.Posts()
	})
}

func (b *blog) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// decisions lists them as "JOB ACTION CODE", with a queue line's text for its id.
func (b *blog) decisions() string {
	var lines []string
	for d := range plan.Decisions(b.state, b.now, time.UTC) {
		if d.Item.Kind == ledger.Line {
			d.Job.ID.Item = d.Item.Title
		}
		lines = append(lines, describe(d))
	}
	return strings.Join(lines, "; ")
}

func describe(d plan.Decision) string {
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", d.Job.ID, d.Action, d.Reason.Code))
}
