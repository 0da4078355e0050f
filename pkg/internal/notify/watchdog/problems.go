// Package watchdog keeps the one issue that says what needs a person, and
// raises the same alarms on Telegram.
package watchdog

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/notify/why"
	"github.com/org/omni-publish/pkg/internal/secret"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// CommandPrefix begins a comment that answers the issue.
const CommandPrefix = "/omni-publish"

const (
	overdueAfter = 24 * time.Hour
	// expiryNotice leaves time for a holiday.
	expiryNotice = 21 * 24 * time.Hour
	// limitedRuns is how many runs in a row a rate limit may block unremarked.
	limitedRuns = 3
	// maxNamed bounds the jobs that one entry names.
	maxNamed = 5
	// maxEvidence keeps an error that quotes an article from making the issue too long to save.
	maxEvidence = 1000
)

// Sort is the kind of thing that is wrong.
type Sort string

// The sorts of problem.
const (
	Run       Sort = "run"
	Fault     Sort = "fault"
	Expiry    Sort = "expiry"
	DeepQueue Sort = "backlog"
	Overdue   Sort = "overdue"
	Blocked   Sort = "blocked"
	Held      Sort = "held"
	Rejected  Sort = "rejected"
	Lost      Sort = "lost"
	WriteBack Sort = "unsaved"
	Unreached Sort = "unreached"
	// LostLedger is for the ledger; Lost is for a queue run.
	LostLedger Sort = "ledger"
)

// A Problem is one entry of the issue. All of its text is plain.
type Problem struct {
	Sort Sort
	// Subject tells it from others of its sort, and does not change while it lasts.
	Subject              string
	Title, Evidence, Fix string
	// Commands are the comments that would settle it, less their prefix.
	Commands []string
	// Alert reports that it is worth a Telegram message.
	Alert bool
	// Code is why its job or file is stuck, if it is about one. Others are those that Fold has put under it.
	Code   ledger.Code
	Others []Problem
}

// Key identifies the problem from run to run.
func (p Problem) Key() string { return string(p.Sort) + " " + p.Subject }

func (p Problem) String() string {
	text := p.Title
	if p.Evidence != "" {
		text += ": " + strings.TrimRight(p.Evidence, ".")
	}
	if text += ". " + p.Fix; p.Sort != Fault && len(p.Commands) > 0 {
		text += " " + CommandPrefix + " " + strings.Join(p.Commands, ", or ")
	}
	return strings.TrimSpace(text)
}

// A Watch is the settings and the instant by which a ledger is judged.
type Watch struct {
	Now       time.Time
	Location  *time.Location
	Threshold int
	// Ref is where the ledger is kept.
	Ref string
}

// Problems returns what is wrong in the ledger, the most urgent first.
func (w Watch) Problems(s *ledger.State) []Problem {
	problems := w.loss(s)
	var queues []Problem // These mostly follow from the others.
	for _, account := range s.Accounts() {
		if !account.Retired {
			problems, queues = append(problems, w.health(account)...), append(queues, w.queue(s, account)...)
		}
	}
	problems = slices.Concat(problems, w.schedules(s), runs(s.Meta()), jobs(s), queues)
	for i := range problems {
		problems[i].Evidence = secret.Shorten(problems[i].Evidence, maxEvidence)
	}
	return problems
}

// FaultOf returns the entry for an account's fault.
func FaultOf(account string, f ledger.Fault) Problem {
	p := Problem{Sort: Fault, Subject: account + " " + string(f.Health), Title: fmt.Sprintf("%s is %s", account, f.Health), Evidence: f.Message, Fix: f.Fix, Alert: true}
	if f.Health == ledger.Paused {
		p.Commands = []string{"resume " + account, "skip " + account}
	} else if p.Fix == "" {
		p.Fix = "Its posts wait, and the next run tries again."
	}
	return p
}

func (w Watch) health(a ledger.Account) (problems []Problem) {
	if h := a.Fault.Health; h != "" && (h != ledger.Limited || a.Streak >= limitedRuns) {
		problems = append(problems, FaultOf(a.Name, a.Fault))
	}
	if c := a.Credential; !c.Expires.IsZero() && c.Expires.Sub(w.Now) < expiryNotice && a.Fault.Health != ledger.Paused {
		p := Problem{
			Sort: Expiry, Subject: a.Name, Title: fmt.Sprintf("%s's token runs out by %s", a.Name, c.Expires.Format(time.DateOnly)),
			Fix: "Set state-key, so that the token is refreshed every week, or put a new token in the secret.",
		}
		switch {
		case c.ByHand:
			p.Fix = "It cannot be refreshed, and ends sooner if it was made before it was first used here. Put a new token in the secret."
		case a.Pause.On():
			p.Fix = "It is not refreshed during a pause. Resume the account for a run, or put a new token in the secret."
		case c.Sealed != "":
			p.Fix = "It has not been refreshed lately. Check that a scheduled run has this account and state-key, or put a new token in the secret."
		}
		problems = append(problems, p)
	}
	return problems
}

func (w Watch) queue(s *ledger.State, a ledger.Account) (problems []Problem) {
	// What piles up during a pause is meant to, and afterwards the runs get a day to start on it.
	if a.Pause.On() || w.Now.Sub(a.Pause.At) <= overdueAfter {
		return nil
	}
	agenda := plan.AgendaOf(s, a.Name, w.Now, w.Location)
	if depth := agenda.Pile(); depth > w.Threshold {
		problems = append(problems, Problem{
			Sort: DeepQueue, Subject: a.Name, Title: fmt.Sprintf("%s has %d jobs waiting, more than the queue-threshold of %d", a.Name, depth, w.Threshold),
			Fix: "Check that a scheduled run has this account's secret and gets to its end. If it is only a busy spell, raise daily-limit or queue-threshold; for a backlog, set backlog-per-day.",
		})
		if a.Health() == ledger.Paused || a.Health() == ledger.Failing {
			problems[0].Fix = "They start to go once the account works again."
		}
	}
	var overdue, blocked []ledger.Job
	for job := range s.JobsOn(a.Name) {
		if !job.Waiting() && !job.Blocked() {
			continue
		}
		item, _ := s.Item(job.ID.Item)
		if code := job.Turn().Blocked.Code; code == ledger.Obstacle || code == ledger.PageMissing && !item.Page.Deploying(w.Now) {
			blocked = append(blocked, job)
		} else if due := agenda.Decide(item, job).Due; !due.IsZero() && w.Now.Sub(due) > overdueAfter {
			overdue = append(overdue, job)
		}
	}
	if len(overdue) > 0 {
		problems = append(problems, Problem{
			Sort: Overdue, Subject: a.Name, Title: fmt.Sprintf("%s has %s overdue by more than 24 hours", a.Name, phrase.Count(len(overdue), "job")), Evidence: list(overdue),
			Fix:      "Check that a scheduled run has this account's secret. GitHub turns a schedule off after 60 days without activity. If you have stopped using the account, retire it:",
			Commands: []string{"skip " + a.Name},
		})
	}
	if len(blocked) > 0 {
		problems = append(problems, Problem{Sort: Blocked, Subject: a.Name, Title: fmt.Sprintf("%s has %s that cannot go yet", a.Name, phrase.Count(len(blocked), "article")), Evidence: list(blocked)})
	}
	return problems
}

// list names the first few jobs, and the first thing that one of them waits for.
func list(jobs []ledger.Job) string {
	var names []string
	for _, job := range jobs[:min(len(jobs), maxNamed)] {
		names = append(names, job.ID.String())
	}
	text := strings.Join(names, ", ")
	if len(jobs) > maxNamed {
		text += fmt.Sprintf(" and %d more", len(jobs)-maxNamed)
	}
	if i := slices.IndexFunc(jobs, ledger.Job.Blocked); i >= 0 {
		text += ": " + why.Text(jobs[i].Turn().Blocked)
	}
	return text
}

func runs(m ledger.Meta) (problems []Problem) {
	for _, s := range slices.Backward(m.QueueRuns) {
		if !s.Lost.IsZero() {
			problems = append(problems, Problem{
				Sort: Lost, Title: "A queue run was cancelled or timed out before it finished",
				Evidence: strings.TrimSpace("it began its wait at " + stamp(s.Started) + " " + s.URL),
				Fix:      "Nothing is lost: the next run sends what it did not. If this repeats, raise the job's timeout-minutes or lower max-delay.",
			})
			break
		}
	}
	for _, u := range m.Unreached {
		problems = append(problems, Problem{Sort: Unreached, Subject: u.Path, Title: u.Path + " is not published", Evidence: u.Why, Fix: u.Fix})
	}
	if m.Unwritten != "" {
		problems = append(problems, Unwritten(m.Unwritten))
	}
	return problems
}

// FailedRun returns the entry for a run that ended in that error.
func FailedRun(cause string) Problem {
	return Problem{Sort: Run, Title: "The last run failed", Evidence: cause, Fix: "Its log has the details."}
}

// Unwritten returns the entry for a write-back that failed.
func Unwritten(cause string) Problem {
	return Problem{Sort: WriteBack, Title: "The URLs could not be written back", Evidence: cause, Fix: "The ledger has them, so nothing is posted twice. Each run tries again."}
}

func jobs(s *ledger.State) []Problem {
	var held, rejected []Problem
	for item := range s.Items() {
		explained := false
		for job := range s.JobsOf(item.ID) {
			id := job.ID.String()
			if job.Held() {
				held = append(held, hold(item, job))
			} else if job.State() == ledger.Rejected {
				explained = true
				fix := "It is sent again once you edit it. Or send it as it is, or leave it:"
				if job.Operation().Retracts() {
					fix = "The post is as it was. Once the cause is mended, try again; or leave it so:"
				} else if job.Exists() {
					fix = "Only the edit is turned down, and the next one is tried afresh. Or try this one again, or drop it:"
				}
				rejected = append(rejected, Problem{
					Sort: Rejected, Subject: id, Title: fmt.Sprintf("%s (%s) is rejected", id, item.Label()), Evidence: why.Text(job.Standing().Reason),
					Fix: fix, Code: job.Standing().Reason.Code,
					Commands: []string{"retry " + id, "skip " + id},
				})
			}
		}
		if item.Unreadable != "" && !explained && !inBacklog(s, item) {
			path, _, _ := strings.Cut(item.Source, "#")
			rejected = append(rejected, Problem{Sort: Rejected, Subject: item.ID, Title: path + " has an error", Evidence: item.Unreadable, Fix: "Correct the file.", Code: ledger.HasError})
		}
	}
	return append(held, rejected...)
}

// hold returns the entry for a held job, with the ways to settle its kind of hold.
func hold(item ledger.Item, job ledger.Job) Problem {
	id, reason := job.ID.String(), job.Turn().Held
	p := Problem{
		Sort: Held, Subject: id, Title: fmt.Sprintf("%s (%s) is held", id, item.Label()), Evidence: why.Text(reason), Alert: true,
		Code:     reason.Code,
		Commands: []string{"retry " + id, "skip " + id},
	}
	switch reason.Code {
	case ledger.EditedThere:
		p.Fix = "To keep the platform's edit, make the same change in the file: the update goes by itself once those parts agree. " +
			"When the file has all that you want, retry sends it as it is; remote-edits: overwrite never asks. To leave the post as it is and drop this update, skip:"
	case ledger.Copy:
		p.Fix = "If it is a stray copy, delete the file. If you are writing a new article from it, it goes once it is rewritten. Otherwise say that it should be sent, or left:"
	default:
		if p.Fix = "Nothing is sent until it is settled."; reason.Code == ledger.Unverifiable {
			p.Fix = "The platform cannot be read, so it is not sent again unless you ask."
		} else if job.InDoubt() {
			p.Fix = "Each run looks again, and may settle it without you."
		}
		p.Fix += " Look at the account, then say whether the post is there, should be sent, or should be left:"
		p.Commands = slices.Insert(p.Commands, 0, "published "+id+" URL")
	}
	return p
}

// inBacklog reports that an article would go nowhere even if it could be read.
func inBacklog(s *ledger.State, item ledger.Item) bool {
	for job := range s.JobsOf(item.ID) {
		if account, _ := s.Account(job.ID.Account); account.Role == ledger.Articles {
			return true // It would have been rejected there.
		}
	}
	return len(item.BacklogOn) > 0
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") + " UTC" }
