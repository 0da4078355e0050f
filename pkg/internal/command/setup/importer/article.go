package importer

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/org/omni-publish/pkg/internal/command/setup"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// An article is a file that exists, or posts that are to get one.
type article struct {
	// path is empty, and copies is not, for a new one.
	path   string
	copies []exported
	// accounts are those on which it has a post.
	accounts []string
}

func (a *article) isDraft() bool { return a.copies[0].Draft != nil }

// A key is one way to recognise an article.
type key struct{ kind, value string }

// An index knows the repository's articles, so that none gets a second file.
type index struct {
	articles map[key][]*article
	// unfiled are those that are to get a file.
	unfiled []*article
}

func newIndex(entries []*site.Entry, state *ledger.State) *index {
	x := &index{articles: map[key][]*article{}}
	byPath := map[string]*article{}
	for _, e := range entries {
		a := &article{path: e.Path}
		byPath[e.Path] = a
		x.add(a, titled(e.Title), key{"canonical", address(e.Canonical)}, key{"canonical", address(e.URL)})
		for account, url := range e.PublishedURLs {
			a.accounts = append(a.accounts, account)
			x.add(a, key{"url", address(url)})
		}
		for _, hint := range e.Hints {
			x.add(a, key{"url", address(hint.URL)}, key{hint.Platform, hint.ID})
		}
	}
	if state == nil {
		return x
	}
	// With write-back off or pending, only the ledger knows a file's posts. It
	// also knows release notes, and posts whose file was deleted on purpose.
	for item := range state.Items() {
		a := cmp.Or(byPath[item.Source], &article{path: item.Source})
		for job := range state.JobsOf(item.ID) {
			if account, _ := state.Account(job.ID.Account); job.Exists() {
				a.accounts = append(a.accounts, account.Name)
				x.add(a, key{"url", address(job.Post().Remote.URL)}, key{account.Platform, job.Post().Remote.ID})
			}
		}
	}
	return x
}

func address(url string) string {
	if url == "" {
		return ""
	}
	return match.Address(url)
}

func titled(title string) key { return key{"title", match.Words(title)} }

func (x *index) add(a *article, keys ...key) {
	for _, k := range keys {
		if k.value != "" {
			x.articles[k] = append(x.articles[k], a)
		}
	}
}

// find returns an article with one of the keys that has no post on the account.
func (x *index) find(account string, keys ...key) *article {
	for _, k := range keys {
		if i := slices.IndexFunc(x.articles[k], func(a *article) bool { return !slices.Contains(a.accounts, account) }); i >= 0 {
			return x.articles[k][i]
		}
	}
	return nil
}

// named reports whether a file, or the ledger, names the post.
func (x *index) named(c exported) bool {
	names := []key{{"url", address(c.URL)}, {c.account.Platform.Name, c.ID}}
	for _, alias := range c.Aliases {
		names = append(names, key{c.account.Platform.Name, alias})
	}
	found := false
	for _, k := range names {
		for _, a := range x.articles[k] {
			a.accounts, found = append(a.accounts, c.account.Name), true
		}
	}
	return found
}

// place gives a post that nothing names a new article, or a place in one that
// another account's post began. Otherwise a file has its canonical URL, or
// resembles it and doubt says how.
func (x *index) place(c exported) (linked bool, doubt string) {
	// Either of two copies may be the one that the other calls canonical.
	origins := []key{{"canonical", address(c.Post.CanonicalURL)}, {"canonical", address(c.URL)}}
	a := x.find(c.account.Name, append(origins, key{"url", address(c.Post.CanonicalURL)})...)
	switch {
	case a != nil && a.path != "" && c.Draft == nil:
		a.accounts = append(a.accounts, c.account.Name)
		return true, ""
	case a != nil && (a.path != "" || c.Draft != nil || a.isDraft()):
		return false, resemblance(c, a, "canonical URL")
	case a == nil:
		if a = x.find(c.account.Name, titled(c.Post.Title)); a != nil {
			return false, resemblance(c, a, "title")
		}
		a = &article{}
		x.unfiled = append(x.unfiled, a)
	}
	a.copies, a.accounts = append(a.copies, c), append(a.accounts, c.account.Name)
	x.add(a, append(origins, titled(c.Post.Title))...)
	return false, ""
}

func resemblance(c exported, a *article, how string) string {
	other := cmp.Or(a.path, "a post on "+strings.Join(a.accounts, " and "))
	return fmt.Sprintf("skipped %q, which has the same %s as %s. If they are one article, add `%s: %s` to its file; if not, import again once one has another %[2]s.",
		c.Post.Title, how, other, c.account.Platform.IDKey(), c.ID)
}

// A folder is where the files go, with the generator that reads it.
type folder struct {
	path      string
	generator generator.Name
	hasSite   bool
}

func (f folder) glob() string { return path.Join(f.path, "*.md") }

func chooseFolder(s *site.Site, into string) (folder, error) {
	f := folder{path: "posts"}
	if newest := setup.Newest(s, func(*site.Entry) bool { return true }); len(newest) > 0 {
		f = folder{path.Dir(newest[0].Path), newest[0].Generator, newest[0].HasSite()}
		if strings.HasPrefix(path.Base(newest[0].Path), "index.") {
			f.path = path.Dir(f.path) // That folder is the article's own.
		}
	}
	if into == "" {
		return f, nil
	}
	var err error
	if f.path, err = config.RepoPath(into); err != nil {
		return f, config.Usagef("--into: %w", err)
	}
	return f, nil
}

// frontMatter is the keys that do not depend on the platform.
type frontMatter struct {
	Title       string    `yaml:"title"`
	Subtitle    string    `yaml:"subtitle,omitempty"`
	Description string    `yaml:"description,omitempty"`
	Date        time.Time `yaml:"date,omitempty"`
	Published   *bool     `yaml:"published,omitempty"`
	Draft       bool      `yaml:"draft,omitempty"`
	Slug        string    `yaml:"slug,omitempty"`
	Tags        []string  `yaml:"tags,omitempty,flow"`
	Series      string    `yaml:"series,omitempty"`
	Cover       string    `yaml:"cover_image,omitempty"`
	CoverAlt    string    `yaml:"cover_image_alt,omitempty"`
	Canonical   string    `yaml:"canonical_url,omitempty"`
}

// options keep a post that is out from reaching any account but its own.
type options struct {
	Accounts []string `yaml:"accounts,flow"`
	Announce bool     `yaml:"announce"`
	// Others switches off the accounts that a platform's name would let in.
	Others map[string]bool `yaml:",inline"`
}

// markdown returns the file. Its text and fields are those of the first copy.
func (a *article) markdown(in folder, c *config.Config) ([]byte, error) {
	parts := []any{a.frontMatter(in)}
	add := func(key string, value any) { parts = append(parts, map[string]any{key: value}) }
	for _, p := range c.Platforms {
		a.addIDs(add, p, !in.hasSite && p == a.copies[0].account.Platform)
	}
	if !a.isDraft() {
		add("omni_publish", a.options(c))
	}
	if urls := a.urls(); len(urls) > 0 {
		add("published_urls", urls)
	}

	p, text := a.copies[0].Post, bytes.NewBufferString("---\n")
	for _, part := range parts { // One map would sort the keys.
		encoder := yaml.NewEncoder(text)
		encoder.SetIndent(2)
		if err := cmp.Or(encoder.Encode(part), encoder.Close()); err != nil {
			return nil, fmt.Errorf("writing the front matter of %q: %w", p.Title, err)
		}
	}
	fmt.Fprintf(text, "---\n\n%s\n", strings.TrimRight(strings.ReplaceAll(p.Body, "\r\n", "\n"), "\n"))
	return text.Bytes(), nil
}

func (a *article) frontMatter(in folder) frontMatter {
	first := a.copies[0]
	p, export, public := first.Post, first.account.Platform.Export, !a.isDraft()
	f := frontMatter{
		Title: cmp.Or(p.Title, "Untitled"), Subtitle: p.Subtitle, Description: p.Description, Date: first.Published.Truncate(time.Second),
		Tags: p.Tags, Series: p.Series, Cover: p.Cover, CoverAlt: p.CoverAlt,
	}
	// Jekyll knows no draft key, and the other generators no other.
	if !in.hasSite && export.SaysPublished || in.generator == generator.Jekyll && !public {
		f.Published = &public
	} else {
		f.Draft = !public
	}
	if !in.hasSite && export.HomeKey != "" {
		f.Slug = a.slug()
	}
	for _, c := range a.copies {
		f.Canonical, f.Subtitle, f.Series = cmp.Or(f.Canonical, c.Post.CanonicalURL), cmp.Or(f.Subtitle, c.Post.Subtitle), cmp.Or(f.Series, c.Post.Series)
		if c.account.Platform.Export.SendsSlug {
			f.Slug = cmp.Or(c.Post.Slug, f.Slug)
		}
	}
	return f
}

// addIDs names the article's post on p by its id, which a draft has too. A native
// file does so in the platform's own keys: a repository with no generator tells
// by them whose Markdown it holds.
func (a *article) addIDs(add func(key string, value any), p *platform.Profile, native bool) {
	i := slices.IndexFunc(a.copies, func(c exported) bool { return c.account.Platform == p })
	if i < 0 {
		return
	}
	c, key := a.copies[i], p.IDKey()
	if native {
		key = cmp.Or(p.Export.IDKey, key)
		if p.Export.HomeKey != "" && c.home != "" {
			add(p.Export.HomeKey, c.home)
		}
	}
	if number, err := strconv.ParseInt(c.ID, 10, 64); err == nil && p.NumericIDs {
		add(key, number)
	} else if c.ID != "" {
		add(key, c.ID)
	}
}

// urls returns the addresses of the public copies, by account.
func (a *article) urls() map[string]string {
	urls := map[string]string{}
	for _, c := range a.copies {
		if c.Draft == nil && c.URL != "" {
			urls[c.account.Name] = c.URL
		}
	}
	return urls
}

func (a *article) options(c *config.Config) *options {
	o := &options{Accounts: a.accounts, Others: map[string]bool{}}
	for _, other := range c.Accounts {
		if slices.Contains(a.accounts, other.Platform.Name) && !slices.Contains(a.accounts, other.Name) {
			o.Others[other.Name] = false
		}
	}
	return o
}

func (a *article) slug() string { return render.Slug(a.copies[0].Post.Title) }

// fileName returns the nth choice of name.
func (a *article) fileName(f folder, n int) string {
	name := a.slug()
	if slices.Contains([]string{"index", "readme", "page", path.Base(f.path)}, name) {
		name += "-post" // Under that name a file would stand for its folder.
	}
	if published := a.copies[0].Published; f.generator == generator.Jekyll && !published.IsZero() {
		name = published.Format(time.DateOnly) + "-" + name
	}
	if n > 1 {
		name += "-" + strconv.Itoa(n)
	}
	return path.Join(f.path, name+".md")
}
