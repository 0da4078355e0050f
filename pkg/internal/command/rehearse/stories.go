package rehearse

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/command/triage"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

const day = 24 * time.Hour

// A story is a series of runs, and what happens between them.
type story struct {
	// subject is the stand-in that it happens to, if it is one in particular.
	subject sandbox.Service
	play    func(*stage)
}

// Faults returns the names of the mishaps that can be played.
func Faults() []string { return slices.Sorted(maps.Keys(stories))[1:] }

func expiredToken(s *stage) {
	s.world.Platform(serviceOf(s.subject)).Expire("")
	s.publish("a push, with a " + s.secretTitle() + " that has expired")
	s.heading("Runs 2 to 11: ten more pushes, an hour apart")
	for range 10 {
		s.clock.Advance(time.Hour)
		s.runs++
		s.exec((*app.App).Publish, io.Discard)
		s.say("after run %d: %s", s.runs, s.articleCounts())
	}
	s.showIssue()
	s.replaceSecret()
	s.publish("the secret has a new token")
}

// articleCounts says how many posts each platform that takes articles has.
func (s *stage) articleCounts() string {
	var counts []string
	noun := " posts"
	for _, p := range s.Config.Platforms.Where(s.hasStandIn).Where((*platform.Profile).TakesArticles) {
		counts, noun = append(counts, fmt.Sprintf("%d%s on %s", len(s.world.Posts(serviceOf(p))), noun, p.Title)), ""
	}
	return strings.Join(counts, ", ")
}

// secretTitle names the subject's secret in prose.
func (s *stage) secretTitle() string {
	return s.subject.Title + " " + strings.ReplaceAll(s.subject.Secret.Name, "-", " ")
}

func platformDown(s *stage) {
	s.world.Inject(sandbox.Rule{Service: serviceOf(s.subject), Fault: sandbox.HTML(http.StatusBadGateway)})
	s.publish("a push, while " + s.subject.Title + " answers with an error page")
	s.recover(s.subject.Title + " is back")
}

// recover shows the issue, ends the faults, and lets the next scheduled run go.
func (s *stage) recover(circumstance string) {
	s.showIssue()
	s.world.Heal()
	s.clock.Advance(day)
	s.publish(circumstance)
}

func lostAnswer(s *stage) {
	for _, p := range s.Config.Platforms.Where(s.hasStandIn) {
		s.world.Inject(sandbox.Rule{Service: serviceOf(p), Match: sandbox.Publishes, Times: 1, Fault: sandbox.Drop().AfterEffect()})
	}
	s.publish("a push; each platform stores its first post, and the answer is lost")
}

func killed(s *stage) {
	s.world.Inject(sandbox.Rule{Match: sandbox.Publishes, Times: 1, Fault: sandbox.Pass().Then(func() { s.current.kill() })})
	s.publish("a push; the runner dies as the first post is accepted")
	s.clock.Advance(time.Hour)
	s.publish("the next push")
}

func rateLimit(s *stage) {
	s.world.Inject(sandbox.Rule{Service: serviceOf(s.subject), Match: sandbox.Publishes, Times: 1, Fault: sandbox.RateLimit(4 * time.Minute)})
	s.publish("a push; " + s.subject.Title + " asks for a pause")
}

func held(s *stage) {
	s.world.Inject(sandbox.Rule{Service: serviceOf(s.subject), Match: sandbox.Publishes, Times: 1, Fault: sandbox.Drop().AfterEffect().Then(func() {
		s.world.Inject(sandbox.Rule{Service: serviceOf(s.subject), Match: sandbox.Reads, Fault: sandbox.HTML(http.StatusServiceUnavailable)})
	})})
	s.publish("a push; " + s.subject.Title + " stores a post, loses the answer, and then cannot be read")
	s.showIssue()
	for _, command := range s.settlements() {
		s.run(func(a *app.App, ctx context.Context) bool { return a.Decide(ctx, command) }, "you look, and comment "+triage.Prefix+" "+command.Text)
	}
	s.world.Heal()
	s.clock.Advance(day)
	s.publish(s.subject.Title + " is back")
}

// settlements returns the command that the issue offers for the held post, with its address.
func (s *stage) settlements() (commands []triage.Command) {
	posts := s.world.Posts(serviceOf(s.subject))
	for _, issue := range s.world.GitHub.Issues() {
		for line := range strings.Lines(issue.Body) {
			if strings.HasPrefix(line, triage.Prefix+" "+triage.Published+" "+s.subject.Name+"/") && len(posts) > 0 {
				commands = append(commands, triage.FromComment(strings.Replace(line, " URL", " "+posts[0].URL, 1))...)
			}
		}
	}
	return commands
}

func renewal(s *stage) {
	s.publish("a push")
	s.clock.Advance(day)
	s.Config.Text = "A post on the day after, when the access token has expired."
	s.run((*app.App).Announce, "a day later, a free-standing post")
}

func revokedPassword(s *stage) {
	s.world.Platform(serviceOf(s.subject)).Revoke("")
	s.publish("a push, after the " + s.secretTitle() + " was revoked")
	s.replaceSecret()
	s.recover("the secret has a new password")
}

func unrefreshedToken(s *stage) {
	key := s.Config.StateKey
	s.Config.StateKey = nil
	s.publish("a push, with no state-key, so the " + s.secretTitle() + " cannot be refreshed")
	s.clock.Advance(45 * day)
	s.publish("45 days later")
	s.Config.StateKey = key
	s.recover("state-key has been set")
}

func queueTimeout(s *stage) {
	s.Config.Only = slices.DeleteFunc(s.Config.AccountNames(), func(name string) bool {
		account, ok := s.Config.Account(name)
		return ok && account.Platform.Announces()
	})
	s.publish("a push; the social accounts are left to the queue")
	s.Config.Only = nil
	s.fatal = func(c store.Change) bool { return strings.Contains(c.Message, "queue: waiting") }
	s.run((*app.App).Queue, "the queue, cancelled in its wait")
	s.fatal = nil
	s.clock.Advance(time.Hour)
	s.run((*app.App).Queue, "the queue, an hour later")
	s.showIssue()
	s.clock.Advance(time.Hour)
	s.run((*app.App).Queue, "the queue, another hour later")
}

func protectedBranch(s *stage) {
	s.protected = true
	s.publish("a push to a branch that takes only pull requests")
	s.clock.Advance(day)
	s.publish("the next day's scheduled run")
}
