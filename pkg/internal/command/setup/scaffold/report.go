package scaffold

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/command/setup"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/secret"
	"github.com/org/omni-publish/pkg/internal/source/livesite"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// describe says what was detected.
func (p *project) describe(out io.Writer, next preview.Preview) {
	switch {
	case !p.hasBlog():
		fmt.Fprintln(out, "No blog was found, so releases will be announced. If there is one, say where: --articles 'posts/**/*.md'.")
	case len(p.site.Entries) == 0:
		fmt.Fprintln(out, "No article was found yet.")
	default:
		fmt.Fprintf(out, "Found %s; a push to %s will publish.\n", phrase.Count(len(next.Articles), "article"), p.branch)
	}
	for _, blog := range p.site.Blogs() {
		fmt.Fprintf(out, "  %s: %s\n", blog.Generator, strings.Join(blog.Articles, ", "))
	}
	for _, u := range p.site.Unreached(p.site.Submodules()) {
		fmt.Fprintf(out, "  %s\n", u)
	}
	for _, section := range p.site.LeftOut() {
		fmt.Fprintf(out, "  %s.\n", preview.LeftOut(section))
	}
	if slices.ContainsFunc(p.samples, func(s setup.Sample) bool { return s.Found > 0 }) {
		p.describeSamples(out)
	} else if e := setup.Newest(p.site, func(e *site.Entry) bool { return e.URL != "" }); len(e) > 0 {
		fmt.Fprintf(out, "  %s is taken to be at %s\n", e[0].Path, e[0].URL)
	} else if len(p.site.Entries) > 0 && len(p.missing()) == 0 {
		fmt.Fprintln(out, "  No site was found. If the articles have one, set site-url, so that each copy points to it.")
	}
}

func (p *project) describeSamples(out io.Writer) {
	for _, s := range p.samples {
		if i := slices.IndexFunc(s.Findings, func(f livesite.Finding) bool { return f.Verdict == livesite.Found }); i >= 0 {
			fmt.Fprintf(out, "  %s is at %s\n", s.Entries[i].Path, s.Findings[i].Address())
		}
		switch {
		case s.Found == 0 || s.Foreseen():
		case s.Permalink != "":
			fmt.Fprintf(out, "  permalink: %s fits the %s found on the site.\n", s.Permalink, phrase.Count(s.Found, "article"))
		default:
			fmt.Fprintln(out, "  No permalink fits these articles, so each will be looked up on the site.")
		}
	}
}

// adviseOnKept prints the lines that a step lacks for the accounts that were asked for.
func (p *project) adviseOnKept(out io.Writer, r role, step workflow.Use) {
	general := needs(p.config, nil)
	for _, n := range p.needsOf(r) {
		passed := step.With[n.Input] + step.Env[n.Name] + step.File.Jobs[step.Job].Env[n.Name] + step.File.Env[n.Name]
		switch {
		case passed != "" || slices.Contains(general, n):
		case n.Input != "":
			fmt.Fprintf(out, "         add under with:  %s: %s\n", n.Input, n.expression())
		default:
			fmt.Fprintf(out, "         add under env:  %s: %s\n", n.Name, n.expression())
		}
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
	others := p.config.Platforms.Where(func(other *platform.Profile) bool {
		return other.Optional && !slices.ContainsFunc(p.accounts, func(a config.Account) bool { return a.Platform == other })
	})
	if len(others) > 0 {
		fmt.Fprintf(out, "  For %s, name all your accounts: omni-publish init --only %s,%s\n", phrase.List(others.Names(), "or"), p.accounts[0].Name, others[0].Name)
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
		steps = append(steps, "If you will use no social account, delete "+p.path(queueRole)+".")
	}
	steps = append(steps,
		"Add the secrets, commit these files and push.",
		fmt.Sprintf("Check it all: Actions > %s > Run workflow > doctor.", main))
	if i := slices.IndexFunc(p.accounts, func(a config.Account) bool { return a.Host() != "" }); i >= 0 {
		steps = append(steps, "Have your site serve the two things that doctor names for "+p.accounts[i].Platform.Title+".")
	}
	fmt.Fprintln(out, "\nNext")
	for i, step := range steps {
		fmt.Fprintf(out, "  %d. %s\n", i+1, step)
	}
}
