// Package rehearse runs the real commands on a copy of a blog, against the
// sandbox's stand-ins and on a virtual clock, and shows what came of it.
package rehearse

import (
	"context"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/writeback"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

//go:embed all:sample
var sample embed.FS

// Sample returns the bundled blog.
func Sample() fs.FS {
	blog, _ := fs.Sub(sample, "sample") // The name is a valid one.
	return blog
}

// A Rehearsal is a blog and its settings. Files is only read.
type Rehearsal struct {
	Files  fs.FS
	Config *config.Config
	Start  time.Time
	Out    io.Writer
	Colour bool
}

// Play publishes the blog, through the named fault if any, and reports whether
// the last run was green.
func (r Rehearsal) Play(ctx context.Context, fault string) (bool, error) {
	s, err := newStage(ctx, r)
	if err != nil {
		return false, err
	}
	story := stories[fault]
	account, ok := s.Config.Account(string(story.subject))
	if s.subject = account.Platform; story.subject != "" && !ok {
		return false, config.Usagef("the fault %s needs the %s account, which these settings leave out", fault, story.subject)
	}
	s.say("This is a rehearsal: the real program, with stand-ins for the platforms, git and GitHub.")
	for _, a := range s.leftOut {
		s.say("%s has no stand-in, so the account %s is left out.", a.Platform.Title, a.Name)
	}
	story.play(s)
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	s.showPosts()
	s.showChanges()
	s.showMessages()
	s.showIssue()
	s.say("\nNothing left this machine, and none of your files was changed.")
	return s.green, nil
}

func (s *stage) say(format string, args ...any) {
	_, _ = fmt.Fprintln(s.Out, runner.Inert(fmt.Sprintf(format, args...)))
}

func (s *stage) heading(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if s.Colour {
		text = "\x1b[1m" + text + "\x1b[0m"
	}
	_, _ = fmt.Fprintln(s.Out, "\n== "+text)
}

// publish plays one run of publish, with its log.
func (s *stage) publish(circumstance string) { s.run((*app.App).Publish, circumstance) }

func (s *stage) run(command func(*app.App, context.Context) bool, circumstance string) {
	s.runs++
	s.heading("Run %d: %s", s.runs, circumstance)
	s.exec(command, s.Out)
}

func (s *stage) showPosts() {
	s.heading("The posts")
	for _, a := range s.Config.Accounts {
		posts := slices.DeleteFunc(s.world.Posts(serviceOf(a.Platform)), func(p sandbox.Post) bool { return p.Owner != userOf(a) })
		s.say("%s has %d", a.Name, len(posts))
		for _, p := range posts {
			switch {
			case a.Platform.Announces():
				s.say("  %s\n%s", p.URL, indent(p.Body, "    | "))
			case p.Public:
				s.say("  %s\n    %s [%s]", p.URL, p.Title, strings.Join(p.Tags, ", "))
			default:
				s.say("  (draft) %s", p.Title)
			}
		}
	}
}

func (s *stage) showChanges() {
	ref, where := branch, "The commit to your files"
	if pulls := s.world.GitHub.Pulls(); len(pulls) > 0 {
		ref, where = "refs/heads/"+writeback.PullBranch, fmt.Sprintf("The pull request (%d opened)", len(pulls))
	}
	s.heading("%s", where)
	tip, _ := s.store.Read(s.ctx, ref)
	blobs, _ := s.store.Blobs(s.ctx, slices.Collect(maps.Values(tip.Files))) // Memory has all that it names.
	changed := false
	for _, path := range slices.Sorted(maps.Keys(s.original)) {
		if before, after := string(s.original[path]), string(blobs[tip.Files[path]]); before != after {
			changed = true
			s.say("%s\n%s", path, difference(before, after))
		}
	}
	if !changed {
		s.say("There is none.")
	}
}

// difference returns the lines between those that the texts begin and end with.
func difference(before, after string) string {
	old, now := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	for len(old) > 0 && len(now) > 0 && old[0] == now[0] {
		old, now = old[1:], now[1:]
	}
	for len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	return strings.Trim(indent(strings.Join(old, ""), "- ")+"\n"+indent(strings.Join(now, ""), "+ "), "\n")
}

func (s *stage) showMessages() {
	messages := s.world.Telegram.Messages()
	if len(messages) > 0 {
		s.heading("Telegram")
	}
	for _, m := range messages {
		s.say("%s\n", indent(m.Text, "  | "))
	}
}

func (s *stage) showIssue() {
	s.heading("The watchdog issue")
	issues := s.world.GitHub.Issues()
	if len(issues) == 0 {
		s.say("There is none: nothing needs you.")
	}
	for _, issue := range issues {
		_, body, _ := strings.Cut(issue.Body, "\n") // The first line is hidden on GitHub.
		s.say("#%d %s (%s, %d comments)\n%s", issue.Number, issue.Title, issue.State(), len(s.world.GitHub.Comments(issue.Number)), indent(body, "  "))
	}
}

func indent(text, prefix string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(prefix+line, " \r\n"))
	}
	return strings.Join(lines, "\n")
}
