package tree_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

// show writes a tree on one line, with each key's line number.
func show(n *tree.Node) string {
	var parts []string
	for _, child := range n.Children {
		if parts = append(parts, show(child)); n.Kind == tree.Map {
			parts[len(parts)-1] = fmt.Sprintf("%s@%d=%s", child.Key, child.Line, show(child))
		}
	}
	return [...]string{"null", n.Text, fmt.Sprint(parts), "{" + strings.Join(parts, " ") + "}"}[n.Kind]
}

var documents = []struct {
	format    tree.Format
	src, want string
}{
	{tree.YAML, "", "{}"},
	{tree.YAML, "a: 1.10\nb:\n  - ~\n  - 'null'\n", "{a@1=1.10 b@2=[null null]}"},
	{tree.YAML, "a: &x {k: 1, j: 2}\nb:\n  k: 3\n  <<: *x\n", "{a@1={k@1=1 j@1=2} b@2={k@1=1 j@1=2 k@3=3}}"},
	{tree.TOML, "a.b = 1.10\n\n[[c]]\nd = {e = [true]}\n[[c]]\n[c.f]\n", "{a@1={b@1=1.10} c@3=[{d@4={e@4=[true]}} {f@6={}}]}"},
	{tree.JSON, "{\"a\": 1.10,\n\"b\": [null, false, \"\\u00e9\"]}", "{a@1=1.10 b@2=[null false é]}"},
}

func TestParseKeepsTextAndLines(t *testing.T) {
	for _, d := range documents {
		n, err := tree.Parse(d.format, []byte(d.src))
		if err != nil {
			t.Fatalf("%q: %v", d.src, err)
		}
		if got := show(n); got != d.want {
			t.Errorf("%q:\n got %s\nwant %s", d.src, got, d.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, d := range documents {
		f.Add([]byte(d.src))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		for _, format := range []tree.Format{tree.YAML, tree.TOML, tree.JSON} {
			n, err := tree.Parse(format, src)
			if syntax, ok := errors.AsType[*tree.SyntaxError](err); err != nil && (!ok || syntax.Line < 1) || err == nil && n == nil {
				t.Errorf("%s: got %v, %v", format, n, err)
			}
		}
	})
}
