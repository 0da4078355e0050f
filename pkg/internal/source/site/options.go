package site

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/omni-publish/pkg/internal/content/extract"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// None says, as Articles or SiteURL, that there is no such thing.
const None = generator.None

// Options are the user's settings. Whatever is empty is detected.
type Options struct {
	// Articles are globs. One that begins with "!" leaves files out.
	Articles                      []string
	Generator, SiteURL, Permalink string
	// Body is one of article.Bodies, and Selector the content-selector.
	Body, Selector string
	Sources        []Source
	// Location is that of dates without a zone, unless the generator's
	// configuration has its own. nil means UTC.
	Location *time.Location
	// Platforms are those whose names, keys and layouts are understood.
	Platforms platform.List
	// Unused names the optional ones that have no account. Their keys, which a blog that
	// was once hosted there is full of, mean nothing.
	Unused []string
	// AccountNames are the user's, which under omni_publish are not taken for options.
	AccountNames []string
	// SocialAccounts are those of them whose published_urls are no copy of the article.
	SocialAccounts []string
	// Authors has, for each account that names any, those whose articles it takes.
	Authors map[string][]string

	now time.Time
}

// At returns the options for a reading at that time, when some pages may have
// expired. Without it none has.
func (o Options) At(now time.Time) Options {
	o.now = now
	return o
}

// A Source gives some articles settings of their own. What it leaves empty
// comes from Options. A file belongs to the first source that matches it.
type Source struct {
	Articles                      []string
	Generator, SiteURL, Permalink string
	Body, Selector                string
	// Keys names the author's own front matter keys: {"title": "newstitle"}.
	Keys     map[string]string
	Accounts []string
	// Note makes notes of its files, unless one says otherwise.
	Note bool
}

// A source is a Source that has been checked and completed.
type source struct {
	Source
	generator        generator.Name
	include, exclude []string
}

func (o Options) sources() ([]*source, error) {
	if isNone(o.Articles) {
		return nil, nil
	}
	given := o.Sources
	if len(given) == 0 || len(o.Articles) > 0 {
		given = append(slices.Clip(given), Source{})
	}
	var sources []*source
	for i, g := range given {
		if len(g.Articles) == 0 {
			g.Articles = o.Articles
		}
		g.Generator = cmp.Or(g.Generator, o.Generator)
		g.SiteURL = cmp.Or(g.SiteURL, o.SiteURL)
		g.Permalink = cmp.Or(g.Permalink, o.Permalink)
		g.Body, g.Selector = cmp.Or(g.Body, o.Body), cmp.Or(g.Selector, o.Selector)
		s := &source{Source: g}
		if err := s.check(o.Platforms); err != nil {
			if i < len(o.Sources) {
				err = fmt.Errorf("source %d: %w", i+1, err)
			}
			return nil, err
		}
		if !isNone(s.Articles) {
			sources = append(sources, s)
		}
	}
	return sources, nil
}

func isNone(globs []string) bool {
	return len(globs) == 1 && strings.EqualFold(strings.TrimSpace(globs[0]), None)
}

// Check returns the first mistake in s, for the caller to say where it was made.
func (s Source) Check(platforms platform.List) error { return (&source{Source: s}).check(platforms) }

func (s *source) check(platforms platform.List) (err error) {
	if s.Generator != "" {
		if s.generator, err = generator.Parse(s.Generator, platforms); err != nil {
			return err
		}
	}
	if given := strings.TrimSpace(s.SiteURL); strings.EqualFold(given, None) {
		s.SiteURL = None
	} else if s.SiteURL = generator.SiteAddress(given); s.SiteURL == "" && given != "" {
		return fmt.Errorf("%q is not a site's address; write it as https://example.com, or none if there is no site", given)
	}
	if s.Permalink = strings.TrimSpace(s.Permalink); s.Permalink != "" {
		err = generator.CheckPattern(s.Permalink)
	}
	if s.Body != "" && !slices.Contains(article.Bodies, s.Body) {
		return suggest.Unknown("value", s.Body, article.Bodies)
	}
	if s.Selector != "" {
		err = cmp.Or(err, extract.CheckSelector(s.Selector))
	}
	return cmp.Or(err, s.checkGlobs(), article.CheckKeys(s.Keys))
}

func (s *source) checkGlobs() error {
	for _, given := range s.Articles {
		glob, excludes := strings.CutPrefix(strings.TrimSpace(given), "!")
		if glob == "" {
			continue
		}
		if strings.Contains(glob, `\`) && !strings.Contains(glob, "/") && !strings.HasPrefix(glob, `\`) {
			return fmt.Errorf(`%s has a backslash; separate folders with /, on Windows too`, given)
		}
		glob = path.Clean(strings.TrimLeft(glob, "/"))
		if !doublestar.ValidatePattern(glob) || strings.HasPrefix(glob, "..") {
			return fmt.Errorf("%q is not a glob inside the repository; write one such as content/posts/**/*.md", given)
		}
		globs := []string{glob}
		if !strings.ContainsAny(path.Base(glob), "*?[{") {
			globs = append(globs, path.Join(glob, "**")) // It may name a folder.
		}
		if excludes {
			s.exclude = append(s.exclude, globs...)
		} else {
			s.include = append(s.include, globs...)
		}
	}
	return nil
}
