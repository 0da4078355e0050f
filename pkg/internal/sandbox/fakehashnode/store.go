package fakehashnode

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// A publication is its owner's nth.
type publication struct {
	owner *user
	n     int
}

func (p publication) id() string { return fmt.Sprintf("b106%012x%08x", p.owner.ID, p.n) }

func (p publication) host() string {
	if p.n > 0 {
		return fmt.Sprintf("%s-%d.hashnode-blog.test", p.owner.Name, p.n)
	}
	return p.owner.Name + ".hashnode-blog.test"
}

func (p publication) seriesID(i int) string {
	return fmt.Sprintf("5e71%08x%04x%08x", p.owner.ID, p.n, i)
}

// seriesName is empty for an id that is none of the publication's series.
func (p publication) seriesName(id string) string {
	for i, name := range p.owner.Account.Series {
		if p.seriesID(i) == id {
			return name
		}
	}
	return ""
}

func publicationsOf(u *user) []publication {
	all := make([]publication, 1+u.Account.MorePublications)
	for n := range all {
		all[n] = publication{u, n}
	}
	return all
}

// A document is a post or a draft, with its history so that reads can lag.
type document struct {
	id        string
	in        publication
	draft     bool
	created   time.Time
	revisions []revision
}

type revision struct {
	// visible is when queries may first see it; zero for a seeded one.
	visible                time.Time
	title, subtitle, body  string
	slug, canonical, cover string
	seriesID               string
	tags                   []string
	publishedAt, scheduled time.Time
	ownSlug                bool
	delisted, removed      bool
}

// at returns the document as it was at t, or nil if it did not exist yet.
func (d *document) at(t time.Time) *revision {
	for i := range slices.Backward(d.revisions) {
		if !d.revisions[i].visible.After(t) {
			return &d.revisions[i]
		}
	}
	return nil
}

func (d *document) latest() revision { return d.revisions[len(d.revisions)-1] }

// edits leaves out the revisions that delist or relist.
func (d *document) edits() (n int) {
	for i := 1; i < len(d.revisions); i++ {
		if d.revisions[i].delisted == d.revisions[i-1].delisted {
			n++
		}
	}
	return n
}

func (d *document) key() string { return d.id }

func (d *document) removed() bool { return d.latest().removed }

func (d *document) url(r *revision) string { return "https://" + d.in.host() + "/" + r.slug }

type tag struct {
	id, slug, name string
	visible        time.Time
}

func (s *Server) newID() string { return fmt.Sprintf("6b2f%020x", s.Serial()) }

func (s *Server) ensureTag(slug, name string, visible time.Time) {
	if s.tags[slug] == nil {
		s.tags[slug] = &tag{s.newID(), slug, cmp.Or(name, slug), visible}
	}
}

// save adds a revision. A post whose slug is taken gets a suffix, not an error.
func (s *Server) save(d *document, r revision) {
	wanted := cmp.Or(r.slug, standin.Slug(r.title), "untitled")
	r.slug, r.visible = wanted, s.Now
	for n := 1; !d.draft && s.slugTaken(d, r.slug); n++ {
		r.slug = fmt.Sprintf("%s-%d", wanted, n)
	}
	if len(d.revisions) == 0 {
		s.Add(d)
	}
	d.revisions = append(d.revisions, r)
}

func (s *Server) slugTaken(by *document, slug string) bool {
	return slices.ContainsFunc(s.Records, func(d *document) bool {
		r := &d.revisions[len(d.revisions)-1]
		return r.slug == slug && d != by && d.in == by.in && !d.draft && !r.removed
	})
}

// remove leaves a post that can still be read by id.
func (s *Server) remove(d *document) {
	r := d.latest()
	r.removed = true
	s.save(d, r)
}

func (s *Server) edit(d *document, p standin.Post) {
	r := d.latest()
	r.title, r.body, r.canonical, r.cover, r.tags = p.Title, p.Body, p.Canonical, p.Cover, p.Tags
	for _, tag := range p.Tags {
		s.ensureTag(tag, "", time.Time{})
	}
	s.save(d, r)
}

// view shows a delisted post as not public, though it answers at its address.
func view(d *document) standin.Post {
	r := d.latest()
	p := standin.Post{
		Owner: d.in.owner.Name, ID: d.id, Title: r.title, Body: r.body, Canonical: r.canonical, Cover: r.cover,
		Series: d.in.seriesName(r.seriesID), Tags: slices.Clone(r.tags), Created: d.created,
	}
	if !d.draft {
		p.URL, p.Public, p.Published, p.Edits = d.url(&r), !r.delisted, d.created, d.edits()
	}
	return p
}

// seed adds a post or a draft to its owner's first publication. Its ID, if
// given, is 24 hex digits; the last segment of its URL, if given, is its slug.
func (s *Server) seed(p standin.Post) *document {
	d := &document{id: cmp.Or(p.ID, s.newID()), in: publication{owner: s.User(p.Owner)}, draft: !p.Public, created: p.Created}
	if !isObjectID(d.id) {
		panic(fmt.Sprintf("sandbox: Hashnode id %q is not 24 hex digits", d.id))
	}
	_, slug := path.Split(p.URL)
	for _, tag := range p.Tags {
		s.ensureTag(tag, "", time.Time{})
	}
	r := revision{title: p.Title, body: p.Body, slug: slug, canonical: p.Canonical, cover: p.Cover, tags: slices.Clone(p.Tags), publishedAt: p.Published}
	if i := slices.Index(d.in.owner.Account.Series, p.Series); i >= 0 {
		r.seriesID = d.in.seriesID(i)
	}
	s.save(d, r)
	d.revisions[0].visible = time.Time{}
	return d
}

// Delist hides a post from feeds and lists, as its author can, and reports whether there was one.
func (s *Server) Delist(id string) bool {
	defer s.Enter()()
	d := s.Record(id)
	if d != nil {
		r := d.latest()
		r.delisted = true
		s.save(d, r)
	}
	return d != nil
}

// SeedTag adds a tag that was there all along.
func (s *Server) SeedTag(slug, name string) {
	defer s.Enter()()
	s.ensureTag(slug, name, time.Time{})
}
