// Package gittest serves real git repositories over HTTP on loopback, as GitHub
// would, for tests and benchmarks. It needs git on the PATH.
package gittest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
)

// The passwords that the server accepts, under any user name. Accept adds others.
const (
	WriteToken = "ghs_gittestWriteToken"
	ReadToken  = "ghs_gittestReadToken"
)

// Stats count a server's traffic. Bytes are those of bodies.
type Stats struct {
	Requests int
	// Pushes counts those sent, whether or not they landed.
	Pushes            int
	BytesIn, BytesOut int64
}

// A Server is git http-backend behind basic authentication.
type Server struct {
	// URL is what GITHUB_SERVER_URL would be.
	URL string

	root string
	git  string
	web  *httptest.Server

	mu       sync.Mutex
	mayWrite map[string]bool // by token
	hook     func(Request) Fault
	stats    Stats
	wanted   []string
	late     []func()
}

// Start serves an empty temporary directory until Close.
func Start() (*Server, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	root, err := os.MkdirTemp("", "gittest")
	if err != nil {
		return nil, err
	}
	s := &Server{root: root, git: git, mayWrite: map[string]bool{WriteToken: true, ReadToken: false}}
	s.web = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.web.URL
	return s, nil
}

// Close stops the server and removes its repositories.
func (s *Server) Close() {
	s.web.CloseClientConnections()
	s.web.Close()
	_ = os.RemoveAll(s.root)
}

// Accept adds a token, such as the one for a stand-in of GitHub's API, or
// changes what it may do.
func (s *Server) Accept(token string, mayWrite bool) {
	s.locked(func() { s.mayWrite[token] = mayWrite })
}

// Stats returns the counts since the start or ResetStats.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stats
}

// ResetStats starts the counts, and each Request's Seq, again.
func (s *Server) ResetStats() { s.locked(func() { s.stats, s.wanted = Stats{}, nil }) }

// Wanted reports whether a fetch has asked for the object since ResetStats.
func (s *Server) Wanted(id string) (wanted bool) {
	s.locked(func() { wanted = slices.Contains(s.wanted, id) })
	return wanted
}

func (s *Server) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

var wantLine = regexp.MustCompile(`want ([0-9a-f]{40})`)

var repoPath = regexp.MustCompile(`^/([\w.-]+/[\w.-]+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack)$`)

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	// CGI refuses a chunked body, and a late push needs its own copy.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	match := repoPath.FindStringSubmatch(r.URL.Path)
	if match == nil {
		http.NotFound(w, r)
		return
	}
	repo, endpoint := match[1], match[2]
	req := Request{Push: endpoint == "git-receive-pack"}
	if !req.Push {
		for _, want := range wantLine.FindAllSubmatch(body, -1) {
			req.Wants = append(req.Wants, string(want[1]))
		}
		req.Shallow, req.Filtered = bytes.Contains(body, []byte("deepen ")), bytes.Contains(body, []byte("filter blob:"))
		req.MultiACK = bytes.Contains(body, []byte("multi_ack"))
	}
	_, token, _ := r.BasicAuth()

	s.mu.Lock()
	s.stats.Requests++
	s.wanted = append(s.wanted, req.Wants...)
	s.stats.BytesIn += int64(len(body))
	if req.Seq = s.stats.Requests; req.Push {
		s.stats.Pushes++
		req.Refs = pushedRefs(body)
	}
	mayWrite, known := s.mayWrite[token]
	hook := s.hook
	s.mu.Unlock()

	switch {
	case !known:
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
	case !mayWrite && (req.Push || r.URL.Query().Get("service") == "git-receive-pack"):
		http.Error(w, fmt.Sprintf("Permission to %s.git denied to github-actions[bot].", repo), http.StatusForbidden)
	default:
		fault := Pass()
		if hook != nil {
			fault = hook(req)
		}
		fault.apply(s, countingWriter{w, s}, r, s.backend(r, "/"+repo+".git/"+endpoint, body))
	}
}

// pushedRefs reads the commands, "OLD NEW REF", in the pkt-lines that open a push.
func pushedRefs(body []byte) (refs []string) {
	lines := pktline.NewScanner(bytes.NewReader(body))
	for lines.Scan() && len(lines.Bytes()) > 0 {
		command, _, _ := strings.Cut(string(lines.Bytes()), "\x00")
		if words := strings.Fields(command); len(words) == 3 {
			refs = append(refs, words[2])
		}
	}
	return refs
}

// backend returns a function that has git answer the request.
func (s *Server) backend(r *http.Request, path string, body []byte) func(http.ResponseWriter) {
	r = r.Clone(r.Context())
	r.URL.Path, r.TransferEncoding = path, nil
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	handler := &cgi.Handler{
		Path: s.git, Args: []string{"http-backend"}, Dir: s.root, Stderr: io.Discard,
		Env: append([]string{"GIT_PROJECT_ROOT=" + s.root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=x-access-token"}, isolation...),
	}
	return func(w http.ResponseWriter) { handler.ServeHTTP(w, r) }
}

type countingWriter struct {
	http.ResponseWriter
	server *Server
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.server.locked(func() { w.server.stats.BytesOut += int64(len(p)) })
	return w.ResponseWriter.Write(p)
}
