package markdown

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func parse(t *testing.T, source string) *Doc {
	t.Helper()
	doc, err := Parse(NewText(source, 1))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func apply(t *testing.T, source string, edits ...Edit) Text {
	t.Helper()
	text, err := parse(t, source).Apply(edits)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestFormulasAreToldFromMoney(t *testing.T) {
	for source, want := range map[string][]string{
		"$t_0$ and $n$th":            {"t_0", "n"},
		`\\(a\\), \(b^2\), \(note\)`: {"a", "b^2"},
		"$$\na\n- b\n$$":             {"a\n- b"},
		"$5 or $9, $5-$9":            nil,
		"$HOME/$USER":                nil,
		"from US$5 to 9$ each":       nil,
		"`$a$` and \\$b$":            nil,
		"[$5](a) and [$](b)":         nil,
	} {
		var got []string
		for _, f := range parse(t, source).Formulas {
			got = append(got, f.TeX)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: %s", source, diff)
		}
	}
}

func TestApply(t *testing.T) {
	tests := []struct {
		source, text string
		fit          Fit
		want         string
	}{
		{"> a X b", "1\n2", Exact, "> a 1\n2 b"},
		{"> a X b", "1\n2", Inline, "> a 1\n> 2 b"},
		{"- a X b", "1", Block, "- a\n\n  1\n\n  b"},
		{"a\nX\nb", "1", Block, "a\n\n1\n\nb"},
		{"a X b", "", Inline, "a b"},
		{"a\n\nX\n\nb", "", Inline, "a\n\nb"},
		{"X\n    b", "", Inline, "b"},
	}
	for _, test := range tests {
		at := strings.Index(test.source, "X")
		if got := apply(t, test.source, Edit{Span{at, at + 1}, test.text, test.fit}); got.Source != test.want {
			t.Errorf("%q with %q gives %q, want %q", test.source, test.text, got.Source, test.want)
		}
	}
}

func TestLinesAreTheAuthorsAfterEdits(t *testing.T) {
	text := apply(t, "a\nb\nc\nd", Edit{Span{0, 1}, "1\n2\n3", Exact}, Edit{Span{3, 4}, " ", Exact})
	for word, want := range map[string]int{"3": 1, "b": 2, "c": 3, "d": 4} {
		if got := text.Line(strings.Index(text.Source, word)); got != want {
			t.Errorf("%s is on line %d, want %d", word, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("# a\n\n- *b* [c](<d> 'e') `f`\n\n\t```g\n\th\n\t```\n\n> $i$ [^j] ![k][l]\n\n[l]: m\n[^j]: n\n\n$$\no\n$$\n\n|p|\n|-|\n|<code>q</code>|")
	f.Fuzz(func(t *testing.T, source string) {
		doc, err := Parse(NewText(source, 1))
		if err != nil {
			return
		}
		check := func(kind string, spans ...Span) {
			for _, s := range spans {
				if s.Start < 0 || s.Start > s.End || s.End > len(source) {
					t.Fatalf("%s at %v is outside %q", kind, s, source)
				}
			}
		}
		for _, b := range doc.CodeBlocks {
			if check("code", b.Span, b.Info); !strings.HasPrefix(b.Of(source), b.Fence) {
				t.Fatalf("%q does not begin with its fence", b.Of(source))
			}
		}
		for _, l := range doc.Links {
			if check("link", l.Span, l.Label, l.Destination.Span); source[l.Label.Start-1] != '[' || source[l.Label.End] != ']' {
				t.Fatalf("the label %q is not in brackets", l.Label.Of(source))
			}
		}
		for _, d := range doc.Definitions {
			check("definition", d.Span, d.Label, d.Destination.Span)
		}
		for _, h := range doc.Headings {
			check("heading", h.Span, h.Content)
		}
		for _, n := range doc.Footnotes {
			check("footnote", append(n.Lines, n.Span)...)
		}
		for _, p := range doc.Paragraphs {
			check("paragraph", p.Lines...)
		}
		check("literal", doc.Literal...)
		check("prose", doc.Prose...)
		if got := apply(t, source).Source; got != source {
			t.Fatalf("no edit gives %q", got)
		}
	})
}

func TestNoEditIsLost(t *testing.T) {
	tests := []struct {
		name  string
		edits []Edit
		want  string // "" for an error
	}{
		{"side by side", []Edit{{Span{2, 4}, "Y", Exact}, {Span{0, 2}, "X", Exact}, {Span{2, 2}, "-", Exact}}, "X-Yef"},
		{"inside a deletion", []Edit{{Span{0, 4}, "", Exact}, {Span{1, 2}, "X", Exact}}, "ef"},
		{"inside a replacement", []Edit{{Span{0, 4}, "Y", Exact}, {Span{1, 2}, "X", Exact}}, ""},
		{"an insertion inside a replacement", []Edit{{Span{0, 4}, "Y", Exact}, {Span{1, 1}, "X", Exact}}, ""},
		{"reaching out of a deletion", []Edit{{Span{0, 4}, "", Exact}, {Span{1, 5}, "X", Exact}}, ""},
	}
	for _, test := range tests {
		got, err := parse(t, "abcdef").Apply(test.edits)
		if overlap, ok := errors.AsType[*Error](err); got.Source != test.want || test.want == "" && (!ok || overlap.Offset != 1) {
			t.Errorf("%s: %q, %v; want %q", test.name, got.Source, err, test.want)
		}
	}
}
