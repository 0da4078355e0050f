package app

import (
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// maxKept bounds the memory that saves a post from being rendered again.
const maxKept = 32 << 20

// articles renders a run's articles. Planning changes it, and the accounts, which
// work side by side afterwards, only read it.
type articles struct {
	run  *run
	kept map[target]rendered
	size int
	// raw is looked up when planning first needs it.
	raw struct {
		known bool
		url   string
		err   error
	}
}

type target struct {
	path string
	render.Target
}

type rendered struct {
	post     post.Post
	problems []post.Problem
}

func (a *articles) renderAndKeep(e *site.Entry, t render.Target) (post.Post, []post.Problem) {
	made, problems := a.render(e, t)
	if _, ok := a.kept[target{e.Path, t}]; !ok && a.size < maxKept {
		a.kept[target{e.Path, t}] = rendered{made, problems}
		a.size += len(made.Body)
	}
	return made, problems
}

// render makes an article's post. One that needs to know whether the repository
// is public waits if GitHub will not say: a guess could edit every image's address.
func (a *articles) render(e *site.Entry, t render.Target) (post.Post, []post.Problem) {
	if r, ok := a.kept[target{e.Path, t}]; ok {
		return r.post, r.problems
	}
	options, asked := a.run.Config.Render, false
	options.RawURL = func() string {
		if asked = true; !a.raw.known {
			a.raw.url, a.raw.err = a.run.RawURL(a.run.working, a.run.content.plan.View.Tip.Ref)
			a.raw.known = true
		}
		return a.raw.url
	}
	made, problems := render.Article(a.run.site, e, t, options)
	if asked && a.raw.err != nil {
		message := "its images need the repository to be public, and GitHub would not say whether it is: " + a.raw.err.Error()
		return made, []post.Problem{{Line: 1, Severity: post.Error, Waits: true, Message: a.run.Runner.Scrubber.Brief(message)}}
	}
	return made, problems
}
