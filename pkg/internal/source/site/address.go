package site

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/generator"
)

// An Address is where an article is, and the canonical address that is given for it, if any.
type Address struct{ URL, Canonical string }

// Link is the address by which other pages lead to the article.
func (a Address) Link() string { return cmp.Or(a.URL, a.Canonical) }

// A Sighting is what the site itself has shown of an article.
type Sighting struct {
	// Address is empty where the prediction stands.
	Address
	// Quiet reports an address that is no reason for an edit, since nobody asked for a change.
	Quiet bool
	// Images has the true addresses of some images, under their ImageKey.
	Images map[string]string
	// Awaits says why the article cannot go yet. Stuck reports that no deploy will end that.
	Awaits string
	Stuck  bool
	// Body is the page's article in Markdown, if that is where the body comes from and it has been read.
	Body     string
	Warnings []string
}

// Sight gives the entry the address and the problems that follow from seen, in place of
// any earlier sighting's. Nothing may be reading the site meanwhile.
func (s *Site) Sight(e *Entry, seen Sighting) {
	s.sharing = sync.OnceValue(s.byCanonical)
	if e.predictedProblems == nil {
		e.predictedProblems = append([]post.Problem{}, e.Problems...)
	}
	e.Sighting, e.URL, e.Canonical = seen, cmp.Or(seen.URL, e.Predicted.URL), cmp.Or(e.Predicted.Canonical, seen.Canonical)
	e.Problems = slices.DeleteFunc(slices.Clone(e.predictedProblems), func(p post.Problem) bool {
		return p == e.unaddressed && (seen.URL != "" || seen.Awaits != "")
	})
	if seen.Awaits != "" {
		e.wait("%s", seen.Awaits)
	}
	for _, warning := range seen.Warnings {
		e.Problems = append(e.Problems, post.Problem{Line: 1, Severity: post.Warning, Message: warning})
	}
}

// ImageKey names an image by its predicted address, in a way that outlasts a move of the article.
func (e *Entry) ImageKey(predicted string) string { return strings.TrimPrefix(predicted, e.URL) }

// Steady returns the address as far as a change in it is a reason for an edit.
func (e *Entry) Steady() Address {
	if e.Sighting.Quiet {
		return e.Predicted
	}
	return Address{e.URL, e.Canonical}
}

// Unaddressed reports an article that has a site, and no known address there.
func (e *Entry) Unaddressed() bool { return !e.Note && e.SiteURL != "" && e.URL+e.Canonical == "" }

// LacksOnlyAddress reports that the article is rejected for want of a prediction, and for nothing else.
func (e *Entry) LacksOnlyAddress() bool {
	return e.Unaddressed() && e.unaddressed.Rejects() &&
		!slices.ContainsFunc(e.Problems, func(p post.Problem) bool { return p.Rejects() && p != e.unaddressed })
}

// FromSite reports whether the body is to come from the article's page.
func (e *Entry) FromSite() bool {
	return cmp.Or(e.Options.Body, e.source.Body) == article.BodySite && !e.Draft && !e.Note
}

// Selector returns the content-selector for the article's page, or "".
func (e *Entry) Selector() string { return cmp.Or(e.Options.Selector, e.source.Selector) }

// Sharing returns the articles that are to be public and have this canonical address.
func (s *Site) Sharing(canonical string) []*Entry { return s.sharing()[canonical] }

func (s *Site) byCanonical() map[string][]*Entry {
	entries := map[string][]*Entry{}
	for _, e := range s.Entries {
		if canonical := cmp.Or(e.Canonical, e.URL); !e.Draft && !e.OptOut && !e.Note {
			entries[canonical] = append(entries[canonical], e)
		}
	}
	return entries
}

func (e *Entry) checkCanonical() {
	switch {
	case e.Canonical == "" || article.IsWebURL(e.Canonical):
	case strings.HasPrefix(e.Canonical, "/") && !strings.HasPrefix(e.Canonical, "//") && e.SiteURL != "":
		e.Canonical = e.SiteURL + e.referrer().WithoutBase(e.Canonical)
	default:
		e.fail(e.Lines.Canonical, "the canonical URL %.80q is not a whole address; write it beginning with https://", e.Canonical)
		e.Canonical = ""
	}
}

// predict gives the entry the URL that the settings and the generator say, or names the setting that this takes.
func (e *Entry) predict(p *generator.Page) {
	if e.source.SiteURL == None || e.SiteURL == "" && !e.HasSite() && e.source.Permalink == "" {
		return
	}
	route, err := p.Route(e.source.Permalink)
	if err == nil && e.SiteURL != "" {
		e.URL = generator.Join(e.SiteURL, route)
		return
	}
	if e.Canonical != "" {
		return
	}
	switch noPattern := errors.Is(err, generator.ErrNoPattern); {
	case e.SiteURL == "":
		if e.missing = []string{"site-url"}; noPattern {
			e.missing = append(e.missing, "permalink")
		}
		e.wait("the article's own address is not known, and its canonical URL is never guessed; set site-url to the site's address (or to none, if there is no site)")
	case noPattern:
		e.missing = []string{"permalink"}
		e.wait("the article's own address is not known without asking the site, and its canonical URL is never guessed; turn site-check on, set site-dir, or set permalink to the pattern of an article's address%s", suchAs(p.SuggestedPattern()))
	default:
		e.lack(e.Lines.Date, "the article's own address cannot be worked out: %v", err)
	}
	e.unaddressed = e.Problems[len(e.Problems)-1]
}

func suchAs(pattern string) string {
	if pattern == "" {
		return ""
	}
	return ", such as " + pattern
}
