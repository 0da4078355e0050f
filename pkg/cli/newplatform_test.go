package cli

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
)

// A madeUp platform keeps its posts in memory, and is its own client.
type madeUp struct {
	host    string
	revoked bool
	posts   []platform.Existing
}

func (m *madeUp) connect(platform.Account, platform.Env) (platform.Client, error) { return m, nil }

func (m *madeUp) Identify(context.Context) (platform.Identity, error) {
	if m.revoked {
		return platform.Identity{}, platform.Errorf(platform.Dead, "the key is revoked").WithFix("Get another at %s.", m.host)
	}
	return platform.Identity{ID: "1", Name: "ada"}, nil
}

func (m *madeUp) List(context.Context, time.Time) ([]platform.Existing, error) { return m.posts, nil }

func (*madeUp) Prepare(_ context.Context, _ post.Post, attempt string) (platform.Handle, error) {
	return json.Marshal(attempt)
}

func (m *madeUp) Publish(_ context.Context, h platform.Handle, p post.Post) (platform.Remote, error) {
	id := strconv.Itoa(len(m.posts) + 1)
	remote := platform.Remote{ID: id, URL: "https://" + m.host + "/" + id}
	m.posts = append(m.posts, platform.Existing{Remote: remote, Post: p, Aliases: []string{string(h)}})
	return remote, nil
}

func (m *madeUp) Find(_ context.Context, a platform.Attempt) (platform.Finding, error) {
	for _, p := range m.posts {
		if slices.Contains(p.Aliases, string(a.Handle)) {
			return platform.Finding{Verdict: platform.Found, Remote: p.Remote}, nil
		}
	}
	return platform.Finding{Verdict: platform.Absent, Handle: a.Handle}, nil
}

// An extended program knows two platforms more than the real one, and has a blog
// with an account on each.
type extended struct {
	*testing.T
	system
	gazette, chirp *madeUp
	clock          *clock.Virtual
	world          *sandbox.World
	repo           *gittest.Repo
}

func extend(t *testing.T) *extended {
	x := &extended{T: t, gazette: &madeUp{host: "gazette.test"}, chirp: &madeUp{host: "chirp.test"}, clock: clock.NewVirtual(epoch)}
	x.platforms = append(slices.Clone(all.Profiles),
		&platform.Profile{
			Name: "gazette", Title: "The Gazette", Secret: platform.Field{Name: "key"},
			Articles: &platform.Articles{}, New: x.gazette.connect,
		},
		&platform.Profile{
			Name: "chirp", Title: "Chirp", Secret: platform.Field{Name: "token"},
			Announcements: &platform.Announcements{Measure: post.Measure{Limit: 60, Count: func(text string) int { return len(text) }}}, New: x.chirp.connect,
		})

	server, err := gittest.Start()
	must(err)
	t.Cleanup(server.Close)
	server.Accept(fakegithub.Token, true)
	x.repo, err = server.Create(fakegithub.Repo)
	must(err)
	x.world = sandbox.New(x.clock)
	x.system.clock, x.rand = x.clock, rand.Reader
	x.transport = roundTripper(func(r *http.Request) (*http.Response, error) {
		if platform.Loopback(r.URL.Hostname()) {
			return http.DefaultTransport.RoundTrip(r)
		}
		return x.world.Transport().RoundTrip(r)
	})
	x.environ = []string{
		"GAZETTE_KEY=key-of-the-gazette", "CHIRP_TOKEN=token-of-chirp",
		"GITHUB_TOKEN=" + fakegithub.Token, "GITHUB_API_URL=" + x.world.URL(sandbox.GitHub),
	}
	x.push(".github/omni-publish.yml", "since: all\ndaily-limit: 0\nsite-url: https://blog.test\npermalink: /:slug/\n")
	return x
}

func (x *extended) push(path, text string) {
	_, err := x.repo.Commit("main", map[string]string{path: text})
	must(err)
}

// expect runs a command in a fresh clone, and checks its exit code and output.
func (x *extended) expect(command string, code int, patterns ...string) {
	x.Helper()
	dir := x.TempDir()
	for _, args := range [][]string{{"clone", "--quiet", "--branch=main", x.repo.Dir, "."}, {"remote", "set-url", "origin", x.repo.URL}} {
		_, err := gittest.Git(dir, args...)
		must(err)
	}
	var out strings.Builder
	x.stdout, x.stderr = &out, &out
	if got := x.run(append(strings.Fields(command), dir)); got != code {
		x.Fatalf("%s: the exit code is %d, want %d:\n%s", command, got, code, &out)
	}
	x.match(command, out.String(), patterns...)
	x.clock.Advance(time.Hour)
}

func (x *extended) match(what, text string, patterns ...string) {
	x.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			x.Errorf("%s: want %s in:\n%s", what, pattern, text)
		}
	}
}

func (x *extended) wantPosts(articles, announcements int) {
	x.Helper()
	if len(x.gazette.posts) != articles || len(x.chirp.posts) != announcements {
		x.Fatalf("got %d articles and %d announcements, want %d and %d", len(x.gazette.posts), len(x.chirp.posts), articles, announcements)
	}
}

func TestAPlatformIsAProfileAndAClient(t *testing.T) {
	x := extend(t)
	x.push("posts/tea.md", "---\ntitle: Tea\ndate: 2026-05-31\nomni_publish: {gazette: {title: On tea}}\n---\nWarm the **pot**.\n")

	x.expect("publish --help", exitOK, `GAZETTE_KEY`, `CHIRP_TOKEN`)
	x.expect("doctor", exitFailed, // The blog has no workflows.
		`^ok +gazette: connected to The Gazette as ada$`, `^ok +chirp: connected to Chirp as ada$`, `, 1 failed\.`)
	x.expect("preview", exitOK, `gazette`, `chirp`, `posts/tea\.md`)
	x.expect("preview --json", exitOK, `"title": "On tea"`, `Warm the \*\*pot\*\*\.`, `Tea.*https://blog\.test/tea/`)
	x.expect("preview --html "+t.TempDir(), exitOK, `^Open `)
	x.wantPosts(0, 0)

	x.expect("publish", exitOK, `^gazette/tea: published https://gazette\.test/1$`, `^chirp/tea: published https://chirp\.test/1$`)
	x.expect("publish", exitOK)
	x.wantPosts(1, 1)
	article := x.gazette.posts[0].Post
	x.match("the article", fmt.Sprintln(article.Title, article.CanonicalURL, article.Body), `^On tea https://blog\.test/tea/ Warm the \*\*pot\*\*\.$`)
	x.match("the announcement", x.chirp.posts[0].Post.Body, `Tea`, `https://blog\.test/tea/`)
	file, err := x.repo.Git("show", "main:posts/tea.md")
	must(err)
	x.match("the file", file, `gazette: https://gazette\.test/1$`)
	x.expect("status", exitOK, `gazette +gazette +ok`, `chirp +chirp +ok`)
	x.expect("status gazette/tea", exitOK, `published`, `https://gazette\.test/1`)

	// The client is no Updater, and an edit must not become a second post.
	x.push("posts/tea.md", strings.Replace(file, "Warm", "Scald", 1))
	x.expect("publish", exitFailed, `The Gazette cannot edit a post`)
	x.wantPosts(1, 1)
}

func TestTheWatchdogReportsANewPlatform(t *testing.T) {
	x := extend(t)
	x.push("posts/tea.md", "---\ntitle: Tea\ndate: 2026-05-31\n---\nWarm the pot.\n")
	x.gazette.revoked = true

	x.expect("doctor", exitFailed, `^FAIL +gazette: the key is revoked\. Fix: Get another at gazette\.test\.$`)
	x.expect("publish", exitOK, `gazette is paused`)
	x.wantPosts(0, 1) // An article with its own address is announced regardless.
	issues := x.world.GitHub.Issues()
	if len(issues) != 1 || issues[0].Closed {
		t.Fatalf("want one open issue, got %+v", issues)
	}
	x.match("the issue", issues[0].Body, `gazette is paused`, `the key is revoked`, `Get another at gazette\.test`)

	x.gazette.revoked = false
	x.environ = append(x.environ, "GAZETTE_KEY=the-replacement-key")
	x.expect("publish", exitOK)
	x.wantPosts(1, 1)
	if !x.world.GitHub.Issues()[0].Closed {
		t.Error("the issue is still open")
	}
}

func TestRehearseLeavesOutAPlatformWithNoStandIn(t *testing.T) {
	x := extend(t)
	x.push("posts/tea.md", "---\ntitle: Tea\ndate: 2026-05-31\n---\nWarm the pot.\n")
	x.environ = nil
	for _, command := range []string{"rehearse", "rehearse --fault lost-answer", "rehearse --fault expired-token", "rehearse --fault queue-timeout"} {
		x.expect(command, exitOK, `^The Gazette has no stand-in, so the account gazette is left out\.$`, `^devto has 1$`)
	}
	x.wantPosts(0, 0)
}
