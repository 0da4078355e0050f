package site

import (
	"path"
	"slices"
	"strings"
)

// A Blog is the articles that share a site and a Source.
type Blog struct {
	Generator Generator
	Root      string
	// Articles are globs for the blog's folders.
	Articles []string
	SiteURL  string
	// Permalink is the setting. It is "" where the generator's files have the
	// pattern, or where it is missing.
	Permalink string
	// Missing names the settings that the user must give.
	Missing []string
}

// Blogs returns the blogs, in the order of their first articles.
func (s *Site) Blogs() []Blog {
	type key struct {
		project *project
		source  *source
	}
	var blogs []Blog
	index := map[key]int{}
	for _, e := range s.Entries {
		k := key{e.project, e.source}
		if _, seen := index[k]; !seen {
			index[k] = len(blogs)
			blogs = append(blogs, Blog{Generator: e.project.generator, Root: e.Root, SiteURL: e.SiteURL, Permalink: e.source.Permalink})
		}
		b := &blogs[index[k]]
		b.Missing = addSorted(b.Missing, e.missing...)
		if e.source.include != nil {
			b.Articles = e.source.Articles
		} else {
			b.Articles = addSorted(b.Articles, e.glob())
		}
	}
	return blogs
}

var globSpecials = strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "*", `\*`, "?", `\?`)

// glob returns one that matches the article's blog folder, or else its section.
func (e *Entry) glob() string {
	dir, _ := e.project.contentOf(e.Path)
	rest, _ := relative(dir, e.Path)
	dirs, files := folders(rest), "**/*"+path.Ext(e.Path)
	_, isBundle := e.project.bundleName(e.Path)
	switch i := slices.IndexFunc(dirs, e.project.isBlogFolder); {
	case i >= 0:
		dirs = dirs[:i+1]
	case len(dirs) == 0:
		files = "*" + path.Ext(e.Path)
	case len(dirs) == 1 && isBundle:
		dirs, files = nil, "*/"+path.Base(e.Path)
	default:
		dirs = dirs[:1]
	}
	return path.Join(globSpecials.Replace(path.Join(dir, path.Join(dirs...))), files)
}

func addSorted(list []string, words ...string) []string {
	for _, word := range words {
		if i, found := slices.BinarySearch(list, word); !found {
			list = slices.Insert(list, i, word)
		}
	}
	return list
}
