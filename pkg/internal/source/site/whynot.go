package site

import (
	"fmt"
	"slices"

	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// WhyNot says why a file is not among the articles, and what would make it one.
func (s *Site) WhyNot(file string) string {
	switch {
	case !listing.IsMarkdown(file):
		return "it is not a Markdown file"
	case s.repo == nil:
		return "the articles setting is none"
	case slices.ContainsFunc(s.files.Links, func(link string) bool { return link == file || listing.Inside(link, file) }):
		return "it is reached by a symbolic link, and those are not followed; name the file itself in the articles setting"
	case s.files.CloneAround(file) != "":
		return "it is in " + otherRepository
	case !s.files.Has(file):
		return "its folder is never read"
	case s.files.Knitted(file) != file && s.ByPath(s.files.Knitted(file)) != nil:
		return "it is knitted to " + s.files.Knitted(file) + ", which is the article"
	}
	all := candidates(s.repo, s.sources)
	if i := slices.IndexFunc(all, func(c candidate) bool { return c.path == file }); i >= 0 {
		if all[i].needs == generator.DateAndTitle {
			return "outside a blog's folder, a file needs a date in its front matter; add one, or name the file in the articles setting"
		}
		return "outside a blog's folder, a file has to be marked; add omni_publish: true to its front matter, or name the file in the articles setting"
	}
	reason := "no pattern in the articles setting matches it; add one that does"
	for _, source := range s.sources {
		glob := match(source.include, file)
		switch excluded := match(source.exclude, file); {
		case excluded != "":
			return fmt.Sprintf("the articles setting leaves it out with !%s", excluded)
		case glob == "" && source.include != nil:
		case glob != "" || s.repo.Locate(file, source.generator).InBlogFolder():
			return "it is taken for a list of pages, a part of another page, or a file about the repository"
		default:
			reason = "it is outside the folders that were detected as the blog; set articles to those and to this file"
		}
	}
	return reason
}
