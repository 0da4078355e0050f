package engine

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/imprint"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A send is one attempt at one job, from the first swap to the last. Its decision
// has the job as it was beforehand.
type send struct {
	*worker
	plan.Decision
	post        post.Post
	fingerprint string
	notes       []string
	cache       *cache

	handle platform.Handle
	// replaces is the imprint of the text that an update replaces, if the ledger lacks it.
	replaces string
	// revises reports a restoration that writes another text than the post had.
	revises bool
	// claim is what the ledger has confirmed as ours; zero before the first.
	claim ledger.Claim
	// doubt reports that a request went unanswered. From then on no error
	// proves anything: a refusal speaks only for its own request.
	doubt bool
}

// write is try for a send's last request, whose answer no other account's claim waits for.
func (s *send) write(ctx context.Context, request func(context.Context) error) error {
	return s.try(ctx, func(ctx context.Context) error {
		defer s.stepAside(always)()
		return request(ctx)
	})
}

// try makes a request that can create or change a post. Each try has a claim
// of its own, taken after any waiting, and ends with it.
func (s *send) try(ctx context.Context, request func(context.Context) error) error {
	r := retrier{worker: s.worker}
	for late := 0; ; {
		if err := s.ready(ctx); err != nil {
			return err
		}
		if err := s.take(); err != nil {
			return err
		}
		life := s.claim.Deadline.Sub(s.Clock.Now())
		if life <= 0 || ctx.Err() != nil {
			// Confirming the claim took all of its life.
			if late++; late > len(s.RetryDelays) {
				return errOutOfTime
			}
			continue
		}
		within, cancel := s.Clock.WithTimeout(ctx, life)
		err := s.exchange(func() error { return request(within) })
		cancel()
		if err == nil {
			return nil
		}
		fault := s.absorb(err)
		if err := s.letGo(fault); err != nil {
			return err
		}
		if err := r.again(ctx, fault); err != nil {
			return err
		}
	}
}

func (s *send) ready(ctx context.Context) error {
	return s.call(ctx, func() error {
		pacer, ok := s.account.Client.(platform.Pacer)
		if !ok {
			return nil
		}
		if err := pacer.Ready(ctx, s.handle); err != nil {
			return s.absorb(err)
		}
		return nil
	})
}

// absorb takes in what an error says about the send.
func (s *send) absorb(err error) *platform.Error {
	fault := platform.AsError(err)
	s.doubt = s.doubt || fault.Class == platform.Unknown && s.claim.ID != ""
	if fault.Handle != nil {
		s.handle = fault.Handle
	}
	if fault.Spent && !s.doubt {
		s.handle = nil
	}
	return fault
}

// take claims the job for one request, and saves the handle with the claim.
// The claim's id is new each time, so that a verdict reached on an earlier
// request is void once this one may have left.
func (s *send) take() error {
	next := ledger.Claim{Operation: s.Job.Operation(), ID: ledger.NewID(s.Rand), Fingerprint: s.fingerprint, Began: s.claim.Began, Repeat: s.doubt, Sought: s.sought()}
	taken := false
	err := s.recordTogether("claim "+s.Job.ID.String(), func(tx *ledger.Tx) {
		job, _ := tx.Job(s.Job.ID)
		if taken = s.mayTake(tx.State, job); !taken {
			return
		}
		now := s.Clock.Now().UTC().Truncate(time.Millisecond)
		if s.claim.ID == "" {
			next.Began = now
		}
		next.Deadline = now.Add(s.ClaimLife)
		next.Settles = next.Deadline.Add(s.account.Settle)
		job.Take(now, next, s.Item)
		job.SetHandle(s.handle)
		if _, reads := s.account.Client.(platform.Reader); (reads || s.account.Platform.TakesArticles()) && !next.Operation.Retracts() {
			job.AddImprint(s.replaces)
			job.AddImprint(imprint.Sent(s.post))
		} else if s.revises {
			job.MayHaveText(imprint.Sent(s.post))
		}
		tx.PutJob(job)
		s.cache.save(tx)
	})
	if err != nil {
		return err
	}
	if !taken {
		return errOvertaken
	}
	s.claim, s.progress(s.Job.ID).claim = next, next.ID
	return nil
}

// mayTake reports whether the job is still ours or, for a first claim, still
// free and as it was when the post was made from it.
func (s *send) mayTake(state *ledger.State, job ledger.Job) bool {
	if s.claim.ID != "" {
		return job.State() == ledger.Unknown && job.Claim().ID == s.claim.ID
	}
	d := s.decide(state, job.ID)
	return d.Action.Sends() && s.unchanged(job) && d.Mail().Code == s.Mail().Code && !s.Clock.Now().Before(job.Post().EditAfter) &&
		s.pinned(state) && reflect.DeepEqual(d.Item.Announcement, s.Item.Announcement)
}

func (s *send) unchanged(job ledger.Job) bool {
	return job.Waiting() && job.Want().Fingerprint == s.Job.Want().Fingerprint &&
		job.Operation() == s.Job.Operation() && job.HasHandle(s.Job.Post().Handle)
}

func (s *send) sought() ledger.Sought {
	sought := ledger.Sought{Title: s.post.Title, Slug: s.post.Slug, CanonicalURL: s.post.CanonicalURL, Link: s.post.Link}
	if s.Action == plan.Announce {
		sought.Body, sought.Warning = s.post.Body, s.post.Warning
	}
	return sought
}

// amend changes the job, unless another claim been taken since ours.
func (s *send) amend(verb string, change func(*ledger.Job)) error {
	return s.record(verb+" "+s.Job.ID.String(), s.amendment(change))
}

// succeed records that the last request has done its work. That rides with the next swap, since
// a look at the account would find it again. Where nobody can look, it is pushed at once.
func (s *send) succeed(fate Fate, apply func(*ledger.Tx)) error {
	if s.Ledger.Later(string(fate)+" "+s.Job.ID.String(), apply); s.account.Platform.SendOnly() {
		return s.flush()
	}
	return nil
}

func (s *send) amendment(change func(*ledger.Job)) func(*ledger.Tx) {
	return func(tx *ledger.Tx) {
		job, _ := tx.Job(s.Job.ID)
		if job.Claim().ID != s.claim.ID || s.claim.ID == "" && !s.unchanged(job) {
			return
		}
		job.SetHandle(s.handle)
		change(&job)
		tx.PutJob(job)
	}
}

// cache is a client's view of the ledger's cache. What it adds is saved with
// the claim.
type cache struct {
	state  *ledger.State
	prefix string
	fresh  map[string]string
}

func (c *cache) Get(key string) (string, bool) {
	if value, ok := c.fresh[key]; ok {
		return value, true
	}
	return c.state.Cached(c.prefix + key)
}

func (c *cache) Put(key, value string) { c.fresh[key] = value }

func (c *cache) save(tx *ledger.Tx) {
	if c == nil {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(c.fresh)) {
		tx.Cache(c.prefix+key, c.fresh[key])
	}
}
