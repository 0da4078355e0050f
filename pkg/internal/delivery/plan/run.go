package plan

import (
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// Mode is how much a run sends.
type Mode int

const (
	// SendNothing only reconciles.
	SendNothing Mode = iota
	// SendAll sends everything that is due.
	SendAll
	// SendQueue sends one announcement per account, posts whose time has come, and the records that they refer to.
	SendQueue
	// SendItem sends Scope.Item alone.
	SendItem
)

// A Scope is the jobs that a run sends.
type Scope struct {
	Mode Mode
	Item string
}

// OnePerRun reports whether the item is of the sort of which a run sends only one to an account.
func (s Scope) OnePerRun(item ledger.Item) bool {
	return item.Kind == ledger.Line && item.Date.IsZero() || s.Mode == SendQueue && item.Automatic()
}

// A Run is what one run knows about an account, beyond the ledger.
type Run struct {
	Scope
	Account string
	// Has reports whether the run has the item as it now is on the branch.
	Has func(ledger.Item, ledger.Account) bool
	// Pace is the run's own, whatever another has recorded.
	Pace ledger.Pace
	// SentOne reports that the run has sent, or may have sent, its one post of the sort that goes OnePerRun.
	SentOne bool
	// Fault is what keeps the run from the account, if anything does.
	Fault string
}

// OffLimits reports that a run which has to act before deadline is to leave the account alone.
func OffLimits(a ledger.Account, now, deadline time.Time) bool {
	return now.Before(a.Fault.Until) && (a.Health() == ledger.Paused || !a.Fault.Until.Before(deadline))
}

// Covers reports whether the item is the run's business.
func (a Agenda) Covers(run Run, item ledger.Item) bool {
	switch {
	case run.Mode == SendNothing,
		a.account.Pause.On(),
		run.Mode == SendQueue && !a.account.Social(),
		run.Mode == SendItem && run.Item != item.ID,
		a.early(item),
		len(item.Resembles) > 0:
		return false
	}
	return run.Has(item, a.account)
}

// AtLimit reports that today's posts, and those that may turn out to exist, leave no place for the item.
func (a Agenda) AtLimit(run Run, item ledger.Item) bool {
	a.pace = run.Pace
	_, full := a.full(item)
	return full
}

// sendable reports a job that a run would send if nothing held it back. A send looks
// again at the link that has blocked an announcement.
func (a Agenda) sendable(job ledger.Job) bool {
	code := job.Turn().Blocked.Code
	return job.Waiting() && (code == "" || code == ledger.NoLink || code == ledger.PageDown)
}

// DecideIn says what the run is to do with the job. A held job is Hold only if its
// turn has come, and then a fresh look may clear it.
func (a Agenda) DecideIn(run Run, item ledger.Item, job ledger.Job) Decision {
	a.pace = run.Pace
	d, creates := a.Decide(item, job), job.Operation() == ledger.Create
	limit, full := a.full(item)
	switch {
	case !a.sendable(job) || !a.Covers(run, item):
		return d.with(Leave, OutOfScope, "")
	case run.Fault != "":
		return d.with(Wait, AccountFault, run.Fault)
	case a.delayed(item, job):
		return a.awaitDelay(d)
	case full && counts(item, job):
		return d.with(Wait, limit.Code, limit.Detail)
	case creates && run.SentOne && run.OnePerRun(item) && a.account.Host == "":
		return d.with(Wait, OnePerRun, "")
	case d.Action != Hold && a.awaitsRecord(item, job):
		return d.with(Wait, AfterRecord, "")
	case d.Action != Hold:
		d.Action = a.sending(job)
	}
	return d
}

// DecideOn is DecideIn for the job with that id.
func (a Agenda) DecideOn(run Run, id ledger.JobID) Decision {
	job, _ := a.state.Job(id)
	item, _ := a.state.Item(id.Item)
	return a.DecideIn(run, item, job)
}

// Queue returns the decisions for the jobs that the run does not Leave, in their order.
func (a Agenda) Queue(run Run) []Decision {
	var queue []Decision
	for item, job := range a.waiting() {
		if d := a.DecideIn(run, item, job); d.Action != Leave {
			queue = append(queue, d)
		}
	}
	a.sort(queue)
	return queue
}

// Forecast returns the decisions that the runs would act on, if every request
// succeeded and no post turned out to exist.
func Forecast(s *ledger.State, runs []Run, now time.Time, location *time.Location) (decisions []Decision) {
	tx, looked := s.Edit(), map[ledger.JobID]bool{}
	for _, role := range []ledger.Role{ledger.Articles, ledger.Announcements} { // An announcement follows its article.
		if role == ledger.Announcements && len(runs) > 0 && runs[0].Mode == SendAll {
			AnnounceAhead(tx, looked, now, location)
		}
		for _, run := range runs {
			agenda := AgendaOf(tx.State, run.Account, now, location)
			if agenda.account.Role != role {
				continue
			}
			if run.Fault != "" {
				agenda.account.Fault.Health = ledger.Failing
				tx.PutAccount(agenda.account)
			}
			for _, d := range agenda.Queue(run) {
				looked[d.Job.ID] = run.Fault == ""
				d = agenda.DecideIn(run, d.Item, d.Job)
				if decisions = append(decisions, d); d.Action == Create || d.Action == Announce {
					decisions = append(decisions, agenda.followers(d)...)
					run.SentOne = run.SentOne || run.OnePerRun(d.Item)
					tx.Publish(now, d.Job.ID, d.Job.Want().Fingerprint, ledger.Remote{})
					if d.Item.Automatic() {
						agenda.take(d.Item)
					}
				}
			}
		}
	}
	return decisions
}
