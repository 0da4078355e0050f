// Package sandbox is a world of HTTP stand-ins for every service that
// omni-publish talks to, awkward parts included, behind one layer of faults.
// Tests, the simulation and the rehearse command run the real clients on it,
// through [World.Transport] or on loopback. In process the world is
// deterministic, starts no goroutine and waits only on its clock.
//
// [World.Platform] drives every platform in one way. What is particular to a
// service or an account is a switch, changed by that service's Set or SetUser.
// The defaults are those of the real services, so they need a clock that moves:
// dev.to takes one write a second, and Hashnode's reads are 25 seconds stale.
package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakebluesky"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakedevto"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakehashnode"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakemastodon"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakesite"
	"github.com/org/omni-publish/pkg/internal/sandbox/faketelegram"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakethreads"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// A Service names a stand-in. A platform's name is the one that settings use.
type Service string

// The services.
const (
	DevTo    Service = "devto"
	Hashnode Service = "hashnode"
	Bluesky  Service = "bluesky"
	Mastodon Service = "mastodon"
	Threads  Service = "threads"
	Telegram Service = "telegram"
	GitHub   Service = "github"
	Site     Service = "site"
)

// DefaultUser is the user that every service starts with.
const DefaultUser = standin.DefaultUser

// A Post is an article, a draft or an announcement on any platform.
type Post = standin.Post

// A Platform is a service that holds posts. An empty name or Owner means DefaultUser.
type Platform interface {
	// AddUser opens an account and returns its secret.
	AddUser(name string) string
	// Secret returns the secret most recently issued to the user.
	Secret(name string) string
	// Fields returns the other settings that reach the user's account.
	Fields(name string) map[string]string
	// Revoke and Expire each stop the user's secrets from working.
	Revoke(name string)
	Expire(name string)
	// Replace revokes the user's secrets and returns a new one.
	Replace(name string) string
	// Seed adds a post that was there all along, and returns it completed.
	Seed(Post) Post
	// Edit changes an article as its author would on the platform, and reports whether it was there.
	Edit(id string, change func(*Post)) bool
	// Delete removes a post as its author would, and reports whether it was there.
	Delete(id string) bool
	// Posts lists every user's posts and drafts in the order of their making.
	Posts() []Post
	Removals() []standin.Removal
}

// A server is what the fault layer needs of a stand-in.
type server interface {
	MoveTo(url string)
	Describe(*standin.Request) standin.Call
	Do(*standin.Request) standin.Answer
	DoLate(*standin.Request, time.Duration)
	Fail(status int, wait time.Duration) standin.Answer
}

// A World is every service that the product talks to.
type World struct {
	DevTo    *fakedevto.Server
	Hashnode *fakehashnode.Server
	Bluesky  *fakebluesky.Server
	Mastodon *fakemastodon.Server
	Threads  *fakethreads.Server
	Telegram *faketelegram.Server
	GitHub   *fakegithub.Server
	Site     *fakesite.Server

	clock   clock.Clock
	servers map[Service]server

	mu    sync.Mutex
	moved map[Service]string
	hook  func(Request) Fault
	rules []Rule
	log   []Request
}

// New returns a healthy world with one user on each service and no posts.
func New(c clock.Clock) *World {
	w := &World{clock: c, servers: map[Service]server{}}
	w.DevTo = Start(w, DevTo, fakedevto.New)
	w.Hashnode = Start(w, Hashnode, fakehashnode.New)
	w.Bluesky = Start(w, Bluesky, fakebluesky.New)
	w.Mastodon = Start(w, Mastodon, fakemastodon.New)
	w.Threads = Start(w, Threads, fakethreads.New)
	w.Telegram = Start(w, Telegram, faketelegram.New)
	w.GitHub = Start(w, GitHub, fakegithub.New)
	w.Site = Start(w, Site, fakesite.New)
	return w
}

// Start adds a stand-in to a world that is not in use yet.
func Start[T server](w *World, s Service, newServer func(c clock.Clock, url string) T) T {
	started := newServer(w.clock, w.URL(s))
	w.servers[s] = started
	return started
}

// StandIn returns what Start made for s, for the switches that are its own.
func StandIn[T server](w *World, s Service) T { return w.servers[s].(T) }

// URL is the service's address, with no path: https://devto.test, say, or the
// one that it was moved to.
func (w *World) URL(s Service) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return cmp.Or(w.moved[s], "https://"+string(s)+".test")
}

// Platform gives tests that cover several platforms one way to drive them.
// It panics for a service that holds no posts.
func (w *World) Platform(s Service) Platform { return w.servers[s].(Platform) }

// Posts lists a platform's posts and drafts as they are now, however stale its
// API's reads. Deleted ones are left out.
func (w *World) Posts(s Service) []Post { return w.Platform(s).Posts() }

// longestHang ends a hang, with a reset, for a client that has no timeout.
const longestHang = time.Hour

// exchange takes one request through the fault layer, waiting on waiter.
func (w *World) exchange(ctx context.Context, waiter clock.Clock, s Service, r *standin.Request) (answer standin.Answer, err error) {
	entry, choose := w.admit(s, r)
	fault, server := choose(entry), w.servers[s]
	if fault.latency > 0 && waiter.Sleep(ctx, fault.latency) != nil {
		return answer, context.Cause(ctx)
	}
	if fault.passes() {
		answer = server.Do(r)
	} else if fault.lands {
		server.DoLate(r, fault.delay)
	}
	if fault.then != nil {
		fault.then()
	}
	if fault.answer != nil {
		answer = fault.answer(server)
	}
	if fault.hangs {
		_ = waiter.Sleep(ctx, longestHang)
	}
	if errors.Is(fault.err, errRefused) {
		return answer, errRefused
	}
	if err := cmp.Or(context.Cause(ctx), fault.err); err != nil {
		return answer, err
	}
	w.locked(func() { w.log[entry.Seq-1].Status = answer.Status })
	return answer, nil
}

// Transport reaches the services in process, by host. Any other host is the
// Site, so nothing reaches a network.
func (w *World) Transport() http.RoundTripper { return transport{w} }

type transport struct{ world *World }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	body := cmp.Or(req.Body, io.ReadCloser(http.NoBody))
	defer body.Close()
	r, err := standin.ReadRequest(req, body)
	if err != nil {
		return nil, err
	}
	if _, set := r.Header["User-Agent"]; !set {
		r.Header.Set("User-Agent", "Go-http-client/1.1") // as net/http would
	}
	ctx := req.Context()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	answer, err := t.world.exchange(ctx, t.world.clock, t.world.serviceAt(r.Host), r)
	if err != nil {
		return nil, err
	}
	resp := &http.Response{
		Status: fmt.Sprintf("%d %s", answer.Status, http.StatusText(answer.Status)), StatusCode: answer.Status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Request: req,
		Header: answer.Header.Clone(), ContentLength: int64(len(answer.Body)), Body: http.NoBody,
	}
	if req.Method != http.MethodHead {
		resp.Body = io.NopCloser(bytes.NewReader(answer.Body))
	}
	return resp, nil
}

func (w *World) serviceAt(host string) Service {
	if name, ok := strings.CutSuffix(host, ".test"); ok {
		s := Service(name[strings.LastIndex(name, ".")+1:])
		if w.servers[s] != nil {
			return s
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for s, url := range w.moved {
		if url == "http://"+host {
			return s
		}
	}
	return Site
}

// Services lists the world's services.
func (w *World) Services() []Service { return slices.Sorted(maps.Keys(w.servers)) }

// MoveTo tells the services that they are reached at these addresses, and no
// longer at their own. Nil moves them back.
func (w *World) MoveTo(urls map[Service]string) {
	w.locked(func() { w.moved = urls })
	for s, server := range w.servers {
		server.MoveTo(w.URL(s))
	}
}

// Handler serves s, faults included, to a client in another process. It waits in
// real time: net/http's goroutines are no tasks of a virtual clock.
func (w *World) Handler(s Service) http.HandlerFunc {
	return func(out http.ResponseWriter, req *http.Request) {
		r, err := standin.ReadRequest(req, req.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		answer, err := w.exchange(req.Context(), clock.Real{}, s, r)
		if err != nil {
			panic(http.ErrAbortHandler) // closes the connection
		}
		maps.Copy(out.Header(), answer.Header)
		out.WriteHeader(answer.Status)
		_, _ = out.Write(answer.Body)
	}
}
