// Package fakesite stands in for the author's own site, and for the rest of the web.
package fakesite

import (
	"net/http"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// Switches choose the site's behaviour.
type Switches struct {
	// MissingUntil makes every page a 404 before that time, as during a deploy.
	MissingUntil time.Time
}

// A Server answers 200 for any page.
type Server struct {
	standin.Core[Switches, struct{}]
	files map[string]standin.Answer
}

// New returns a site that is up.
func New(c clock.Clock, url string) *Server {
	s := &Server{files: map[string]standin.Answer{}}
	s.Init(c, url, standin.Behaviour{
		Serve:    s.serve,
		Describe: func(r *standin.Request) standin.Call { return standin.Call{Op: r.Method + " /**"} },
		Fail:     func(status int, _ time.Duration) standin.Answer { return standin.HTML(status) },
		Secret:   func(int, int) string { return "" },
	})
	return s
}

// Put serves a file, such as a cover image, at path on every host.
func (s *Server) Put(path, contentType string, body []byte) {
	defer s.Enter()()
	s.files[path] = standin.Text(http.StatusOK, contentType, string(body))
}

func (s *Server) serve(r *standin.Request) standin.Answer {
	if s.Now.Before(s.Switches.MissingUntil) {
		return standin.HTML(http.StatusNotFound)
	}
	if file, ok := s.files[r.Path]; ok {
		return file
	}
	return standin.HTML(http.StatusOK)
}
