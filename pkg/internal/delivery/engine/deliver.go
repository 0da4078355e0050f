package engine

import (
	"context"
	"errors"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// deliver makes the requests for one post, and records success.
func (c *claim) deliver(ctx context.Context) error {
	if err := c.stage(ctx); err != nil {
		return err
	}
	switch {
	case c.job.Exists():
		return c.update(ctx)
	case c.job.Draft:
		return c.saveDraft(ctx)
	}
	return c.create(ctx)
}

func (c *claim) stage(ctx context.Context) error {
	// Platforms cache an image by its address, so a changed one needs a new address.
	moved := map[string]string{}
	for _, image := range c.post.Images {
		if first := c.job.Images[image.Path]; image.Hosted && first != "" && first != image.ShortHash() {
			moved[image.Path] = image.URL + "?v=" + image.ShortHash()
		}
	}
	c.post = c.post.MoveImages(moved)

	stager, ok := c.account.Client.(platform.Stager)
	if !ok {
		return nil
	}
	c.cache = &cache{state: c.Ledger.State(), prefix: c.account.Platform.Name + ":" + c.identity.ID + " ", fresh: map[string]string{}}
	return c.call(ctx, func() error {
		staged, notes, err := stager.Stage(ctx, c.post, c.cache)
		if err == nil {
			c.post, c.notes = staged, notes
		}
		return err
	})
}

func (c *claim) prepare(ctx context.Context) error {
	request := func(ctx context.Context) error {
		handle, err := c.account.Client.Prepare(ctx, c.post, c.attempt.ID)
		if err == nil {
			c.handle = handle
		}
		return err
	}
	if c.account.Platform.LocalHandle {
		return c.call(ctx, func() error { return request(ctx) })
	}
	return c.write(ctx, request)
}

func (c *claim) create(ctx context.Context) error {
	if c.handle == nil {
		if err := c.prepare(ctx); err != nil {
			return err
		}
	}
	var remote platform.Remote
	err := c.write(ctx, func(ctx context.Context) (err error) {
		remote, err = c.account.Client.Publish(ctx, c.handle, c.post)
		return err
	})
	if err != nil && remote == (platform.Remote{}) {
		return err
	}
	c.rationed = c.rationed || c.onRation(c.item)
	c.report(Result{Job: c.job.ID, Action: Published, URL: remote.URL, Notes: c.notes})
	if err != nil {
		c.report(Result{Job: c.job.ID, Action: Rejected, URL: remote.URL, Detail: err.Error()})
	}
	return c.record("published "+c.job.ID.String(), func(tx *ledger.Tx) {
		if tx.Publish(c.Clock.Now(), c.job.ID, c.fingerprint, remote) && err != nil {
			// It is public, but broken.
			job, _ := tx.Job(c.job.ID)
			job.Reject(c.Clock.Now(), c.fingerprint, c.Scrubber.Brief(err.Error()))
			tx.PutJob(job)
		}
	})
}

func (c *claim) update(ctx context.Context) error {
	updater, ok := c.account.Client.(platform.Updater)
	if !ok {
		return platform.Errorf(platform.Invalid, "%s cannot edit a post", c.account.Platform.Title)
	}
	target, err := c.locate(ctx, c.job.Remote)
	if err != nil {
		return err
	}
	var remote platform.Remote
	err = c.write(ctx, func(ctx context.Context) (err error) {
		remote, err = updater.Update(ctx, target, c.post)
		return err
	})
	if err != nil {
		return err
	}
	c.report(Result{Job: c.job.ID, Action: Updated, URL: remote.URL, Notes: c.notes})
	return c.amend("updated", func(job *ledger.Job) { job.Updated(c.Clock.Now(), remote) })
}

func (c *claim) saveDraft(ctx context.Context) error {
	drafter, ok := c.account.Client.(platform.Drafter)
	var err error
	switch {
	case !ok:
		err = platform.Errorf(platform.Invalid, "%s has no drafts", c.account.Platform.Title)
	case c.handle == nil:
		err = c.prepare(ctx)
	default:
		err = c.write(ctx, func(ctx context.Context) error {
			handle, err := drafter.Redraft(ctx, c.handle, c.post)
			if err == nil {
				c.handle = handle
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	c.report(Result{Job: c.job.ID, Action: Drafted, Notes: c.notes})
	return c.amend("drafted", func(job *ledger.Job) { job.Drafted(c.Clock.Now()) })
}

// fail records what an error proves, and no more than that.
func (c *claim) fail(ctx context.Context, err error) error {
	if errors.Is(err, errOvertaken) {
		return nil
	}
	if errors.As(err, new(RecordError)) {
		return err
	}
	fault, blamed := asFault(err)
	if c.doubt {
		return c.investigate(ctx, err)
	}
	now, why := c.Clock.Now(), c.Scrubber.Brief(err.Error())
	if blamed && fault.Class == platform.Invalid {
		if fault.Fix != "" {
			why = c.Scrubber.Brief(fault.Message + ". " + fault.Fix)
		}
		c.progress(c.job.ID).done = true
		c.report(Result{Job: c.job.ID, Action: Rejected, Detail: why})
		return c.amend("rejected", func(job *ledger.Job) {
			job.Reject(now, c.fingerprint, why)
			if job.Exists() {
				job.Sent = ledger.Unsure // A refusal can come after the text was saved.
			}
		})
	}
	spent := blamed && fault.Spent
	if c.attempt.ID != "" || spent {
		if err := c.amend("released", func(job *ledger.Job) { job.Release(now, why) }); err != nil {
			return err
		}
	}
	if spent && fault.Class == platform.Down && c.progress(c.job.ID).sends == 1 {
		return nil // Start over with a new handle.
	}
	return err
}

// investigate follows up a write that went unanswered, and decides whether the
// account can go on.
func (c *claim) investigate(ctx context.Context, cause error) error {
	id := c.job.ID
	c.Logf("%s: the outcome is unknown: %s", id, c.Scrubber.Brief(cause.Error()))
	err := c.amend("unanswered", func(job *ledger.Job) {
		job.Setbacks++
		job.Note(c.Clock.Now(), "outcome unknown: "+c.Scrubber.Brief(cause.Error()))
	})
	fault, blamed := asFault(cause)
	if err != nil {
		return err
	} else if !blamed || fault.Class == platform.Dead || fault.Class == platform.RateLimited {
		return cause
	}
	verdict, err := c.reconcile(ctx, id, true)
	if job, _ := c.Ledger.State().Job(id); job.State == ledger.Unknown {
		c.rationed = c.rationed || c.onRation(c.item)
	} else if !job.Waiting() || verdict == platform.Drafted {
		return err
	}
	if c.strikes++; err == nil && (fault.Repeatable || c.strikes > maxStrikes) {
		return cause
	}
	return err
}
