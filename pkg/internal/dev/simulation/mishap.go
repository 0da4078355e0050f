package simulation

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// git is the service that holds the repository.
const git sandbox.Service = "git"

// A call is one request of a process.
type call struct {
	service sandbox.Service
	op      string
	writes  bool
}

// A mishap is what becomes of a call. The zero mishap is none.
type mishap struct {
	answer answer
	// lands reports that the call takes effect in spite of the answer, late after it arrives.
	lands bool
	late  time.Duration
	// outward and back are how long the call and its answer are on their way.
	outward, back time.Duration
	// wait is what a rate limit asks for.
	wait time.Duration
	// fatal kills the process before it hears anything.
	fatal bool
}

// An answer is what the process hears in place of the service's own.
type answer string

const (
	refused   answer = "connection refused"
	dropped   answer = "connection reset"
	silence   answer = "no answer"
	broken    answer = "500"
	proxyPage answer = "502"
	limited   answer = "429"
	invalid   answer = "422"
)

// A fate decides on each call of a process.
type fate func(call) mishap

func fair(call) mishap { return mishap{} }

func (m mishap) String() string {
	text := cmp.Or(string(m.answer), "ok")
	switch {
	case m.lands && m.late > 0:
		text += fmt.Sprintf(", but takes effect %v later", m.late)
	case m.lands:
		text += ", but takes effect"
	}
	if slow := m.outward + m.back; slow > time.Second {
		text += fmt.Sprintf(" (takes %v)", slow)
	}
	return text
}

var faults = map[answer]sandbox.Fault{
	refused:   sandbox.Refuse(),
	dropped:   sandbox.Drop(),
	silence:   sandbox.Hang(),
	broken:    sandbox.Status(http.StatusInternalServerError),
	proxyPage: sandbox.HTML(http.StatusBadGateway),
	invalid:   sandbox.Status(http.StatusUnprocessableEntity),
}

// fault is the mishap in the sandbox's terms.
func (m mishap) fault() sandbox.Fault {
	f := faults[m.answer]
	if m.answer == limited {
		f = sandbox.RateLimit(m.wait)
	}
	if m.lands {
		f = f.Late(m.late)
	}
	return f.Slow(m.outward)
}

// maxSkew is how far a runner's clock is from the truth, so two differ by twice that.
const maxSkew = 15 * time.Second

// maxLag is how far Threads' status and listing are behind.
const maxLag = 5 * time.Minute

// latest is how late a call can take effect. These are the assumptions that the
// guarantees state, and are on purpose not read from the product's settle times.
func latest(service sandbox.Service) time.Duration {
	switch service {
	case sandbox.Bluesky, standardSite, discord, slack, sandbox.Telegram:
		return 30 * time.Second
	case linkedIn:
		return 90 * time.Second
	case sandbox.Mastodon, git:
		return 15 * time.Minute
	case sandbox.Threads:
		return 15*time.Minute - maxLag
	}
	return 2 * time.Minute
}

// weather returns the fate of one process: mostly scattered mishaps, of which
// writes get the larger share, and at times an outage of one service.
func (s *stage) weather() fate {
	rarity := pick(s, 2, 2, 3, 5, 1000)
	var down sandbox.Service
	var from, until time.Time
	if s.chance(5) {
		down = pick(s, git, sandbox.GitHub, sandbox.Site, pick(s, s.accounts...).host().service, pick(s, s.accounts...).host().service)
		from = s.clock.Now().Add(s.upTo(5 * time.Second))
		until = from.Add(s.upTo(pick(s, time.Minute, 10*time.Minute)))
	}
	return func(c call) (m mishap) {
		odds := rarity
		if !c.writes || c.service == git {
			odds *= 10
		}
		if now := s.clock.Now(); c.service == down && now.After(from) && now.Before(until) {
			m = s.failure(c)
		} else if s.chance(odds) {
			m = s.trouble(c)
		}
		m.outward += s.upTo(200 * time.Millisecond)
		m.back += s.upTo(200 * time.Millisecond)
		return m
	}
}

func (s *stage) trouble(c call) (m mishap) {
	switch s.dice.IntN(12) {
	case 0:
		m.outward = s.upTo(40 * time.Second)
	case 1:
		m.back = s.upTo(40 * time.Second)
	case 2:
		m = mishap{answer: limited, wait: pick(s, 2*time.Second, time.Minute, time.Hour)}
	case 3:
		if m.answer = refused; c.writes && s.chance(2) {
			m.answer, m.lands = invalid, (c.service == sandbox.DevTo || c.service == wordPress) && s.chance(2) // It may save, and then refuse.
		}
	case 4, 5:
		m = s.failure(c)
		m.fatal = true
	default:
		m = s.failure(c)
	}
	return m
}

// failure is a mishap that leaves the process unable to tell what happened.
func (s *stage) failure(c call) mishap {
	m := mishap{answer: pick(s, dropped, silence, broken, proxyPage), lands: !s.chance(3)}
	if limit := latest(c.service); m.lands && c.writes {
		m.late = pick(s, 0, 0, s.upTo(10*time.Second), s.upTo(limit), limit)
	}
	return m
}
