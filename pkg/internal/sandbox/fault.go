package sandbox

import (
	"net"
	"net/http"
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
