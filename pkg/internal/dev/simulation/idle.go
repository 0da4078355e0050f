package simulation

import (
	"fmt"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// writeDated adds an article whose day has yet to come.
func (s *stage) writeDated() {
	w := s.newArticle()
	w.date = s.clock.Now().Add(s.upTo(pick(s, time.Hour, 2*day, 10*day))).Truncate(time.Second)
	s.save("schedules", w, "")
}

// drowse follows a history with weeks in which little happens, so that most runs are idle.
func (s *stage) drowse() {
	s.say("author", "TAKES IT EASY")
	s.writeDated()
	s.write()
	for range 3 + s.dice.IntN(3) {
		if s.publishCalmly(); s.chance(4) {
			pick(s, s.ventures...)(s)
			s.awaitLull()
		}
		s.clock.Advance(s.upTo(pick(s, time.Hour, day, 8*day)))
	}
}

// publishCalmly runs publish with no fault. If that does nothing, so must a program that has
// to find everything out for itself, and it must say the same.
func (s *stage) publishCalmly() {
	began := s.clock.Now()
	play := func(j job) (deeds []call, log string) {
		var said strings.Builder
		s.run(j, machine{log: &said, fate: func(c call) mishap {
			if c.writes || c.service != git && c.service != sandbox.GitHub {
				deeds = append(deeds, c)
			}
			return fair(c)
		}})
		return deeds, said.String()
	}
	j := s.publishJob()
	deeds, log := play(j)
	if len(deeds) > 0 || !s.clock.Now().Equal(began) {
		return
	}
	j.title, j.build = "publish, with another build", fmt.Sprint("build ", s.next())
	if deeds, fullLog := play(j); len(deeds) > 0 {
		s.breach(Skipped, "an idle run left this undone: %s %s", deeds[0].service, deeds[0].op)
	} else if log != fullLog {
		s.breach(Skipped, "an idle run said %q, and a full one %q", log, fullLog)
	}
}
