package triage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// A Look is what the platform said just now about one attempt.
type Look struct {
	Attempt string
	Finding platform.Finding
	Err     error
}

// NeedsLook returns the job that has to be looked for before c is carried out.
func NeedsLook(s *ledger.State, c Command, now time.Time) (ledger.Job, bool) {
	job, _ := s.Job(ledger.ParseJobID(c.Target))
	return job, c.Verb == Retry && job.InDoubt() && !now.Before(job.Attempt.Settles)
}

// A Desk carries commands out in one transaction.
type Desk struct {
	Tx  *ledger.Tx
	Now time.Time
	// Who is the person that a job's history names.
	Who  string
	Look Look
}

// Do carries c out and says what came of it. After an error nothing has changed.
func (d Desk) Do(c Command) (string, error) {
	if c.Err != nil {
		return "", c.Err
	}
	if c.Verb == Resume || c.Verb == Skip && !strings.Contains(c.Target, "/") {
		account, err := d.account(c.Target)
		if err != nil {
			return "", err
		} else if c.Verb == Resume {
			return d.resume(account)
		}
		d.Tx.Retire(account)
		return "it is retired, and its waiting jobs are skipped; remove its settings too, or the next run brings it back", nil
	}
	job, err := FindJob(d.Tx.State, c.Target)
	if err != nil {
		return "", err
	}
	if item, _ := d.Tx.Item(job.ID.Item); item.Source == "" {
		return "", errors.New("there is nothing left to decide: " + job.Reason) // See merge.
	}
	job.Note(d.Now, d.Who+": "+c.Text)
	switch c.Verb {
	case Published:
		return d.published(job, c.URL)
	case Retry:
		return d.retry(job, c.Force)
	}
	return d.skip(job)
}

// FindJob returns the job with that id, or else suggests one.
func FindJob(s *ledger.State, id string) (ledger.Job, error) {
	job, ok := s.Job(ledger.ParseJobID(id))
	if ok {
		return job, nil
	}
	var ids []string
	for _, job := range s.Jobs() {
		ids = append(ids, job.ID.String())
	}
	if meant := suggest.Closest(id, ids); meant != "" {
		return job, fmt.Errorf("there is no job %q; did you mean %s?", id, meant)
	}
	return job, fmt.Errorf("there is no job %q; the watchdog issue and omni-publish status list them", id)
}

func (d Desk) account(name string) (ledger.Account, error) {
	account, ok := d.Tx.Account(name)
	if ok {
		return account, nil
	}
	var names []string
	for _, a := range d.Tx.Accounts() {
		names = append(names, a.Name)
	}
	return account, suggest.Unknown("account", name, names)
}

func (d Desk) published(job ledger.Job, url string) (string, error) {
	item, _ := d.Tx.Item(job.ID.Item)
	for other := range d.Tx.JobsOn(job.ID.Account) {
		if other.ID == job.ID || match.Address(other.Remote.URL) != match.Address(url) {
			continue
		} else if slices.Contains(item.Doubt, other.ID.Item) {
			return d.merge(item, other), nil
		}
		return "", fmt.Errorf("that post already belongs to %s", other.ID)
	}
	if job.Exists() && job.Remote.URL != "" {
		return "", fmt.Errorf("it is already recorded as published, at %s", job.Remote.URL)
	}
	job.Dismissed, job.Remote.URL = false, url
	d.Tx.PutJob(job)
	if job.InDoubt() {
		d.Tx.Publish(d.Now, job.ID, job.Attempt.Fingerprint, job.Remote)
	} else if !job.Exists() {
		d.Tx.Adopt(d.Now, job.ID, job.Remote, true)
		d.clearDoubt(job.ID.Item)
	}
	return "recorded as published at " + url, nil
}

// merge gives the file of an item in doubt back to the item that it turns out to be.
func (d Desk) merge(double ledger.Item, original ledger.Job) string {
	item, _ := d.Tx.Item(original.ID.Item)
	item.Source, item.Title, item.Digest, item.Gone, item.Written = double.Source, double.Title, double.Digest, false, ""
	d.Tx.PutItem(item)
	d.Tx.PutItem(ledger.Item{ID: double.ID, Kind: double.Kind, Seen: double.Seen, Gone: true, Announced: true})
	for job := range d.Tx.JobsOf(double.ID) {
		job.Dismissed = true
		job.Skip("it turned out to be " + item.ID)
		d.Tx.PutJob(job)
	}
	return fmt.Sprintf("%s is %s under a new name, and keeps its posts on every account", item.Label(), original.ID)
}

// clearDoubt records that an item is a post of its own.
func (d Desk) clearDoubt(id string) {
	item, _ := d.Tx.Item(id)
	if len(item.Doubt) == 0 {
		return
	}
	item.Doubt = nil
	d.Tx.PutItem(item)
	for job := range d.Tx.JobsOf(id) {
		job.Held = ""
		d.Tx.PutJob(job)
	}
}

func (d Desk) retry(job ledger.Job, force bool) (string, error) {
	switch {
	case job.InDoubt():
		if found, err := d.release(&job, force); found || err != nil {
			return "the post is there after all, and is recorded: " + d.Look.Finding.Remote.URL, err
		}
	case job.State == ledger.Published && !job.Waiting():
		return "", errors.New("it is already published: " + job.Remote.URL)
	case job.State == ledger.Skipped && !job.Dismissed:
		return "", errors.New("it is not stuck, but skipped: " + job.Reason)
	}
	job.Dismissed, job.Cleared, job.Held, job.Refused, job.Setbacks = false, true, "", "", min(job.Setbacks, 1)
	job.Enqueue(d.Now)
	d.Tx.PutJob(job)
	d.clearDoubt(job.ID.Item)
	return "it is back in the queue, and the next run sends it", nil
}

// release ends an open attempt, on the evidence of a fresh look or by force.
func (d Desk) release(job *ledger.Job, force bool) (found bool, err error) {
	finding := d.Look.Finding
	account, _ := d.Tx.Account(job.ID.Account)
	kind, _ := all.Profiles.Named(account.Platform)
	switch {
	case d.Now.Before(job.Attempt.Settles) || d.Look.Attempt != job.Attempt.ID:
		return false, fmt.Errorf("its last request could still take effect until %s UTC; try again after that", job.Attempt.Settles.UTC().Format(time.DateTime))
	case finding.Verdict == platform.Found:
		d.Tx.PutJob(*job)
		d.Tx.Publish(d.Now, job.ID, job.Attempt.Fingerprint, finding.Remote)
		return true, nil
	case finding.Verdict != platform.Inconclusive:
		job.ReleaseUnanswered(d.Now, finding.Handle, cmp.Or(finding.Evidence, "the post was not made"))
	case !force:
		why := finding.Evidence
		if d.Look.Err != nil {
			why = d.Look.Err.Error()
		}
		return false, fmt.Errorf("the platform could not confirm that the post is absent (%s). If you have checked that it is, add --force", why)
	case d.Look.Err == nil && !kind.LocalHandle:
		job.ReleaseUnanswered(d.Now, nil, "forced in triage") // The platform no longer knows the handle.
	default:
		job.ReleaseUnanswered(d.Now, job.Handle, "forced in triage")
	}
	return false, nil
}

func (d Desk) skip(job ledger.Job) (string, error) {
	if !job.Exists() {
		job.Dismissed = true
		job.Skip(ledger.ReasonDismissed)
		d.Tx.PutJob(job)
		return "it will not be sent; retry undoes this", nil
	}
	if job.InDoubt() || !job.Waiting() && job.State != ledger.Rejected {
		return "", errors.New("it is already published, and no post is ever deleted")
	}
	revision := job.Revision
	job.Skip("")
	job.Revision = revision
	d.Tx.PutJob(job)
	return "this edit will not be sent; the post stays as it is until the next one", nil
}

func (d Desk) resume(account ledger.Account) (string, error) {
	if account.Health() == ledger.Healthy {
		return "", errors.New("it is not paused")
	}
	reply := "the next run tries it again"
	if stranger := account.Fault.Stranger; stranger != "" {
		account.RemoteID, reply = stranger, "it now posts as the secret's owner; posts made before are left as they are"
		d.disown(account.Name)
	}
	account.Fault, account.Credential.Checked = ledger.Fault{}, false
	d.Tx.PutAccount(account)
	return reply, nil
}

// disown lets go of what the name did on its previous remote account.
func (d Desk) disown(account string) {
	for job := range d.Tx.JobsOn(account) {
		if job.Exists() {
			job.Attempt, job.Adoption = ledger.Attempt{}, ledger.Adoption{Digest: ledger.Unsure}
			job.Skip("")
		} else if !job.InDoubt() {
			job.Handle = nil
		}
		d.Tx.PutJob(job)
	}
}
