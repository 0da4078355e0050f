package plan

import (
	"iter"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// An Action is what is to happen to a job.
type Action int

// The actions, from the one that most needs the author's eye to the least.
const (
	Reject Action = iota + 1
	Hold
	Wait
	Remove
	Restore
	Create
	Update
	SaveDraft
	Announce
	Leave
)

func (a Action) String() string {
	return [...]string{"", "reject", "hold", "wait", "remove", "restore", "create", "update", "draft", "announce", "leave"}[a]
}

// Sends reports whether the action is a request to a platform.
func (a Action) Sends() bool { return a > Wait && a < Leave }

// The reasons that follow from the moment, and so are never stored.
const (
	Unconfirmed      ledger.Code = "unconfirmed"
	Scheduled        ledger.Code = "scheduled"     // Detail is the time.
	DailyLimit       ledger.Code = "daily_limit"   // Detail is the limit.
	BacklogLimit     ledger.Code = "backlog_limit" // Detail is the limit.
	Delayed          ledger.Code = "delayed"       // Detail is the time.
	OnePerRun        ledger.Code = "one_per_run"
	OutOfScope       ledger.Code = "out_of_scope"
	AccountFault     ledger.Code = "account_fault"  // Detail is the fault.
	AccountPaused    ledger.Code = "account_paused" // Detail is the fault.
	PausedByHand     ledger.Code = "paused_by_hand" // Detail says who and when.
	AccountUnused    ledger.Code = "account_unused"
	AlreadyPublished ledger.Code = "already_published"
	AlreadyAnnounced ledger.Code = "already_announced"
	AfterArticle     ledger.Code = "after_article"
	AfterRecord      ledger.Code = "after_record"
	AfterDoubt       ledger.Code = "after_doubt"
	ArticleStuck     ledger.Code = "article_stuck"
	TakenBack        ledger.Code = "taken_back"
	NoAddress        ledger.Code = "no_address" // Detail is the receipt.
	Overtaken        ledger.Code = "overtaken"
	EditMustWait     ledger.Code = "edit_must_wait"
	NoMailRetried    ledger.Code = "no_mail_retried"
	NoMailSeen       ledger.Code = "no_mail_seen"
)

// TimeLayout is how a time to come is shown to people.
const TimeLayout = "2006-01-02 15:04 MST"

// A Decision is what is to happen to one job, when, and why.
type Decision struct {
	Item   ledger.Item
	Job    ledger.Job
	Action Action
	// Due is from when the job could go. It is zero if it has nothing to send, or no
	// time by which it would be late.
	Due time.Time
	// Reason is empty where the action needs none.
	Reason ledger.Reason
}

// AwaitsPerson reports a hold that no attempt to send the job can end. An update that is
// held for an edit on the platform is tried, since that begins with another look.
func (d Decision) AwaitsPerson() bool {
	return d.Job.Held() && d.Job.Turn().Held.Code != ledger.EditedThere
}

func (d Decision) with(action Action, code ledger.Code, detail string) Decision {
	d.Action, d.Reason = action, ledger.Reason{Code: code, Detail: detail}
	return d
}

// An Agenda decides one account's jobs, as the ledger stands at one instant.
type Agenda struct {
	state    *ledger.State
	account  ledger.Account
	pace     ledger.Pace
	now      time.Time
	location *time.Location
	// today counts the places taken in the daily limit, and nextDay is the start of
	// the day after the latest.
	today   count
	nextDay time.Time
}

// AgendaOf returns the account's agenda. Days begin at midnight in location.
func AgendaOf(s *ledger.State, account string, now time.Time, location *time.Location) Agenda {
	a := Agenda{state: s, now: now, location: location}
	a.account, _ = s.Account(account)
	a.pace = a.account.Pace()
	var last time.Time
	dawn := midnight(now, 0, location)
	for id, slot := range s.Slots(account) {
		if !slot.Before(dawn) { // One after today is the mark of a fast clock, and counts too.
			item, _ := s.Item(id)
			a.take(item)
		}
		if slot.After(last) {
			last = slot
		}
	}
	a.nextDay = midnight(last, 1, location)
	return a
}

// waiting yields the account's jobs that wait, with their items.
func (a Agenda) waiting() iter.Seq2[ledger.Item, ledger.Job] {
	return func(yield func(ledger.Item, ledger.Job) bool) {
		for job := range a.state.JobsOn(a.account.Name) {
			if !job.Waiting() {
				continue
			}
			if item, _ := a.state.Item(job.ID.Item); !yield(item, job) {
				return
			}
		}
	}
}

// Decisions yields the decision for every job, in order of item.
func Decisions(s *ledger.State, now time.Time, location *time.Location) iter.Seq[Decision] {
	return func(yield func(Decision) bool) {
		agendas := map[string]Agenda{}
		for _, account := range s.Accounts() {
			agendas[account.Name] = AgendaOf(s, account.Name, now, location)
		}
		for item, job := range s.Jobs() {
			if !yield(agendas[job.ID.Account].Decide(item, job)) {
				return
			}
		}
	}
}

// Decide goes by the ledger alone. DecideIn adds what only a run knows.
func (a Agenda) Decide(item ledger.Item, job ledger.Job) Decision {
	d := Decision{Item: item, Job: job, Action: Leave, Due: a.due(item, job), Reason: job.Standing().Reason}
	switch {
	case job.Held():
		d.Action, d.Reason = Hold, job.Turn().Held
	case job.State() == ledger.Rejected:
		d.Action = Reject
	case job.Blocked():
		d.Action, d.Reason = Wait, job.Turn().Blocked
	case job.State() == ledger.Unknown:
		return d.with(Wait, Unconfirmed, "")
	case job.AwaitsPart():
		d.Action = Wait
	case !job.Waiting():
		if job.Exists() && !job.Live() {
			d.Reason = ledger.Reason{Code: TakenBack}
		} else if remote := job.Post().Remote; remote.URL == "" && remote.Receipt != "" {
			d.Reason = ledger.Reason{Code: NoAddress, Detail: remote.Receipt}
		}
	case a.account.Pause.On():
		d.Due = time.Time{}
		return d.with(Wait, PausedByHand, a.account.Pause.String())
	case job.Exists():
		d.Action = a.sending(job)
	case a.early(item):
		return d.with(Wait, Scheduled, item.Date.Format(time.RFC3339))
	case a.stopped(item, job):
		return d.with(Wait, BacklogLimit, "0")
	case a.delayed(item, job):
		return a.awaitDelay(d)
	case item.Timed():
		return d.with(a.sending(job), Scheduled, item.Date.Format(time.RFC3339))
	default:
		d.Action = a.sending(job)
	}
	return d
}

func (a Agenda) awaitDelay(d Decision) Decision {
	return d.with(Wait, Delayed, a.delayEnds(d.Item, d.Job).In(a.location).Format(TimeLayout))
}

// early reports a line of the queue file, or a reshare, whose time has not come.
func (a Agenda) early(item ledger.Item) bool {
	return item.Timed() && item.Date.After(a.now)
}

func (a Agenda) sending(job ledger.Job) Action {
	switch operation := job.Operation(); {
	case operation == ledger.Update:
		return Update
	case operation == ledger.Remove:
		return Remove
	case operation == ledger.Restore:
		return Restore
	case operation == ledger.SaveDraft:
		return SaveDraft
	case a.account.Role == ledger.Announcements:
		return Announce
	}
	return Create
}

// due does not count waiting for a turn, in the daily limit or the queue file, or for the
// account's delay, as being late.
func (a Agenda) due(item ledger.Item, job ledger.Job) time.Time {
	since := latest(job.Turn().Since, a.delayEnds(item, job))
	switch {
	case !job.Waiting() || job.Held() || job.Turn().Since.IsZero() || a.stopped(item, job) || item.Kind == ledger.Line && item.Date.IsZero():
		return time.Time{}
	case item.Timed() && !job.Exists() && item.Date.After(since):
		return item.Date
	case item.Automatic() && !job.Exists() && !job.Blocked() && a.nextDay.After(since):
		return a.nextDay
	}
	return since
}
