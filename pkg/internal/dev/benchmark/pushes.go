//go:build linux

package main

import (
	"fmt"
	"log"
	"time"

	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/platform/devto"
	"github.com/org/omni-publish/pkg/internal/platform/hashnode"
	"github.com/org/omni-publish/pkg/internal/platform/mastodon"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// fiveAccounts are dev.to, Hashnode, Bluesky, Mastodon and Threads.
var fiveAccounts = all.Profiles.Where(func(p *platform.Profile) bool { return !p.Optional })

// pushes counts what a new article and a backlog cost the git server.
func pushes(t *table) {
	for _, slow := range []struct {
		platforms, git time.Duration
		runs           int
	}{{0, 0, 7}, {latency, 0, 1}, {latency, latency, 1}} {
		name := fmt.Sprintf("One article on five accounts; %v added to a platform, %v to git", slow.platforms, slow.git)
		log.Print(name)
		onScene(20, 0, fiveAccounts, func(s *scene) {
			s.inputs["state-key"] = "YmVuY2htYXJrYmVuY2htYXJrYmVuY2htYXJrYmVuY2g=" // Renewing a token then takes pushes too.
			s.slowDown(slow.platforms, slow.git)
			var counts []int
			t.race(slow.runs, contender{name, func() sample {
				m := s.publishNew(t.program)
				counts = append(counts, m.git.Pushes)
				return m
			}})
			t.notef("%s: %v pushes.", name, counts)
		})
	}
	const backlog = 20
	for _, profile := range []*platform.Profile{devto.Profile, hashnode.Profile, mastodon.Profile} {
		onScene(0, 0, platform.List{profile}, func(s *scene) {
			files := map[string]string{}
			for i := range backlog {
				a := article{i, time.Now().UTC().Add(-time.Duration(i+1) * time.Hour)}
				files[a.path()] = a.text("")
			}
			s.push(files)
			t.once(s, backlog, "A backlog of %d to %s", backlog, profile.Title)
		})
	}
}

func (s *scene) slowDown(platforms, git time.Duration) {
	s.world.Hook(func(sandbox.Request) sandbox.Fault { return sandbox.Pass().Slow(platforms) })
	s.git.Hook(func(gittest.Request) gittest.Fault { time.Sleep(git); return gittest.Pass() })
}
