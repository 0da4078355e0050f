package triage

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/notify/why"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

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
	if c.Err != nil {
		return "", c.Err
	}
	if c.Verb == Resume || c.Verb == Skip && !strings.Contains(c.Target, "/") {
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
	switch {
	case !known:
		var names []string
		for _, a := range ch.tx.Accounts() {
			names = append(names, a.Name)
		}
		return "", suggest.Unknown("account", c.Target, names)
	case c.Verb == Skip:
		ch.tx.Retire(account)
		return "it is retired, and its waiting jobs are skipped; remove its settings too, or the next run brings it back", nil
	case account.Health() == ledger.Healthy:
		return "", errors.New("it is not paused")
	}
	if ch.tx.Resume(account); account.Fault.NewOwner != "" {
		return "it now posts as the secret's owner; posts made before are left as they are", nil
	}
	return "the next run tries it again", nil
}

func (ch change) published(job ledger.Job, url string) (string, error) {
	item, _ := ch.tx.Item(job.ID.Item)
	for other := range ch.tx.JobsOn(job.ID.Account) {
		if other.ID == job.ID || match.Address(other.Post().Remote.URL) != match.Address(url) {
			continue
		} else if slices.Contains(item.Resembles, other.ID.Item) {
			return fmt.Sprintf("%s is %s under a new name, and keeps its posts on every account", ch.tx.Merge(item, other.ID.Item).Label(), other.ID), nil
		}
		return "", fmt.Errorf("that post already belongs to %s", other.ID)
	}
	if recorded := job.Post().Remote.URL; job.Exists() && recorded != "" {
		return "", fmt.Errorf("it is already recorded as published, at %s", recorded)
	}
	ch.tx.Confirm(ch.now, job, url)
	return "recorded as published at " + url, nil
}

func (ch change) retry(job ledger.Job, force bool) (string, error) {
	switch claim := job.Claim(); {
	case job.InDoubt() && (ch.now.Before(claim.Settles) || ch.look.claim != claim.ID):
		return "", fmt.Errorf("its last request could still take effect until %s UTC; try again after that", claim.Settles.UTC().Format(time.DateTime))
	case job.InDoubt() && ch.look.Verdict == platform.Found:
		ch.tx.PutJob(job)
		ch.tx.Publish(ch.now, job.ID, claim.Fingerprint, ledger.Remote(ch.look.Remote))
		return "the post is there after all, and is recorded: " + ch.look.Remote.URL, nil
	case job.InDoubt():
		if err := ch.release(&job, force); err != nil {
			return "", err
		}
	case job.State() == ledger.Published && !job.Waiting():
		return "", errors.New("it is already published: " + job.Post().Remote.URL)
	case job.State() == ledger.Skipped && !job.Dismissed():
		return "", errors.New("it is not stuck, but skipped: " + why.Text(job.Standing().Reason))
	}
	job.Retry(ch.now)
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
		return "", errors.New("it is already published, and no post is ever deleted")
	}
	job.DropEdit()
	ch.tx.PutJob(job)
	return "this edit will not be sent; the post stays as it is until the next one", nil
}
