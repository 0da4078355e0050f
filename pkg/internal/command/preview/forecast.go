package preview

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"slices"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/notify/why"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A forecast is publish's own plan, made on a scratch copy of the ledger as if
// these files were the tip of the branch.
type forecast struct {
	Input
	accounts []config.Account
	plan     plan.Plan
}

func newForecast(in Input, accounts []config.Account) *forecast {
	tx := cmp.Or(in.Ledger, ledger.NewState()).Edit()
	f := &forecast{Input: in, accounts: accounts}
	f.plan = plan.Plan{Tx: tx, Config: in.Config, Now: in.Now, View: asTip(in.Site, tx.State, in.Config.QueueFile)}
	hasRun := len(tx.Accounts()) > 0
	for _, account := range accounts {
		record, known := tx.Account(account.Name)
		if _, configured := in.Config.Account(account.Name); !configured && hasRun && (!known || record.Retired) {
			continue
		}
		record = plan.Enter(tx.State, account.Name, account.Platform)
		in.recall(tx, &record)
		tx.PutAccount(record)
		f.plan.Accounts = append(f.plan.Accounts, account.Name)
	}
	return f
}

// asTip returns a view in which the branch has the same files as the checkout.
func asTip(s *site.Site, state *ledger.State, queueFile string) *checkout.View {
	files := map[string]string{}
	for item := range state.Items() {
		if _, err := fs.Stat(s.Files(), item.Source); err == nil {
			files[item.Source] = item.Digest
		}
	}
	for _, account := range state.Accounts() {
		for path, blob := range state.Baseline(account.Name) {
			if _, err := fs.Stat(s.Files(), path); err == nil {
				files[path] = blob
			}
		}
	}
	for _, e := range s.Entries {
		files[e.Path] = e.Blob
	}
	return checkout.Checkout{Files: s.Files(), Site: s}.AsTip(files, queueFile)
}

// judge gives every copy its verdict, and returns the lines of the queue file.
func (f *forecast) judge(articles []Article) (lines []Article) {
	byPath := map[string]*Article{}
	for i := range articles {
		byPath[articles[i].Path] = &articles[i]
	}
	f.plan.Render = func(e *site.Entry, target render.Target) (post.Post, []post.Problem) {
		copies := byPath[e.Path].Copies
		c := copies[slices.IndexFunc(copies, func(c Copy) bool { return c.Account == target.Account })]
		return c.Post, c.problems
	}
	f.plan.Articles()
	queued := f.plan.QueueFile()
	outlook := f.plan.Outlook()
	for item := range f.plan.Tx.Items() {
		if a := byPath[item.Source]; a != nil && item.Kind == ledger.Article {
			f.judgeArticle(a, item, outlook)
		}
	}
	for _, line := range queued {
		lines = append(lines, f.line(line, outlook))
	}
	// Some warnings take the ledger to see, such as that a post cannot be corrected.
	for _, finding := range f.plan.Findings {
		a := byPath[finding.Path]
		if i, found := slices.BinarySearchFunc(lines, finding.Line, func(l Article, n int) int { return l.Line - n }); found && lines[i].Path == finding.Path {
			a = &lines[i]
		}
		if a != nil && !isError(finding.Problem) && !slices.ContainsFunc(a.Problems, func(p post.Problem) bool { return p.Message == finding.Message }) {
			a.addProblems([]post.Problem{finding.Problem})
		}
	}
	return lines
}

const noAccount = "it is addressed to none of these accounts"

// judgeArticle gives each of an article's copies its verdict, from the plan's outlook.
func (f *forecast) judgeArticle(a *Article, item ledger.Item, outlook plan.Outlook) {
	var targets []render.Target
	for _, c := range a.Copies {
		targets = append(targets, render.Target{Account: c.Account, Platform: c.Platform})
	}
	published := false
	decisions := outlook.Article(a.Entry, item, targets)
	for i, d := range decisions {
		c := &a.Copies[i]
		c.Verdict, c.unused = f.verdict(*c, d), d.Reason.Code == plan.AccountUnused
		c.foreseeMail(d)
		f.follow(c, item, a.PublishedURLs[c.Account], outlook)
		published = published || outlook.Published(a.Entry, d.Job) && c.Platform.TakesCopies()
	}
	adopted := published && item.FirstURL == ""
	stuck := a.Action() <= plan.Wait && !item.Announced && item.Ahead == "" && !slices.ContainsFunc(a.Copies, func(c Copy) bool { return c.Action == plan.Create })
	if !item.Announcement.Manual || adopted || stuck {
		a.Drafts = nil
	}
	used := slices.IndexFunc(decisions, func(d plan.Decision) bool { return d.Reason.Code != plan.AccountUnused })
	switch reason, withheld := plan.Withheld(a.Entry, f.Now); {
	case a.Action() != plan.Leave:
	case withheld:
		a.Skipped = why.Text(reason)
	case published:
	case used < 0:
		a.Skipped = noAccount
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
	case code == plan.AlreadyPublished && f.Ledger == nil && !c.Platform.SendOnly():
		v.Why += "; any edit would be sent"
	case code == plan.AccountPaused, code == plan.PausedByHand, d.Action == plan.Leave:
		return v
	case d.Action == plan.Remove:
		return c.removal()
	case d.Action == plan.Restore:
		return Verdict{plan.Restore, "it no longer has retract: true, so it is made public again"}
	case d.Action == plan.Update && c.Platform.Announces():
		v.Why = "its wording has been corrected"
	case d.Action == plan.Announce && d.Item.Kind == ledger.Reshare:
		v.Why = "its date under reshare has come" + f.unlessSent()
	case d.Action == plan.Announce && d.Item.Kind == ledger.Reply:
		v.Why = "the rest of its thread has yet to go"
	case code == plan.AfterArticle && c.Post.Link == "":
		v.Why += ", with that post's address added"
	case code != plan.AfterArticle && d.Action.Sends():
		v.Why = occasions[d.Action]
	}
	return cmp.Or(c.obstacle(), v)
}

// foreseeMail adds whether mail would go, to a copy that is published now or once its wait is over.
func (c *Copy) foreseeMail(d plan.Decision) {
	mail := d.Mail()
	if coming := c.Action == plan.Create || d.Action == plan.Wait && !d.Job.InDoubt() || d.Reason.Code == ledger.Future; !coming || mail.Code == "" {
		return
	}
	if c.Why += "; "; c.Action != plan.Create {
		c.Why += "when it is published, "
	}
	if c.Why += why.Text(mail); mail.Code == ledger.Mails {
		c.MailedTo = mail.Detail
	}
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
