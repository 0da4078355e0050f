package engine

import (
	"cmp"
	"context"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// shift takes a post back, or shows it again. Either can be repeated without harm.
func (s *send) shift(ctx context.Context) error {
	remover, removes := s.account.Client.(platform.Remover)
	restorer, restores := s.account.Client.(platform.Restorer)
	recreator, recreates := s.account.Client.(platform.Recreator)
	operation := s.Job.Operation()
	if operation == ledger.Remove && !removes || operation == ledger.Restore && !restores && !recreates {
		return platform.Errorf(platform.Invalid, "%s cannot %s a post", s.account.Platform.Title, operation).WithFix("Do it by hand, and skip this job.")
	}
	target, err := s.locate(ctx, platform.Remote(s.Job.Post().Remote))
	if err != nil {
		return err
	}
	if operation == ledger.Restore && recreates {
		if s.post, err = s.Content.Post(s.Item, s.account, s.measure()); err != nil {
			return platform.Errorf(platform.Invalid, "%v", err).WithCause(err)
		}
		s.revises = s.post.Fingerprint() != s.Job.Post().Fingerprint
		if err := s.stage(ctx); err != nil {
			return err
		}
	}
	fate, remote := Removed, target
	err = s.write(ctx, func(ctx context.Context) (err error) {
		if operation == ledger.Remove {
			return remover.Remove(ctx, target)
		}
		if fate = Restored; recreates {
			remote, err = recreator.Recreate(ctx, target, s.post)
		} else {
			remote, err = restorer.Restore(ctx, target)
		}
		return err
	})
	if err != nil {
		return err
	}
	remote = cmp.Or(remote, target)
	s.report(Result{Job: s.Job.ID, Fate: fate, URL: remote.URL})
	saved := s.saved()
	return s.succeed(fate, s.amendment(func(job *ledger.Job) {
		if job.Shifted(s.Clock.Now(), ledger.Remote(remote)); recreates {
			job.AddImprint(saved)
		}
	}))
}
