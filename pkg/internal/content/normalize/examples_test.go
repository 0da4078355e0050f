package normalize_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

var update = flag.Bool("update", false, "write the examples' results into the files that hold them")

// dialects are by the name of the file in testdata that has their examples.
var dialects = map[string]normalize.Dialect{
	"github": {},
	"gatsby": {Generated: true, Gatsby: true},
	"hexo":   {Generated: true, Hexo: true, Templates: tags.Syntax{Liquid: true, Nunjucks: true}},
	"hugo":   {Generated: true, Templates: tags.Syntax{Hugo: true}, Extensions: normalize.Definitions},
	"jekyll": {Generated: true, Kramdown: true, NestedHTML: true, Templates: tags.Syntax{Liquid: true}},
	"math":   {Generated: true, Extensions: normalize.Math},
	"mdx":    {Generated: true, JSX: true, MDX: true, NestedHTML: true},
	"mkdocs": {Generated: true, MkDocs: true, NestedHTML: true, Extensions: ^normalize.Citations},
	"quarto": {
		Generated: true, Pandoc: true, Templates: tags.Syntax{Hugo: true, Quarto: true},
		Extensions: normalize.Math | normalize.Superscripts | normalize.Subscripts | normalize.Definitions | normalize.InlineNotes | normalize.Citations,
	},
}

// A filledSite is a flatSite with files, titles and variables.
type filledSite struct{ flatSite }

func (filledSite) URL() string             { return "https://ex.dev/tea/" }
func (filledSite) Title(ref string) string { return "On " + ref }

func (filledSite) Page(ref string) (string, bool) {
	if ref == "gone" {
		return "", false
	}
	return "https://ex.dev/" + ref, true
}

func (filledSite) Image(ref string) (post.Image, *post.Problem) { return post.Image{URL: ref}, nil }

func (filledSite) Variable(name string) (string, bool) { return "Tea", name == "page.title" }

func (filledSite) File(ref string) (string, *post.Problem) {
	text, ok := map[string]string{
		"note.md":  "---\ntitle: Note\n---\nMind the *lid*.\n",
		"outer.md": "!!! tip\n\n    --8<-- \"note.md\"\n",
		"both.md":  "Shown in {{ page.title }}.\n\n- Twice.\n",
		"loop.md":  "--8<-- \"loop.md\"\n",
		"brew.py":  "import pot\n# --8<-- [start:boil]\nboil()\n# --8<-- [end:boil]\npour()\n",
		"pour.js":  "fill()\npour()\nwait()\n",
	}[filepath.Base(ref)]
	if !ok {
		return "", post.Warningf("no file %s", ref)
	}
	return text, nil
}

func convert(dialect, body string) plain.Document {
	return normalize.Document(normalize.Input{Body: body, FirstLine: 1, Dialect: dialects[dialect], Site: filledSite{}})
}

// examples returns a dialect's archive, in which each source is followed by what it gives.
func examples(t testing.TB, dialect string) (file string, archive *txtar.Archive) {
	file = filepath.Join("testdata", dialect+".txtar")
	archive, err := txtar.ParseFile(file)
	if err != nil || len(archive.Files) == 0 || len(archive.Files)%2 != 0 {
		t.Fatalf("%s does not hold pairs: %v", file, err)
	}
	return file, archive
}

func TestExamples(t *testing.T) {
	for dialect := range dialects {
		file, archive := examples(t, dialect)
		for i := 0; i < len(archive.Files); i += 2 {
			source, want := archive.Files[i], &archive.Files[i+1]
			doc := convert(dialect, string(source.Data))
			got := strings.TrimSpace(strings.ReplaceAll(shown(doc), plain.Unknown, "«unknown»")) + "\n"
			for _, p := range doc.Problems {
				got += fmt.Sprintf("«%s %d» %s\n", p.Severity, p.Line, p.Message)
			}
			if got != string(want.Data) && !*update {
				t.Errorf("%s, %s: got\n%s\nwant\n%s", file, source.Name, got, want.Data)
			}
			want.Data = []byte(got)
		}
		if *update {
			if err := os.WriteFile(file, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// FuzzDocument looks for panics, and for a text that vanishes unreported.
func FuzzDocument(f *testing.F) {
	for dialect := range dialects {
		_, archive := examples(f, dialect)
		for i := 0; i < len(archive.Files); i += 2 {
			f.Add(dialect, string(archive.Files[i].Data))
		}
	}
	f.Fuzz(func(t *testing.T, dialect, body string) {
		if doc := convert(dialect, "Tea\n\n"+body); !strings.Contains(doc.Source, "Tea") && len(doc.Problems) == 0 {
			t.Errorf("%q is lost with no problem", body)
		}
	})
}
