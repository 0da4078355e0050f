package publish

import (
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// maxKept bounds the memory that saves a post from being rendered again.
const maxKept = 32 << 20

type target struct {
	path string
	render.Target
}

type rendered struct {
	post     post.Post
	problems []post.Problem
}

func (c *Content) renderAndKeep(e *site.Entry, t render.Target) (post.Post, []post.Problem) {
	made, problems := c.render(e, t)
	if c.kept == nil {
		c.kept = map[target]rendered{}
	}
	if _, ok := c.kept[target{e.Path, t}]; !ok && c.keptSize < maxKept {
		c.kept[target{e.Path, t}] = rendered{made, problems}
		c.keptSize += len(made.Body)
	}
	return made, problems
}

// render makes an article's post. One that needs to know whether the repository
// is public waits if GitHub will not say: a guess could edit every image's address.
func (c *Content) render(e *site.Entry, t render.Target) (post.Post, []post.Problem) {
	if r, ok := c.kept[target{e.Path, t}]; ok {
		return r.post, r.problems
	}
	options, asked := c.Config.Render, false
	options.RawURL = func() string {
		if asked = true; !c.raw.known {
			c.raw.url, c.raw.err = c.RawURL(c.plan.View.Tip.Ref)
			c.raw.known = true
		}
		return c.raw.url
	}
	made, problems := render.Article(c.Checkout.Site, e, t, options)
	if asked && c.raw.err != nil {
		message := "its images need the repository to be public, and GitHub would not say whether it is: " + c.raw.err.Error()
		return made, []post.Problem{{Line: 1, Severity: post.Error, Waits: true, Message: c.Scrubber.Brief(message)}}
	}
	return made, problems
}
