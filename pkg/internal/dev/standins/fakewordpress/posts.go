package fakewordpress

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// allows reports whether value is in a parameter's list, if that is given.
func allows(r *standin.Request, parameter string, value any) bool {
	return !r.Query.Has(parameter) || slices.Contains(strings.Split(r.Query.Get(parameter), ","), fmt.Sprint(value))
}

// list counts the posts that the user may not see, and then leaves them out of their pages.
func (s *Server) list(r *standin.Request, u *user) standin.Answer {
	statuses, editing := strings.Split(cmp.Or(r.Query.Get("status"), "publish"), ","), r.Query.Get("context") == "edit"
	if u == nil && !slices.Equal(statuses, []string{"publish"}) {
		p := newProblem(http.StatusBadRequest, "rest_invalid_param", "Invalid parameter(s): status")
		p.Data.Details = map[string]problem{"status": newProblem(http.StatusUnauthorized, "rest_forbidden_status", "Status is forbidden.")}
		return p.answer()
	} else if u == nil && editing {
		return forbid(u, "rest_forbidden_context")
	}
	found := standin.Filter(s.Records, func(a *article) bool {
		return (slices.Contains(statuses, a.status) || slices.Contains(statuses, "any") && a.status != "trash") &&
			allows(r, "author", a.owner.ID) && allows(r, "slug", a.slug) && strings.Contains(a.title+a.excerpt+a.content, r.Query.Get("search"))
	})
	if r.Query.Get("order") != "asc" {
		slices.Reverse(found)
	}
	page := r.Page(10, cmp.Or(s.Switches.MaxPerPage, 100))
	pages := (len(found) + page.Size - 1) / page.Size
	if page.Number > pages && pages > 0 {
		return refuse(http.StatusBadRequest, "rest_post_invalid_page_number", "The page number requested is larger than the number of pages available.")
	}
	visible := standin.Filter(standin.OnPage(found, page), func(a *article) bool { return a.mayBeEditedBy(u) || a.status == "publish" && !editing })
	return standin.OK(standin.Map(visible, func(a *article) shown { return s.show(a, editing) })).
		With("X-WP-Total", strconv.Itoa(len(found))).With("X-WP-TotalPages", strconv.Itoa(pages))
}

var noSuchPost = refuse(http.StatusNotFound, "rest_post_invalid_id", "Invalid post ID.")

func (s *Server) get(r *standin.Request, u *user) standin.Answer {
	a, editing := s.Record(r.Args[0]), r.Query.Get("context") == "edit"
	switch {
	case a == nil:
		return noSuchPost
	case editing && !a.mayBeEditedBy(u):
		return forbid(u, "rest_forbidden_context")
	case a.status != "publish" && !a.mayBeEditedBy(u):
		return forbid(u, "rest_forbidden")
	}
	return standin.OK(s.show(a, editing))
}

type input struct {
	Status, Slug, Title, Content, Excerpt standin.Optional[string]
	Tags                                  standin.Optional[[]int]
	Cover                                 standin.Optional[int] `json:"featured_media"`
	Date                                  string                `json:"date_gmt"`
}

func (s *Server) create(r *standin.Request, u *user) standin.Answer {
	if u == nil {
		return forbid(u, "rest_cannot_create")
	}
	return s.save(r, u, &article{owner: u, status: "draft", created: s.Now}, http.StatusCreated)
}

// update brings a post back from the trash, if it is given a status.
func (s *Server) update(r *standin.Request, u *user) standin.Answer {
	a := s.Record(r.Args[0])
	if a == nil {
		return noSuchPost
	} else if !a.mayBeEditedBy(u) {
		return forbid(u, "rest_cannot_edit")
	}
	return s.save(r, u, a, http.StatusOK)
}

func (s *Server) save(r *standin.Request, u *user, stored *article, success int) standin.Answer {
	var in input
	if !r.Decode(&in) {
		return refuse(http.StatusBadRequest, "rest_invalid_param", "Invalid parameter(s)")
	} else if in.Status.Value == "publish" && !mayPublish(u) {
		return forbid(u, "rest_cannot_publish")
	}
	a := *stored
	in.Title.Apply(&a.title)
	in.Content.Apply(&a.content)
	in.Excerpt.Apply(&a.excerpt)
	in.Tags.Apply(&a.tags)
	if a.title, a.content, a.excerpt = filter(u, a.title), filter(u, a.content), filter(u, a.excerpt); a.title+a.content+a.excerpt == "" {
		return refuse(http.StatusBadRequest, "empty_content", "Content, title, and excerpt are empty.")
	}
	// Ids that it does not know are dropped without a word.
	a.tags = standin.Filter(a.tags, func(id int) bool { return id > 0 && id <= len(s.tags) })
	if in.Cover.Value == 0 || s.uploadWithID(in.Cover.Value) != nil {
		in.Cover.Apply(&a.cover)
	}
	if date, err := time.Parse(dateLayout, in.Date); err == nil {
		a.date = date
	}
	if a.id == 0 {
		a.id = s.Serial()
		s.Add(stored)
	}
	if in.Slug.Given {
		s.setSlug(&a, in.Slug.Value)
	}
	if s.setStatus(&a, cmp.Or(in.Status.Value, a.status)); stored.status == "publish" && a.status == "publish" {
		a.edits++
	} else if stored.status == "publish" {
		s.NoteRemoval(stored)
	}
	if *stored = a; s.Switches.RefusesAfterSaving {
		return refuse(http.StatusBadRequest, "rest_invalid_type", "meta.subtitle is not of type string.")
	}
	return standin.JSON(success, s.show(stored, true))
}

func (s *Server) remove(r *standin.Request, u *user) standin.Answer {
	a, force := s.Record(r.Args[0]), r.Query.Get("force") == "true"
	switch {
	case a == nil:
		return noSuchPost
	case !a.mayBeEditedBy(u):
		return forbid(u, "rest_cannot_delete")
	case a.status == "trash" && !force:
		return refuse(http.StatusGone, "rest_already_trashed", "The post has already been deleted.")
	case a.status == "publish":
		s.NoteRemoval(a)
	}
	if a.trash(); force {
		s.Drop(func(other *article) bool { return other == a })
	}
	return standin.OK(s.show(a, true))
}
