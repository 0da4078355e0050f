package reference

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	fenced      = regexp.MustCompile("(?ms)^`{3,}.*?^`{3,}$")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^a-z0-9 _-]`)
)

// pages returns the files of the manual.
func pages(t *testing.T) []string {
	t.Helper()
	names, err := doublestar.Glob(os.DirFS(top), "{README.md,docs/**/*.md}")
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func prose(t *testing.T, name string) string {
	t.Helper()
	return fenced.ReplaceAllString(readFile(t, name), "")
}

// anchors names a page's headings as GitHub does, which numbers those that repeat.
func anchors(text string) map[string]bool {
	found := map[string]bool{}
	for _, m := range heading.FindAllStringSubmatch(text, -1) {
		plain := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-")
		anchor := plain
		for n := 1; found[anchor]; n++ {
			anchor = fmt.Sprintf("%s-%d", plain, n)
		}
		found[anchor] = true
	}
	return found
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	links := 0
	for _, name := range pages(t) {
		for _, m := range localLink.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, name), ""), -1) {
			links++
			target, anchor := name, m[2]
			if m[1] != "" {
				target = path.Join(path.Dir(name), m[1])
			}
			if _, err := os.Stat(filepath.Join(top, target)); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if anchor != "" && !anchors(prose(t, target))[anchor] {
				t.Errorf("%s: %s has no heading #%s", name, target, anchor)
			}
		}
	}
	if links == 0 {
		t.Error("the manual has no links")
	}
}
