// Package announcement picks an attempt's post out of a listing, for the
// platforms where no key names it.
package announcement

import (
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// Match returns the post that has the attempt's text or, since its author may
// have reworded it, its link. Posts from before since, and those that belong to
// other jobs, do not count.
func Match(posts []platform.Existing, a platform.Attempt, since time.Time) (platform.Remote, bool) {
	posts = slices.DeleteFunc(slices.Clone(posts), func(e platform.Existing) bool {
		return !e.Published.IsZero() && e.Published.Before(since) || a.Taken != nil && a.Taken(e.ID)
	})
	i := slices.IndexFunc(posts, func(e platform.Existing) bool {
		return e.Post.Body != "" && richtext.SameText(e.Post.Body, a.Post.Body)
	})
	if i < 0 {
		i = slices.IndexFunc(posts, func(e platform.Existing) bool { return richtext.HasLink(e.Links, a.Post.Link) })
	}
	if i < 0 {
		return platform.Remote{}, false
	}
	return posts[i].Remote, true
}
