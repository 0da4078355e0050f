package engine

import (
	"context"
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// seek adds to the listing the hidden posts of jobs that are to be sent, and may
// have been before. One that was retracted under a lost ledger has no other trace.
// Where the site is shared, a colleague may have posted even a new article.
func (w *worker) seek(ctx context.Context, s *ledger.State, quarries []quarry) error {
	seeker, ok := w.account.Client.(platform.Seeker)
	if !ok {
		return nil
	}
	var wanted []post.Post
	for _, q := range quarries {
		item, _ := s.Item(q.ID.Item)
		if !q.whole && !w.account.Platform.Articles.Shared || q.Standing().Search {
			continue
		}
		// One that cannot be made is not sent either.
		if p, err := w.Content.Post(item, w.account, w.measure()); err == nil {
			wanted = append(wanted, post.Post{Title: p.Title, Slug: p.Slug})
		}
	}
	return w.call(ctx, func() error {
		found, err := seeker.Seek(ctx, wanted)
		for _, p := range found {
			if !slices.ContainsFunc(w.posts, func(listed platform.Existing) bool { return listed.ID == p.ID }) {
				p.Post.HTML = w.account.Platform.TakesHTML()
				w.posts = append(w.posts, p)
			}
		}
		return err
	})
}
