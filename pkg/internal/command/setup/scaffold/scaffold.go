// Package scaffold is the init command: it writes a repository's config file
// and workflows, and says what is left to do.
package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/command/setup"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/locate"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/secret"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/livesite"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// Init sets one repository up.
type Init struct {
	Root      *os.Root
	Platforms platform.List
	// Given holds the flags, by name. The environment does not count, since the
	// workflows will not have it.
	Given map[string]string
	// Branch is the repository's default branch, if that is known.
	Branch string
	// Workflows is the folder that the forge reads; by default, GitHub's.
	Workflows string
	// Origin is the author's site, or nil if it is not to be asked.
	Origin livesite.Origin
	// Ledger and Start are as for a preview.
	Ledger *ledger.State
	Start  checkout.Start
	Now    time.Time
	Out    io.Writer
}

// A project is the repository as its workflows will find it.
type project struct {
	files  fs.FS
	config *config.Config
	// saved are the flags that go into a new config file.
	saved    map[string]string
	site     *site.Site
	accounts []config.Account
	branch   string
	// workflows is their folder.
	workflows string
	// samples are what the site says of each of its Blogs.
	samples []setup.Sample
}

// Run writes the files that the repository lacks.
func (i Init) Run(ctx context.Context) error {
	flags, err := i.load(i.Given)
	if err != nil {
		return err
	}
	// To name a companion is to turn it on, and to ask for its host.
	for _, name := range slices.Clone(flags.Only) {
		if p, _ := i.Platforms.Named(name); p != nil && p.Companion != nil {
			i.Given = maps.Clone(i.Given)
			i.Given[name], flags.Only = "true", append(flags.Only, p.Companion.Host.Name)
		}
	}
	p, err := i.examine(flags)
	if err != nil {
		return err
	}
	if err := i.infer(ctx, p); err != nil {
		return err
	}
	text := p.configFile()
	next, err := i.preview(p, text)
	if err != nil {
		return err
	}
	p.describe(i.Out, next)
	fmt.Fprintln(i.Out, "\nFiles")
	if _, err := i.write(flags.File, text, flags.DryRun); err != nil {
		return err
	}
	if p.saved == nil && len(worthSaving(flags.Settings, i.Given)) > 0 {
		fmt.Fprintf(i.Out, "  The settings that you gave as flags were not saved: add them to %s.\n", flags.File)
	}
	if err := i.writeWorkflows(p, flags.DryRun); err != nil {
		return err
	}
	p.forecast(i.Out, next, i.Now)
	p.advise(i.Out)
	return nil
}

func (i Init) load(given map[string]string) (*config.Config, error) {
	return config.Load(config.Sources{Platforms: i.Platforms, Given: given, Getenv: noEnv, Files: i.Root.FS()})
}

func noEnv(string) string { return "" }

func (i Init) examine(flags *config.Config) (p *project, err error) {
	p = &project{workflows: cmp.Or(i.Workflows, workflow.Dir), files: i.Root.FS()}
	given := map[string]string{"config": i.Given["config"]}
	if _, err := i.Root.Lstat(flags.File); errors.Is(err, fs.ErrNotExist) {
		p.saved = worthSaving(flags.Settings, i.Given)
		given = p.saved
	}
	if p.config, err = i.load(given); err != nil {
		return nil, err
	}
	if p.site, err = site.Open(p.files, p.config.Site.At(i.Now)); err != nil {
		return nil, err
	}
	p.branch = cmp.Or(checkout.ShortName(p.config.Branch), i.Branch, "main")
	p.accounts = slices.DeleteFunc(p.config.Likely(flags.Only...), func(a config.Account) bool {
		return !flags.Sends(a.Name) && !slices.Contains(flags.Only, a.Host()) || !p.hasBlog() && !announces(a) && !slices.Contains(p.config.ReleaseArticles, a.Name)
	})
	if len(p.accounts) == 0 {
		return nil, config.Usagef("no blog was found, so %s would get nothing; say where the articles are with --articles, or publish release notes with --release-articles", strings.Join(flags.Only, " and "))
	}
	return p, nil
}

// infer asks the site about each blog. A new config file gets the permalink of a sole blog, if that is news.
func (i Init) infer(ctx context.Context, p *project) (err error) {
	l := &locate.Locator{Site: p.site, Origin: i.Origin, Now: func() time.Time { return i.Now }}
	p.samples = make([]setup.Sample, len(p.site.Blogs()))
	for n, blog := range p.site.Blogs() {
		if i.Origin != nil {
			p.samples[n] = setup.TakeSample(ctx, l, blog)
		}
	}
	if len(p.samples) != 1 || p.samples[0].Permalink == "" || p.saved == nil || p.saved["permalink"] != "" || p.samples[0].Foreseen() {
		return nil
	}
	p.saved["permalink"] = p.samples[0].Permalink
	if p.config, err = i.load(p.saved); err == nil {
		p.site, err = site.Open(p.files, p.config.Site.At(i.Now))
	}
	return err
}

// blogs returns the site's. One whose pages can be found lacks no setting.
func (p *project) blogs() []site.Blog {
	blogs := p.site.Blogs()
	for n, sample := range p.samples {
		if sample.Found > 0 {
			blogs[n].Missing = nil
		}
	}
	return blogs
}

// hasBlog reports whether there are articles, or the settings say that there will be.
func (p *project) hasBlog() bool {
	o := p.config.Site
	if len(o.Articles) == 1 && strings.EqualFold(o.Articles[0], site.None) {
		return false
	}
	return len(p.site.Entries) > 0 || len(o.Articles) > 0 || len(o.Sources) > 0 || o.Generator != ""
}

// missing names the settings that some blog is waiting for.
func (p *project) missing() []string {
	var names []string
	for _, blog := range p.blogs() {
		names = append(names, blog.Missing...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (i Init) writeWorkflows(p *project, dryRun bool) error {
	existing, _ := workflow.ReadAll(p.files) // GitHub does not run what cannot be read.
	existing = slices.DeleteFunc(existing, func(f workflow.File) bool { return !strings.HasPrefix(f.Path, p.workflows) })
	uses, all := workflow.Uses(existing), slices.Clone(existing)
	for _, r := range p.roles() {
		if at := slices.IndexFunc(uses, func(u workflow.Use) bool { return u.Runs(r.command) }); at >= 0 {
			fmt.Fprintf(i.Out, "  kept   %s, which runs %s\n", uses[at].File.Path, r.command)
			continue
		}
		text, err := p.workflow(r)
		if err != nil {
			return err
		}
		if written, err := i.write(p.path(r), text, dryRun); err != nil {
			return err
		} else if f, err := workflow.Parse(p.path(r), text); written && err == nil {
			all = append(all, f)
		}
	}
	if err := i.writeSchedule(p, workflow.Uses(all), dryRun); err != nil {
		return err
	}
	for _, f := range existing {
		for _, rival := range f.Rivals(i.Platforms) {
			fmt.Fprintf(i.Out, "  Remove %s from %s before you push: with two tools, an article can be posted twice.\n", rival, f.Path)
		}
	}
	return nil
}

// write reports whether the file is new.
func (i Init) write(path string, text []byte, dryRun bool) (bool, error) {
	switch err := setup.Create(i.Root, path, text, dryRun); {
	case errors.Is(err, fs.ErrExist):
		fmt.Fprintf(i.Out, "  kept   %s, which exists\n", path)
		return false, nil
	case err != nil:
		return false, err
	case dryRun:
		fmt.Fprintf(i.Out, "  would write %s\n", path)
	default:
		fmt.Fprintf(i.Out, "  wrote  %s\n", path)
	}
	return true, nil
}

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

// preview goes by the config file as it is about to be written, as publish will:
// a glob in it may take files that detection passed over.
func (i Init) preview(p *project, configFile []byte) (preview.Preview, error) {
	c, s := *p.config, p.site
	if p.saved != nil {
		written, err := config.Load(config.Sources{Platforms: i.Platforms, Getenv: noEnv, Files: p.files, Unsaved: configFile})
		if err != nil {
			return preview.Preview{}, err
		}
		c.Site = written.Site
		if s, err = site.Open(p.files, c.Site.At(i.Now)); err != nil {
			return preview.Preview{}, err
		}
	}
	c.Only = nil
	for _, a := range p.accounts {
		c.Only = append(c.Only, a.Name)
	}
	// Only GitHub knows whether images can be linked from the repository.
	c.Render.RawURL = func() string { return "https://raw.githubusercontent.com/" }
	return preview.Build(preview.Input{Config: &c, Site: s, Ledger: i.Ledger, Start: &i.Start, Now: i.Now}), nil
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
