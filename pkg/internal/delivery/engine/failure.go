package engine

import (
	"context"
	"errors"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
)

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
	if blamed && fault.MaySave && !s.doubt && !s.Job.Exists() {
		if public, err := s.lookAfterRefusal(ctx, err); public {
			return err
		}
	}
	if s.doubt {
		return s.investigate(ctx, err)
	}
	now, why := s.Clock.Now(), s.Scrubber.Brief(err.Error())
	if blamed && fault.Class == platform.Invalid {
		if fault.Fix != "" {
			why = s.Scrubber.Brief(fault.Message + ". " + fault.Fix)
		}
		s.progress(s.Job.ID).done = true
		problem, _ := errors.AsType[post.Problem](err)
		s.report(Result{Job: s.Job.ID, Fate: Rejected, Reason: refusal(why), Line: problem.Line})
		saved := s.saved()
		return s.amend("rejected", func(job *ledger.Job) {
			if fault.MaySave {
				job.MayHaveShifted()
			}
			job.Refuse(now, s.fingerprint, why)
			job.AddImprint(saved)
		})
	}
	spent := blamed && fault.Spent
	if s.claim.ID != "" || spent {
		if err := s.amend("released", func(job *ledger.Job) { job.Release(now, why) }); err != nil {
			return err
		}
	}
	if blamed && fault.OneJob {
		s.putOff(s.Job.ID, ledger.Reason{Code: ledger.NotSent, Detail: why})
		return nil
	}
	if spent && fault.Class == platform.Down && s.progress(s.Job.ID).sends == 1 {
		return nil // Start over with a new handle.
	}
	return err
}

// lookAfterRefusal records a post that went public although it was refused, and keeps
// a draft that was saved. The request has had its answer, so nothing is left to settle.
// If the look proves nothing, the outcome is in doubt.
func (s *send) lookAfterRefusal(ctx context.Context, refusal error) (public bool, err error) {
	job, _ := s.Ledger.State().Job(s.Job.ID)
	if job.Claim().ID != s.claim.ID {
		return true, nil // Another run has settled it.
	}
	switch finding, err := s.ask(ctx, job, true); {
	case err != nil || finding.Verdict == platform.Inconclusive:
		s.doubt = true
	case finding.Verdict == platform.Found:
		s.report(s.published(job, finding.Remote, savedAnyway(refusal)))
		return true, s.resolve(job, finding)
	default:
		s.handle = finding.Handle
	}
	return false, nil
}

func savedAnyway(refusal error) string { return refusal.Error() + "; it has the post all the same" }

// investigate follows up a write that went unanswered, and decides whether the
// account can go on.
func (s *send) investigate(ctx context.Context, cause error) error {
	id, state := s.Job.ID, s.Ledger.State()
	s.Logf("%s: the outcome is unknown: %s", id, s.Scrubber.Brief(cause.Error()))
	err := s.amend("unanswered", func(job *ledger.Job) {
		if job.NoAnswer(s.Clock.Now(), s.Scrubber.Brief(cause.Error())); s.unverifiable(*job) {
			s.holdUnverifiable(state, job, cause.Error())
		}
	})
	fault, blamed := asFault(cause)
	if err != nil {
		return err
	} else if !blamed || fault.Class == platform.Dead || fault.Class == platform.RateLimited {
		return cause
	}
	verdict, err := s.reconcile(ctx, id, true)
	if job, _ := s.Ledger.State().Job(id); s.progress(id).obstructed {
		return err
	} else if job.State() == ledger.Unknown {
		s.noteSent(s.Item)
	} else if !job.Waiting() || verdict == platform.Drafted {
		return err
	}
	if s.strikes++; err == nil && (fault.Repeatable || s.strikes > maxStrikes) {
		return cause
	}
	return err
}
