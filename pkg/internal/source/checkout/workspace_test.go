package checkout_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/source/checkout"
)

func TestWithinFindsTheJobsOwnCheckout(t *testing.T) {
	const ours, theirs = "https://git.test/Me/Blog.git", "https://git.test/not-me/blog"
	commit, other := strings.Repeat("a", 40), strings.Repeat("b", 40)
	type clone struct{ dir, origin, commit string }
	for name, c := range map[string]struct {
		clones []clone
		want   string
	}{
		"nothing":                 {nil, "."},
		"at the top":              {[]clone{{".", ours, other}, {"public", ours, commit}}, "."},
		"inside another":          {[]clone{{".", theirs, other}, {"a/b", ours, other}}, "a/b"},
		"beside another branch":   {[]clone{{"pages", ours, other}, {"source", ours, commit}}, "source"},
		"beside a private action": {[]clone{{".github/actions/deploy", theirs, other}, {"blog", ours, commit}}, "blog"},
		"by ssh":                  {[]clone{{"blog", "git@git.test:me/blog", other}}, "blog"},
		"only another repository": {[]clone{{"blog", theirs, other}}, "."},
	} {
		workspace := t.TempDir()
		for _, clone := range c.clones {
			dir := filepath.Join(workspace, clone.dir, ".git")
			for _, err := range []error{
				os.MkdirAll(dir, 0o755),
				os.WriteFile(filepath.Join(dir, "HEAD"), []byte(clone.commit+"\n"), 0o600),
				os.WriteFile(filepath.Join(dir, "config"), []byte("[remote \"origin\"]\n\turl = "+clone.origin+"\n"), 0o600),
			} {
				if err != nil {
					t.Fatal(err)
				}
			}
		}
		if got := checkout.Within(workspace, "me/blog", commit); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
