// Package scaffold is the init command: it writes a repository's config file
// and workflows, and says what is left to do.
package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/setup"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/site"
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
}

// Run writes the files that the repository lacks.
func (i Init) Run() error {
	flags, err := i.load(i.Given)
	if err != nil {
		return err
	}
	p, err := i.examine(flags)
	if err != nil {
		return err
	}
	p.describe(i.Out)
	fmt.Fprintln(i.Out, "\nFiles")
	if err := i.write(flags.File, p.configFile(), flags.DryRun); err != nil {
		return err
	}
	if p.saved == nil && len(worthSaving(flags.Settings, i.Given)) > 0 {
		fmt.Fprintf(i.Out, "  The settings that you gave as flags were not saved: add them to %s.\n", flags.File)
	}
	if err := i.writeWorkflows(p, flags.DryRun); err != nil {
		return err
	}
	p.forecast(i.Out, i.Now)
	p.advise(i.Out)
	return nil
}

func (i Init) load(given map[string]string) (*config.Config, error) {
	return config.Load(config.Sources{Platforms: i.Platforms, Given: given, Getenv: func(string) string { return "" }, Files: i.Root.FS()})
}

func (i Init) examine(flags *config.Config) (p *project, err error) {
	p = &project{files: i.Root.FS()}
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
	p.accounts = slices.DeleteFunc(p.config.EveryAccount(), func(a config.Account) bool {
		return !flags.Sends(a.Name) || !p.hasBlog() && !announces(a) && !slices.Contains(p.config.ReleaseArticles, a.Name)
	})
	if len(p.accounts) == 0 {
		return nil, config.Usagef("no blog was found, so %s would get nothing; say where the articles are with --articles, or publish release notes with --release-articles", strings.Join(flags.Only, " and "))
	}
	return p, nil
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
	for _, blog := range p.site.Blogs() {
		names = append(names, blog.Missing...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (i Init) writeWorkflows(p *project, dryRun bool) error {
	existing, _ := workflow.ReadAll(p.files) // GitHub does not run what cannot be read.
	uses := workflow.Uses(existing)
	for _, r := range p.roles() {
		if at := slices.IndexFunc(uses, func(u workflow.Use) bool { return u.Runs(r.command) }); at >= 0 {
			fmt.Fprintf(i.Out, "  kept   %s, which runs %s\n", uses[at].File.Path, r.command)
			continue
		}
		text, err := p.workflow(r)
		if err == nil {
			err = i.write(r.path(), text, dryRun)
		}
		if err != nil {
			return err
		}
	}
	for _, f := range existing {
		for _, rival := range f.Rivals(i.Platforms) {
			fmt.Fprintf(i.Out, "  Remove %s from %s before you push: with two tools, an article can be posted twice.\n", rival, f.Path)
		}
	}
	return nil
}

func (i Init) write(path string, text []byte, dryRun bool) error {
	switch err := setup.Create(i.Root, path, text, dryRun); {
	case errors.Is(err, fs.ErrExist):
		fmt.Fprintf(i.Out, "  kept   %s, which exists\n", path)
	case err != nil:
		return err
	case dryRun:
		fmt.Fprintf(i.Out, "  would write %s\n", path)
	default:
		fmt.Fprintf(i.Out, "  wrote  %s\n", path)
	}
	return nil
}
