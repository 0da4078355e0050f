package gittest

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
)

// A Request is what a hook sees of an authorised request.
type Request struct {
	Seq int // its number in Stats.Requests
	// Push is set for the request that carries the commits, for Refs.
	Push bool
	Refs []string
	// Wants are the ids of the objects that a fetch asks for.
	Wants []string
	// Shallow marks a fetch of a commit, and Filtered one that leaves its files out.
	Shallow, Filtered bool
	// MultiACK marks a fetch that names that capability.
	MultiACK bool
}

// Hook has choose decide the fate of each request; nil lets them all pass. It
// runs first and under no lock, so it may itself commit, to win a race.
func (s *Server) Hook(choose func(Request) Fault) { s.locked(func() { s.hook = choose }) }

// Land carries out the requests that Late held back, and says how many there were.
func (s *Server) Land() int {
	var late []func()
	s.locked(func() { late, s.late = s.late, nil })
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

// Packets answers 200 with these pkt-lines. An empty one is a flush.
func Packets(lines ...string) Fault {
	return Fault{reply: func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, packets(lines...)) }}
}

// Report answers a push as git does: how unpacking went, the ref's status, and what hooks said.
func Report(unpack, status, said string) Fault {
	return Packets("\x02"+said, "\x01"+packets("unpack "+unpack+"\n", status+"\n", ""), "")
}

func packets(lines ...string) string {
	var b strings.Builder
	_ = pktline.NewEncoder(&b).EncodeString(lines...) // Memory cannot fail.
	return b.String()
}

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
		s.locked(func() { s.late = append(s.late, func() { git(held) }) })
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

// isolation keeps the machine's git settings out, and names an author.
var isolation = []string{
	"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_TERMINAL_PROMPT=0",
	"GIT_AUTHOR_NAME=Writer", "GIT_AUTHOR_EMAIL=writer@example.com",
	"GIT_COMMITTER_NAME=Writer", "GIT_COMMITTER_EMAIL=writer@example.com",
}

// protection follows a line that sets $protected. A hook cannot word the status
// of a ref, so the client finds GitHub's words among the progress messages.
const protection = `while read -r old new ref; do
	for branch in $protected; do
		if [ "$ref" = "refs/heads/$branch" ]; then
			echo "error: GH006: Protected branch update failed for $ref." >&2
			echo "error: Changes must be made through a pull request. (protected branch hook declined)" >&2
			exit 1
		fi
	done
done
`
