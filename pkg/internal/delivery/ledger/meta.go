package ledger

import (
	"slices"
	"time"
)

// Meta is what belongs to no item or account.
type Meta struct {
	// Site identifies the settings with which publish last found the articles.
	Site string `json:"site,omitempty"`
	// Reader is the version of the rules by which the articles were last read; 0 is the first release's.
	Reader int `json:"reader,omitzero"`
	// Issue is the watchdog issue's number. Until IssueLease, one run has the
	// sole right to create it or to comment on it.
	Issue      int       `json:"issue,omitzero"`
	IssueLease time.Time `json:"issue_lease,omitzero"`
	// Reported has a mark for each problem that the issue was last seen to show.
	Reported string `json:"reported,omitempty"`
	// Pull is the number of the pull request that writes URLs back, and
	// Unwritten is why they last could not be written at all.
	Pull      int    `json:"pull,omitzero"`
	Unwritten string `json:"unwritten,omitempty"`
	// QueueRuns are those that began to wait and have not finished.
	QueueRuns []QueueRun `json:"queue_runs,omitempty"`
	// Unreached are the places from which publish could last take no article, though it should.
	Unreached []Unreached `json:"unreached,omitempty"`
	// Schedules are those that send, by their workflow's path.
	Schedules map[string]Schedule `json:"schedules,omitempty"`
	// Alerts holds the current problems that went to Telegram.
	Alerts map[string]Alert `json:"alerts,omitempty"`
	// Obeyed are the latest triage commands that were carried out.
	Obeyed []string `json:"obeyed,omitempty"`
	// Witnessed is the ref for which the forge has been asked about an earlier ledger, and told of this one.
	Witnessed string `json:"witnessed,omitempty"`
	Loss      Loss   `json:"loss,omitzero"`

	Extra Extra `json:",embed"`
}

// A Loss says that this ledger took the place of one that vanished. The zero Loss is none.
type Loss struct {
	// At is when that was noticed.
	At       time.Time `json:"at"`
	Evidence string    `json:"evidence"`
	// Known reports that a person has said that they know.
	Known bool `json:"known,omitzero"`

	Extra Extra `json:",embed"`
}

// NoteLoss records a loss, unless one has been.
func (m *Meta) NoteLoss(now time.Time, evidence string) {
	if m.Loss.At.IsZero() {
		m.Loss = Loss{At: Stamp(now), Evidence: evidence}
	}
}

// An Unreached is such a place, with words that are only ever shown.
type Unreached struct {
	Path string `json:"path"`
	Why  string `json:"why"`
	Fix  string `json:"fix"`

	Extra Extra `json:",embed"`
}

// A Schedule is the evidence that a scheduled workflow still runs.
type Schedule struct {
	Cron []string `json:"cron"`
	// Seen is when it was first read or, later, when one of its runs renewed this note.
	Seen time.Time `json:"seen"`
	// Expected is when another will have done so, unless it has stopped. It is zero if that cannot be told.
	Expected time.Time `json:"expected,omitzero"`

	Extra Extra `json:",embed"`
}

// An Alert is a message about one problem. Until Lease, one run is sending it.
type Alert struct {
	Arrived bool      `json:"arrived,omitzero"`
	Lease   time.Time `json:"lease,omitzero"`

	Extra Extra `json:",embed"`
}

// A QueueRun is a queue run's note that it has begun its wait.
type QueueRun struct {
	ID      string    `json:"id"`
	URL     string    `json:"url,omitempty"`
	Started time.Time `json:"started"`
	// Ends is when it will have finished, if nothing stops it.
	Ends time.Time `json:"ends"`
	// Lost is when it was found to have been stopped.
	Lost time.Time `json:"lost,omitzero"`

	Extra Extra `json:",embed"`
}

const (
	// maxQueueRuns bounds the notes of a queue whose every run is stopped.
	maxQueueRuns = 10
	// maxObeyed is far more commands than are given in the 30 days that a run can be re-run.
	maxObeyed = 500
)

// AddQueueRun notes that a queue run begins to wait.
func (m *Meta) AddQueueRun(r QueueRun) { m.QueueRuns = appendLatest(m.QueueRuns, r, maxQueueRuns) }

// AddObeyed notes that a triage command has been dealt with.
func (m *Meta) AddObeyed(key string) { m.Obeyed = appendLatest(m.Obeyed, key, maxObeyed) }

// appendLatest returns the last limit entries of list and entry. It leaves list as
// it is, since older states share it.
func appendLatest[T any](list []T, entry T, limit int) []T {
	return slices.Concat(list[max(0, len(list)-limit+1):], []T{entry})
}

// Stamp rounds a time for the ledger, to the whole second.
func Stamp(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }
