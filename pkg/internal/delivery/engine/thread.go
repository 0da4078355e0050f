package engine

import (
	"context"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// compose makes the job's post. An announcement is made only now, to the server's own
// measure, and so are the parts that follow it: a thread that cannot end does not begin.
func (s *send) compose() (err error) {
	state := s.Ledger.State()
	item := plan.Material(state, s.Item, s.Job)
	if s.post, err = s.Content.Post(item, s.account, s.measure()); err != nil {
		return err
	}
	if s.account.Platform.TakesArticles() {
		s.fingerprint = s.post.Fingerprint()
		return nil
	}
	s.fingerprint = plan.Fingerprint(item.TeaserFor(s.account.Name), s.post)
	if s.Action != plan.Announce || item.Kind == ledger.Reply {
		return nil
	}
	for _, reply := range state.Thread(s.Item)[1:] {
		if reply.Announcement.Includes(s.account.Name) && err == nil {
			_, err = s.Content.Post(plan.Material(state, reply, ledger.Job{}), s.account, s.measure())
		}
	}
	return err
}

// replyTo returns the posts that the item answers, if it is a reply.
func (w *worker) replyTo(ctx context.Context, item ledger.Item) (reply post.Reply, err error) {
	if item.Kind != ledger.Reply {
		return reply, nil
	}
	id := func(answered ledger.Post) (string, error) {
		remote, err := w.locate(ctx, platform.Remote(answered.Remote))
		return remote.ID, err
	}
	root, parent := w.Ledger.State().Answered(item, w.account.Name)
	if reply.Root, err = id(root); err == nil {
		reply.Parent, err = id(parent)
	}
	return reply, err
}
