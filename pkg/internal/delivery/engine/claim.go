package engine

import (
	"context"
	"reflect"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A claim is one send of one job, from the first swap to the last. Its task is
// the job as it was beforehand.
type claim struct {
	*worker
	task
	post        post.Post
	fingerprint string
	notes       []string
	cache       *cache

	handle platform.Handle
	// attempt is what the ledger has confirmed as ours; zero before the first.
	attempt ledger.Attempt
	// doubt reports that a request went unanswered. From then on no error
	// proves anything: a refusal speaks only for its own request.
	doubt bool
}

// write makes a request that can create or change a post. Each try has a claim
// of its own, taken after any waiting, and ends with it.
func (c *claim) write(ctx context.Context, request func(context.Context) error) error {
	r := retrier{worker: c.worker}
	for late := 0; ; {
		if err := c.ready(ctx); err != nil {
			return err
		}
		if err := c.take(); err != nil {
			return err
		}
		life := c.attempt.Deadline.Sub(c.Clock.Now())
		if life <= 0 || ctx.Err() != nil {
			// Confirming the claim took all of its life.
			if late++; late > len(c.RetryDelays) {
				return errOutOfTime
			}
			continue
		}
		within, cancel := c.Clock.WithTimeout(ctx, life)
		err := request(within)
		cancel()
		if err == nil {
			return nil
		}
		fault := c.absorb(err)
		if err := r.again(ctx, fault); err != nil {
			return err
		}
	}
}

func (c *claim) ready(ctx context.Context) error {
	return c.call(ctx, func() error {
		pacer, ok := c.account.Client.(platform.Pacer)
		if !ok {
			return nil
		}
		if err := pacer.Ready(ctx, c.handle); err != nil {
			return c.absorb(err)
		}
		return nil
	})
}

// absorb takes in what an error says about the send.
func (c *claim) absorb(err error) *platform.Error {
	fault := platform.AsError(err)
	c.doubt = c.doubt || fault.Class == platform.Unknown && c.attempt.ID != ""
	if fault.Handle != nil {
		c.handle = fault.Handle
	}
	if fault.Spent && !c.doubt {
		c.handle = nil
	}
	return fault
}

// take claims the job for one request, and saves the handle with the claim.
// The attempt's id is new each time, so that a verdict reached on an earlier
// request is void once this one may have left.
func (c *claim) take() error {
	next := ledger.Attempt{ID: ledger.NewID(c.Rand), Fingerprint: c.fingerprint, Began: c.attempt.Began, Repeat: c.doubt, Post: c.findable()}
	taken := false
	err := c.record("claim "+c.job.ID.String(), func(tx *ledger.Tx) {
		job, _ := tx.Job(c.job.ID)
		if taken = c.mayTake(tx.State, job); !taken {
			return
		}
		now := c.Clock.Now().UTC().Truncate(time.Millisecond)
		if c.attempt.ID == "" {
			next.Began = now
		}
		next.Deadline = now.Add(c.ClaimLife)
		next.Settles = next.Deadline.Add(c.account.Settle)
		job.Claim(now, next)
		job.Handle = c.handle
		if c.creates() && c.item.Automatic() && job.Slot.IsZero() {
			job.Slot = ledger.Stamp(now)
		}
		tx.PutJob(job)
		c.cache.save(tx)
	})
	if err != nil {
		return err
	}
	if !taken {
		return errOvertaken
	}
	c.attempt, c.progress(c.job.ID).attempt = next, next.ID
	return nil
}

// mayTake reports whether the job is still ours or, for a first claim, still
// free and as it was when the post was made from it.
func (c *claim) mayTake(s *ledger.State, job ledger.Job) bool {
	if c.attempt.ID != "" {
		return job.State == ledger.Unknown && job.Attempt.ID == c.attempt.ID
	}
	account, _ := s.Account(c.account.Name)
	item, _ := s.Item(job.ID.Item)
	return c.unchanged(job) && job.Held == "" && !c.Clock.Now().Before(job.Quiet) &&
		account.RemoteID == c.account.Platform.Name+":"+c.identity.ID &&
		reflect.DeepEqual(item.Pitch, c.item.Pitch) && c.inScope(item) &&
		c.reasonToWait(s, task{job, item}) == ""
}

func (c *claim) unchanged(job ledger.Job) bool {
	return job.Waiting() && job.Want == c.job.Want && job.Draft == c.job.Draft &&
		job.Exists() == c.job.Exists() && job.HasHandle(c.job.Handle)
}

// findable is the part of the post by which it can be found again.
func (c *claim) findable() post.Post {
	p := post.Post{Title: c.post.Title, Slug: c.post.Slug, CanonicalURL: c.post.CanonicalURL, Link: c.post.Link}
	if c.account.Platform.Announces() {
		p.Body = c.post.Body
	}
	return p
}

// amend changes the job, unless another attempt has begun since ours.
func (c *claim) amend(verb string, change func(*ledger.Job)) error {
	return c.record(verb+" "+c.job.ID.String(), func(tx *ledger.Tx) {
		job, _ := tx.Job(c.job.ID)
		if job.Attempt.ID != c.attempt.ID || c.attempt.ID == "" && !c.unchanged(job) {
			return
		}
		job.Handle = c.handle
		change(&job)
		tx.PutJob(job)
	})
}
