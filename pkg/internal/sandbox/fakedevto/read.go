package fakedevto

import (
	"cmp"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

type userJSON struct {
	TypeOf   string `json:"type_of,omitempty"`
	ID       int    `json:"id,omitempty"`
	UserID   int    `json:"user_id,omitempty"`
	Name     string `json:"name"`
	Username string `json:"username"`
}

type commonJSON struct {
	TypeOf             string        `json:"type_of"`
	ID                 int           `json:"id"`
	Title              string        `json:"title"`
	Description        string        `json:"description"`
	Slug               string        `json:"slug"`
	Path               string        `json:"path"`
	URL                string        `json:"url"`
	Canonical          string        `json:"canonical_url"`
	Cover              *string       `json:"cover_image"`
	PublishedAt        *string       `json:"published_at"`
	PublishedTimestamp string        `json:"published_timestamp"`
	Body               string        `json:"body_markdown"`
	Comments           int           `json:"comments_count"`
	Reactions          int           `json:"public_reactions_count"`
	User               userJSON      `json:"user"`
	Organization       *Organization `json:"organization,omitempty"`
}

// fullJSON answers a write or a read by id. It has no "published".
type fullJSON struct {
	commonJSON
	Tags       []string `json:"tags"`
	TagList    string   `json:"tag_list"`
	HTML       string   `json:"body_html"`
	Created    string   `json:"created_at"`
	Edited     *string  `json:"edited_at"`
	Disclosure string   `json:"ai_disclosure_level"`
}

type listedJSON struct {
	commonJSON
	Published bool     `json:"published"`
	TagList   []string `json:"tag_list"`
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

func (s *Server) common(a *article) commonJSON {
	address := s.Base + a.path()
	c := commonJSON{
		TypeOf: "article", ID: a.id, Title: a.title, Description: a.description, Slug: a.slug, Path: a.path(),
		URL: address, Canonical: cmp.Or(a.canonical, address), PublishedAt: standin.Nullable(stamp(a.publishedAt)),
		Body: a.body, Organization: standin.Nullable(a.organization),
		User: userJSON{UserID: a.owner.ID, Name: a.owner.Name, Username: a.owner.Name},
	}
	if a.description == "" {
		start := content(a.body)
		c.Description = strings.Join(strings.Fields(strings.ToValidUTF8(start[:min(len(start), 100)], "")), " ")
	}
	if a.cover != "" {
		c.Cover = new(s.Subdomain("media") + "/dynamic/image/width=1000,height=420/" + url.QueryEscape(a.cover))
	}
	if a.published {
		c.PublishedTimestamp = stamp(a.publishedAt)
	}
	return c
}

func (s *Server) full(a *article) fullJSON {
	return fullJSON{
		commonJSON: s.common(a), Tags: append([]string{}, a.tags...), TagList: strings.Join(a.tags, ", "), HTML: render(a.body),
		Created: stamp(a.created), Edited: standin.Nullable(stamp(a.edited)), Disclosure: cmp.Or(a.disclosure, "not_disclosed"),
	}
}

func (s *Server) listed(a *article) listedJSON {
	return listedJSON{s.common(a), a.published, append([]string{}, a.tags...)}
}

func (s *Server) me(_ *standin.Request, u *user) standin.Answer {
	return standin.OK(userJSON{TypeOf: "user", ID: u.ID, Name: u.Name, Username: u.Name})
}

func (s *Server) organization(r *standin.Request) standin.Answer {
	for _, u := range s.Users {
		for _, o := range u.Account.Organizations {
			if o.Slug == r.Args[0] {
				return standin.OK(o)
			}
		}
	}
	return fail(http.StatusNotFound, 0)
}

func (s *Server) listOwn(r *standin.Request, u *user) standin.Answer {
	switch strings.Join(r.Args, "") {
	case "all":
		return s.list(r, func(a *article) bool { return a.owner == u })
	case "unpublished":
		return s.list(r, func(a *article) bool { return a.owner == u && !a.published })
	default:
		return s.list(r, func(a *article) bool { return a.owner == u && a.live(s.Now) })
	}
}

func (s *Server) listPublic(r *standin.Request) standin.Answer {
	name := r.Query.Get("username")
	return s.list(r, func(a *article) bool { return a.live(s.Now) && (name == "" || name == a.owner.Name) })
}

func (s *Server) list(r *standin.Request, keep func(*article) bool) standin.Answer {
	found := standin.Filter(s.Records, func(a *article) bool { return !a.moved && keep(a) })
	date := func(a *article) int64 {
		if a.publishedAt.IsZero() {
			return math.MaxInt64 // PostgreSQL sorts nulls first when descending.
		}
		return a.publishedAt.UnixMicro()
	}
	slices.SortFunc(found, func(a, b *article) int {
		return cmp.Or(cmp.Compare(date(b), date(a)), b.created.Compare(a.created), b.id-a.id)
	})
	return standin.OK(standin.Map(standin.OnPage(found, r.Page(30, s.Switches.MaxPerPage)), s.listed))
}

func (s *Server) show(r *standin.Request) standin.Answer {
	if a := s.Record(r.Args[0]); a != nil && a.live(s.Now) {
		return standin.OK(s.full(a))
	}
	return fail(http.StatusNotFound, 0)
}

func (s *Server) page(r *standin.Request) standin.Answer {
	if slices.ContainsFunc(s.Records, func(a *article) bool { return a.live(s.Now) && a.path() == r.Path }) {
		return standin.HTML(http.StatusOK)
	}
	return standin.HTML(http.StatusNotFound)
}

type cached struct {
	at     time.Time
	answer standin.Answer
}

func behindCDN(origin handler) handler {
	return func(s *Server, r *standin.Request) standin.Answer {
		key := r.Path + "?" + r.Query.Encode()
		if hit, ok := s.cdn[key]; ok && s.Now.Sub(hit.at) < s.Switches.PublicCache {
			return hit.answer
		}
		answer := origin(s, r)
		if answer.Status == http.StatusOK {
			s.cdn[key] = cached{s.Now, answer}
		}
		return answer
	}
}
