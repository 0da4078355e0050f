package simulation

import (
	"fmt"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
)

// A crash is one way for a call to fail.
type crash struct {
	name string
	mishap
	vanishes bool
}

// crashesOf lists the ways for c to fail. Whether a read takes effect, nobody can tell.
func crashesOf(c call) []crash {
	crashes := []crash{
		{name: "lost on the way", mishap: mishap{answer: dropped}},
		{name: "death before", mishap: mishap{answer: dropped, fatal: true}},
	}
	if !c.writes && !renews(c) {
		return crashes
	}
	late := latest(c.service)
	return append(crashes,
		crash{name: "answer lost", mishap: mishap{answer: proxyPage, lands: true}},
		crash{name: "a little late", mishap: mishap{answer: dropped, lands: true, late: 500 * time.Millisecond}},
		crash{name: "very late", mishap: mishap{answer: silence, lands: true, late: late}},
		crash{name: "death after", mishap: mishap{answer: dropped, lands: true, fatal: true}},
		crash{name: "death and very late", mishap: mishap{answer: dropped, lands: true, late: late, fatal: true}},
		crash{name: "runner lost after", mishap: mishap{answer: dropped, lands: true, fatal: true}, vanishes: true},
	)
}

func renews(c call) bool {
	return c.op == "createSession" || c.op == "refreshSession" || c.op == "GET /refresh_access_token"
}

// everyCrash sets the scene up afresh for each way in which each call of the
// next publish can fail. The runs that follow must need nobody's help.
func everyCrash(t *testing.T, setUp func(*stage), services ...sandbox.Service) {
	t.Parallel()
	play := func(t *testing.T, f fate, vanishes bool) {
		var github *fakegithub.Server
		needed := scene(t, func(s *stage) {
			github = s.world.GitHub
			s.unforgiving()
			setUp(s)
			s.run(s.publishJob(), machine{fate: f, vanishes: vanishes})
		}, services...)
		if len(needed) > 0 {
			t.Errorf("a person had to step in: %q", needed)
		}
		if issues, pulls := len(github.Issues()), len(github.Pulls()); issues > 1 || pulls > 1 {
			t.Errorf("there are %d issues and %d pull requests", issues, pulls)
		}
	}
	var calls []call
	play(t, func(c call) mishap { calls = append(calls, c); return mishap{} }, false)

	points := 0
	for i, c := range calls {
		for _, crash := range crashesOf(c) {
			points++
			t.Run(fmt.Sprintf("%d %s %s: %s", i+1, c.service, c.op, crash.name), func(t *testing.T) {
				n := 0
				play(t, func(met call) mishap {
					if n++; n != i+1 {
						return mishap{}
					} else if met != c {
						t.Errorf("call %d is %v this time", n, met)
					}
					return crash.mishap
				}, crash.vanishes)
			})
		}
	}
	t.Logf("%d requests, %d crash points", len(calls), points)
}

func TestEveryCrashPointOfANewPost(t *testing.T) {
	for _, service := range platforms {
		t.Run(string(service), func(t *testing.T) { everyCrash(t, func(s *stage) { s.write() }, service) })
	}
}

func TestEveryCrashPointOfAnEdit(t *testing.T) {
	for _, service := range []sandbox.Service{sandbox.DevTo, sandbox.Hashnode} {
		t.Run(string(service), func(t *testing.T) {
			everyCrash(t, func(s *stage) {
				w := s.write()
				s.publish(fair)
				s.edit(w)
			}, service)
		})
	}
}

// This run hands an article on to be announced, writes back by pull request, and
// opens the watchdog issue for another.
func TestEveryCrashPointOfAFullRun(t *testing.T) {
	everyCrash(t, func(s *stage) {
		s.origin.protected = true
		s.write()
		s.spoil(s.write())
	}, sandbox.DevTo, sandbox.Mastodon)
}

var socialPlatforms = []sandbox.Service{sandbox.Bluesky, sandbox.Mastodon, sandbox.Threads}

// writeThread adds an article that is announced with a picture and two replies.
func (s *stage) writeThread() *work {
	w := s.newArticle()
	s.tell(w, 2, true)
	s.talkative = true
	s.save("writes", w, "")
	return w
}

func TestEveryCrashPointOfAThread(t *testing.T) {
	for _, service := range socialPlatforms {
		t.Run(string(service), func(t *testing.T) { everyCrash(t, func(s *stage) { s.writeThread() }, service) })
	}
}

func TestEveryCrashPointOfACorrection(t *testing.T) {
	everyCrash(t, func(s *stage) {
		w := s.writeThread()
		s.publish(fair)
		s.reword(w)
	}, sandbox.Mastodon)
}

func TestEveryCrashPointOfARetraction(t *testing.T) {
	for _, service := range platforms {
		t.Run(string(service), func(t *testing.T) {
			everyCrash(t, func(s *stage) {
				w := s.writeThread()
				s.publish(fair)
				s.toggleRetract(w)
			}, service)
		})
	}
}

func TestEveryCrashPointOfARestoration(t *testing.T) {
	for _, service := range []sandbox.Service{sandbox.DevTo, sandbox.Hashnode} {
		t.Run(string(service), func(t *testing.T) {
			everyCrash(t, func(s *stage) {
				w := s.write()
				s.publish(fair)
				s.toggleRetract(w)
				s.publish(fair)
				s.toggleRetract(w)
				s.edit(w)
			}, service)
		})
	}
}
