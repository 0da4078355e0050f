package fakethreads

import (
	"cmp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

func permalink(p *post) string { return "https://www.threads.com/@" + p.owner.Name + "/post/D" + p.id }

// view gives the link attachment as Canonical, and the topic as a tag.
func view(p *post) standin.Post {
	out := standin.Post{
		Owner: p.owner.Name, ID: p.id, URL: permalink(p), Body: p.text, Canonical: p.link,
		Public: true, Created: p.created, Published: p.created,
	}
	if p.topic != "" {
		out.Tags = []string{p.topic}
	}
	return out
}

func (s *Server) seed(p standin.Post) *post {
	return s.Add(&post{
		content: content{s.User(p.Owner), p.Body, p.Canonical, strings.Join(p.Tags, " ")},
		id:      cmp.Or(p.ID, s.newID(18)), created: p.Created,
	})
}

// storage keeps a deleted post: it still counts against the quota, and its
// container stays PUBLISHED.
func (s *Server) storage() standin.Storage[post] {
	return standin.Storage[post]{
		ID: func(p *post) string { return p.id }, View: view, Seed: s.seed,
		Hidden: func(p *post) bool { return p.deleted },
		Delete: func(p *post) { p.deleted = true },
	}
}
