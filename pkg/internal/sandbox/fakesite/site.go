// Package fakesite stands in for the author's own site, and for the rest of the web.
package fakesite

import (
	"net/http"
	"net/url"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// Switches choose the site's behaviour.
type Switches struct {
	// MissingUntil makes every page a 404 before that time, as during a deploy.
	MissingUntil time.Time
	// Built answers in the shell's place from BuiltFrom on, and Before until then. Either may be nil.
	Built, Before http.Handler
	BuiltFrom     time.Time
}

// shell is a page that a script fills in, which does not show which page it is.
const shell = `<!DOCTYPE html><html><head><title>Blog</title></head><body><div id="app"></div><script src="/app.js"></script></body></html>`

// A Server answers any address for which it has no file with an empty shell.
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
	host := s.Switches.Built
	if s.Now.Before(s.Switches.BuiltFrom) {
		host = s.Switches.Before
	}
	if host != nil {
		answer := &recorder{standin.Answer{Status: http.StatusOK, Header: http.Header{}}}
		host.ServeHTTP(answer, &http.Request{Method: r.Method, URL: &url.URL{Path: r.Path}, Header: r.Header})
		return answer.Answer
	}
	return standin.Text(http.StatusOK, "text/html; charset=utf-8", shell)
}

// A recorder makes an Answer of what a handler writes.
type recorder struct{ standin.Answer }

func (r *recorder) Header() http.Header    { return r.Answer.Header }
func (r *recorder) WriteHeader(status int) { r.Status = status }

func (r *recorder) Write(data []byte) (int, error) {
	r.Body = append(r.Body, data...)
	return len(data), nil
}
