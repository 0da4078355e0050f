package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	m.Run()
}

func writeBlog(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, tree := filepath.Join(t.TempDir(), "tea"), fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func runSurvey(t *testing.T, args ...string) (output string, code int) {
	t.Helper()
	var out strings.Builder
	code = run(t.Context(), args, &out, &out)
	return out.String(), code
}

// totals returns the last row of the table, with single spaces.
func totals(output string) string {
	_, row, _ := strings.Cut(output, "\ntotal ")
	return strings.Join(strings.Fields(row), " ")
}

func TestCountsWhatThePreviewSays(t *testing.T) {
	dir := writeBlog(t, map[string]string{
		"settings":                         "https://tea.test\n",
		"repo/_config.yml":                 "permalink: /:title/\n",
		"repo/_posts/2020-01-01-green.md":  "---\ntitle: Green\n---\nSteep it briefly.\n",
		"repo/_posts/2020-01-02-black.md":  "---\ntitle: Black\n---\nBoil the water.\n",
		"repo/_posts/2020-01-03-guest.md":  "---\ntitle: Guest\ncanonical_url: 'https://other.test/guest'\n---\nFirst seen elsewhere.\n",
		"repo/_posts/2020-01-04-draft.md":  "---\ntitle: Draft\npublished: false\n---\nNot yet.\n",
		"repo/_posts/2020-01-05-absent.md": "---\ntitle: Absent\n---\nNever deployed.\n",
		"truth.tsv": "_posts/2020-01-01-green.md\thttps://tea.test/green/\n" +
			"_posts/2020-01-02-black.md\thttps://tea.test/teas/black/\n" +
			"_posts/2020-01-03-guest.md\thttps://tea.test/guest/\n" +
			"white.txt\thttps://tea.test/white/\n",
	})
	t.Setenv("INPUT_PERMALINK", "/elsewhere/:slug/")

	output, code := runSurvey(t, "-v", "-site-dir=false", dir)
	if want := "4 50.0% 2 0 1 0 0 1 0 1 0"; code != 1 || totals(output) != want {
		t.Errorf("exit %d, want 1 and the totals %s:\n%s", code, want, output)
	}
	for _, want := range []string{
		"tea: silently wrong: _posts/2020-01-02-black.md\n    got  https://tea.test/black/\n    want https://tea.test/teas/black/\n",
		"tea: no page: _posts/2020-01-05-absent.md\n",
		"tea: not found: white.txt\n",
	} {
		if !strings.Contains(output, want) {
			t.Errorf("the output lacks %q:\n%s", want, output)
		}
	}
}

func TestOutcomes(t *testing.T) {
	const address, wrong = "https://tea.test/th%C3%A9/", "https://tea.test/wrong/"
	b := blog{dir: t.TempDir(), truth: map[string]string{"tea.md": address}, pages: map[string]string{"about.md": "https://tea.test/about/"}}
	tag := post.Problem{Severity: post.Warning, Message: "a tag is too long"}
	doubt := post.Problem{Severity: post.Warning, Message: wrong + " may be a day off"}
	stop := post.Problem{Severity: post.Error, Message: "set permalink"}
	for name, c := range map[string]struct {
		article
		want outcome
	}{
		"the same":             {article{Path: "tea.md", URL: address}, right},
		"unescaped":            {article{Path: "tea.md", URL: "https://tea.test/thé/"}, right},
		"with index.html":      {article{Path: "tea.md", URL: address + "index.html"}, right},
		"without the slash":    {article{Path: "tea.md", URL: "https://tea.test/thé"}, silent},
		"another scheme":       {article{Path: "tea.md", URL: "http://tea.test/thé/"}, silent},
		"an unrelated warning": {article{Path: "tea.md", URL: wrong, Problems: []post.Problem{tag}}, silent},
		"a warning about it":   {article{Path: "tea.md", URL: wrong, Problems: []post.Problem{doubt, tag}}, warned},
		"an error about it":    {article{Path: "tea.md", URL: wrong, Problems: []post.Problem{stop}}, warned},
		"right but stopped":    {article{Path: "tea.md", URL: address, Problems: []post.Problem{stop}}, waiting},
		"no address":           {article{Path: "tea.md"}, waiting},
		"taken for a draft":    {article{Path: "tea.md", URL: address, Skipped: "it is a draft"}, skipped},
		"a page":               {article{Path: "about.md", URL: "https://tea.test/about/"}, otherPage},
		"a note":               {article{Path: "note.md", URL: wrong}, noPage},
		"a note that waits":    {article{Path: "note.md"}, noPageWaiting},
	} {
		findings := b.compare([]article{c.article})
		if i := slices.IndexFunc(findings, func(f finding) bool { return f.path == c.Path }); i < 0 || findings[i].outcome != c.want {
			t.Errorf("%s: got %v, want %s", name, findings, c.want)
		}
	}
}

func TestRefusesABrokenFolder(t *testing.T) {
	for truth, want := range map[string]string{
		"":                                "truth.tsv names no article",
		"a.md\thttps://tea.test/\nb.md\n": "truth.tsv:2: the line is not a path, a tab and an address",
	} {
		output, code := runSurvey(t, writeBlog(t, map[string]string{"settings": "https://tea.test", "truth.tsv": truth}))
		if code != 2 || !strings.Contains(output, want) {
			t.Errorf("exit %d with %q, want 2 with %q", code, output, want)
		}
	}
}

func TestGivesTheProgramTheBuiltSite(t *testing.T) {
	const (
		address = "https://tea.test/teas/black/"
		text    = "Boil the water, warm the pot, and leave the leaves in it for four minutes before you pour."
	)
	dir := writeBlog(t, map[string]string{
		"settings":                        "https://tea.test\n",
		"repo/_config.yml":                "permalink: /:title/\n",
		"repo/_posts/2020-01-02-black.md": "---\ntitle: Black\n---\n" + text + "\n",
		"site/sitemap.xml":                "<urlset><url><loc>" + address + "</loc></url></urlset>",
		"site/teas/black/index.html":      "<title>Black</title><h1>Black</h1><p>" + text,
		"truth.tsv":                       "_posts/2020-01-02-black.md\t" + address + "\n",
	})
	output, code := runSurvey(t, dir)
	if want := "1 100.0% 1 0 0 0 0 0 0 0 0"; code != 0 || totals(output) != want {
		t.Errorf("exit %d, want 0 and the totals %s:\n%s", code, want, output)
	}
}
