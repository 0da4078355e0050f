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
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A folder is where the files go, with the generator that reads it.
type folder struct {
	path      string
	generator site.Generator
}

func (f folder) glob() string { return path.Join(f.path, "*.md") }

func chooseFolder(s *site.Site, into string) (folder, error) {
	f := folder{path: "posts"}
	if newest := setup.Newest(s, func(*site.Entry) bool { return true }); len(newest) > 0 {
		f = folder{path.Dir(newest[0].Path), newest[0].Generator}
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

// frontMatter uses each platform's own keys where they differ. A repository
// with no generator tells by them whose Markdown a file holds.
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
	Canonical   string    `yaml:"canonical_url,omitempty"`

	ID         int64  `yaml:"id,omitempty"`
	DevToID    int64  `yaml:"devto_id,omitempty"`
	Domain     string `yaml:"domain,omitempty"`
	HashnodeID string `yaml:"hashnode_id,omitempty"`

	Options *options          `yaml:"omni_publish,omitempty"`
	URLs    map[string]string `yaml:"published_urls,omitempty"`
}

// options keep a post that is out from reaching any account but its own.
type options struct {
	Accounts []string `yaml:"accounts,flow"`
	Announce bool     `yaml:"announce"`
	// Others switches off the accounts that a platform's name would let in.
	Others map[string]bool `yaml:",inline"`
}

// markdown returns the file. Its text and fields are those of the first copy.
func (b *book) markdown(generator site.Generator, c *config.Config) ([]byte, error) {
	first := b.copies[0]
	p, public := first.Post, !b.isDraft()
	front := frontMatter{
		Title: cmp.Or(p.Title, "Untitled"), Subtitle: p.Subtitle, Description: p.Description, Date: first.Published.Truncate(time.Second),
		Tags: p.Tags, Series: p.Series, Cover: p.Cover, URLs: map[string]string{},
	}
	// Jekyll knows no draft key, and the other generators no other.
	switch native := generator == "" || generator == site.Plain || generator == site.DevTo || generator == site.Hashnode; {
	case native && first.account.Platform.Name == "devto":
		front.Published = &public
		front.ID, _ = strconv.ParseInt(first.ID, 10, 64) // Forem's ids are numbers.
	case native:
		front.Domain, front.Slug, front.Draft = first.home, b.slug(), !public
	case generator == site.Jekyll && !public:
		front.Published = &public
	default:
		front.Draft = !public
	}
	for _, each := range b.copies {
		front.link(each)
	}
	if public {
		front.Options = b.options(c)
	}

	text := bytes.NewBufferString("---\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(front), encoder.Close()); err != nil {
		return nil, fmt.Errorf("writing the front matter of %q: %w", p.Title, err)
	}
	fmt.Fprintf(text, "---\n\n%s\n", strings.TrimRight(strings.ReplaceAll(p.Body, "\r\n", "\n"), "\n"))
	return text.Bytes(), nil
}

// link names the post: by its id, which a draft has too, and by its address.
func (f *frontMatter) link(c listed) {
	f.Canonical = cmp.Or(f.Canonical, c.Post.CanonicalURL)
	if c.Draft == nil && c.URL != "" {
		f.URLs[c.account.Name] = c.URL
	}
	if c.account.Platform.Name == "hashnode" {
		// An edit sends the slug, and another would move the post.
		f.HashnodeID, f.Slug = cmp.Or(f.HashnodeID, c.ID), cmp.Or(c.Post.Slug, f.Slug)
		f.Subtitle, f.Series = cmp.Or(f.Subtitle, c.Post.Subtitle), cmp.Or(f.Series, c.Post.Series)
	} else if f.ID == 0 && f.DevToID == 0 {
		f.DevToID, _ = strconv.ParseInt(c.ID, 10, 64)
	}
}

func (b *book) options(c *config.Config) *options {
	o := &options{Accounts: b.accounts, Others: map[string]bool{}}
	for _, a := range c.Accounts {
		if slices.Contains(b.accounts, a.Platform.Name) && !slices.Contains(b.accounts, a.Name) {
			o.Others[a.Name] = false
		}
	}
	return o
}

func (b *book) slug() string { return render.Slug(b.copies[0].Post.Title) }

// fileName returns the nth choice of name.
func (b *book) fileName(f folder, n int) string {
	name := b.slug()
	if slices.Contains([]string{"index", "readme", "page", path.Base(f.path)}, name) {
		name += "-post" // Under that name a file would stand for its folder.
	}
	if published := b.copies[0].Published; f.generator == site.Jekyll && !published.IsZero() {
		name = published.Format(time.DateOnly) + "-" + name
	}
	if n > 1 {
		name += "-" + strconv.Itoa(n)
	}
	return path.Join(f.path, name+".md")
}
