// Package gittest serves real git repositories over HTTP on loopback, as GitHub
// would, for tests and benchmarks. It needs git on the PATH.
package gittest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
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

// A Repo is a bare repository on a server.
type Repo struct {
	// URL carries no credentials. It also works without its ".git".
	URL string
	Dir string
}

// Create makes an empty repository, OWNER/REPO, whose default branch is main.
func (s *Server) Create(name string) (*Repo, error) {
	r := &Repo{URL: s.URL + "/" + name + ".git", Dir: filepath.Join(s.root, name+".git")}
	if _, err := Git(s.root, "init", "--bare", "--template=", "--initial-branch=main", r.Dir); err != nil {
		return nil, err
	}
	_, err := r.Git("config", "receive.autogc", "false")
	return r, cmp.Or(err, r.AllowFilter(true), r.AllowReachable(true))
}

// Git runs git in dir, free of the machine's settings, and returns its output
// as it is.
func Git(dir string, args ...string) (string, error) { return run(dir, nil, args...) }

func run(dir string, stdin io.Reader, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, stdin, &stderr
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH")}, isolation...)
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), err
}

// Git runs git in the repository: r.Git("show", "main:README.md"), say.
func (r *Repo) Git(args ...string) (string, error) { return Git(r.Dir, args...) }

// Tip returns the commit that a ref names, or "" if there is no such ref.
func (r *Repo) Tip(ref string) string {
	hash, _ := r.Git("rev-parse", "--verify", "--quiet", ref)
	return strings.TrimSpace(hash)
}

// Commit writes and removes files on a branch, as someone whom no protection
// stops, and returns the new commit. A new branch starts empty.
func (r *Repo) Commit(branch string, files map[string]string, remove ...string) (string, error) {
	ref := "refs/heads/" + branch
	var script bytes.Buffer
	fmt.Fprintf(&script, "commit %s\ncommitter Writer <writer@example.com> now\ndata 5\nEdit\n", ref)
	if tip := r.Tip(ref); tip != "" {
		fmt.Fprintf(&script, "from %s\n", tip)
	}
	for _, path := range remove {
		fmt.Fprintf(&script, "D %s\n", path)
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&script, "M 100644 inline %s\ndata %d\n%s\n", path, len(files[path]), files[path])
	}
	if _, err := run(r.Dir, &script, "fast-import", "--quiet", "--date-format=now"); err != nil {
		return "", err
	}
	return r.Tip(ref), nil
}

// Checkout makes dir a shallow clone of a branch, as actions/checkout does,
// with URL as its origin. The server sees no request.
func (r *Repo) Checkout(dir, branch string) error {
	if _, err := Git("", "clone", "--quiet", "--template=", "--depth=1", "--branch="+branch, "file://"+r.Dir, dir); err != nil {
		return err
	}
	_, err := Git(dir, "remote", "set-url", "origin", r.URL)
	return err
}

// Protect refuses pushes to these branches, and to no others.
func (r *Repo) Protect(branches ...string) error {
	hooks := filepath.Join(r.Dir, "hooks")
	if err := os.MkdirAll(hooks, 0o755); err != nil {
		return err
	}
	script := fmt.Sprintf("#!/bin/sh\nprotected='%s'\n%s", strings.Join(branches, " "), protection)
	return os.WriteFile(filepath.Join(hooks, "pre-receive"), []byte(script), 0o755)
}

// AllowFilter says whether a fetch may leave blobs out. At first it may.
func (r *Repo) AllowFilter(allow bool) error { return r.allow("allowFilter", allow) }

// AllowReachable says whether a fetch may ask for an object that no ref names.
// At first it may.
func (r *Repo) AllowReachable(allow bool) error { return r.allow("allowReachableSHA1InWant", allow) }

func (r *Repo) allow(setting string, allow bool) error {
	_, err := r.Git("config", "uploadpack."+setting, strconv.FormatBool(allow))
	return err
}
