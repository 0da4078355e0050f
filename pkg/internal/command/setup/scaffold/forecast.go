package scaffold

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/command/setup"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// mostListed is how many articles of one sort are named.
const mostListed = 5

// forecast says what publish would do next.
func (p *project) forecast(out io.Writer, next preview.Preview, now time.Time) {
	var sent, stuck, flawed []string
	var withheld, left int
	findable := slices.ContainsFunc(p.samples, func(s setup.Sample) bool { return s.Found > 0 })
	for _, a := range next.Ranked() {
		_, held := plan.Withheld(a.Entry, now)
		switch action := a.Action(); {
		case action == plan.Wait && findable && a.Unaddressed():
			sent = append(sent, a.Path)
		case action == plan.Reject || action == plan.Wait:
			stuck = append(stuck, obstacle(a))
		case action != plan.Leave:
			sent = append(sent, a.Path)
		case held:
			withheld++
		default:
			if left++; slices.ContainsFunc(a.Entry.Problems, post.Problem.Rejects) {
				flawed = append(flawed, obstacle(a))
			}
		}
	}
	if next.IsFirstRun() {
		fmt.Fprintln(out, "\nThe first run")
	} else {
		fmt.Fprintln(out, "\nThe next run")
	}
	if len(sent)+len(stuck) == 0 {
		fmt.Fprintln(out, "  posts nothing")
	}
	if len(sent) > 0 {
		pace := "all at once"
		if p.config.DailyLimit != 0 {
			pace = fmt.Sprintf("at most %d a day on each account", p.config.DailyLimit)
		}
		fmt.Fprintf(out, "  posts %s, %s, unless the account has it already\n", phrase.Count(len(sent), "article"), pace)
		list(out, sent)
	}
	if len(stuck) > 0 {
		fmt.Fprintf(out, "  has %s that cannot go to every account\n", phrase.Count(len(stuck), "article"))
		list(out, stuck)
	}
	if left > 0 {
		fmt.Fprintf(out, "  leaves %s alone as already out, and links those that an account has; `since: all` posts the rest\n", phrase.Count(left, "article"))
	}
	if len(flawed) > 0 {
		fmt.Fprintf(out, "  finds an error in %d of those; correct it before a new article has it too\n", len(flawed))
		list(out, flawed[:1])
	}
	if withheld > 0 {
		fmt.Fprintf(out, "  skips %s: drafts, opted out or dated in the future\n", phrase.Count(withheld, "article"))
	}
}

func obstacle(a preview.Article) string {
	i := slices.IndexFunc(a.Problems, func(p post.Problem) bool { return p.Severity == post.Error })
	if i < 0 {
		return a.Path + ": " + a.Outcomes()[0].Why
	}
	return fmt.Sprintf("%s:%d: %s", a.Path, a.Problems[i].Line, a.Problems[i].Message)
}

func list(out io.Writer, lines []string) {
	for _, line := range lines[:min(len(lines), mostListed)] {
		fmt.Fprintf(out, "    %s\n", line)
	}
	if len(lines) > mostListed {
		fmt.Fprintf(out, "    and %d more\n", len(lines)-mostListed)
	}
}
