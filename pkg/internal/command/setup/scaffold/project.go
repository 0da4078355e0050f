package scaffold

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/command/setup"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/locate"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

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
