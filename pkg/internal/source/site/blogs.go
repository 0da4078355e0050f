package site

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/source/generator"
)

// A Blog is the articles that share a site and a Source.
type Blog struct {
	Generator generator.Name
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
		project *generator.Project
		source  *source
	}
	var blogs []Blog
	index := map[key]int{}
	for _, e := range s.Entries {
		k := key{e.project, e.source}
		if _, seen := index[k]; !seen {
			index[k] = len(blogs)
			blogs = append(blogs, Blog{Generator: e.project.Name, Root: e.Root, SiteURL: e.SiteURL, Permalink: e.source.Permalink})
		}
		b := &blogs[index[k]]
		b.Missing = addSorted(b.Missing, e.missing...)
		if e.source.include != nil {
			b.Articles = e.source.Articles
		} else {
			b.Articles = addSorted(b.Articles, e.project.Glob(e.Path))
		}
	}
	return blogs
}

func addSorted(list []string, words ...string) []string {
	for _, word := range words {
		if i, found := slices.BinarySearch(list, word); !found {
			list = slices.Insert(list, i, word)
		}
	}
	return list
}
