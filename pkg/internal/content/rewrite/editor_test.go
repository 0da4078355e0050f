package rewrite_test

import (
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/rewrite"
)

// passes returns one that rewrites a title whole, and one that rewrites a word in it.
func passes(e *rewrite.Editor) (titles, words func()) {
	titles = func() {
		for _, m := range e.Matches("title:", regexp.MustCompile(`title: (.*)`)) {
			e.Replace(m.Span, plain.Bold(m.Groups[0]))
		}
	}
	words = func() {
		for _, s := range e.Find("tea") {
			e.Warn(s.Start, "no tea in %s", e.Excerpt(e.Paragraphs[0].Span()))
			e.Replace(s, "milk")
		}
	}
	return titles, words
}

func TestPassesWhoseEditsOverlapTakeTurns(t *testing.T) {
	e := rewrite.NewEditor(plain.New("\ntitle: hot tea", 10, plain.Traits{}))
	e.RunTogether(passes(e))
	if e.Source != "\n**hot milk**" {
		t.Errorf("the text is %q", e.Source)
	}
	want := []post.Problem{{Line: 11, Severity: post.Warning, Message: "no tea in **hot tea**"}}
	if diff := cmp.Diff(want, e.Problems); diff != "" {
		t.Errorf("the attempt that was given up left a problem: %s", diff)
	}
}

func TestAPassThatOverlapsItselfIsAnError(t *testing.T) {
	e := rewrite.NewEditor(plain.New("\ntitle: hot tea", 10, plain.Traits{}))
	titles, words := passes(e)
	e.Run(func() { titles(); words() }, func() { t.Error("a pass ran after the error") })
	if last := e.Problems[len(e.Problems)-1]; e.Source != "" || !last.Rejects() || last.Line != 11 {
		t.Errorf("the text is %q, and the problems are %+v", e.Source, e.Problems)
	}
}
