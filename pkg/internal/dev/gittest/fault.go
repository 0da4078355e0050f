package gittest

import (
	"maps"
	"net/http"
	"net/http/httptest"
)

// A Request is what a hook sees of an authorised request.
type Request struct {
	Seq int // its number in Stats.Requests
	// Push is set for the request that carries the commits, for Refs.
	Push bool
	Refs []string
}

// Hook has choose decide the fate of each request; nil lets them all pass. It
// runs first and under no lock, so it may itself commit, to win a race.
func (s *Server) Hook(choose func(Request) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = choose
}

// Land carries out the requests that Late held back, and says how many there were.
func (s *Server) Land() int {
	s.mu.Lock()
	late := s.late
	s.late = nil
	s.mu.Unlock()
	for _, land := range late {
		land()
	}
	return len(late)
}

// A Fault is what becomes of one request. The functions that return one say
// what the client sees, and by themselves keep the request from git.
type Fault struct {
	reply        http.HandlerFunc
	effect, late bool
	then         func()
}

// Pass lets git answer.
func Pass() Fault { return Fault{} }

// Status answers with an error.
func Status(status int) Fault {
	return Fault{reply: func(w http.ResponseWriter, _ *http.Request) { http.Error(w, http.StatusText(status), status) }}
}

// Empty answers 200 with no body, which go-git takes for a successful push.
func Empty() Fault { return Fault{reply: func(http.ResponseWriter, *http.Request) {}} }

// Drop closes the connection.
func Drop() Fault {
	return Fault{reply: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }}
}

// Hang says nothing until the client gives up.
func Hang() Fault {
	return Fault{reply: func(_ http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	}}
}

// AfterEffect has git carry the request out before its answer is lost.
func (f Fault) AfterEffect() Fault {
	f.effect = true
	return f
}

// Late keeps the request until Server.Land. Pass().Late() drops the connection.
func (f Fault) Late() Fault {
	if f.reply == nil {
		f.reply = Drop().reply
	}
	f.late = true
	return f
}

// Then calls fn after any effect and before the client hears anything.
func (f Fault) Then(fn func()) Fault {
	f.then = fn
	return f
}

func (f Fault) apply(s *Server, w http.ResponseWriter, r *http.Request, git func(http.ResponseWriter)) {
	if f.reply == nil && f.then == nil {
		git(w) // streamed, since a pack can be large
		return
	}
	held := httptest.NewRecorder()
	switch {
	case f.late:
		s.mu.Lock()
		s.late = append(s.late, func() { git(held) })
		s.mu.Unlock()
	case f.effect || f.reply == nil:
		git(held)
	}
	if f.then != nil {
		f.then()
	}
	if f.reply != nil {
		f.reply(w, r)
		return
	}
	maps.Copy(w.Header(), held.Header())
	w.WriteHeader(held.Code)
	_, _ = held.Body.WriteTo(w)
}
