package judge

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/platform/devto"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A Grade says how a page came out.
type Grade string

// The grades. A page is Warned only if each of its faults has a problem at its lines.
const (
	Clean  Grade = "clean"
	Warned Grade = "unclean-with-warning"
	Silent Grade = "unclean-silently"
)

// A Verdict is on one article.
type Verdict struct {
	Path string
	// Body is what dev.to gets, and Problems are what the author is told.
	Body     string
	Problems []post.Problem
	Page     Page
	Faults   []Fault
}

// Grade sums the verdict up.
func (v Verdict) Grade() Grade {
	if len(v.Faults) == 0 {
		return Clean
	}
	for _, f := range v.Faults {
		if !slices.ContainsFunc(v.Problems, func(p post.Problem) bool { return p.Rejects() || f.From <= p.Line && p.Line <= f.To }) {
			return Silent
		}
	}
	return Warned
}

// Judge returns the verdict on the body that was made of a source.
func (e *Engine) Judge(s Source, body string, problems []post.Problem) (Verdict, error) {
	page, err := e.Render(body)
	return Verdict{Body: body, Problems: problems, Page: page, Faults: Compare(s, page)}, err
}

// An article is a source, and the way to its post.
type article struct {
	Source
	path    string
	convert func(to *platform.Profile) (post.Post, []post.Problem)
}

// articlesOf reads a blog. settings are the Action's inputs. The repository counts as public.
func articlesOf(files fs.FS, settings map[string]string) (articles []article, err error) {
	c, err := config.Load(config.Sources{Platforms: all.Profiles, Given: settings, Getenv: func(string) string { return "" }, Files: files})
	if err != nil {
		return nil, err
	}
	blog, err := site.Open(files, c.Site.At(time.Now()))
	if err != nil {
		return nil, err
	}
	c.Render.Footer, c.Render.RawURL = "", func() string { return "https://raw.example" }
	for _, entry := range blog.Entries {
		body, firstLine, err := blog.Body(entry)
		if err != nil {
			continue // A file that cannot be read has no page.
		}
		s := Source{Body: body, FirstLine: firstLine, Title: entry.Title, Generator: string(entry.Generator)}
		if path.Ext(entry.Path) == ".mdx" {
			s.Generator = "mdx"
		}
		articles = append(articles, article{s, entry.Path, func(to *platform.Profile) (post.Post, []post.Problem) {
			p, problems := render.Article(blog, entry, render.Target{Account: to.Name, Platform: to}, c.Render)
			// The title's and the tags' problems excuse nothing in the body.
			return p, slices.DeleteFunc(problems, func(p post.Problem) bool { return p.Line < firstLine })
		}})
	}
	return articles, nil
}

// Blog converts and judges the articles whose path holds only.
func (e *Engine) Blog(files fs.FS, settings map[string]string, only string) ([]Verdict, error) {
	articles, err := articlesOf(files, settings)
	var verdicts []Verdict
	for _, a := range articles {
		if !strings.Contains(a.path, only) {
			continue
		}
		p, problems := a.convert(devto.Profile)
		v, err := e.Judge(a.Source, p.Body, problems)
		if v.Path = a.path; err != nil {
			return nil, fmt.Errorf("%s: %w", a.path, err)
		}
		verdicts = append(verdicts, v)
	}
	return verdicts, err
}

// A Score counts the pages of each grade.
type Score map[Grade]int

// Add counts more pages.
func (s Score) Add(verdicts []Verdict) {
	for _, v := range verdicts {
		s[v.Grade()]++
	}
}

// Share returns the part of the pages that have a grade, from 0 to 1.
func (s Score) Share(g Grade) float64 {
	return float64(s[g]) / float64(max(s[Clean]+s[Warned]+s[Silent], 1))
}

func (s Score) String() string {
	return fmt.Sprintf("%d pages: %d %s (%.1f%%), %d %s, %d %s",
		s[Clean]+s[Warned]+s[Silent], s[Clean], Clean, 100*s.Share(Clean), s[Warned], Warned, s[Silent], Silent)
}
