// Package standin holds what every stand-in has in common: a lock, a clock,
// switches, users, routes, rate limits, the keeping and paging of posts, and
// requests that take effect late.
package standin

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
)

// Behaviour is what one service adds to a Core. Its functions run under the lock.
type Behaviour struct {
	Serve    func(*Request) Answer
	Describe func(*Request) Call
	// Fail words an error status as the service would. wait goes with a 429.
	Fail func(status int, wait time.Duration) Answer
	// CatchUp, if set, does what the service would have done unasked by now.
	CatchUp func()
	// Secret spells a user's nth credential.
	Secret func(user, n int) string
}

// Secrets is a Behaviour's Secret, for a format that takes its two numbers.
func Secrets(format string) func(user, n int) string {
	return func(user, n int) string { return fmt.Sprintf(format, user, n) }
}

// A Call says what a request is for.
type Call struct {
	// Op is the first root field on Hashnode, the method's name on Bluesky and
	// Telegram, and elsewhere the route, such as "PUT /api/articles/*".
	Op string
	// Writes is set if the request asks to create or change something that is
	// kept. Signing in and renewing a token do not count.
	Writes bool
	// Publishes is set if it asks to make a post public.
	Publishes bool
}

// A Core is embedded in each stand-in. S is the type of the service's
// switches, and A that of each user's. Its fields need the lock.
type Core[S, A any] struct {
	// Switches is for the service to read. Change it with Set.
	Switches S
	// Base is the service's address.
	Base string
	// Users are in the order of their making.
	Users []*User[A]
	// Now is the instant at which the holder of the lock acts.
	Now time.Time
	// Arrivals counts requests, which orders those of the same instant.
	Arrivals int

	mu          sync.Mutex
	clock       clock.Clock
	behaviour   Behaviour
	credentials []*Credential[A]
	late        []lateRequest
	tallies     map[bucket]tally
	serial      int
}

type lateRequest struct {
	due     time.Time
	request *Request
}

// Init readies the core, and adds DefaultUser.
func (c *Core[S, A]) Init(clk clock.Clock, url string, b Behaviour) {
	c.clock, c.Base, c.behaviour, c.tallies = clk, url, b, map[bucket]tally{}
	c.AddUser(DefaultUser)
}

// Enter takes the lock, and first carries out the late requests that have come
// due, each as of its own time.
func (c *Core[S, A]) Enter() (leave func()) {
	c.mu.Lock()
	now := c.clock.Now()
	for len(c.late) > 0 && !c.late[0].due.After(now) {
		next := c.late[0]
		c.late, c.Now = c.late[1:], next.due
		c.behaviour.Serve(next.request)
	}
	c.Now = now
	if c.behaviour.CatchUp != nil {
		c.behaviour.CatchUp()
	}
	return c.mu.Unlock
}

// Set changes the service's switches.
func (c *Core[S, A]) Set(change func(*S)) {
	defer c.Enter()()
	change(&c.Switches)
}

// MoveTo tells the service the address at which it is reached.
func (c *Core[S, A]) MoveTo(url string) {
	defer c.Enter()()
	c.Base = url
}

// Subdomain is the address of another host of the service; on loopback there
// is only one. It needs the lock.
func (c *Core[S, A]) Subdomain(name string) string {
	return strings.Replace(c.Base, "https://", "https://"+name+".", 1)
}

// Serial returns the next number, from 1, to make an id of. It needs the lock.
func (c *Core[S, A]) Serial() int {
	c.serial++
	return c.serial
}

// InFlight reports whether a request that has arrived, but has yet to take
// effect, matches. It needs the lock.
func (c *Core[S, A]) InFlight(match func(*Request) bool) bool {
	return slices.ContainsFunc(c.late, func(l lateRequest) bool { return match(l.request) })
}

// Describe says what r is for, without carrying it out.
func (c *Core[S, A]) Describe(r *Request) Call {
	defer c.Enter()()
	return c.behaviour.Describe(r)
}

// Do carries r out now.
func (c *Core[S, A]) Do(r *Request) Answer {
	defer c.Enter()()
	c.receive(r)
	return c.behaviour.Serve(r)
}

// DoLate accepts r now and carries it out after delay.
func (c *Core[S, A]) DoLate(r *Request, delay time.Duration) {
	defer c.Enter()()
	c.receive(r)
	c.late = append(c.late, lateRequest{c.Now.Add(delay), r})
	slices.SortStableFunc(c.late, func(a, b lateRequest) int { return a.due.Compare(b.due) })
}

func (c *Core[S, A]) receive(r *Request) {
	c.Arrivals++
	r.Arrived, r.Arrival = c.Now, c.Arrivals
}

// Fail words an error status as the service would.
func (c *Core[S, A]) Fail(status int, wait time.Duration) Answer {
	defer c.Enter()()
	return c.behaviour.Fail(status, wait)
}
