package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/command/triage"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/wording/gfm"
)

// Triage carries out the commands in the comment that started the run.
func (a *App) Triage(ctx context.Context) bool {
	event := a.Job.Event
	commands := triage.FromComment(event.Comment.Body)
	if len(commands) == 0 || event.Action != "created" && event.Action != "" {
		a.Runner.Logf("This is not a new comment that starts with %s, so there is nothing to do.", triage.Prefix)
		return true
	}
	return a.execute(ctx, Triage, func(r *run) error {
		if a.Forge == nil {
			return errors.New("a comment cannot be obeyed without GitHub's API")
		}
		who := event.Comment.User.Login
		allowed, err := a.Forge.CanWrite(r.working, who)
		if err != nil {
			return fmt.Errorf("the comment is not obeyed, because its author's permission could not be checked; re-run this job: %w", err)
		}
		if !allowed {
			r.aside = true
			return r.reply([]string{"Nothing was done: only people with write permission on this repository can give commands."})
		}
		if err := r.register(); err != nil {
			return err
		}
		var lines []string
		for i, c := range commands {
			answer, refusal, err := r.obey(c, who, fmt.Sprintf("%d.%d", event.Comment.ID, i))
			if err != nil {
				return err
			} else if refusal != nil {
				answer = "not done: " + refusal.Error()
			}
			lines = append(lines, "- "+gfm.Code(c.Text)+": "+gfm.Text(answer))
		}
		return r.reply(lines)
	})
}

// Decide carries out one command from a person at a terminal.
func (a *App) Decide(ctx context.Context, c triage.Command) bool {
	return a.execute(ctx, Triage, func(r *run) error {
		answer, refusal, err := r.obey(c, "terminal", "")
		if refusal != nil {
			r.failed, r.aside = true, true
			r.remark(runner.Annotation{Level: runner.Error, Message: c.Target + ": " + refusal.Error()})
		} else if err == nil {
			a.Runner.Logf("%s: %s", c.Target, answer)
		}
		return err
	})
}

// obey carries a command out, unless one with that key has been.
func (r *run) obey(c triage.Command, who, key string) (answer string, refusal, err error) {
	desk := triage.Desk{Who: who}
	obeyed := func(s *ledger.State) bool { return key != "" && slices.Contains(s.Meta().Obeyed, key) }
	if job, ok := triage.NeedsLook(r.ledger.State(), c, r.Clock.Now()); ok && !obeyed(r.ledger.State()) {
		desk.Look.Attempt = job.Attempt.ID
		if r.Config.DryRun {
			desk.Look.Err = errors.New("a dry run does not look")
		} else {
			desk.Look.Finding, desk.Look.Err = r.engine.LookAgain(r.working, job)
		}
		// The platform's words go on to the ledger and the reply.
		desk.Look.Finding.Evidence = r.Runner.Scrubber.Brief(desk.Look.Finding.Evidence)
		if desk.Look.Err != nil {
			desk.Look.Err = errors.New(r.Runner.Scrubber.Brief(desk.Look.Err.Error()))
		}
	}
	apply := func(tx *ledger.Tx) {
		if answer, refusal = "this was dealt with before", nil; obeyed(tx.State) {
			return
		}
		desk.Tx, desk.Now = tx, r.Clock.Now()
		answer, refusal = desk.Do(c)
		// A refusal counts too: by the time of a re-run, the same words could be obeyed.
		if key != "" && len(tx.Accounts()) > 0 {
			tx.EditMeta(func(m *ledger.Meta) { m.AddObeyed(key) })
		}
	}
	if r.Config.DryRun {
		apply(r.ledger.State().Edit())
		return "(dry run) " + answer, refusal, nil
	}
	err = r.explain(r.ledger.Update(r.recording, "triage: "+c.Verb, apply))
	return answer, refusal, err
}

// reply answers the comment, unless an earlier attempt of this run has.
func (r *run) reply(lines []string) error {
	event, text := r.Job.Event, strings.Join(lines, "\n")
	r.Runner.Logf("%s", text)
	if r.Config.DryRun {
		return nil
	}
	marker := "<!-- omni-publish:reply " + strconv.FormatInt(event.Comment.ID, 10) + " -->"
	earlier, err := r.Forge.FindComment(r.recording, event.Issue.Number, marker)
	if err == nil && earlier.ID == 0 {
		err = r.Forge.AddComment(r.recording, event.Issue.Number, marker+"\n"+text+"\n")
	}
	if err != nil {
		r.warnf("The reply could not be posted; check that the workflow has the permission \"issues: write\": %v", err)
	}
	return nil
}
