package render_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/dev/judge"
	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

var (
	templateSyntax = regexp.MustCompile(`^(?:\{[{%:]|\[\[[^\[\]]+\]\]|\[![A-Za-z]+\]|\n:::|\nimport .* from ['"]).{0,60}`)
	formulas       = regexp.MustCompile(`(?s)\\\(.*?\\\)|\$\$.*?\$\$`)
	// generatorMarks are what a generator itself takes out of code.
	generatorMarks = regexp.MustCompile(`(?m)^ *\{%-? ?(?:end)?raw ?-?%\}\n|\{%-? ?(?:end)?raw ?-?%\}|(\{\{[<%])/\*|\*/([>%]\}\})`)
)

// The tests of real blogs run on other people's, which are not in the repository.

func TestRealBlogsUnderTheJudge(t *testing.T) {
	const leastClean, mostSilent = 0.98, 0.005
	score := judge.Score{}
	for name, settings := range testfiles.RealBlogSettings() {
		files := os.DirFS(testfiles.RealBlog(t, name))
		verdicts, err := judge.ForTest(t).Blog(files, settings, "")
		if score.Add(verdicts); err != nil || len(verdicts) == 0 {
			t.Fatalf("%s has no articles: %v", name, err)
		}
		for _, v := range verdicts {
			if v.Grade() != judge.Clean {
				t.Logf("%s: %s is %s: %v", name, v.Path, v.Grade(), v.Faults[0])
			}
			if v.Page.Refusal != "" {
				t.Errorf("%s: dev.to refuses %s", name, v.Path)
			}
		}
	}
	if t.Log(score); score.Share(judge.Clean) < leastClean || score.Share(judge.Silent) > mostSilent {
		t.Errorf("want at least %.0f%% clean, and at most %.1f%% wrong with no warning", 100*leastClean, 100*mostSilent)
	}
}

func TestRealBlogsOnHashnode(t *testing.T) {
	for name, options := range map[string]site.Options{
		"zola":       {},
		"hugo":       {},
		"jekyll":     {},
		"eleventy":   {Generator: "eleventy", SiteURL: "https://www.11ty.dev", Sources: []site.Source{{Keys: map[string]string{"title": "newstitle"}}}},
		"docusaurus": {Generator: "docusaurus", SiteURL: "https://babeljs.io"},
		"obsidian":   {Generator: "obsidian", SiteURL: "https://jzhao.xyz"},
		"next-mdx":   {Generator: "next", SiteURL: "https://tailwind-nextjs-starter-blog.vercel.app", Permalink: "/blog/:path"},
		"astro":      {Generator: "astro", SiteURL: "https://fuwari.vercel.app", Permalink: "/posts/:slug/"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options.Platforms = all.Profiles
			s, err := site.Open(os.DirFS(testfiles.RealBlog(t, name)), options)
			if err != nil || len(s.Entries) == 0 {
				t.Fatalf("no articles: %v", err)
			}
			for _, e := range s.Entries {
				source, _, _ := s.Body(e)
				code := read(source).blocks
				p, problems := render.Article(s, e, hashnode, public)
				checkRealPost(t, e.Path, code, p, problems)
			}
		})
	}
}

func checkRealPost(t *testing.T, name string, code []string, p post.Post, problems []post.Problem) {
	t.Helper()
	for _, problem := range problems {
		if problem.Severity == post.Error && !strings.Contains(problem.Message, "too long for Hashnode") {
			t.Errorf("%s: %s", name, problem.Message)
		}
	}
	got := read(p.Body)
	if address, found := got.relative(); found {
		t.Errorf("%s: the address %q is relative", name, address)
	}
	prose := "\n" + formulas.ReplaceAllString(got.prose, "")
	for i, r := range prose {
		if strings.ContainsRune("{[\n", r) && templateSyntax.MatchString(prose[i:]) {
			t.Errorf("%s: template syntax in %q", name, templateSyntax.FindString(prose[i:]))
		}
	}
	for _, block := range code {
		if !slices.Contains(got.blocks, block) && !slices.Contains(got.blocks, generatorMarks.ReplaceAllString(block, "$1$2")) {
			t.Errorf("%s: this code was changed or lost:\n%.150s", name, block)
		}
	}
}
