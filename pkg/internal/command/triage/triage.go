package triage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/notify/why"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/wording/gfm"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// Comment carries out the commands of the comment that started the run, and replies.
func Comment(r *run.Run, e *engine.Engine, repository *forge.Client, commands []Command) error {
	if repository == nil {
		return errors.New("a comment cannot be obeyed without the forge's API")
	}
	comment := r.Job.Event.Comment
	allowed, err := repository.CanWrite(r.Working, comment.User.Login)
	if errors.Is(err, forge.ErrMayNotAsk) {
		r.Passive = true
		r.Warnf("The comment is not obeyed: %v", err)
		reply(r, repository, "Nothing was done: the workflow's token may not ask who has write permission. Pass an admin's token as `github-token`, or give the command in a clone.")
		return nil
	} else if err != nil {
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
	var text, list string
	for i, c := range commands {
		var answer, shown string
		var refusal error
		switch unknown, mistyped := errors.AsType[unknownVerb](c.Err); {
		case mistyped:
			refusal, list = errors.New(unknown.brief()), "\n"+helpTable()
		case c.Err != nil:
			refusal = c.Err
		case c.Verb == Help:
			answer, list = "see the list below", "\n"+helpTable()
		case c.Verb == Status:
			shown, refusal = statusOf(r, c.Target)
		default:
			if answer, refusal, err = obey(r, e, c, comment.User.Login, fmt.Sprintf("%d.%d", comment.ID, i)); err != nil {
				return err
			}
		}
		if refusal != nil {
			answer = "not done: " + refusal.Error()
		}
		text += strings.TrimSpace("- "+gfm.Code(cmp.Or(c.Text, Prefix))+": "+gfm.Text(answer)) + "\n"
		if shown != "" && len(text) < 2*maxAnswer {
			text += "\n" + shown + "\n"
		}
	}
	reply(r, repository, strings.TrimSpace(text+list))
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
		if event.Issue.Locked && !r.Passive && event.Issue.Number == r.Ledger.State().Meta().Issue {
			_ = repository.Unlock(r.Recording, event.Issue.Number) // If that was needed, the comment fails.
		}
		err = repository.AddComment(r.Recording, event.Issue.Number, marker+"\n"+text+"\n")
	}
	if err != nil {
		r.Warnf("The reply could not be posted; check that the workflow has the permission \"issues: write\": %v", err)
	}
}

// A change carries one command out, in one transaction.
type change struct {
	tx  *ledger.Tx
	now time.Time
	// who is the person that a job's history names.
	who       string
	look      look
	platforms platform.List
}

// apply says what came of the command. After an error nothing has changed.
func (ch change) apply(c Command) (string, error) {
	if c.Verb == Pause || c.Verb == Resume || c.Verb == Skip && !strings.Contains(c.Target, "/") {
		return ch.applyToAccount(c)
	}
	job, err := ch.tx.FindJob(c.Target)
	if err != nil {
		return "", err
	}
	if item, _ := ch.tx.Item(job.ID.Item); item.Source == "" { // It has been merged.
		return "", errors.New("there is nothing left to decide: " + why.Text(job.Standing().Reason))
	}
	job.Note(ch.now, ch.who+": "+c.Text)
	switch c.Verb {
	case Published:
		return ch.published(job, c.URL)
	case Retry:
		return ch.retry(job, c.Force)
	}
	return ch.skip(job)
}

func (ch change) applyToAccount(c Command) (string, error) {
	account, known := ch.tx.Account(c.Target)
	switch loss := ch.tx.Meta().Loss; {
	case c.Verb == Resume && c.Target == watchdog.LedgerTarget && !loss.At.IsZero() && !loss.Known:
		ch.tx.EditMeta(func(m *ledger.Meta) { m.Loss.Known = true })
		return "the new ledger goes on, and the loss is no longer reported", nil
	case !known:
		var names []string
		for _, a := range ch.tx.Accounts() {
			names = append(names, a.Name)
		}
		return "", suggest.Unknown("account", c.Target, names)
	case c.Verb == Skip:
		ch.tx.Retire(account)
		return "it is retired, and its waiting jobs are skipped; remove its settings too, or the next run brings it back", nil
	case c.Verb == Pause && account.Pause.On():
		return "it was already " + account.Pause.String(), nil
	case c.Verb == Pause:
		ch.tx.Pause(ch.now, account, ch.who)
		return "it is paused, and its posts wait until resume " + account.Name + "; the other accounts go on", nil
	case account.Pause.On():
		ch.tx.Unpause(ch.now, account)
		return "the pause is over, and the next run sends what is due", nil
	case account.Health() == ledger.Healthy:
		return "", errors.New("it is not paused")
	}
	if ch.tx.Resume(account); account.Fault.NewOwner != "" {
		return "it now posts as the secret's owner; posts made before are left as they are", nil
	}
	return "the next run tries it again", nil
}

func (ch change) published(job ledger.Job, url string) (string, error) {
	if account, _ := ch.tx.Account(job.ID.Account); article.IsWebURL(url) == (account.Host != "") {
		return "", fmt.Errorf("that is not how the address of a post on %s begins", account.Name)
	}
	item, _ := ch.tx.Item(job.ID.Item)
	unposted := !slices.ContainsFunc(slices.Collect(ch.tx.JobsOf(item.ID)), func(j ledger.Job) bool { return j.Exists() || j.InDoubt() })
	others := slices.Collect(ch.tx.JobsOn(job.ID.Account))
	for _, id := range item.Resembles { // Its only post may be on another account.
		others = slices.AppendSeq(others, ch.tx.JobsOf(id))
	}
	for _, other := range others {
		// After a lost ledger, it may be the account that shows two files to be one article.
		owner, _ := ch.tx.Item(other.ID.Item)
		twin := unposted && item.Kind == ledger.Article && owner.Kind == ledger.Article && job.Turn().Held.Code == ledger.Lookalike
		switch {
		case other.ID == job.ID || match.Address(other.Post().Remote.URL) != match.Address(url):
			continue
		case job.Turn().Held.Code == ledger.Copy, twin && !owner.Gone && len(item.Resembles) == 0:
			return "", fmt.Errorf("that is the post of %s, whose file is still there; delete whichever of the two files is the copy, and the other has the post", other.ID)
		case slices.Contains(item.Resembles, other.ID.Item), twin && owner.Gone:
			return fmt.Sprintf("%s is %s under a new name, and keeps its posts on every account", ch.tx.Merge(item, other.ID.Item).Label(), other.ID), nil
		}
		return "", fmt.Errorf("that post already belongs to %s", other.ID)
	}
	for _, id := range item.Resembles {
		if other, _ := ch.tx.Job(ledger.JobID{Account: job.ID.Account, Item: id}); (other.Exists() || other.InDoubt()) && other.Post().Remote.URL == "" && !job.Exists() && !job.InDoubt() {
			return "", fmt.Errorf("that may be the post of %s, whose address is not known; give that first, with published %[1]s URL, and then say this again", other.ID)
		}
	}
	if recorded := job.Post().Remote.URL; job.Exists() && recorded != "" {
		return "", fmt.Errorf("it is already recorded as published, at %s", recorded)
	}
	ch.tx.Confirm(ch.now, job, url)
	return "recorded as published at " + url, nil
}

func (ch change) retry(job ledger.Job, force bool) (string, error) {
	warned := job.Held() || job.InDoubt()
	switch claim := job.Claim(); {
	case job.InDoubt() && (ch.now.Before(claim.Settles) || ch.look.claim != claim.ID):
		return "", fmt.Errorf("its last request could still take effect until %s UTC; try again after that", claim.Settles.UTC().Format(time.DateTime))
	case job.InDoubt() && ch.look.Verdict == platform.Found:
		ch.tx.PutJob(job)
		ch.tx.Publish(ch.now, job.ID, claim.Fingerprint, ledger.Remote(ch.look.Remote))
		return "the post is there after all, and is recorded: " + ledger.Remote(ch.look.Remote).Mark(), nil
	case job.InDoubt():
		if err := ch.release(&job, force); err != nil {
			return "", err
		}
	case job.State() == ledger.Published && !job.Waiting() && !job.Retraction().Waived:
		return "", errors.New("it is already published: " + job.Post().Remote.Mark())
	case job.State() == ledger.Skipped && !job.Dismissed():
		return "", errors.New("it is not stuck, but skipped: " + why.Text(job.Standing().Reason))
	}
	job.Retry(ch.now, warned)
	ch.tx.PutJob(job)
	ch.tx.Distinguish(job.ID.Item)
	return "it is back in the queue, and the next run sends it", nil
}

// release ends an open claim, on the evidence of a fresh look or by force.
func (ch change) release(job *ledger.Job, force bool) error {
	account, _ := ch.tx.Account(job.ID.Account)
	switch profile, known := ch.platforms.Named(account.Platform); {
	case ch.look.Verdict != platform.Inconclusive:
		job.ReleaseUnanswered(ch.now, ch.look.Handle, ch.look.Evidence)
	case known && profile.SendOnly():
		job.ReleaseUnanswered(ch.now, nil, "a person has looked") // There is no other proof to be had.
	case !force:
		return fmt.Errorf("the platform could not confirm that the post is absent (%s). If you have checked that it is, add --force", ch.look.Evidence)
	case !ch.look.failed && known && !profile.LocalHandle:
		job.ReleaseUnanswered(ch.now, nil, "forced in triage") // The platform no longer knows the handle.
	default:
		job.ReleaseUnanswered(ch.now, job.Post().Handle, "forced in triage")
	}
	return nil
}

func (ch change) skip(job ledger.Job) (string, error) {
	if !job.Exists() {
		job.Dismiss(ledger.Reason{Code: ledger.SkippedInTriage})
		ch.tx.PutJob(job)
		return "it will not be sent; retry undoes this", nil
	}
	if !job.Waiting() && job.State() != ledger.Rejected {
		return "", errors.New("it is already published; only retract: true in its file takes a post back")
	}
	answer := "this edit will not be sent; the post stays as it is until the next one"
	if job.Operation().Retracts() {
		answer = "the post stays as it is; retry undoes this"
	}
	job.DropEdit()
	ch.tx.PutJob(job)
	return answer, nil
}
