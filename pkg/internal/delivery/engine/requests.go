package engine

import (
	"context"
	"errors"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// deliver makes the requests for one post, and records success.
func (s *send) deliver(ctx context.Context) error {
	if err := s.stage(ctx); err != nil {
		return err
	}
	switch s.Action {
	case plan.Update:
		return s.update(ctx)
	case plan.SaveDraft:
		return s.saveDraft(ctx)
	default:
		return s.create(ctx)
	}
}

func (s *send) stage(ctx context.Context) error {
	// Platforms cache an image by its address, so a changed one needs a new address.
	moved := map[string]string{}
	for _, image := range s.post.Images {
		if first := s.Job.Want().Images[image.Path]; image.Hosted && first != "" && first != image.ShortHash() {
			moved[image.Path] = image.URL + "?v=" + image.ShortHash()
		}
	}
	s.post = s.post.MoveImages(moved)

	stager, ok := s.account.Client.(platform.Stager)
	if !ok {
		return nil
	}
	s.cache = &cache{state: s.Ledger.State(), prefix: s.account.RemoteID(s.identity) + " ", fresh: map[string]string{}}
	return s.call(ctx, func() error {
		staged, notes, err := stager.Stage(ctx, s.post, s.cache)
		if err == nil {
			s.post, s.notes = staged, notes
		}
		return err
	})
}

func (s *send) prepare(ctx context.Context) error {
	request := func(ctx context.Context) error {
		handle, err := s.account.Client.Prepare(ctx, s.post, s.claim.ID)
		if err == nil {
			s.handle = handle
		}
		return err
	}
	if s.account.Platform.LocalHandle {
		return s.call(ctx, func() error { return request(ctx) })
	}
	return s.write(ctx, request)
}

func (s *send) create(ctx context.Context) error {
	if s.handle == nil {
		if err := s.prepare(ctx); err != nil {
			return err
		}
	}
	var remote platform.Remote
	err := s.write(ctx, func(ctx context.Context) (err error) {
		remote, err = s.account.Client.Publish(ctx, s.handle, s.post)
		return err
	})
	if err != nil && remote == (platform.Remote{}) {
		return err
	}
	s.noteSent(s.Item)
	s.report(Result{Job: s.Job.ID, Fate: Published, URL: remote.URL, Notes: s.notes})
	if err != nil {
		s.report(Result{Job: s.Job.ID, Fate: Rejected, URL: remote.URL, Reason: refusal(err.Error())})
	}
	return s.record("published "+s.Job.ID.String(), func(tx *ledger.Tx) {
		if tx.Publish(s.Clock.Now(), s.Job.ID, s.fingerprint, ledger.Remote(remote)) && err != nil {
			// It is public, but broken.
			job, _ := tx.Job(s.Job.ID)
			job.Reject(s.Clock.Now(), s.fingerprint, s.Scrubber.Brief(err.Error()))
			tx.PutJob(job)
		}
	})
}

func (s *send) update(ctx context.Context) error {
	updater, ok := s.account.Client.(platform.Updater)
	if !ok {
		return platform.Errorf(platform.Invalid, "%s cannot edit a post", s.account.Platform.Title)
	}
	target, err := s.locate(ctx, platform.Remote(s.Job.Post().Remote))
	if err != nil {
		return err
	}
	var remote platform.Remote
	err = s.write(ctx, func(ctx context.Context) (err error) {
		remote, err = updater.Update(ctx, target, s.post)
		return err
	})
	if err != nil {
		return err
	}
	s.report(Result{Job: s.Job.ID, Fate: Updated, URL: remote.URL, Notes: s.notes})
	return s.amend("updated", func(job *ledger.Job) { job.Updated(s.Clock.Now(), ledger.Remote(remote)) })
}

func (s *send) saveDraft(ctx context.Context) error {
	drafter, ok := s.account.Client.(platform.Drafter)
	var err error
	switch {
	case !ok:
		err = platform.Errorf(platform.Invalid, "%s has no drafts", s.account.Platform.Title)
	case s.handle == nil:
		err = s.prepare(ctx)
	default:
		err = s.write(ctx, func(ctx context.Context) error {
			handle, err := drafter.Redraft(ctx, s.handle, s.post)
			if err == nil {
				s.handle = handle
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	s.report(Result{Job: s.Job.ID, Fate: Drafted, Notes: s.notes})
	return s.amend("drafted", func(job *ledger.Job) { job.Drafted(s.Clock.Now()) })
}

func refusal(why string) ledger.Reason { return ledger.Reason{Code: ledger.Refused, Detail: why} }

// fail records what an error proves, and no more than that.
func (s *send) fail(ctx context.Context, err error) error {
	if errors.Is(err, errOvertaken) {
		return nil
	}
	if errors.As(err, new(RecordError)) {
		return err
	}
	fault, blamed := asFault(err)
	if s.doubt {
		return s.investigate(ctx, err)
	}
	now, why := s.Clock.Now(), s.Scrubber.Brief(err.Error())
	if blamed && fault.Class == platform.Invalid {
		if fault.Fix != "" {
			why = s.Scrubber.Brief(fault.Message + ". " + fault.Fix)
		}
		s.progress(s.Job.ID).done = true
		s.report(Result{Job: s.Job.ID, Fate: Rejected, Reason: refusal(why)})
		return s.amend("rejected", func(job *ledger.Job) { job.Refuse(now, s.fingerprint, why) })
	}
	spent := blamed && fault.Spent
	if s.claim.ID != "" || spent {
		if err := s.amend("released", func(job *ledger.Job) { job.Release(now, why) }); err != nil {
			return err
		}
	}
	if spent && fault.Class == platform.Down && s.progress(s.Job.ID).sends == 1 {
		return nil // Start over with a new handle.
	}
	return err
}

// investigate follows up a write that went unanswered, and decides whether the
// account can go on.
func (s *send) investigate(ctx context.Context, cause error) error {
	id := s.Job.ID
	s.Logf("%s: the outcome is unknown: %s", id, s.Scrubber.Brief(cause.Error()))
	err := s.amend("unanswered", func(job *ledger.Job) { job.NoAnswer(s.Clock.Now(), s.Scrubber.Brief(cause.Error())) })
	fault, blamed := asFault(cause)
	if err != nil {
		return err
	} else if !blamed || fault.Class == platform.Dead || fault.Class == platform.RateLimited {
		return cause
	}
	verdict, err := s.reconcile(ctx, id, true)
	if job, _ := s.Ledger.State().Job(id); job.State() == ledger.Unknown {
		s.noteSent(s.Item)
	} else if !job.Waiting() || verdict == platform.Drafted {
		return err
	}
	if s.strikes++; err == nil && (fault.Repeatable || s.strikes > maxStrikes) {
		return cause
	}
	return err
}
