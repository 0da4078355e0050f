package scaffold

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/command/setup"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/secret"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/plural"
)

// mostListed is how many articles of one sort are named.
const mostListed = 5

// forecast says what publish would do with an empty ledger.
func (p *project) forecast(out io.Writer, now time.Time) {
	var sent, stuck, flawed []string
	var withheld, left int
	for _, a := range p.preview(now).Ranked() {
		_, held := plan.Withheld(a.Entry, now)
		switch action := a.Action(); {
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
	fmt.Fprintln(out, "\nThe first run")
	if len(sent)+len(stuck) == 0 {
		fmt.Fprintln(out, "  posts nothing")
	}
	if len(sent) > 0 {
		pace := "all at once"
		if p.config.DailyLimit != 0 {
			pace = fmt.Sprintf("at most %d a day on each account", p.config.DailyLimit)
		}
		fmt.Fprintf(out, "  posts %s, %s, unless the account has it already\n", plural.Count(len(sent), "article"), pace)
		list(out, sent)
	}
	if len(stuck) > 0 {
		fmt.Fprintf(out, "  has %s that cannot go to every account\n", plural.Count(len(stuck), "article"))
		list(out, stuck)
	}
	if left > 0 {
		fmt.Fprintf(out, "  leaves %s alone as already out, and links those that an account has; `since: all` posts the rest\n", plural.Count(left, "article"))
	}
	if len(flawed) > 0 {
		fmt.Fprintf(out, "  finds an error in %d of those; correct it before a new article has it too\n", len(flawed))
		list(out, flawed[:1])
	}
	if withheld > 0 {
		fmt.Fprintf(out, "  skips %s: drafts, opted out or dated in the future\n", plural.Count(withheld, "article"))
	}
}

func (p *project) preview(now time.Time) preview.Preview {
	c := *p.config
	c.Only = nil
	for _, a := range p.accounts {
		c.Only = append(c.Only, a.Name)
	}
	// Only GitHub knows whether images can be linked from the repository.
	c.Render.RawURL = func() string { return "https://raw.githubusercontent.com/" }
	return preview.Build(preview.Input{Config: &c, Site: p.site, Ledger: ledger.NewState(), Now: now})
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

// describe says what was detected.
func (p *project) describe(out io.Writer) {
	switch {
	case !p.hasBlog():
		fmt.Fprintln(out, "No blog was found, so releases will be announced. If there is one, say where: --articles 'posts/**/*.md'.")
	case len(p.site.Entries) == 0:
		fmt.Fprintln(out, "No article was found yet.")
	default:
		fmt.Fprintf(out, "Found %s; a push to %s will publish.\n", plural.Count(len(p.site.Entries), "article"), p.branch)
	}
	for _, blog := range p.site.Blogs() {
		fmt.Fprintf(out, "  %s: %s\n", blog.Generator, strings.Join(blog.Articles, ", "))
	}
	if e := setup.Newest(p.site, func(e *site.Entry) bool { return e.URL != "" }); len(e) > 0 {
		fmt.Fprintf(out, "  %s is taken to be at %s\n", e[0].Path, e[0].URL)
	} else if len(p.site.Entries) > 0 && len(p.missing()) == 0 {
		fmt.Fprintln(out, "  No site was found. If the articles have one, set site-url and permalink, so that each copy points to it.")
	}
}

// advise lists what only the user can do.
func (p *project) advise(out io.Writer) {
	fmt.Fprintln(out, "\nSecrets and variables")
	fmt.Fprintln(out, "  Add those of the accounts that you want, under Settings > Secrets and variables > Actions.")
	for _, n := range needs(p.config, p.accounts) {
		sort, help := "variable", n.help
		if n.secret {
			sort = "secret"
		}
		if n.Input == stateKey {
			help = "Seals renewed tokens. Unless you have one already, use this fresh key: " + secret.NewKey()
		}
		fmt.Fprintf(out, "  %s (%s)\n    %s\n", n.Name, sort, help)
	}

	var steps []string
	if missing := p.missing(); len(missing) > 0 {
		steps = append(steps, fmt.Sprintf("Fill in %s in %s. No article goes out until its own address is known.", strings.Join(missing, " and "), p.config.File))
	}
	main := "Announce releases"
	if p.hasBlog() {
		main = "Publish articles"
		steps = append(steps, "Try it against stand-ins, with no secret: omni-publish rehearse .")
	}
	if slices.Contains(p.roles(), queueRole) {
		steps = append(steps, "If you will use no social account, delete "+queueRole.path()+".")
	}
	steps = append(steps,
		"Add the secrets, commit these files and push.",
		fmt.Sprintf("Check it all: Actions > %s > Run workflow > doctor.", main))
	fmt.Fprintln(out, "\nNext")
	for i, step := range steps {
		fmt.Fprintf(out, "  %d. %s\n", i+1, step)
	}
}
