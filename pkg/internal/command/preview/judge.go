package preview

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
)

// judgeArticle reads the verdicts on an article's copies off the plan.
func (f *forecast) judgeArticle(a *Article, item ledger.Item) {
	for _, social := range []bool{false, true} { // An announcement follows its article.
		for i := range a.Copies {
			if c := &a.Copies[i]; c.Platform.Announces() == social {
				job, _ := f.plan.Tx.Job(ledger.JobID{Account: c.Account, Item: item.ID})
				url := a.PublishedURLs[c.Account]
				c.published = job.Exists() || url != "" && !f.recorded[url] // A copied file has another's URL.
				c.Verdict = f.verdict(a, *c, item, job)
			}
		}
	}
	if a.Action() != Leave {
		return
	}
	a.Skipped = plan.Withheld(a.Entry, f.Now)
	if a.Skipped == "" && !slices.ContainsFunc(a.Copies, func(c Copy) bool { return c.published }) {
		a.Skipped = "it is addressed to none of these accounts"
		if i := slices.IndexFunc(a.Copies, func(c Copy) bool { return c.Why != whyUnused }); i >= 0 {
			a.Skipped = a.Copies[i].Why
		}
	}
}

const (
	whyUnused    = "this account is not set up"
	whyPublished = "it is already published"
)

func (f *forecast) verdict(a *Article, c Copy, item ledger.Item, job ledger.Job) Verdict {
	withheld := plan.Withheld(a.Entry, f.Now)
	var v Verdict
	switch {
	case !slices.Contains(f.plan.Accounts, c.Account):
		return Verdict{Leave, whyUnused}
	case job.Held != "":
		return Verdict{Wait, "held: " + job.Held}
	case job.State == ledger.Unknown:
		return Verdict{Wait, "an earlier attempt is yet to be confirmed"}
	case job.State == ledger.Rejected:
		return cmp.Or(c.obstacle(), Verdict{Reject, job.Reason})
	case job.Blocked != "":
		return cmp.Or(c.obstacle(), Verdict{Wait, job.Blocked})
	case withheld != "" && !job.Waiting():
		return Verdict{Leave, cmp.Or(job.Reason, withheld)}
	case c.published && f.Ledger == nil:
		return cmp.Or(c.obstacle(), Verdict{Leave, whyPublished + "; any edit would be sent"})
	case job.Exists() && job.Waiting():
		v = Verdict{Update, "it has changed since it was sent"}
	case c.published:
		return Verdict{Leave, whyPublished}
	case job.State == ledger.Skipped:
		return Verdict{Leave, job.Reason}
	case c.Platform.Announces():
		v = f.announcementVerdict(a, c, item)
	case job.Draft:
		v = Verdict{SaveDraft, "drafts are uploaded"}
	default:
		v = Verdict{Create, "it is new"}
	}
	if account, _ := f.plan.Tx.Account(c.Account); v.Action != Leave && account.Health() == ledger.Paused {
		return Verdict{Wait, "the account is paused: " + account.Fault.Message}
	}
	return v
}

func (f *forecast) announcementVerdict(a *Article, c Copy, item ledger.Item) Verdict {
	var stuck, sending, published bool
	for _, other := range a.Copies {
		switch {
		case other.Platform.Announces():
		case other.published:
			published = true
		case other.Action == Create:
			sending = true
		case other.Action != Leave:
			stuck = true
		}
	}
	_, due := item.Pitch.Audience[c.Account]
	switch backlog := plan.Backlog(a.Entry, item, c.Account, f.Config.Since); {
	case published && item.Copy == "":
		return Verdict{Leave, ledger.ReasonAdopted}
	case backlog != "" && !due:
		return Verdict{Leave, backlog}
	case item.Unreadable != "":
		return c.obstacle()
	case !due:
		return Verdict{Leave, cmp.Or(f.plan.Silence(a.Entry, item), "it has had its announcements")}
	case item.Announced:
		return cmp.Or(c.obstacle(), Verdict{Announce, "it is out"})
	case stuck && !sending:
		return cmp.Or(c.obstacle(), Verdict{Wait, "the article has to be published first"})
	case c.Post.Link == "":
		return cmp.Or(c.obstacle(), Verdict{Announce, "once it is published, with that post's address added"})
	}
	return cmp.Or(c.obstacle(), Verdict{Announce, "once it is published"})
}

// obstacle returns the verdict that the copy's errors call for, if it has any.
func (c Copy) obstacle() Verdict {
	if i := slices.IndexFunc(c.problems, post.Problem.Rejects); i >= 0 {
		return Verdict{Reject, fmt.Sprintf("there is an error at line %d", c.problems[i].Line)}
	}
	if i := slices.IndexFunc(c.problems, isError); i >= 0 {
		return Verdict{Wait, clauseEnd.Split(c.problems[i].Message, 2)[0]}
	}
	return Verdict{}
}

// clauseEnd ends the cause with which a message opens.
var clauseEnd = regexp.MustCompile(`[,:;] `)
