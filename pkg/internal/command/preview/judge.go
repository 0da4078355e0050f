package preview

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/notify/why"
)

// judgeArticle gives each of an article's copies its verdict, from the plan's outlook.
func (f *forecast) judgeArticle(a *Article, item ledger.Item, outlook plan.Outlook) {
	var targets []render.Target
	for _, c := range a.Copies {
		targets = append(targets, render.Target{Account: c.Account, Platform: c.Platform})
	}
	published := false
	decisions := outlook.Article(a.Entry, item, targets)
	for i, d := range decisions {
		a.Copies[i].Verdict = f.verdict(a.Copies[i], d)
		published = published || outlook.Published(a.Entry, d.Job)
	}
	used := slices.IndexFunc(decisions, func(d plan.Decision) bool { return d.Reason.Code != plan.AccountUnused })
	switch reason, withheld := plan.Withheld(a.Entry, f.Now); {
	case a.Action() != plan.Leave:
	case withheld:
		a.Skipped = why.Text(reason)
	case published:
	case used < 0:
		a.Skipped = "it is addressed to none of these accounts"
	default:
		code := decisions[used].Reason.Code
		a.Skipped, a.backlog = a.Copies[used].Why, code == ledger.Backlog || code == ledger.OldBacklog
	}
}

// verdict puts a decision into words. The copy has been rendered, so where an
// error of its own is what stops it, or would, that is named.
func (f *forecast) verdict(c Copy, d plan.Decision) Verdict {
	v := Verdict{d.Action, why.Text(d.Reason)}
	switch code := d.Reason.Code; {
	case d.Action == plan.Hold:
		return Verdict{plan.Wait, "held: " + v.Why}
	case code == plan.Unconfirmed:
		return Verdict{plan.Wait, "an earlier attempt is yet to be confirmed"}
	case code == plan.AlreadyPublished && f.Ledger == nil:
		v.Why += "; any edit would be sent"
	case code == plan.AccountPaused, d.Action == plan.Leave:
		return v
	case code == plan.AfterArticle && c.Post.Link == "":
		v.Why += ", with that post's address added"
	case code != plan.AfterArticle && d.Action.Sends():
		v.Why = occasions[d.Action]
	}
	return cmp.Or(c.obstacle(), v)
}

var occasions = map[plan.Action]string{
	plan.Create: "it is new", plan.Update: "it has changed since it was sent", plan.SaveDraft: "drafts are uploaded", plan.Announce: "it is out",
}

// obstacle returns the verdict that the copy's errors call for, if it has any.
func (c Copy) obstacle() Verdict {
	if i := slices.IndexFunc(c.problems, post.Problem.Rejects); i >= 0 {
		return Verdict{plan.Reject, fmt.Sprintf("there is an error at line %d", c.problems[i].Line)}
	}
	if i := slices.IndexFunc(c.problems, isError); i >= 0 {
		return Verdict{plan.Wait, clauseEnd.Split(c.problems[i].Message, 2)[0]}
	}
	return Verdict{}
}

// clauseEnd ends the cause with which a message opens.
var clauseEnd = regexp.MustCompile(`[,:;] `)
