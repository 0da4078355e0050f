package fakedevto

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

type article struct {
	id                       int
	owner                    *user
	organization             Organization
	title, body, description string
	canonical, cover, series string
	disclosure               string
	tags                     []string
	slug                     string
	published                bool
	// publishedAt is the date shown, which is in the future while scheduled.
	publishedAt, wentPublic time.Time
	created, edited         time.Time
	edits                   int
	coverInFrontMatter      bool
	moved                   bool
}

func (a *article) live(now time.Time) bool { return a.published && !a.publishedAt.After(now) }

func (a *article) path() string {
	if a.organization.Slug != "" {
		return "/" + a.organization.Slug + "/" + a.slug
	}
	return "/" + a.owner.Name + "/" + a.slug
}

func (a *article) key() string { return strconv.Itoa(a.id) }

// name gives a draft a temporary slug, and an article its lasting one when it
// is first published.
func (s *Server) name(a *article) {
	first := a.published && a.wentPublic.IsZero()
	if a.slug != "" && !first {
		return
	}
	serial := s.Serial()
	a.slug = standin.Slug(a.title) + "-" + strconv.FormatInt(int64(50000+serial*7919), 36)
	if !first {
		a.slug += fmt.Sprintf("-temp-slug-%d", 1000000+serial)
		return
	}
	if a.publishedAt.IsZero() {
		a.publishedAt = s.Now
	}
	a.wentPublic = slices.MaxFunc([]time.Time{s.Now, a.publishedAt}, time.Time.Compare)
}

func (s *Server) view(a *article) standin.Post {
	return standin.Post{
		Owner: a.owner.Name, ID: a.key(), URL: s.Base + a.path(),
		Title: a.title, Body: a.body, Canonical: a.canonical, Cover: a.cover, Series: a.series, AIDisclosure: a.disclosure, Tags: slices.Clone(a.tags),
		Public: a.live(s.Now), Created: a.created, Published: a.wentPublic, Edits: a.edits,
	}
}

// seed takes a number for an ID.
func (s *Server) seed(p standin.Post) *article {
	a := &article{
		id: s.lastID + 1, owner: s.User(p.Owner), title: p.Title, body: p.Body, canonical: p.Canonical, cover: p.Cover,
		series: p.Series, tags: slices.Clone(p.Tags), published: p.Public, publishedAt: p.Published, created: p.Created,
	}
	if p.ID != "" {
		a.id = int(standin.Number(p.ID))
	}
	s.name(a)
	a.wentPublic, s.lastID = p.Published, max(s.lastID, a.id)
	return s.Add(a)
}

// edit saves a form, in which a browser ends lines with CRLF.
func (s *Server) edit(a *article, p standin.Post) {
	a.title, a.tags, a.canonical, a.cover, a.series, a.disclosure = cleanTitle(p.Title), s.cleanTags(p.Tags), p.Canonical, p.Cover, p.Series, p.AIDisclosure
	a.body, a.edited = strings.ReplaceAll(strings.ReplaceAll(p.Body, "\r\n", "\n"), "\n", "\r\n"), s.Now
}

// Move sends an article to another subforem, as moderation does: it leaves its
// owner's lists but can still be updated. It reports whether there was one.
func (s *Server) Move(id string) bool {
	defer s.Enter()()
	a := s.Record(id)
	if a != nil {
		a.moved = true
	}
	return a != nil
}
