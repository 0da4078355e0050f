package plan

import (
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// A Timetable has the time at which each job is expected to go, given a run at that time and an
// account that works. It has those that wait and those of articles that are dated in the future,
// but none that waits for a person.
type Timetable map[ledger.JobID]time.Time

// TimetableOf spreads each account's queue over the coming days, at its recorded pace.
// What could go at once has the time now.
func TimetableOf(s *ledger.State, now time.Time, location *time.Location) Timetable {
	times := Timetable{}
	for _, account := range s.Accounts() {
		if !account.Retired && !account.Pause.On() {
			AgendaOf(s, account.Name, now, account.Pace().Location(location)).fill(times)
		}
	}
	return times
}

func (a Agenda) fill(times Timetable) {
	var calendars [lanes]calendar
	for l := range lanes {
		perDay, _ := a.allowance(l)
		calendars[l] = a.newCalendar(perDay, a.taken(l))
	}
	lines := a.newCalendar(1, 0) // They go one to a run, and a daily run is the usual one.
	for _, d := range a.expected() {
		item := d.Item
		at := latest(a.now, a.account.Fault.Until, item.Date, a.delayEnds(item, d.Job))
		if _, limited := a.allowance(a.lane(item)); limited && counts(item, d.Job) {
			at = calendars[a.lane(item)].book(at)
		} else if (Scope{}).OnePerRun(item) && !d.Job.Exists() {
			at = lines.book(at)
		}
		if expires := a.sending(d.Job) == Announce && TooOld(item.Date, at); !expires {
			times[d.Job.ID] = ledger.Stamp(at).In(a.location)
			for _, reply := range a.followers(d) {
				times[reply.Job.ID] = times[d.Job.ID]
			}
		}
	}
}

// expected returns the jobs that will go with nobody's help, in their order.
func (a Agenda) expected() (queue []Decision) {
	for job := range a.state.JobsOn(a.account.Name) {
		if job.Held() || job.Turn().Blocked.Code == ledger.Obstacle || !job.Waiting() && job.Standing().Reason.Code != ledger.Future {
			continue
		}
		if item, _ := a.state.Item(job.ID.Item); !a.stopped(item, job) {
			queue = append(queue, Decision{Item: item, Job: job})
		}
	}
	a.sort(queue)
	return queue
}

// A calendar hands out the places of a daily allowance.
type calendar struct {
	location *time.Location
	perDay   int
	// booked counts the places taken, by the day's start. No day before open has one left.
	booked map[time.Time]int
	open   time.Time
}

func (a Agenda) newCalendar(perDay, takenToday int) calendar {
	today := midnight(a.now, 0, a.location)
	return calendar{a.location, perDay, map[time.Time]int{today: takenToday}, today}
}

// book takes the first place at or after from, and returns its time.
func (c *calendar) book(from time.Time) time.Time {
	c.open = c.free(c.open)
	day := c.free(latest(c.open, midnight(from, 0, c.location)))
	c.booked[day]++
	return latest(from, day)
}

func (c *calendar) free(day time.Time) time.Time {
	for c.booked[day] >= c.perDay {
		day = midnight(day, 1, c.location)
	}
	return day
}

// midnight returns the start of the day that is so many days after t's.
func midnight(t time.Time, days int, location *time.Location) time.Time {
	year, month, day := t.In(location).Date()
	start := time.Date(year, month, day+days, 0, 0, 0, 0, location)
	if start.Hour() > 12 { // Where summer time skips midnight, that can come out as the evening before.
		_, start = start.ZoneBounds()
	}
	return start
}
