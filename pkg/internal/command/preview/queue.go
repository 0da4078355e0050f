package preview

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/notify/why"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// maxTitle is how much of a line's text names it.
const maxTitle = 60

// Name is the article's path, or a queue line's file:line.
func (a Article) Name() string {
	if a.Line == 0 {
		return a.Path
	}
	return fmt.Sprintf("%s:%d", a.Path, a.Line)
}

// line previews a line of the queue file as an article that only social accounts get.
func (f *forecast) line(line plan.Queued, outlook plan.Outlook) Article {
	a := Article{Entry: &site.Entry{Path: f.Config.QueueFile}, Line: line.Number, id: line.ID}
	if line.Err != nil {
		a.faulty, a.Problems = true, []post.Problem{{Line: line.Number, Severity: post.Error, Message: line.Err.Error()}}
		return a
	}
	a.Title, a.Date = plain.Shorten(plain.OneLine(line.Text), maxTitle), line.At
	item, _ := f.plan.Tx.Item(line.Item)
	voice := plan.LineVoice(f.Site, a.Path, line.Line, f.Config.Platforms, f.Config.Render)
	var problems []post.Problem
	for _, account := range f.accounts {
		if !account.Platform.Announces() || line.Accounts != nil && !slices.Contains(line.Accounts, account.Name) {
			continue
		}
		c := Copy{Account: account.Name, Platform: account.Platform}
		f.announce(&c, voice, account, line.For(account.Name, account.Platform.Name), "")
		d := outlook.Job(item, account.Name)
		c.Verdict, c.unused = f.lineVerdict(c, line, d), d.Reason.Code == plan.AccountUnused
		if f.follow(&c, item, "", outlook); c.Action != plan.Leave || c.Speaks() {
			problems = append(problems, c.problems...) // What has gone out is past mending.
		}
		a.Copies = append(a.Copies, c)
	}
	if len(problems) > 0 || a.Action() != plan.Leave {
		problems = append(problems, voice.Problems...)
	}
	for _, warning := range line.Warnings {
		problems = append(problems, post.Problem{Line: line.Number, Severity: post.Warning, Message: warning})
	}
	if a.addProblems(problems); len(a.Copies) == 0 {
		a.Skipped = noAccount
	} else if a.Action() == plan.Leave {
		a.Skipped = a.Copies[0].Why
	}
	return a
}

func (f *forecast) lineVerdict(c Copy, line plan.Queued, d plan.Decision) Verdict {
	switch {
	case d.Reason.Code == plan.Scheduled:
		return cmp.Or(c.obstacle(), Verdict{plan.Announce, why.Text(d.Reason)})
	case d.Action == plan.Announce:
		return cmp.Or(c.obstacle(), Verdict{plan.Announce, "in its turn: " + why.Text(ledger.Reason{Code: plan.OnePerRun})})
	case d.Action != plan.Leave || d.Reason.Code != "":
		return f.verdict(c, d)
	case d.Job.Exists():
		return Verdict{plan.Leave, "it has gone out"}
	case line.Posted:
		return Verdict{plan.Leave, why.Text(ledger.Reason{Code: ledger.LinePosted})}
	case plan.TooOld(line.At, f.Now):
		return Verdict{plan.Leave, why.Text(ledger.Reason{Code: ledger.TooOldToAnnounce})}
	}
	return Verdict{plan.Leave, "it went out before this account was added"}
}
