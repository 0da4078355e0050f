package preview_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

var now = time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)

// build previews a blog on dev.to and Bluesky. Articles are pairs of a name and
// its front matter.
func build(t *testing.T, state *ledger.State, settings string, articles ...string) preview.Preview {
	t.Helper()
	files := fstest.MapFS{
		"hugo.toml":        {Data: []byte(`baseURL = "https://example.com/"`)},
		config.DefaultFile: {Data: []byte("only: [devto, bluesky]\n" + settings)},
	}
	for pair := range slices.Chunk(articles, 2) {
		files["content/posts/"+pair[0]+".md"] = &fstest.MapFile{Data: []byte("---\n" + pair[1] + "\n---\nText of " + pair[0] + ".\n")}
	}
	c, err := config.Load(config.Sources{Platforms: all.Profiles, Files: files, Getenv: func(string) string { return "" }})
	if err != nil {
		t.Fatal(err)
	}
	s, err := site.Open(files, c.Site)
	if err != nil {
		t.Fatal(err)
	}
	return preview.Build(preview.Input{Config: c, Site: s, Ledger: state, Now: now})
}

// An expectation has each copy's action and the start of its reason.
type expectation struct {
	devto, bluesky string
	skipped, fails bool
}

func (want expectation) check(t *testing.T, a preview.Article) {
	t.Helper()
	got := map[string]string{}
	for _, c := range a.Copies {
		got[c.Account] = c.Action.String() + ": " + c.Why
	}
	for account, verdict := range map[string]string{"devto": want.devto, "bluesky": want.bluesky} {
		if !strings.HasPrefix(got[account], verdict) || verdict == "" && got[account] != "" {
			t.Errorf("%s: got %q, want %q", account, got[account], verdict)
		}
	}
	if (a.Skipped != "") != want.skipped || a.Fails() != want.fails {
		t.Errorf("skipped %q, fails %v; want %v, %v", a.Skipped, a.Fails(), want.skipped, want.fails)
	}
}

const published = "\npublished_urls: {devto: 'https://dev.to/writer/a'}"

var longTitle = "title: " + strings.Repeat("long ", 30)

func TestVerdictsWithoutALedger(t *testing.T) {
	for name, c := range map[string]struct {
		settings, front string
		want            expectation
	}{
		"new":               {"", "title: A\ndate: 2026-03-01", expectation{"create", "announce: once", false, false}},
		"undated":           {"", "title: A", expectation{"create", "announce", false, false}},
		"old":               {"", "title: A\ndate: 2025-01-01", expectation{"leave: backlog", "leave: backlog", true, false}},
		"old, since all":    {"since: all", "title: A\ndate: 2025-01-01", expectation{"create", "leave: it is dated over 60 days ago", false, false}},
		"future":            {"", "title: A\ndate: 2027-01-01", expectation{"leave: it is dated in the future", "leave: it is dated in the future", true, false}},
		"draft":             {"", longTitle + "\ndraft: true", expectation{"leave: it is a draft", "leave: it is a draft", true, false}},
		"uploaded draft":    {"drafts: upload", "title: A\ndraft: true", expectation{"draft", "leave: it is a draft", false, false}},
		"opted out":         {"", "title: A\nomni_publish: false", expectation{"leave: it opts out", "leave: it opts out", true, false}},
		"not for dev.to":    {"", longTitle + "\nomni_publish: {devto: false}", expectation{"", "announce: it is out", false, false}},
		"for neither":       {"", "title: A\nomni_publish: {accounts: [threads]}", expectation{"", "", true, false}},
		"not announced":     {"", "title: A\nomni_publish: {announce: false}", expectation{"create", "leave: the article asks", false, false}},
		"published":         {"", "title: A\ndate: 2025-01-01" + published, expectation{"leave: it is already published", "leave: the article had been", false, false}},
		"published, broken": {"", longTitle + "\ndate: 2025-01-01" + published, expectation{"reject", "leave", false, true}},
		"too long":          {"", longTitle, expectation{"reject: there is an error at line 2", "announce: it is out", false, true}},
		"old and too long":  {"", longTitle + "\ndate: 2025-01-01", expectation{"leave: backlog", "leave: backlog", true, false}},
		"unreadable":        {"", "title: [", expectation{"reject", "reject", false, true}},
		"missing setting":   {"generator: astro", "title: A", expectation{"wait: the article's own address is not known", "wait", false, true}},
	} {
		t.Run(name, func(t *testing.T) {
			c.want.check(t, build(t, nil, c.settings+"\narticles: content/posts/*.md", "a", c.front).Articles[0])
		})
	}
}

func TestVerdictsFromTheLedger(t *testing.T) {
	devto := ledger.JobID{Account: "devto", Item: "a"}
	fingerprint := build(t, nil, "", "a", "title: A").Articles[0].Copies[0].Post.Fingerprint()
	job := func(change func(*ledger.Job)) func(*ledger.Tx) {
		job := ledger.Job{ID: devto}
		change(&job)
		return func(tx *ledger.Tx) { tx.PutJob(job) }
	}
	hold := func(j *ledger.Job) {
		j.Take(now, ledger.Claim{Operation: ledger.Create, ID: "x"}, ledger.Item{})
		j.Hold(now, ledger.Unanswered, "two posts match")
	}
	publish := func(sent string) func(*ledger.Tx) {
		return func(tx *ledger.Tx) {
			job(func(j *ledger.Job) { j.Enqueue(now) })(tx)
			tx.Publish(now, devto, sent, ledger.Remote{ID: "1", URL: "https://dev.to/writer/a"})
		}
	}
	for name, c := range map[string]struct {
		past func(*ledger.Tx)
		want expectation
	}{
		"unchanged": {publish(fingerprint), expectation{"leave: it is already published", "leave: it has had its announcements", false, false}},
		"edited":    {publish("earlier"), expectation{"update", "leave", false, false}},
		"held":      {job(hold), expectation{"wait: held: two posts match", "wait", false, false}},
		"refused":   {job(func(j *ledger.Job) { j.Refuse(now, fingerprint, "tag is banned") }), expectation{"reject: tag is banned", "announce", false, false}},
		"paused": {func(tx *ledger.Tx) {
			account, _ := tx.Account("devto")
			account.Fault = ledger.Fault{Health: ledger.Paused, Message: "the key was revoked"}
			tx.PutAccount(account)
		}, expectation{"wait: the account is paused: the key was revoked", "announce", false, false}},
		"retired": {func(tx *ledger.Tx) {
			tx.PutAccount(ledger.Account{Name: "devto", Platform: "devto", Role: ledger.Articles, Retired: true})
		},
			expectation{"leave: this account is not set up", "announce", false, false}},
	} {
		t.Run(name, func(t *testing.T) {
			tx := ledger.NewState().Edit()
			tx.PutAccount(ledger.Account{Name: "devto", Platform: "devto", Role: ledger.Articles, Since: now})
			tx.PutAccount(ledger.Account{Name: "bluesky", Platform: "bluesky", Role: ledger.Announcements, Since: now})
			tx.AddItem(ledger.Item{ID: "a", Kind: ledger.Article, Source: "content/posts/a.md", Seen: now})
			c.past(tx)
			c.want.check(t, build(t, tx.State, "", "a", "title: A").Articles[0])
		})
	}

	t.Run("first run", func(t *testing.T) {
		expectation{"create", "announce", false, false}.check(t, build(t, ledger.NewState(), "", "a", "title: A").Articles[0])
		expectation{"leave: backlog: it was already out", "leave: backlog", true, false}.
			check(t, build(t, ledger.NewState(), "", "a", "title: A", "b", "title: B").Articles[0])
	})
}

func many(n int, front string) (articles []string) {
	for i := range n {
		articles = append(articles, fmt.Sprint("n", i), front)
	}
	return articles
}

func TestALongBacklogIsCounted(t *testing.T) {
	p := build(t, nil, "", append(many(300, longTitle+"\ndate: 2020-01-01"), "z", longTitle)...)
	if table := p.Table(); strings.Count(table, "\n") > 10 || !strings.Contains(table, "(300 articles)") || !strings.Contains(table, "z.md") {
		t.Errorf("table:\n%s", table)
	}
	got := p.Annotations()
	if len(got) != 22 || got[0].File != "content/posts/z.md" || got[0].Level != runner.Error || got[1].Level != runner.Warning ||
		!strings.Contains(got[21].Message, "280 more problems") {
		t.Errorf("annotations: %v", got)
	}
}

func TestMarkdownKeepsToItsLimit(t *testing.T) {
	got := build(t, nil, "", many(200, "title: A")...).Markdown(10_000)
	shown := strings.Count(got, "\n### ")
	if len(got) > 11_000 || shown == 0 || !strings.Contains(got, fmt.Sprintf("no room for %d more articles", 200-shown)) {
		t.Errorf("%d bytes:\n%s", len(got), got)
	}
}

func TestHostileTextAddsNothingToTheMarkdown(t *testing.T) {
	// shape lists the constructs of a comment, and the mentions in its prose.
	shape := func(words string) (kinds []string) {
		front := fmt.Sprintf("title: %q\ndescription: %[1]q\nseries: %[1]q\nomni_publish: {announce: {text: %[1]q}}", words)
		source := []byte(build(t, nil, "", "a", front).Markdown(1 << 20))
		tree := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
		_ = ast.Walk(tree, func(n ast.Node, _ bool) (ast.WalkStatus, error) {
			if n.Kind() == ast.KindAutoLink { // An address that reads as itself hides nothing.
				return ast.WalkContinue, nil
			}
			if prose, ok := n.(*ast.Text); !ok {
				kinds = append(kinds, n.Kind().String())
			} else if n.Parent().Kind() != ast.KindCodeSpan && strings.Contains(string(prose.Value(source)), "@octocat") {
				kinds = append(kinds, "mention")
			}
			return ast.WalkContinue, nil
		})
		return kinds
	}
	want := shape("Tea")
	if got := shape("a | b @octocat </details><img src=x> [c](https://example.com) `d\n```\n# e"); !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}
