//go:build linux

package gitea

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/delivery/writeback"
	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/dev/loopback"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakedevto"
	"github.com/org/omni-publish/pkg/internal/secret"
)

const (
	repository = owner + "/blog"
	repo       = "/repos/" + repository
	workflows  = ".github/workflows"
	jobUser    = "gitea-actions"
	pixel      = "GIF89a\x01\x00\x01\x00\x00\x00\x00;"
)

// A blog is a repository on Gitea, its writer's clone, and a stand-in for dev.to.
type blog struct {
	*runner
	world *sandbox.World
	clone string
	// latest is the job of the latest push to main.
	latest task
}

func TestTheManualsWorkflows(t *testing.T) {
	gitea, act := tool(t, "TEST_GITEA"), tool(t, "TEST_ACT")
	s := startServer(t, gitea)
	s.api(owner, http.MethodPost, "/user/repos", `{"name": "blog", "default_branch": "main"}`, nil)
	for user, permission := range map[string]string{bot: "write", editor: "write", stranger: "read"} {
		s.api(owner, http.MethodPut, repo+"/collaborators/"+user, fmt.Sprintf(`{"permission": %q}`, permission), nil)
	}
	b := &blog{runner: newRunner(s, act), world: sandbox.New(clock.Real{}), clone: t.TempDir()}
	t.Cleanup(loopback.Serve(b.world))
	b.world.DevTo.Set(func(sw *fakedevto.Switches) { sw.NoRateLimits = true })
	b.git("init", "--quiet", "--initial-branch=main")

	// Each scene begins where the one before it ends.
	for _, scene := range []struct {
		name string
		play func()
	}{
		{"first run", b.firstRun}, {"new article", b.newArticle}, {"dead token", b.deadToken}, {"triage", b.triage},
		{"locked issue", b.lockedIssue}, {"issues off", b.issuesOff}, {"preview", b.preview}, {"protected branch", b.protectedBranch},
		{"organisation", b.organisation},
	} {
		if !t.Run(scene.name, func(sub *testing.T) { s.T = sub; scene.play() }) {
			break
		}
	}
}

func (b *blog) firstRun() {
	b.push(map[string]string{
		workflows + "/publish.yml": printed("README.md", "push"), workflows + "/schedule.yml": printed("README.md", "schedule"),
		workflows + "/preview.yml": printed("docs/preview.md", "pull_request"),
		".github/omni-publish.yml": "daily-limit: 0\nretry-delays: 1s\n", "posts/old.md": "---\ntitle: Old\ndate: 2020-01-02\n---\nWritten long ago.\n",
	})
	b.passes(b.latest)
	b.wantPosts(0)
	b.wantIssues()
	b.want(b.git("ls-remote", b.remote()), `refs/omni-publish/state`)
}

func (b *blog) newArticle() {
	b.push(map[string]string{"posts/tea.md": article("Tea") + "\n![A pot](pot.gif)\n", "posts/pot.gif": pixel})
	b.want(b.passes(b.latest), `published=1`)
	post := b.wantPosts(1)
	b.pull()
	b.want(b.git("show", "HEAD:posts/tea.md"), `devto: `+regexp.QuoteMeta(post.URL))
	image := "/" + repository + "/raw/branch/main/posts/pot.gif"
	if b.want(post.Body, b.url+image); b.status(image) != http.StatusOK {
		b.Errorf("the image's address answers %d", b.status(image))
	}
}

func (b *blog) deadToken() {
	b.api(stranger, http.MethodPost, repo+"/issues", fmt.Sprintf(`{"title": "Forged", "body": %q}`, watchdog.Marker+" -->"), nil)
	b.world.DevTo.Revoke("")
	b.push(map[string]string{"posts/milk.md": article("Milk")})
	b.passes(b.latest)
	b.wantIssues(`^#2 open by gitea-actions: (?s).*devto is paused`)

	// The schedule, with a user's token, takes the job's issue for its own.
	daily := b.latest
	daily.EventName, daily.Workflow, daily.Token = "schedule", "schedule.yml", b.tokens[bot]
	b.passes(daily)
	b.wantIssues(`^#2 open (?s).*\| paused \|[^|]*\| 2 \|`)

	// Without the ledger's note it is still found, behind more than a page of others.
	for i := range 51 {
		b.api(stranger, http.MethodPost, repo+"/issues", fmt.Sprintf(`{"title": "Other %d"}`, i), nil)
	}
	if found := must(b.client(repository, b.latest.Token).FindIssue(b.Context(), forge.Search{Marker: watchdog.Marker})); found.Number != 2 {
		b.Errorf("the search found #%d", found.Number)
	}
}

func (b *blog) triage() {
	for _, c := range []struct{ user, verb, reply string }{
		{stranger, "skip", "only people with write permission"}, {editor, "pause", "it is paused, and its posts wait"}, {owner, "resume", "the pause is over"},
	} {
		command := "/omni-publish " + c.verb + " devto"
		b.comment(c.user, 2, command)
		b.passes(b.next("issue_comment", command))
		replies := b.comments(2)
		b.want(replies[len(replies)-1], c.reply)
	}
	b.world.DevTo.Replace("")
	b.push(nil)
	b.passes(b.latest)
	b.wantPosts(2)
	b.wantIssues(`^#2 closed`)
}

// Only an admin may unlock an issue, but a job may write past the lock.
func (b *blog) lockedIssue() {
	b.api(owner, http.MethodPut, repo+"/issues/2/lock", `{"lock_reason": "Resolved"}`, nil)
	b.world.DevTo.Revoke("")
	b.push(map[string]string{"posts/sugar.md": article("Sugar")})
	b.passes(b.latest)
	b.wantIssues(`^#2 open`)
	replies := b.comments(2)
	b.want(replies[len(replies)-1], `devto is paused`)
}

func (b *blog) issuesOff() {
	b.api(owner, http.MethodPatch, repo, `{"has_issues": false}`, nil)
	log, green := b.run(b.latest, b.secrets()...)
	if b.want(log, `(?s)turn issues on.*Neither the watchdog issue nor Telegram`); green {
		b.Error("the job passed")
	}
	b.api(owner, http.MethodPatch, repo, `{"has_issues": true}`, nil)
	b.world.DevTo.Replace("")
}

func (b *blog) preview() {
	b.git("switch", "--quiet", "--create", "draft")
	b.git("rm", "--quiet", "posts/old.md")
	b.commit("draft", map[string]string{"posts/lemon.md": article("Lemon")})
	var pull struct{ Number int }
	b.api(editor, http.MethodPost, repo+"/pulls", `{"title": "Lemon", "head": "draft", "base": "main"}`, &pull)
	opened := b.next("pull_request", "Lemon")
	b.passes(opened)
	first := b.comments(pull.Number)
	b.want(strings.Join(first, ""), `Lemon`)
	if changed := must(b.client(repository, opened.Token).ChangedFiles(b.Context(), pull.Number)); !slices.Equal(changed, []string{"posts/lemon.md"}) {
		b.Errorf("the changed files are %q", changed)
	}

	b.passes(b.next("pull_request", b.commit("draft", map[string]string{"posts/lemon.md": article("Lime")})))
	if edited := b.comments(pull.Number); len(edited) != 1 || !strings.Contains(edited[0], "Lime") {
		b.Errorf("the comments are %q", edited)
	}
	b.wantPosts(2)
	b.git("switch", "--quiet", "main")
}

func (b *blog) protectedBranch() {
	// A fork's branch of the same name is not ours.
	b.api(stranger, http.MethodPost, repo+"/forks", "{}", nil)
	b.api(stranger, http.MethodPost, "/repos/"+stranger+"/blog/contents/x.txt", fmt.Sprintf(`{"content": "eA==", "new_branch": %q}`, writeback.PullBranch), nil)
	b.api(stranger, http.MethodPost, repo+"/pulls", fmt.Sprintf(`{"title": "Forged", "head": %q, "base": "main"}`, stranger+":"+writeback.PullBranch), nil)

	b.api(owner, http.MethodPatch, repo, `{"private": true}`, nil)
	b.api(owner, http.MethodPost, repo+"/branch_protections",
		fmt.Sprintf(`{"rule_name": "main", "enable_push": true, "enable_push_whitelist": true, "push_whitelist_usernames": [%q]}`, owner), nil)
	b.push(nil)
	b.passes(b.latest)
	b.wantIssues(`^#2 open (?s).*could not be written back.*a collaborator's token`)

	b.latest.Token = b.tokens[bot]
	b.passes(b.latest)
	b.passes(b.latest)
	var pulls []struct {
		Title string
		User  struct{ Login string }
	}
	b.api(owner, http.MethodGet, repo+"/pulls?state=open", "", &pulls)
	b.want(fmt.Sprint(pulls), `^\[{Record where articles are published {bot}} {Forged {stranger}} {Lemon {editor}}\]$`)
	b.git("fetch", "--quiet", b.remote(), writeback.PullBranch)
	b.want(b.git("show", "FETCH_HEAD:posts/sugar.md"), regexp.QuoteMeta(b.wantPosts(3).URL))
	b.wantIssues(`^#2 closed`)
}

// An organisation's readers can be assignees, so there the list proves nothing.
func (b *blog) organisation() {
	b.api(owner, http.MethodPost, "/orgs", `{"username": "club", "visibility": "limited"}`, nil)
	b.api(owner, http.MethodPost, "/orgs/club/repos", `{"name": "blog"}`, nil)
	b.api(owner, http.MethodPut, "/repos/club/blog/collaborators/"+bot, `{"permission": "write"}`, nil)
	var team struct{ ID int }
	b.api(owner, http.MethodPost, "/orgs/club/teams",
		`{"name": "readers", "includes_all_repositories": true, "units_map": {"repo.code": "read", "repo.issues": "read", "repo.pulls": "read"}}`, &team)
	b.api(owner, http.MethodPut, fmt.Sprintf("/teams/%d/members/%s", team.ID, editor), "", nil)
	for _, c := range []struct {
		asker, user string
		may         bool
		err         error
	}{{bot, stranger, false, nil}, {bot, editor, false, forge.ErrMayNotAsk}, {owner, editor, false, nil}, {owner, bot, true, nil}, {owner, owner, true, nil}} {
		if may, err := b.client("club/blog", b.tokens[c.asker]).CanWrite(b.Context(), c.user); may != c.may || !errors.Is(err, c.err) {
			b.Errorf("%s asks about %s: %v, %v", c.asker, c.user, may, err)
		}
	}
	if !must(b.client("club/blog", b.tokens[bot]).Repository(b.Context())).Private {
		b.Error("a repository that only users can see is taken for public")
	}
}

func article(title string) string {
	return fmt.Sprintf("---\ntitle: %s\n---\nA few words on %[1]s.\n", title)
}

func (b *blog) git(args ...string) string { return must(gittest.Git(b.clone, args...)) }

func (b *blog) pull() { b.git("pull", "--quiet", "--rebase", b.remote(), "main") }

// commit pushes the files to a branch, and returns the commit.
func (b *blog) commit(branch string, files map[string]string) string {
	for name, text := range files {
		name = filepath.Join(b.clone, name)
		check(os.MkdirAll(filepath.Dir(name), 0o755))
		check(os.WriteFile(name, []byte(text), 0o600))
	}
	b.git("add", "--all")
	b.git("commit", "--quiet", "--allow-empty", "--message=Write")
	b.git("push", "--quiet", b.remote(), branch)
	return strings.TrimSpace(b.git("rev-parse", "HEAD"))
}

func (b *blog) push(files map[string]string) {
	if b.latest.Token != "" {
		b.pull()
	}
	b.latest = b.next("push", b.commit("main", files))
}

func (b *blog) secrets() []string {
	return []string{"--secret", "DEVTO_API_KEY=" + b.world.DevTo.Secret(""), "--env", "DEVTO_URL=" + b.world.URL(sandbox.DevTo)}
}

// passes runs a job that should, and returns its log.
func (b *blog) passes(t task) string {
	b.Helper()
	log, green := b.run(t, b.secrets()...)
	if b.Log(log); !green {
		b.Fatal("the job failed")
	}
	b.want(log, `Success - Post org/omni-publish`)
	return log
}

func (b *blog) client(repository, token string) *forge.Client {
	return must(forge.New(forge.Options{
		APIURL: b.url + "/api/v1", Token: token, Repository: repository, Scrubber: new(secret.Scrubber),
		HTTP: &platform.HTTP{Transport: http.DefaultTransport, Clock: clock.Real{}, Timeout: time.Minute},
	}))
}

// A text is an issue or a comment.
type text struct {
	Number      int
	State, Body string
	User        struct{ Login string }
}

func (b *blog) comment(user string, number int, body string) {
	b.api(user, http.MethodPost, fmt.Sprintf("%s/issues/%d/comments", repo, number), fmt.Sprintf(`{"body": %q}`, body), nil)
}

// comments returns those of the job's user.
func (b *blog) comments(number int) (bodies []string) {
	b.Helper()
	var all []text
	b.api(owner, http.MethodGet, fmt.Sprintf("%s/issues/%d/comments", repo, number), "", &all)
	for _, c := range all {
		if c.User.Login == jobUser {
			bodies = append(bodies, c.Body)
		}
	}
	if len(bodies) == 0 {
		b.Fatalf("%s has not commented on #%d", jobUser, number)
	}
	return bodies
}

func (b *blog) want(text, pattern string) {
	b.Helper()
	if !regexp.MustCompile(pattern).MatchString(text) {
		b.Fatalf("nothing matches %s in:\n%s", pattern, text)
	}
}

// wantIssues checks all the issues that a workflow has opened.
func (b *blog) wantIssues(patterns ...string) {
	b.Helper()
	var ours []text
	b.api(owner, http.MethodGet, repo+"/issues?state=all&type=issues&limit=50&page=1", "", &ours)
	var older []text
	b.api(owner, http.MethodGet, repo+"/issues?state=all&type=issues&limit=50&page=2", "", &older)
	if ours = slices.DeleteFunc(append(ours, older...), func(i text) bool { return i.User.Login == stranger }); len(ours) != len(patterns) {
		b.Fatalf("the issues are %v", ours)
	}
	for n, i := range ours {
		b.want(fmt.Sprintf("#%d %s by %s: %s", i.Number, i.State, i.User.Login, i.Body), patterns[n])
	}
}

// wantPosts checks their number, and returns the last.
func (b *blog) wantPosts(n int) (last sandbox.Post) {
	b.Helper()
	posts := b.world.DevTo.Posts()
	if len(posts) != n {
		b.Fatalf("dev.to has %d posts, want %d", len(posts), n)
	}
	if n > 0 {
		last = posts[n-1]
	}
	return last
}
