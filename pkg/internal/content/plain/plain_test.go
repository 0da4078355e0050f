package plain_test

import (
	"go/build"
	"path"
	"slices"
	"strings"
	"testing"
)

// A generator and a platform never meet, as long as the stages share only this much.
func TestTheStagesKnowOnlyPlainMarkdown(t *testing.T) {
	const module = "github.com/org/omni-publish/"
	shared := []string{"markdown", "plain", "post", "rewrite", "tags"}
	for _, name := range append(shared, "normalize", "flavor") {
		p, err := build.ImportDir("../"+name, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, imported := range p.Imports {
			if strings.HasPrefix(imported, module) && !slices.Contains(shared, path.Base(imported)) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
}
