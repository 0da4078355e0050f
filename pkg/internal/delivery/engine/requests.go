package engine

import (
	"cmp"
	"context"

	"github.com/org/omni-publish/pkg/internal/delivery/imprint"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// deliver makes the requests for one post, and records success.
func (s *send) deliver(ctx context.Context) error {
	if s.Job.Operation().Retracts() {
		return s.shift(ctx)
	}
	var err error
	if s.post.Reply, err = s.replyTo(ctx, s.Item); err != nil {
		return err
	}
	s.post.Record = s.recordAddress()
	if err := s.stage(ctx); err != nil {
		return err
	}
	s.saved() // It is another job's.
	switch s.Job.Operation() {
	case ledger.Update:
		return s.update(ctx)
	case ledger.SaveDraft:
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
	if s.Job.Operation() == ledger.Update {
		s.post.Pictures = nil // An announcement keeps those that it has.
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
		handle, err := s.account.Client.(platform.Client).Prepare(ctx, s.post, s.claim.ID)
		if err == nil {
			s.handle = handle
		}
		return err
	}
	if s.account.Platform.LocalHandle {
		return s.call(ctx, func() error { return request(ctx) })
	}
	return s.try(ctx, request)
}

func (s *send) create(ctx context.Context) error {
	if s.handle == nil && !s.account.Platform.SendOnly() {
		if err := s.prepare(ctx); err != nil {
			return err
		}
	}
	s.post.Mail = s.Mail().Code == ledger.Mails
	var remote platform.Remote
	err := s.write(ctx, func(ctx context.Context) (err error) {
		remote, err = s.account.Client.Publish(ctx, s.handle, s.post)
		return err
	})
	if err != nil && remote == (platform.Remote{}) {
		return err
	}
	if remote.URL == "" && s.account.Platform.SendOnly() {
		remote.Receipt = receipt(s.claim)
	}
	s.noteSent(s.Item)
	s.report(s.published(s.Job, remote, s.notes...))
	if err != nil {
		s.report(Result{Job: s.Job.ID, Fate: Rejected, URL: remote.URL, Reason: refusal(err.Error())})
	}
	saved := s.saved()
	return s.succeed(Published, func(tx *ledger.Tx) {
		if !tx.Publish(s.Clock.Now(), s.Job.ID, s.fingerprint, ledger.Remote(remote)) {
			return
		}
		job, _ := tx.Job(s.Job.ID)
		if saved != "" && job.Post().Fingerprint == s.fingerprint {
			job.SetImprint(saved)
		}
		if err != nil { // It is public, but broken.
			job.Reject(s.Clock.Now(), s.fingerprint, s.Scrubber.Brief(err.Error()))
		}
		tx.PutJob(job)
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
	if may, err := s.mayOverwrite(ctx, target); !may || err != nil {
		return err
	}
	s.post.Unchanged = imprint.Unchanged(s.Job.Post().Imprints, s.post)
	var remote platform.Remote
	err = s.write(ctx, func(ctx context.Context) (err error) {
		remote, err = updater.Update(ctx, target, s.post)
		return err
	})
	if fault, _ := asFault(err); fault != nil && fault.MaySave && !s.doubt {
		// If this look fails, the refusal stands: the next update allows for either text.
		if live, _ := s.read(ctx, target); s.tookEdit(live) {
			s.notes, remote, err = append(s.notes, savedAnyway(err)), target, nil
		}
	}
	if err != nil {
		return err
	}
	saved := cmp.Or(s.saved(), imprint.Sent(s.post))
	s.report(Result{Job: s.Job.ID, Fate: Updated, URL: remote.URL, Notes: s.notes})
	return s.succeed(Updated, s.amendment(func(job *ledger.Job) {
		job.Updated(s.Clock.Now(), ledger.Remote(remote))
		job.SetImprint(saved)
	}))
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
	return s.succeed(Drafted, s.amendment(func(job *ledger.Job) { job.Drafted(s.Clock.Now()) }))
}
