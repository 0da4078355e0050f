package plan

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// PaceOf returns the pace that an account's settings give it.
func PaceOf(a config.Account) ledger.Pace {
	pace := ledger.Pace{DailyLimit: a.DailyLimit, DelaySeconds: int64(a.Delay / time.Second)}
	if a.BacklogPerDay != nil {
		pace.Drips, pace.BacklogPerDay = true, *a.BacklogPerDay
	}
	return pace
}

// isBacklog reports an article that the account gets only because of since or backfill.
func (a Agenda) isBacklog(item ledger.Item) bool {
	_, old := wasOut(item, a.account.Name)
	return old
}

// A lane is one of an account's two daily allowances. Unless the backlog drips, all is in the first.
type lane int

const (
	mainLane lane = iota
	dripLane
	lanes
)

func (a Agenda) lane(item ledger.Item) lane {
	if a.pace.Drips && a.isBacklog(item) {
		return dripLane
	}
	return mainLane
}

// allowance returns how many posts a day go in the lane, if it has a limit.
func (a Agenda) allowance(l lane) (n int, limited bool) {
	if l == dripLane {
		return a.pace.BacklogPerDay, true
	}
	return a.pace.DailyLimit, a.pace.DailyLimit > 0
}

// A count is a number of posts, and how many of them are backlog.
type count struct{ all, backlog int }

// taken returns how many of today's places in the lane are gone.
func (a Agenda) taken(l lane) int {
	switch {
	case l == dripLane:
		return a.today.backlog
	case a.pace.Drips:
		return a.today.all - a.today.backlog
	}
	return a.today.all
}

// take counts a post of the item as today's.
func (a *Agenda) take(item ledger.Item) {
	if a.today.all++; a.isBacklog(item) {
		a.today.backlog++
	}
}

// full says that today's posts, and those that may turn out to exist, leave no place for the item.
func (a Agenda) full(item ledger.Item) (ledger.Reason, bool) {
	l := a.lane(item)
	n, limited := a.allowance(l)
	return ledger.Reason{Code: [lanes]ledger.Code{DailyLimit, BacklogLimit}[l], Detail: strconv.Itoa(n)}, limited && a.taken(l) >= n
}

// counts reports whether sending the job takes a place in a daily allowance.
func counts(item ledger.Item, job ledger.Job) bool {
	return item.Automatic() && job.Operation() == ledger.Create
}

// stopped reports backlog on an account whose allowance for it is none.
func (a Agenda) stopped(item ledger.Item, job ledger.Job) bool {
	return counts(item, job) && a.lane(item) == dripLane && a.pace.BacklogPerDay == 0
}

// delayEnds returns when the account's delay lets the job go; zero if it has none.
//
// An article comes out at its date, but not before it was pushed: a date is often the day
// on which the writing began. Only backlog was out before it was seen.
func (a Agenda) delayEnds(item ledger.Item, job ledger.Job) time.Time {
	if a.pace.Delay() == 0 || item.Kind != ledger.Article || job.Operation() != ledger.Create {
		return time.Time{}
	}
	out := latest(item.Date, item.Revealed)
	if !a.isBacklog(item) {
		out = latest(out, item.Seen)
	}
	return out.Add(a.pace.Delay())
}

func (a Agenda) delayed(item ledger.Item, job ledger.Job) bool {
	return a.delayEnds(item, job).After(a.now)
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// The ranks in a queue.
const (
	urgent = iota
	newWork
	edit
	oldWork
)

func (a Agenda) rank(d Decision) int {
	switch {
	case d.Job.Operation() == ledger.Remove, d.Item.Kind == ledger.Reply && !d.Job.Exists():
		return urgent
	case d.Job.Operation() != ledger.Create:
		return edit
	case a.isBacklog(d.Item) && !d.Item.Announcement.Includes(a.account.Host): // An announcement waits for its record.
		return oldWork
	}
	return newWork
}

// unansweredPerRank is how many unanswered sends cost a job its place in line, so
// that a post on which the platform chokes cannot block the rest for ever.
const unansweredPerRank = 3

// sort puts removals and the rest of a thread first, then new work, then edits, then the backlog,
// and the oldest first within each.
func (a Agenda) sort(queue []Decision) {
	slices.SortStableFunc(queue, func(x, y Decision) int {
		return cmp.Or(
			cmp.Compare(x.Job.Turn().Unanswered/unansweredPerRank, y.Job.Turn().Unanswered/unansweredPerRank),
			cmp.Compare(a.rank(x), a.rank(y)),
			byAge(x.Item, y.Item))
	})
}

func byAge(a, b ledger.Item) int { return cmp.Or(a.Date, a.Seen).Compare(cmp.Or(b.Date, b.Seen)) }

// Pile counts the waiting jobs that queue-threshold is about. It leaves out those that
// wait as planned: for their date, for the account's delay, or in the backlog's drip.
func (a Agenda) Pile() (n int) {
	for item, job := range a.waiting() {
		if drips := counts(item, job) && a.lane(item) == dripLane; !drips && !a.delayed(item, job) && !item.Date.After(a.now) {
			n++
		}
	}
	return n
}
