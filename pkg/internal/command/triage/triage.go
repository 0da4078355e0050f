package triage

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/wording/gfm"
)

// Comment carries out the commands of the comment that started the run, and replies.
func Comment(r *run.Run, e *engine.Engine, repository *forge.Client, commands []Command) error {
	if repository == nil {
		return errors.New("a comment cannot be obeyed without GitHub's API")
	}
	comment := r.Job.Event.Comment
	allowed, err := repository.CanWrite(r.Working, comment.User.Login)
	if err != nil {
		return fmt.Errorf("the comment is not obeyed, because its author's permission could not be checked; re-run this job: %w", err)
	}
	if !allowed {
		r.Passive = true
		reply(r, repository, "Nothing was done: only people with write permission on this repository can give commands.")
		return nil
	}
	if err := run.NoteSecrets(r, e); err != nil {
		return err
	}
	var lines []string
	for i, c := range commands {
		answer, refusal, err := obey(r, e, c, comment.User.Login, fmt.Sprintf("%d.%d", comment.ID, i))
		if err != nil {
			return err
		} else if refusal != nil {
			answer = "not done: " + refusal.Error()
		}
		lines = append(lines, "- "+gfm.Code(c.Text)+": "+gfm.Text(answer))
	}
	reply(r, repository, strings.Join(lines, "\n"))
	return nil
}

// Terminal carries out one command from a person at a terminal.
func Terminal(r *run.Run, e *engine.Engine, c Command) error {
	answer, refusal, err := obey(r, e, c, "terminal", "")
	if refusal != nil {
		r.Failed, r.Passive = true, true
		r.Remark(runner.Annotation{Level: runner.Error, Message: c.Target + ": " + refusal.Error()})
	} else if err == nil {
		r.Logf("%s: %s", c.Target, answer)
	}
	return err
}

// obey carries a command out, unless one with that key has been.
func obey(r *run.Run, e *engine.Engine, c Command, who, key string) (answer string, refusal, err error) {
	change := change{who: who, platforms: r.Config.Platforms}
	obeyed := func(s *ledger.State) bool { return key != "" && slices.Contains(s.Meta().Obeyed, key) }
	s := r.Ledger.State()
	if job, _ := s.Job(ledger.ParseJobID(c.Target)); c.Verb == Retry && job.InDoubt() && !r.Clock.Now().Before(job.Claim().Settles) && !obeyed(s) {
		change.look = lookAgain(r, e, job)
	}
	err = r.Update("triage: "+c.Verb, func(tx *ledger.Tx) {
		if answer, refusal = "this was dealt with before", nil; obeyed(tx.State) {
			return
		}
		change.tx, change.now = tx, r.Clock.Now()
		answer, refusal = change.apply(c)
		// A refusal counts too: by the time of a re-run, the same words could be obeyed.
		if key != "" && len(tx.Accounts()) > 0 {
			tx.EditMeta(func(m *ledger.Meta) { m.AddObeyed(key) })
		}
	})
	if r.Config.DryRun {
		answer = "(dry run) " + answer
	}
	return answer, refusal, err
}

// A look is what the platform said just now about one claim.
type look struct {
	claim string
	platform.Finding
	// failed reports that it said nothing, and Evidence then says why.
	failed bool
}

func lookAgain(r *run.Run, e *engine.Engine, job ledger.Job) look {
	finding, err := platform.Finding{}, errors.New("a dry run does not look")
	if !r.Config.DryRun {
		finding, err = e.LookAgain(r.Working, job)
	}
	if err != nil {
		finding.Evidence = err.Error()
	}
	finding.Evidence = r.Brief(finding.Evidence) // It goes on to the ledger and the reply.
	return look{job.Claim().ID, finding, err != nil}
}

// reply answers the comment, unless an earlier attempt of this run has.
func reply(r *run.Run, repository *forge.Client, text string) {
	event := r.Job.Event
	r.Logf("%s", text)
	if r.Config.DryRun {
		return
	}
	marker := "<!-- omni-publish:reply " + strconv.FormatInt(event.Comment.ID, 10) + " -->"
	earlier, err := repository.FindComment(r.Recording, event.Issue.Number, marker)
	if err == nil && earlier.ID == 0 {
		err = repository.AddComment(r.Recording, event.Issue.Number, marker+"\n"+text+"\n")
	}
	if err != nil {
		r.Warnf("The reply could not be posted; check that the workflow has the permission \"issues: write\": %v", err)
	}
}
