package fakewordpress

import (
	"cmp"
	"fmt"
	"html"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// A tag's ID is its place in the list, from 1.
type tag struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

func (s *Server) tagNamed(name string) (t *tag, isNew bool) {
	if t := standin.Find(s.tags, func(t *tag) bool { return strings.EqualFold(html.UnescapeString(t.Name), html.UnescapeString(name)) }); t != nil {
		return t, false
	}
	s.tags = append(s.tags, &tag{len(s.tags) + 1, name})
	return s.tags[len(s.tags)-1], true
}

var anyTag = standin.Pattern(`<[^<>]*>`)

func (s *Server) createTag(r *standin.Request, u *user) standin.Answer {
	name := anyTag().ReplaceAllString(r.Params().Get("name"), "")
	if u == nil {
		return forbid(u, "rest_cannot_create")
	} else if utf8.RuneCountInString(name) > 200 {
		return refuse(http.StatusInternalServerError, "db_insert_error", "Could not insert term into the database.")
	}
	t, isNew := s.tagNamed(name)
	if isNew {
		return standin.JSON(http.StatusCreated, t)
	}
	p := newProblem(http.StatusBadRequest, "term_exists", "A term with the name provided already exists in this taxonomy.")
	p.Data.TermID = t.ID
	return p.answer()
}

func (s *Server) listTags(r *standin.Request, _ *user) standin.Answer {
	found := standin.Filter(s.tags, func(t *tag) bool { return allows(r, "include", t.ID) })
	return standin.OK(append([]*tag{}, standin.OnPage(found, r.Page(10, 100))...))
}

// An Upload is a file in the media library.
type Upload struct {
	ID   int    `json:"id"`
	Slug string `json:"slug"`
	URL  string `json:"source_url"`
	Alt  string `json:"alt_text"`
	Data []byte `json:"-"`
}

// Uploads lists the media library.
func (s *Server) Uploads() []Upload {
	defer s.Enter()()
	return standin.Map(s.uploads, func(u *Upload) Upload { return *u })
}

func (s *Server) uploadWithID(id int) *Upload {
	return standin.Find(s.uploads, func(u *Upload) bool { return u.ID == id })
}

// addUpload numbers a file whose name is taken.
func (s *Server) addUpload(name, slug string, data []byte) *Upload {
	stem, suffix := strings.TrimSuffix(name, path.Ext(name)), ""
	address := func() string { return s.home() + "/wp-content/uploads/" + stem + suffix + path.Ext(name) }
	for n := 1; slices.ContainsFunc(s.uploads, func(u *Upload) bool { return u.URL == address() }); n++ {
		suffix = fmt.Sprint("-", n)
	}
	s.uploads = append(s.uploads, &Upload{s.Serial(), standin.Slug(cmp.Or(slug, stem) + suffix), address(), "", data})
	return s.uploads[len(s.uploads)-1]
}

func (s *Server) upload(r *standin.Request, u *user) standin.Answer {
	_, disposition, _ := mime.ParseMediaType(r.Header.Get("Content-Disposition"))
	switch name := disposition["filename"]; {
	case !mayPublish(u):
		return forbid(u, "rest_cannot_create")
	case name == "":
		return refuse(http.StatusBadRequest, "rest_upload_no_content_disposition", "No Content-Disposition supplied.")
	case !slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".ico"}, path.Ext(name)):
		return refuse(http.StatusInternalServerError, "rest_upload_sideload_error", "Sorry, you are not allowed to upload this file type.")
	default:
		made := s.addUpload(name, r.Query.Get("slug"), r.Body)
		made.Alt = r.Query.Get("alt_text")
		return standin.JSON(http.StatusCreated, made)
	}
}

func (s *Server) listUploads(r *standin.Request, _ *user) standin.Answer {
	found := standin.Filter(s.uploads, func(u *Upload) bool { return allows(r, "include", u.ID) && allows(r, "slug", u.Slug) })
	return standin.OK(append([]*Upload{}, standin.OnPage(found, r.Page(10, 100))...))
}

// file serves an upload, which is public at once.
func (s *Server) file(r *standin.Request) standin.Answer {
	if u := standin.Find(s.uploads, func(u *Upload) bool { return u.URL == s.Base+r.Path }); u != nil {
		return standin.Text(http.StatusOK, http.DetectContentType(u.Data), string(u.Data))
	}
	return standin.HTML(http.StatusNotFound)
}
