package render_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

var (
	templateSyntax = regexp.MustCompile(`^(?:\{[{%:]|\[\[[^\[\]]+\]\]|\[![A-Za-z]+\]|\n:::|\nimport .* from ['"]).{0,60}`)
	// generatorMarks are what a generator itself takes out of code.
	generatorMarks = regexp.MustCompile(`(?m)^ *\{%-? ?(?:end)?raw ?-?%\}\n|\{%-? ?(?:end)?raw ?-?%\}|(\{\{[<%])/\*|\*/([>%]\}\})`)
)

// TestRealBlogs runs on other people's blogs, which are not in the repository.
func TestRealBlogs(t *testing.T) {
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
				for _, to := range targets {
					p, problems := render.Article(s, e, to, public)
					checkRealPost(t, e.Path+" on "+to.Platform.Name, code, p, problems)
				}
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
	prose := "\n" + sentOnPurpose.ReplaceAllString(got.prose, "")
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
