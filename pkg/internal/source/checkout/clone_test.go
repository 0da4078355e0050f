package checkout_test

import (
	"cmp"
	"testing"

	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
)

// newClone returns a repository with one commit on the branch, and a way to run git in it.
func newClone(t *testing.T, branch string) (dir string, git func(...string)) {
	dir = t.TempDir()
	git = func(args ...string) {
		t.Helper()
		if _, err := gittest.Git(dir, args...); err != nil {
			t.Fatal(err)
		}
	}
	git("init", "--initial-branch="+branch)
	git("commit", "--allow-empty", "--message=First")
	return dir, git
}

func TestOriginIsReachedOverHTTPS(t *testing.T) {
	const usual = "https://git.test/me/blog.git"
	dir, git := newClone(t, "main")
	for origin, want := range map[string]string{
		"git@git.test:me/blog.git":             usual,
		"git.test:me/blog.git":                 usual,
		"git@git.test:/me/blog.git":            usual,
		"ssh://git@git.test:2222/me/blog.git":  usual,
		"git+ssh://git.test/me/blog.git":       usual,
		"git://git.test/me/blog.git":           usual,
		"ssh://git@ssh.github.com:443/me/blog": "https://github.com/me/blog",
		// These stay as they are.
		"https://me:word@git.test:8443/me/blog": "",
		"file:///srv/blog.git":                  "",
		"../a:b/blog.git":                       "",
		"C:/blog.git":                           "",
		"helper::blog":                          "",
	} {
		git("config", "remote.origin.url", origin)
		if clone, err := checkout.OpenClone(dir); err != nil || clone.Origin != cmp.Or(want, origin) {
			t.Errorf("%s: got %s, %v", origin, clone.Origin, err)
		}
	}
}

func TestTheDefaultBranchGoesByTheBestEvidence(t *testing.T) {
	dir, git := newClone(t, "trunk")
	for _, step := range []struct {
		args []string
		want string
	}{
		{[]string{"status"}, "trunk"},
		{[]string{"branch", "main"}, "main"},
		{[]string{"update-ref", "refs/remotes/origin/master", "HEAD"}, "master"},
		{[]string{"symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/source"}, "source"},
	} {
		git(step.args...)
		if clone, _ := checkout.OpenClone(dir); clone.Default != step.want {
			t.Errorf("after %v: got %q, want %s", step.args, clone.Default, step.want)
		}
	}
}
