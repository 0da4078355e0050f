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
	"cmp"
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
	// Fields returns the other settings that reach the user's account: "url" at least.
	Fields(name string) map[string]string
	// Revoke and Expire each stop the user's secrets from working.
	Revoke(name string)
	Expire(name string)
	// Replace revokes the user's secrets and returns a new one.
	Replace(name string) string
	// Seed adds a post that was there all along, and returns it completed.
	Seed(Post) Post
	// Delete removes a post as its author would, and reports whether it was there.
	Delete(id string) bool
	// Posts lists every user's posts and drafts in the order of their making.
	Posts() []Post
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
	w.DevTo = start(w, DevTo, fakedevto.New)
	w.Hashnode = start(w, Hashnode, fakehashnode.New)
	w.Bluesky = start(w, Bluesky, fakebluesky.New)
	w.Mastodon = start(w, Mastodon, fakemastodon.New)
	w.Threads = start(w, Threads, fakethreads.New)
	w.Telegram = start(w, Telegram, faketelegram.New)
	w.GitHub = start(w, GitHub, fakegithub.New)
	w.Site = start(w, Site, fakesite.New)
	return w
}

func start[T server](w *World, s Service, newServer func(c clock.Clock, url string) T) T {
	started := newServer(w.clock, w.URL(s))
	w.servers[s] = started
	return started
}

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
