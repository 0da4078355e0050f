package preview

import (
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A Copy is an article, or its announcement, as one account would get it.
type Copy struct {
	Account  string
	Platform *platform.Profile
	Post     post.Post
	Verdict

	problems []post.Problem
}

// Label names the copy's account for people.
func (c Copy) Label() string {
	if c.Account == c.Platform.Name {
		return c.Platform.Title
	}
	return c.Account + " on " + c.Platform.Title
}

// Length is that of an announcement, as its platform counts.
func (c Copy) Length() int { return c.Platform.Announcements.Measure.Count(c.Post.Body) }

// A Field is a part of a post other than its body.
type Field struct{ Name, Value string }

// Fields returns those that are not empty.
func (c Copy) Fields() []Field {
	p := c.Post
	return slices.DeleteFunc([]Field{
		{"Title", p.Title}, {"Subtitle", p.Subtitle}, {"Description", p.Description}, {"Tags", strings.Join(p.Tags, ", ")},
		{"Canonical URL", p.CanonicalURL}, {"Cover", p.Cover}, {"Series", p.Series}, {"Slug", p.Slug}, {"AI disclosure", p.AIDisclosure},
	}, func(f Field) bool { return f.Value == "" })
}
