package threads

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// Remove looks at the post after a refusal, since Threads has one answer for a
// post that is gone and for one that the token may not touch.
func (c *client) Remove(ctx context.Context, r platform.Remote) error {
	if r.ID == "" {
		return platform.Errorf(platform.Invalid, "Threads never gave the post's id").WithFix("Delete it in the app.")
	}
	var answer struct{ Success bool }
	err := c.do(ctx, platform.Request{Method: http.MethodDelete, URL: c.URL + node(r.ID), Effect: platform.Idempotent}, &answer)
	refusal, answered := errors.AsType[*refusal](err)
	switch {
	case err == nil && answer.Success:
		return nil
	case err == nil:
		return platform.Idempotent.Failure("Threads did not say that it had deleted the post")
	case platform.HasClass(err, platform.RateLimited):
		// Deletions have a quota of their own, and the answer does not say which ran out.
		return platform.Errorf(platform.Down, "Threads allows 100 deletions a day, and puts this one off: %v", refusal).ForOneJob()
	case answered && platform.Transient(err):
		return platform.Idempotent.Failure("%v", err)
	case !answered, refusal.Code == 0, platform.HasClass(err, platform.Dead) && !denied(err):
		return err
	}
	if gone, err := c.gone(ctx, r.ID); gone || err != nil {
		return err
	}
	if denied(err) || missing(err) {
		return c.lacks("threads_delete", "delete a post", err)
	}
	return platform.Errorf(platform.Invalid, "Threads refused to delete the post: %v", refusal).WithFix("Delete it in the app, or `retry` the job.")
}

func (c *client) gone(ctx context.Context, id string) (bool, error) {
	err := c.get(ctx, node(id), url.Values{"fields": {"id"}}, new(thread))
	if missing(err) {
		return true, nil
	}
	return false, err
}
