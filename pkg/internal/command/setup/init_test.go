package setup_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/command/rehearse"
	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/secret"
)

const configFile = ".github/omni-publish.yml"

func TestInitsForecastIsWhatTheFirstRunDoes(t *testing.T) {
	for _, c := range []struct {
		since string
		posts int
		want  []string
	}{
		{"", 0, []string{`posts nothing`, `leaves 4 articles alone`, `skips 2 articles`}},
		{"2026-05-01", 2, []string{`posts 2 articles, all at once`, `^    posts/c.md`, `leaves 2 articles alone`}},
		{"all", 3, []string{`posts 3 articles`, `has 1 article that cannot go`, `^    posts/long.md:2: the title is too long`, `!leaves`}},
	} {
		f := newFixture(t, values{
			"posts/a.md": article("A", "2020-01-01"), "posts/b.md": article("B", "2026-05-01"), "posts/c.md": article("C", "2026-05-20"),
			"posts/long.md":   article(strings.Repeat("word ", 40), "2020-01-01"),
			"posts/future.md": article("Future", "2027-01-01"), "posts/drafts/d.md": article("Draft", "2026-05-01"),
		}, sandbox.DevTo)
		f.expect(f.init(values{"since": c.since, "only": "devto", "daily-limit": "0"}), c.want...)
		f.given["fail-on"] = "never"
		f.publish()
		if got := len(f.world.Posts(sandbox.DevTo)); got != c.posts {
			t.Errorf("since %q: the first run posts %d", c.since, got)
		}
	}
}

func TestInitOverwritesNothingAndOffersAFreshKey(t *testing.T) {
	f := newFixture(t, values{"posts/a.md": article("A", "2026-05-01")})
	key := regexp.MustCompile(`fresh key: (\S+)`)
	first := key.FindStringSubmatch(f.init(nil))[1]
	for name := range f.files() {
		if text := f.read(name); strings.Contains(text, first) {
			t.Errorf("%s holds the key", name)
		} else {
			f.write(name, text+"# mine\n")
		}
	}
	before := f.files()
	again := f.init(values{"since": "all"})
	f.expect(again, `!wrote`, `flags were not saved`)
	if diff := cmp.Diff(before, f.files()); diff != "" {
		t.Error(diff)
	}
	if _, err := secret.ParseKey(first); err != nil || first == key.FindStringSubmatch(again)[1] {
		t.Errorf("the key %q is bad or repeated: %v", first, err)
	}
}

func TestInitPointsOutWhatWouldStopTheNextArticle(t *testing.T) {
	const text = "---\nnewstitle: A\ndate: 2020-01-01\n---\nText.\n"
	f := newFixture(t, values{"posts/a.md": text, "posts/b.md": text + "More.\n"})
	f.expect(f.init(nil), `finds an error in 2 of those`, `keys: \{title: newstitle\}`)
	f.write(configFile, "sources: [{keys: {title: newstitle}}]")
	f.expect(f.init(nil), `leaves 2 articles alone`, `!error`)
}

func TestInitKeepsOneSitesSettingsFromAnother(t *testing.T) {
	f := newFixture(t, values{
		"a/astro.config.mjs": "", "a/src/content/blog/a.md": article("A", "2026-05-01"),
		"b/hugo.toml": "baseURL = 'https://b.test'", "b/content/posts/b.md": article("B", "2026-05-02"),
	}, sandbox.DevTo)
	f.expect(f.init(values{"since": "all"}), `Fill in permalink and site-url`)
	f.edit(configFile, "site-url: #", "site-url: https://a.test #")
	f.edit(configFile, "permalink: #", "permalink: /blog/:slug/ #")
	f.publish()
	var got []string
	for _, p := range f.world.Posts(sandbox.DevTo) {
		got = append(got, p.Canonical)
	}
	if diff := cmp.Diff([]string{"https://a.test/blog/a/", "https://b.test/posts/b/"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestInitThenRehearseOnRealBlogs(t *testing.T) {
	for name, c := range map[string]struct {
		flags, answers values
		link           string
	}{
		"next-mdx": {values{"since": "all", "generator": "next", "site-url": "https://example.com"}, values{"permalink": "/blog/:path"}, `https://example.com/blog/\S+`},
		"jekyll":   {values{"since": "2025-01-29"}, nil, `https://jekyllrb.com/news/2025/01/29/jekyll-4-4-1-released/`},
		"astro":    {values{"since": "all", "generator": "astro"}, values{"site-url": "https://fuwari.vercel.app", "permalink": "/posts/:slug/"}, `https://fuwari.vercel.app/posts/\S+`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, nil)
			f.must(os.CopyFS(f.root.Name(), os.DirFS(testfiles.RealBlog(t, name))))
			advice := f.init(c.flags)
			if strings.Contains(advice, "Fill in") != (c.answers != nil) {
				t.Errorf("init says:\n%s", advice)
			}
			for key, answer := range c.answers {
				f.edit(configFile, key+": #", key+": "+answer+" #")
			}
			if c.answers != nil {
				advice = f.init(nil)
			}
			f.expect(advice, c.link, `!Fill in`)

			var out strings.Builder
			f.given = nil
			green, err := rehearse.Rehearsal{Files: f.root.FS(), Config: f.app().Config, Start: f.clock.Now(), Out: &out}.Play(t.Context(), "")
			if err != nil || !green {
				t.Errorf("green: %v, %v", green, err)
			}
			f.expect(out.String(), `^devto has 1$`, `^hashnode has 1$`, `^\+ +devto: `)
		})
	}
}
