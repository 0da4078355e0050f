package gittest_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/dev/gittest"
)

type fixture struct {
	*gittest.Server
	t        *testing.T
	repo     *gittest.Repo
	checkout string
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	server, err := gittest.Start()
	check(t, err)
	t.Cleanup(server.Close)
	repo, err := server.Create("writer/blog")
	check(t, err)
	_, err = repo.Commit("main", map[string]string{"posts/a b.md": "one\r\n", "old.md": "x"})
	check(t, err)
	f := fixture{server, t, repo, t.TempDir()}
	check(t, repo.Checkout(f.checkout, "main"))
	_, err = gittest.Git(f.checkout, "commit", "--allow-empty", "-m", "Ours")
	check(t, err)
	return f
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f fixture) as(token string) string {
	return strings.Replace(f.URL, "://", "://x-access-token:"+token+"@", 1) + "/writer/blog"
}

func (f fixture) push(token string, refspecs ...string) error {
	_, err := gittest.Git(f.checkout, append([]string{"push", f.as(token)}, refspecs...)...)
	return err
}

func (f fixture) refused(err error, text string) {
	f.t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		f.t.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestAccess(t *testing.T) {
	f := newFixture(t)
	f.refused(f.push("wrong", "main"), "Authentication failed")
	f.refused(f.push(gittest.ReadToken, "main"), "403")
	_, err := gittest.Git(t.TempDir(), "clone", f.as(gittest.ReadToken)+".git")
	check(t, err)

	check(t, f.repo.Protect("main"))
	f.refused(f.push(gittest.WriteToken, "main"), "GH006: Protected branch update failed for refs/heads/main")
	f.ResetStats()
	f.Accept("another", true)
	check(t, f.push("another", "main:refs/heads/urls"))
	if got := f.Stats(); got.Pushes != 1 || got.Requests < 2 || got.BytesIn == 0 || got.BytesOut == 0 {
		t.Errorf("stats are %+v", got)
	}
	check(t, f.repo.Protect())
	check(t, f.push(gittest.WriteToken, "main"))
}

func TestCapabilities(t *testing.T) {
	f := newFixture(t)
	for _, allow := range []bool{true, false} {
		resp, err := http.Get(f.as(gittest.ReadToken) + "/info/refs?service=git-upload-pack")
		check(t, err)
		var refs strings.Builder
		check(t, resp.Write(&refs))
		check(t, resp.Body.Close())
		if strings.Contains(refs.String(), " filter") != allow || strings.Contains(refs.String(), "allow-reachable-sha1-in-want") != allow {
			t.Errorf("allowed is %v, but the server says %q", allow, refs.String())
		}
		check(t, f.repo.AllowFilter(false))
		check(t, f.repo.AllowReachable(false))
	}
}

func TestFaults(t *testing.T) {
	f := newFixture(t)
	landedFirst := false
	for _, tc := range []struct {
		name                string
		fault               gittest.Fault
		succeeds, now, late bool
	}{
		{name: "refused", fault: gittest.Status(503)},
		{name: "empty", fault: gittest.Empty()},
		{name: "dropped", fault: gittest.Drop().AfterEffect(), now: true},
		{name: "gateway", fault: gittest.Status(502).AfterEffect(), now: true},
		{name: "late", fault: gittest.Status(504).Late(), late: true},
		{name: "then", fault: gittest.Pass().Then(func() { landedFirst = f.repo.Tip("refs/x/then") != "" }), succeeds: true, now: true},
	} {
		ref := "refs/x/" + tc.name
		f.Hook(func(r gittest.Request) gittest.Fault {
			if slices.Equal(r.Refs, []string{ref}) {
				return tc.fault
			}
			return gittest.Pass()
		})
		err := f.push(gittest.WriteToken, "main:"+ref)
		now := f.repo.Tip(ref) != ""
		late := f.Land() == 1 && f.repo.Tip(ref) != ""
		if (err == nil) != tc.succeeds || now != tc.now || late != tc.late {
			t.Errorf("%s: error %v, landed at once %v, late %v", tc.name, err, now, late)
		}
	}
	if !landedFirst {
		t.Error("Then ran before the push had landed")
	}
}

func TestHookCanWinARace(t *testing.T) {
	f := newFixture(t)
	f.Hook(func(r gittest.Request) gittest.Fault {
		if r.Push {
			if _, err := f.repo.Commit("main", map[string]string{"new.md": "two"}, "old.md"); err != nil {
				t.Error(err)
			}
		}
		return gittest.Pass()
	})
	f.refused(f.push(gittest.WriteToken, "main"), "rejected")
	files, err := f.repo.Git("ls-tree", "-r", "--name-only", "main")
	check(t, err)
	text, err := f.repo.Git("show", "main:posts/a b.md")
	check(t, err)
	if files != "new.md\nposts/a b.md\n" || text != "one\r\n" {
		t.Errorf("main holds %q, and %q", files, text)
	}
}
