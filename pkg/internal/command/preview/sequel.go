package preview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/notify/why"
)

// A Reshare is one of the dates on which something is announced again.
type Reshare struct {
	At time.Time
	Verdict
}

// A Change is something that is to be done to a post that is out: Update, Remove or Restore.
type Change struct {
	Action plan.Action
	// URL is empty if it is not known. Part counts from 1.
	URL  string
	Part int
}

// Explain puts one of the copy's changes into words.
func (c Copy) Explain(change Change) string {
	subject := cmp.Or(change.URL, "the post")
	switch {
	case change.Action == plan.Remove:
		return subject + " is " + c.takenBack()
	case change.Action == plan.Restore:
		return subject + " is made public again"
	case len(c.Parts) > 1:
		return fmt.Sprintf("%s is corrected to read as part %d does", subject, change.Part)
	}
	return subject + " is corrected to read as shown"
}

// takenBack says what a retraction does on the copy's platform.
func (c Copy) takenBack() string {
	if c.Platform.Announces() && c.Platform.Announcements.Permanent {
		return "yours to delete, since " + c.Platform.Title + " lets no program do so"
	} else if c.Platform.Announces() {
		return "deleted for good"
	}
	return cmp.Or(c.Platform.Articles.Retracted, "taken down")
}

// Speaks reports an announcement that is to go out, now or on a later date, or to be corrected.
func (c Copy) Speaks() bool {
	return len(c.Parts) > 0 && c.Action != plan.Reject && (c.Action == plan.Announce || c.Action == plan.Update || c.resharing())
}

func (c Copy) resharing() bool {
	return slices.ContainsFunc(c.Reshares, func(r Reshare) bool { return r.Action != plan.Leave })
}

// follow adds what is to happen after the copy's first post, and lets that speak for
// the copy if it has nothing else to do. named is the address that the file has for the post.
func (f *forecast) follow(c *Copy, item ledger.Item, named string, outlook plan.Outlook) {
	if c.unused {
		return
	}
	sequel, part := Verdict{Action: plan.Leave}, 0
	for _, member := range f.plan.Tx.Family(item) {
		if part++; member.Kind != ledger.Reply {
			part = 1
		}
		d := outlook.Job(member, c.Account)
		if d.Job.Exists() && d.Job.Waiting() && (c.Platform.Announces() || d.Job.Operation().Retracts()) {
			c.Changes = append(c.Changes, Change{changes[d.Job.Operation()], d.Job.Post().Remote.URL, part})
		}
		if later := d.Due.After(f.Now) && !d.Job.Exists(); member.Parent != "" && d.Action < sequel.Action && !later && !d.Job.AwaitsPart() {
			sequel = f.verdict(*c, d)
		}
	}
	for _, at := range c.social.Reshare {
		c.Reshares = append(c.Reshares, Reshare{at, f.reshare(*c, item, at, outlook)})
	}
	switch {
	case c.Action != plan.Leave:
	case sequel.Action != plan.Leave:
		c.Verdict = sequel
	case c.social.Retract:
		f.retractUnrecorded(c, item, named)
	case c.resharing():
		c.Verdict = cmp.Or(c.obstacle(), c.Verdict)
	}
}

var changes = map[ledger.Operation]plan.Action{ledger.Update: plan.Update, ledger.Remove: plan.Remove, ledger.Restore: plan.Restore}

// retractUnrecorded is for a retraction that the ledger has nothing to do for, or cannot speak of.
func (f *forecast) retractUnrecorded(c *Copy, item ledger.Item, named string) {
	job, _ := f.plan.Tx.Job(ledger.JobID{Account: c.Account, Item: item.ID})
	switch {
	case job.Exists():
	case named != "":
		c.Verdict, c.Changes = c.removal(), []Change{{plan.Remove, named, 1}}
	case f.Ledger == nil && f.past() != neverRun:
		c.Why = "retract: true: any post that omni-publish has made here is " + c.takenBack()
	default:
		c.Why = why.Text(ledger.Reason{Code: ledger.Retracted})
	}
}

func (c Copy) removal() Verdict {
	return Verdict{plan.Remove, "retract: true takes it back: it is " + c.takenBack()}
}

// reshare says what becomes of one date.
func (f *forecast) reshare(c Copy, item ledger.Item, at time.Time, outlook plan.Outlook) Verdict {
	i := slices.IndexFunc(item.Reshares, func(id string) bool { return strings.HasSuffix(id, at.Format(time.DateOnly)) })
	if i < 0 && at.After(f.Now) {
		return Verdict{plan.Leave, "not while the article goes nowhere"}
	} else if i < 0 {
		return Verdict{plan.Leave, why.Text(ledger.Reason{Code: ledger.DatePassed})}
	}
	again, _ := f.plan.Tx.Item(item.Reshares[i])
	switch d := outlook.Job(again, c.Account); {
	case d.Job.Exists():
		return Verdict{plan.Leave, "it has gone out"}
	case c.social.Retract:
		return Verdict{plan.Leave, why.Text(ledger.Reason{Code: ledger.Retracted})}
	case d.Action == plan.Wait && d.Reason.Code == plan.Scheduled:
		return Verdict{plan.Announce, "when that date comes"}
	case d.Action == plan.Announce:
		return Verdict{plan.Announce, "it is due" + f.unlessSent()}
	default:
		return Verdict{d.Action, why.Text(d.Reason)}
	}
}

// unlessSent is for a post that leaves no mark in its file.
func (f *forecast) unlessSent() string {
	if f.Ledger == nil && f.past() != neverRun {
		return ", unless it has gone out"
	}
	return ""
}
