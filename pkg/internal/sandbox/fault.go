package sandbox

import (
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// A Fault is what becomes of one request. The zero Fault lets it pass. The
// functions that return a Fault say what the client sees, and by themselves
// leave the service untouched; AfterEffect and Late add the effect.
//
//	HTML(502)                    // no effect
//	Drop().AfterEffect()         // stored, and the answer lost
//	Hang().Late(2 * time.Minute) // stored after the client gave up
type Fault struct {
	// The client gets answer, or err, in place of the service's own answer.
	answer func(server) standin.Answer
	err    error
	hangs  bool
	// lands has the request take effect all the same, after delay.
	lands          bool
	delay, latency time.Duration
	then           func()
}

var (
	errRefused = &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	errReset   = &net.OpError{Op: "read", Net: "tcp", Err: syscall.ECONNRESET}
)

func (f Fault) passes() bool { return f.answer == nil && f.err == nil }

// Pass lets the service answer.
func Pass() Fault { return Fault{} }

// Refuse is a dial error. A loopback server has accepted the connection by the
// time it sees a request, so there it is the same as Drop.
func Refuse() Fault { return Fault{err: errRefused} }

// Drop resets the connection.
func Drop() Fault { return Fault{err: errReset} }

// Hang says nothing until the client gives up.
func Hang() Fault { return Fault{err: errReset, hangs: true} }

// Status answers with an error in the service's own JSON. On Hashnode,
// Status(200) is INTERNAL_SERVER_ERROR under HTTP 200.
func Status(status int) Fault { return fail(status, time.Minute) }

// RateLimit answers 429, naming the wait as the service would.
func RateLimit(wait time.Duration) Fault { return fail(http.StatusTooManyRequests, wait) }

// HTML answers with a proxy's page.
func HTML(status int) Fault { return fixed(standin.HTML(status)) }

// Redirect answers 301, pointing at location.
func Redirect(location string) Fault {
	return fixed(standin.HTML(http.StatusMovedPermanently).With("Location", location))
}

// Reply answers with body, labelled as JSON whatever it holds.
func Reply(status int, body string) Fault {
	return fixed(standin.Text(status, "application/json", body))
}

func fail(status int, wait time.Duration) Fault {
	return Fault{answer: func(s server) standin.Answer { return s.Fail(status, wait) }}
}

func fixed(a standin.Answer) Fault {
	return Fault{answer: func(server) standin.Answer { return a }}
}

// AfterEffect has the service carry the request out before its answer is lost.
func (f Fault) AfterEffect() Fault {
	f.lands = true
	return f
}

// Late has the service carry the request out once delay has passed on the
// world's clock, when nobody is listening. Pass().Late(d) hangs meanwhile.
func (f Fault) Late(delay time.Duration) Fault {
	if f.passes() {
		f.err, f.hangs = errReset, true
	}
	f.lands, f.delay = true, delay
	return f
}

// Slow holds the request up on its way to the service.
func (f Fault) Slow(latency time.Duration) Fault {
	f.latency = latency
	return f
}

// Then calls fn after any effect and before the client hears anything. No lock
// is held, so fn may use the world, or kill the client.
func (f Fault) Then(fn func()) Fault {
	f.then = fn
	return f
}

// A Request is what hooks, rules and the log see. Its maps and body are shared:
// do not change them.
type Request struct {
	Seq     int // 1 for the world's first request
	At      time.Time
	Service Service
	standin.Call
	standin.Request
	// Status is what the client was answered; 0 if nothing, or nothing yet.
	Status int
}

// A Matcher picks requests. A nil Matcher picks them all.
type Matcher func(Request) bool

// Reads picks the requests that change nothing.
func Reads(r Request) bool { return !r.Writes }

// Writes picks the requests that create or change something.
func Writes(r Request) bool { return r.Writes }

// Publishes picks the requests that make a post public.
func Publishes(r Request) bool { return r.Publishes }

// Op picks an operation, such as "publishDraft", "putRecord" or "POST /api/articles".
func Op(name string) Matcher { return func(r Request) bool { return r.Op == name } }

// Path picks the requests whose path contains part.
func Path(part string) Matcher { return func(r Request) bool { return strings.Contains(r.Path, part) } }

func (r Request) is(s Service, match Matcher) bool {
	return (s == "" || s == r.Service) && (match == nil || match(r))
}

// A Rule gives a fault to the requests that it matches.
type Rule struct {
	Service Service // empty for every service
	Match   Matcher // must not call the world
	Skip    int     // matches to let by first
	Times   int     // 0 for ever
	Fault   Fault
}

// Inject adds a rule. Where several match, the oldest wins.
func (w *World) Inject(rule Rule) { w.locked(func() { w.rules = append(w.rules, rule) }) }

// Hook has choose decide the fate of each request that no rule takes. No lock
// is held, so choose may use the world; on loopback it runs concurrently.
func (w *World) Hook(choose func(Request) Fault) { w.locked(func() { w.hook = choose }) }

// Heal removes the rules and the hook. Late requests still take effect.
func (w *World) Heal() { w.locked(func() { w.rules, w.hook = nil, nil }) }

func (w *World) locked(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

// Requests returns the log for one service, or with an empty name for all. It
// includes the requests that a fault stopped.
func (w *World) Requests(s Service, match Matcher) []Request {
	w.mu.Lock()
	log := slices.Clone(w.log)
	w.mu.Unlock()
	return slices.DeleteFunc(log, func(r Request) bool { return !r.is(s, match) })
}

// Count is the length of Requests.
func (w *World) Count(s Service, match Matcher) int { return len(w.Requests(s, match)) }

// admit logs r, and returns its entry with whoever is to choose its fault.
func (w *World) admit(s Service, r *standin.Request) (Request, func(Request) Fault) {
	entry := Request{At: w.clock.Now(), Service: s, Call: w.servers[s].Describe(r), Request: *r}
	w.mu.Lock()
	defer w.mu.Unlock()
	entry.Seq = len(w.log) + 1
	w.log = append(w.log, entry)
	if fault, ok := w.useRule(entry); ok || w.hook == nil {
		return entry, func(Request) Fault { return fault }
	}
	return entry, w.hook
}

func (w *World) useRule(r Request) (Fault, bool) {
	for i := range w.rules {
		rule := &w.rules[i]
		if !r.is(rule.Service, rule.Match) {
			continue
		}
		if rule.Skip > 0 {
			rule.Skip--
			continue
		}
		fault := rule.Fault
		if rule.Times--; rule.Times == 0 {
			w.rules = slices.Delete(w.rules, i, i+1)
		}
		return fault, true
	}
	return Pass(), false
}
