package simulation

import (
	"fmt"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/sandbox"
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

// everyCrash sets the scene up afresh for each way in which each call of the next
// publish can fail. The runs that follow must need nobody's help, but to look for a
// post where the program cannot.
func everyCrash(t *testing.T, setUp func(*stage), services ...sandbox.Service) {
	t.Parallel()
	var calls []call
	blind := -1 // The call that makes such a post.
	scene(t, func(s *stage) {
		s.unforgiving()
		setUp(s)
		before := len(s.dispatches)
		s.publish(func(c call) mishap {
			if calls = append(calls, c); len(s.dispatches) > before && blind < 0 {
				blind = len(calls) - 2
			}
			return mishap{}
		})
	}, services...)

	points := 0
	for i, c := range calls {
		for _, crash := range crashesOf(c) {
			points++
			t.Run(fmt.Sprintf("%d %s %s: %s", i+1, c.service, c.op, crash.name), func(t *testing.T) {
				n := 0
				fate := func(met call) mishap {
					if n++; n != i+1 {
						return mishap{}
					} else if met != c {
						t.Errorf("call %d is %v this time", n, met)
					}
					return crash.mishap
				}
				var played *stage
				needed := scene(t, func(s *stage) {
					played = s
					s.unforgiving()
					setUp(s)
					if s.run(s.publishJob(), machine{fate: fate, vanishes: crash.vanishes}); !crash.fatal && i == blind {
						s.judgeDoubts(s.origin.state()) // It is held at once.
					}
				}, services...)
				// A death leaves a doubt from the push of the claim to that of the record.
				doubt := blind >= 0 && (i == blind || crash.fatal && (i == blind-1 && crash.lands || i == blind+1 && (!crash.lands || crash.late > 0)))
				if len(needed) > 1 || len(needed) == 1 && !doubt || len(needed) == 0 && i == blind {
					t.Errorf("a person had to do this: %q", needed)
				}
				checkExtras(t, played)
			})
		}
	}
	t.Logf("%d requests, %d crash points", len(calls), points)
}

// checkExtras checks what a history may go without, but one crash may not cost.
func checkExtras(t *testing.T, s *stage) {
	if issues, pulls := len(s.world.GitHub.Issues()), len(s.world.GitHub.Pulls()); issues > 1 || pulls > 1 {
		t.Errorf("there are %d issues and %d pull requests", issues, pulls)
	}
	for _, p := range s.sightings {
		if p.account == string(ghost) && p.work.mails != 1 {
			t.Errorf("%s is mailed %d times", p.work.name, p.work.mails)
		}
		if p.account == string(sandbox.Bluesky) && s.has(standardSite) && s.inView(p) && p.Canonical != "" && len(s.references(p.ID)) == 0 {
			t.Errorf("the card of %s refers to no record", p.URL)
		}
	}
}

// onEach runs everyCrash on each platform that has the property.
func onEach(t *testing.T, has func(*platform.Profile) bool, setUp func(*stage)) {
	for _, service := range platforms {
		if has(accountOn(service).Profile) {
			t.Run(string(service), func(t *testing.T) { everyCrash(t, setUp, service) })
		}
	}
}

func TestEveryCrashPointOfANewPost(t *testing.T) {
	onEach(t, func(*platform.Profile) bool { return true }, func(s *stage) { s.write() })
}

func TestEveryCrashPointOfAnEdit(t *testing.T) {
	onEach(t, (*platform.Profile).TakesArticles, func(s *stage) {
		w := s.write()
		s.publish(fair)
		s.edit(w)
	})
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

// writeThread adds an article that is announced with a picture and two replies.
func (s *stage) writeThread() *work {
	w := s.newArticle()
	s.tell(w, 2, true)
	s.talkative = true
	s.save("writes", w, "")
	return w
}

func TestEveryCrashPointOfAThread(t *testing.T) {
	onEach(t, func(p *platform.Profile) bool { return p.Announces() && !p.Announcements.TextOnly }, func(s *stage) { s.writeThread() })
}

func TestEveryCrashPointOfACorrection(t *testing.T) {
	onEach(t, func(p *platform.Profile) bool { return p.Announces() && p.Announcements.Edits }, func(s *stage) {
		w := s.writeThread()
		s.publish(fair)
		s.reword(w)
	})
}

func TestEveryCrashPointOfARetraction(t *testing.T) {
	onEach(t, func(p *platform.Profile) bool { return !p.Announces() || !p.Announcements.Permanent }, func(s *stage) {
		w := s.writeThread()
		s.publish(fair)
		s.toggleRetract(w)
	})
}

func TestEveryCrashPointOfARestoration(t *testing.T) {
	onEach(t, (*platform.Profile).TakesArticles, func(s *stage) {
		w := s.write()
		s.publish(fair)
		s.toggleRetract(w)
		s.publish(fair)
		s.toggleRetract(w)
		s.edit(w)
	})
}
