package fakeghost

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// The statuses of a post.
const (
	draft     = "draft"
	scheduled = "scheduled"
	published = "published"
	sent      = "sent"
)

// fields are what a request can change.
type fields struct {
	title, slug, html, status            string
	canonical, excerpt, cover, alt, head string
	// tags has their names, a line each.
	tags      string
	date      time.Time
	emailOnly bool
}

func (f fields) isOut() bool { return f.status == published || f.status == sent }

type record struct {
	fields
	id                     string
	owner                  *user
	created, updated, went time.Time
	// newsletter reports that one is attached, and email is its mail's status.
	newsletter   bool
	email        string
	edits, mails int
}

type tag struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Slug string `json:"slug"`
}

func (s *Server) tagsOf(r *record) []tag {
	tags := []tag{}
	for name := range strings.Lines(r.tags) {
		tags = append(tags, s.findTag(r.owner, tag{Name: strings.TrimSuffix(name, "\n")}))
	}
	return tags
}

// findTag makes the tag if there is none of just that name or, lacking a name, that slug.
func (s *Server) findTag(u *user, want tag) tag {
	all := &u.Account.tags
	if i := slices.IndexFunc(*all, func(t tag) bool { return t.Name == want.Name || want.Name == "" && t.Slug == want.Slug }); i >= 0 {
		return (*all)[i]
	}
	name := cmp.Or(want.Name, want.Slug)
	slug := unused(standin.Slug(name), 2, func(slug string) bool { return slices.ContainsFunc(*all, func(t tag) bool { return t.Slug == slug }) })
	*all = append(*all, tag{s.newID(), name, slug})
	return (*all)[len(*all)-1]
}

func (s *Server) setTags(f *fields, u *user, tags []tag) {
	var names []string
	f.tags = ""
	for _, t := range tags {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, t.Name) }) {
			names = append(names, s.findTag(u, t).Name)
			f.tags += names[len(names)-1] + "\n"
		}
	}
}

func (s *Server) newID() string { return fmt.Sprintf("6b35%020x", s.Serial()) }

func (s *Server) freeSlug(r *record, text string) string {
	return unused(cmp.Or(standin.Slug(text), "untitled"), 2, func(slug string) bool {
		return slices.ContainsFunc(s.Records, func(o *record) bool { return o != r && o.owner == r.owner && o.slug == slug })
	})
}

// url is a secret for a draft: it shows the text to anyone.
func (s *Server) url(r *record) string {
	switch uuid := "d7af7000-0000-4000-8000-" + r.id[max(0, len(r.id)-12):]; r.status {
	case published:
		return s.home(r.owner) + "/" + r.slug + "/"
	case sent:
		return s.home(r.owner) + "/email/" + uuid + "/"
	default:
		return s.home(r.owner) + "/p/" + uuid + "/"
	}
}

// commit saves a record's new fields, and does what follows from a change of status.
func (s *Server) commit(r *record, next fields, newsletter bool) {
	if next.status != r.status && next.isOut() {
		next.status = map[bool]string{false: published, true: sent}[next.emailOnly]
	}
	old := r.fields
	if next == old {
		return
	}
	r.fields, r.updated = next, s.Now.Truncate(time.Second)
	if old.status == next.status {
		if old.isOut() {
			r.edits++
		}
		return
	}
	if r.newsletter = r.newsletter || newsletter; next.status == draft {
		r.newsletter = r.email != ""
	}
	if !next.isOut() || old.isOut() {
		return
	}
	r.date, r.went = cmp.Or(r.date, r.updated), cmp.Or(r.went, s.Now)
	switch {
	case !r.newsletter || r.email == "submitted":
	case s.Switches.MailFails, s.Switches.NoMailgun:
		r.email = "failed"
	default:
		r.email = "submitted"
		r.mails++
	}
}

func (s *Server) publishScheduled() {
	for _, r := range s.Records {
		if next := r.fields; r.status == scheduled && !r.date.After(s.Now) {
			next.status = published
			s.commit(r, next, false)
		}
	}
}

const stampLayout = "2006-01-02T15:04:05.000Z"

type email struct {
	Status string `json:"status"`
}

type shown struct {
	ID           string      `json:"id"`
	Title        string      `json:"title"`
	Slug         string      `json:"slug"`
	Status       string      `json:"status"`
	URL          string      `json:"url"`
	HTML         string      `json:"html,omitempty"`
	Tags         []tag       `json:"tags"`
	CanonicalURL *string     `json:"canonical_url"`
	Excerpt      *string     `json:"custom_excerpt"`
	Cover        *string     `json:"feature_image"`
	CoverAlt     *string     `json:"feature_image_alt"`
	Head         *string     `json:"codeinjection_head"`
	UpdatedAt    string      `json:"updated_at"`
	PublishedAt  *time.Time  `json:"published_at"`
	EmailOnly    bool        `json:"email_only"`
	Newsletter   *newsletter `json:"newsletter"`
	Email        *email      `json:"email"`
}

func (s *Server) show(req *standin.Request, r *record) shown {
	out := shown{
		ID: r.id, Title: r.title, Slug: r.slug, Status: r.status, URL: s.url(r), Tags: s.tagsOf(r), EmailOnly: r.emailOnly,
		CanonicalURL: standin.Nullable(r.canonical), Excerpt: standin.Nullable(r.excerpt), Cover: standin.Nullable(r.cover), Head: standin.Nullable(r.head),
		CoverAlt: standin.Nullable(r.alt), UpdatedAt: r.updated.UTC().Format(stampLayout), PublishedAt: standin.Nullable(r.date), Email: standin.Nullable(email{r.email}),
	}
	if strings.Contains(req.Query.Get("formats"), "html") {
		out.HTML = r.html
	}
	if r.newsletter {
		out.Newsletter = new(newsletterOf(r.owner))
	}
	return out
}

func (s *Server) answer(status int, req *standin.Request, r *record) standin.Answer {
	return standin.JSON(status, map[string][]shown{"posts": {s.show(req, r)}})
}

// own returns the post that the request's path names, or nil.
func (s *Server) own(req *standin.Request, u *user) *record {
	return standin.Find(s.Records, func(r *record) bool { return r.id == req.Args[0] && r.owner == u })
}

func (s *Server) read(req *standin.Request, u *user) standin.Answer {
	if r := s.own(req, u); r != nil {
		return s.answer(http.StatusOK, req, r)
	}
	return fail(http.StatusNotFound, 0)
}

var filterPattern = standin.Pattern(`^(?:canonical_url:'([^']*)'|codeinjection_head:~'([^']*)')?$`)

func (s *Server) list(req *standin.Request, u *user) standin.Answer {
	filter := filterPattern().FindStringSubmatch(req.Query.Get("filter"))
	if filter == nil {
		return refuse(http.StatusBadRequest, problem{Type: "BadRequestError", Message: "Error parsing filter"})
	}
	found := standin.Filter(s.Records, func(r *record) bool {
		return r.owner == u && (filter[1] == "" || r.canonical == filter[1]) && strings.Contains(r.head, filter[2])
	})
	if req.Query.Get("order") != "id asc" {
		slices.Reverse(found)
	}
	return page(req, "posts", standin.Map(found, func(r *record) shown { return s.show(req, r) }))
}

type input struct {
	Title, Slug, HTML, Status string
	Tags                      standin.Optional[[]tag]
	CanonicalURL              standin.Optional[string]    `json:"canonical_url"`
	Excerpt                   standin.Optional[string]    `json:"custom_excerpt"`
	Cover                     standin.Optional[string]    `json:"feature_image"`
	CoverAlt                  standin.Optional[string]    `json:"feature_image_alt"`
	Head                      standin.Optional[string]    `json:"codeinjection_head"`
	PublishedAt               standin.Optional[time.Time] `json:"published_at"`
	EmailOnly                 standin.Optional[bool]      `json:"email_only"`
	UpdatedAt                 string                      `json:"updated_at"`
}

var notInURL = standin.Pattern(`[^!-~]|[<>"]`)

// decode returns the request's post, and what is wrong with it.
func decode(req *standin.Request) (in input, fault string) {
	var body struct{ Posts []input }
	if !req.Decode(&body) || len(body.Posts) != 1 {
		return in, "No root key ('posts') provided."
	}
	length := func(text string) int { return len([]rune(text)) }
	switch in = body.Posts[0]; {
	case length(in.Title) > 255:
		fault = "Value in [posts.title] exceeds maximum length of 255 characters. posts.title"
	case length(in.Slug) > 191:
		fault = "Validation failed for slug."
	case length(in.CoverAlt.Value) > 191:
		fault = "Validation failed for feature_image_alt."
	case length(in.Excerpt.Value) > 300:
		fault = "Validation failed for custom_excerpt."
	case length(in.CanonicalURL.Value) > 2000 || notInURL().MatchString(in.CanonicalURL.Value):
		fault = "Validation failed for canonical_url."
	case slices.ContainsFunc(in.Tags.Value, func(t tag) bool { return length(t.Name) > 191 || strings.HasPrefix(t.Name, ",") }):
		fault = "Validation failed for name."
	}
	return in, fault
}

// merged returns r's fields with the request's.
func (s *Server) merged(req *standin.Request, r *record, in input) fields {
	f := r.fields
	f.title, f.status = cmp.Or(strings.TrimSpace(in.Title), f.title), cmp.Or(in.Status, f.status)
	f.slug = s.freeSlug(r, cmp.Or(in.Slug, f.slug, f.title))
	if in.HTML != "" && req.Query.Get("source") == "html" {
		f.html = convert(in.HTML)
	}
	if in.Tags.Given {
		s.setTags(&f, r.owner, in.Tags.Value)
	}
	in.CanonicalURL.Apply(&f.canonical)
	in.Excerpt.Apply(&f.excerpt)
	in.Cover.Apply(&f.cover)
	in.CoverAlt.Apply(&f.alt)
	in.Head.Apply(&f.head)
	in.PublishedAt.Apply(&f.date)
	in.EmailOnly.Apply(&f.emailOnly)
	return f
}

// create mails nothing, whatever the query says.
func (s *Server) create(req *standin.Request, u *user) standin.Answer {
	in, fault := decode(req)
	if fault != "" || in.Title == "" {
		return invalid(cmp.Or(fault, "Validation failed for title."))
	}
	r := s.Add(&record{id: s.newID(), owner: u, created: s.Now, fields: fields{status: draft}})
	s.commit(r, s.merged(req, r, in), false)
	return s.answer(http.StatusCreated, req, r)
}

func (s *Server) update(req *standin.Request, u *user) standin.Answer {
	in, fault := decode(req)
	r, list := s.own(req, u), req.Query.Get("newsletter")
	switch {
	case fault != "" || in.UpdatedAt == "":
		return invalid(cmp.Or(fault, "Validation failed for updated_at."))
	case r == nil:
		return fail(http.StatusNotFound, 0)
	}
	next := s.merged(req, r, in)
	switch mails := list != "" && next.isOut() && !r.isOut(); {
	case mails && list != Newsletter:
		return refuse(http.StatusInternalServerError, problem{Type: "EmailError", Message: "Error sending email!", Context: "The post does not have a newsletter relation"})
	case mails && u.Account.Archived:
		return refuse(http.StatusBadRequest, problem{Type: "BadRequestError", Message: "Cannot send email to archived newsletters"})
	case next != r.fields && in.UpdatedAt != r.updated.UTC().Format(stampLayout):
		return fail(http.StatusConflict, 0)
	case r.isOut() && !next.isOut():
		s.NoteRemoval(r)
	}
	s.commit(r, next, list != "")
	return s.answer(http.StatusOK, req, r)
}

func (s *Server) remove(req *standin.Request, u *user) standin.Answer {
	r := s.own(req, u)
	if r == nil {
		return fail(http.StatusNotFound, 0)
	} else if r.isOut() {
		s.NoteRemoval(r)
	}
	s.Drop(func(other *record) bool { return other == r })
	return standin.Text(http.StatusNoContent, "text/plain", "")
}

func (s *Server) view(r *record) standin.Post {
	return standin.Post{
		Owner: r.owner.Name, ID: r.id, URL: s.url(r), Title: r.title, Body: r.html, Canonical: r.canonical, Cover: r.cover,
		Tags: standin.Map(s.tagsOf(r), func(t tag) string { return t.Name }), Public: r.isOut(),
		Created: r.created, Published: r.went, Edits: r.edits, Mails: r.mails,
	}
}

// withContent returns r's fields with p's content, as Ghost's editor would save it.
func (s *Server) withContent(r *record, p standin.Post) fields {
	f := r.fields
	f.title, f.canonical, f.cover = p.Title, p.Canonical, p.Cover
	if p.Body != f.html {
		f.html = convert(p.Body)
	}
	s.setTags(&f, r.owner, standin.Map(p.Tags, func(name string) tag { return tag{Name: name} }))
	return f
}

func (s *Server) seed(p standin.Post) *record {
	r := s.Add(&record{id: cmp.Or(p.ID, s.newID()), owner: s.User(p.Owner), created: p.Created, updated: p.Created, went: p.Published})
	r.fields = s.withContent(r, p)
	r.slug, r.status, r.date = s.freeSlug(r, p.Title), map[bool]string{false: draft, true: published}[p.Public], p.Published
	return r
}

func (s *Server) editByHand(r *record, p standin.Post) { s.commit(r, s.withContent(r, p), false) }

// Schedule has a draft published and mailed at a time, as its author would. The zero
// time makes it, or a post that is out, a draft again. It reports whether the post is there.
func (s *Server) Schedule(id string, at time.Time) bool {
	defer s.Enter()()
	r := s.Record(id)
	if r == nil {
		return false
	}
	next := r.fields
	if next.status = draft; !at.IsZero() {
		next.status, next.date = scheduled, at
	}
	s.commit(r, next, true)
	return true
}
