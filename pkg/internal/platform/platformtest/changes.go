package platformtest

import (
	"testing"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// capable returns the next run's client, or skips a case that needs what it lacks.
func capable[T any](f *fixture) T {
	f.Helper()
	c, ok := f.nextRun().(T)
	if !ok {
		f.Skipf("the client is no %T", new(T))
	}
	return c
}

func (f *fixture) remover() platform.Remover {
	if f.CannotRemove {
		f.Skip("the server deletes nothing")
	}
	return capable[platform.Remover](f)
}

// A change is a request about a post that is out, and a check of its result.
type change struct {
	make  func(platform.Client) error
	check func()
}

func removal(f *fixture) change {
	f.remover()
	f.sendEarlier(f.sample("coffee"))
	r := f.send(f.sample("tea"))
	return change{func(c platform.Client) error { return c.(platform.Remover).Remove(f.Context(), r) }, f.wantNonePublic}
}

func restoration(f *fixture) change {
	capable[platform.Restorer](f)
	p := f.sample("tea")
	r := f.send(p)
	f.must(f.remover().Remove(f.Context(), r))
	f.wantNonePublic()
	var back platform.Remote
	return change{func(c platform.Client) (err error) {
		back, err = c.(platform.Restorer).Restore(f.Context(), r)
		return err
	}, func() { f.wantOnly(p, back) }}
}

func correction(f *fixture) change {
	capable[platform.Updater](f)
	p := f.sample("tea")
	r := f.send(p)
	return change{func(c platform.Client) error {
		staged, err := stage(f.Context(), c, edited(p))
		if err == nil {
			_, err = c.(platform.Updater).Update(f.Context(), r, staged)
		}
		return err
	}, func() { f.wantOnly(edited(p), r) }}
}

// everyFaultOfChange fails each request of a change in turn, in each way. Success
// has to be true, a failure must not be final, and a repeat does no harm.
func everyFaultOfChange(t *testing.T, open func(*testing.T) *fixture, begin func(*fixture) change) {
	eachFault(t, open, func(j *job, arm func()) int {
		change, c := begin(j.fixture), j.nextRun()
		arm()
		err := change.make(c)
		requests := j.wire.Requests
		if err == nil {
			change.check()
		} else if e := j.classified(err); e.Class == platform.Invalid || e.Class == platform.Dead {
			j.Errorf("a fault that passes became %+v", e)
		}
		j.wire.Fault = nil
		j.delayed()
		j.must(change.make(j.nextRun()))
		change.check()
		return requests
	})
}
