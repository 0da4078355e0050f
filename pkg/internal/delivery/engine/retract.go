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
	operation := s.Job.Operation()
	if operation == ledger.Remove && !removes || operation == ledger.Restore && !restores {
		return platform.Errorf(platform.Invalid, "%s cannot %s a post", s.account.Platform.Title, operation).WithFix("Do it by hand, and skip this job.")
	}
	target, err := s.locate(ctx, platform.Remote(s.Job.Post().Remote))
	if err != nil {
		return err
	}
	fate, remote := Removed, target
	err = s.write(ctx, func(ctx context.Context) (err error) {
		if operation == ledger.Remove {
			return remover.Remove(ctx, target)
		}
		fate = Restored
		remote, err = restorer.Restore(ctx, target)
		return err
	})
	if err != nil {
		return err
	}
	remote = cmp.Or(remote, target)
	s.report(Result{Job: s.Job.ID, Fate: fate, URL: remote.URL})
	return s.succeed(fate, s.amendment(func(job *ledger.Job) { job.Shifted(s.Clock.Now(), ledger.Remote(remote)) }))
}
