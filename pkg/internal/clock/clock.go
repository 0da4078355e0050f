// Package clock is the program's only source of time and concurrency, so that
// a rehearsal or a test can replace both and replay exactly.
package clock

import (
	"context"
	"slices"
	"sync"
	"time"
)

// A Clock tells the time and decides who runs while others wait.
type Clock interface {
	Now() time.Time
	// Sleep waits for d, or returns ctx's error as soon as ctx ends.
	Sleep(ctx context.Context, d time.Duration) error
	// Await waits until another task has made ready true, or ctx ends.
	Await(ctx context.Context, ready func() bool) error
	// WithTimeout returns a context that ends after d on this clock.
	WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc)
	// Parallel runs the tasks side by side and returns when all have.
	Parallel(tasks ...func())
	// NewMutex returns a lock that may be held across a Sleep.
	NewMutex() sync.Locker
}

// Real is the machine's clock.
type Real struct{}

// Now implements Clock.
func (Real) Now() time.Time { return time.Now() }

// Sleep implements Clock.
func (Real) Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

// Await implements Clock.
func (r Real) Await(ctx context.Context, ready func() bool) error {
	for !ready() {
		if err := r.Sleep(ctx, 5*time.Millisecond); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// WithTimeout implements Clock.
func (Real) WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, d)
}

// Parallel implements Clock.
func (Real) Parallel(tasks ...func()) {
	var wg sync.WaitGroup
	for _, task := range tasks {
		wg.Go(task)
	}
	wg.Wait()
}

// NewMutex implements Clock.
func (Real) NewMutex() sync.Locker { return new(sync.Mutex) }

// Virtual is a clock on which waiting costs nothing. One task runs at a time,
// until it waits; when every task is waiting, time jumps to the next wake-up.
// The order of events therefore depends on the program alone.
//
// Now may be called from anywhere. The other methods belong to the goroutine
// that first uses the clock and to the tasks that it starts with Parallel.
type Virtual struct {
	mu      sync.Mutex
	now     time.Time
	waiters []*waiter
	alarms  []*alarm
}

// A waiter is a parked task.
type waiter struct {
	ready  func() bool
	resume chan struct{}
}

func (w *waiter) isReady() bool { return w.ready() }

type alarm struct {
	at   time.Time
	ring func()
}

// NewVirtual returns a clock that stands at start.
func NewVirtual(start time.Time) *Virtual { return &Virtual{now: start} }

// Now implements Clock.
func (v *Virtual) Now() time.Time {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.now
}

// Advance moves the clock on by d, letting other tasks run meanwhile.
func (v *Virtual) Advance(d time.Duration) { _ = v.Sleep(context.Background(), d) }

// Sleep implements Clock.
func (v *Virtual) Sleep(ctx context.Context, d time.Duration) error {
	rung := false
	defer v.setAlarm(d, func() { rung = true })()
	return v.Await(ctx, func() bool { return rung })
}

// Await implements Clock.
func (v *Virtual) Await(ctx context.Context, ready func() bool) error {
	v.park(func() bool { return ready() || ctx.Err() != nil })
	return ctx.Err()
}

// WithTimeout implements Clock.
func (v *Virtual) WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	unset := v.setAlarm(d, func() { cancel(context.DeadlineExceeded) })
	return ctx, func() { unset(); cancel(nil) }
}

// Parallel implements Clock.
func (v *Virtual) Parallel(tasks ...func()) {
	running := len(tasks)
	for _, task := range tasks {
		w := v.enqueue(func() bool { return true })
		go func() {
			<-w.resume
			defer v.dispatch()
			defer func() { running-- }()
			task()
		}()
	}
	v.park(func() bool { return running == 0 })
}

// NewMutex implements Clock.
func (v *Virtual) NewMutex() sync.Locker { return &virtualMutex{clock: v} }

type virtualMutex struct {
	clock *Virtual
	held  bool
}

func (m *virtualMutex) Lock() {
	if m.held {
		m.clock.park(func() bool { return !m.held })
	}
	m.held = true
}

func (m *virtualMutex) Unlock() { m.held = false }

// setAlarm arranges for ring to be called after d, and returns its undoing.
func (v *Virtual) setAlarm(d time.Duration, ring func()) (unset func()) {
	if d <= 0 {
		ring()
		return func() {}
	}
	a := &alarm{at: v.Now().Add(d), ring: ring}
	v.alarms = append(v.alarms, a)
	return func() { v.alarms = slices.DeleteFunc(v.alarms, func(b *alarm) bool { return b == a }) }
}

func (v *Virtual) enqueue(ready func() bool) *waiter {
	w := &waiter{ready: ready, resume: make(chan struct{}, 1)}
	v.waiters = append(v.waiters, w)
	return w
}

func (v *Virtual) park(ready func() bool) {
	if ready() && !slices.ContainsFunc(v.waiters, (*waiter).isReady) {
		return // Nobody else has a turn to take.
	}
	w := v.enqueue(ready)
	v.dispatch()
	<-w.resume
}

// dispatch resumes the ready task that has waited longest, moving time on
// until there is one.
func (v *Virtual) dispatch() {
	for {
		if i := slices.IndexFunc(v.waiters, (*waiter).isReady); i >= 0 {
			w := v.waiters[i]
			v.waiters = slices.Delete(v.waiters, i, i+1)
			w.resume <- struct{}{}
			return
		}
		if len(v.alarms) == 0 {
			panic("clock: every task waits for another")
		}
		next := slices.MinFunc(v.alarms, func(a, b *alarm) int { return a.at.Compare(b.at) })
		v.alarms = slices.DeleteFunc(v.alarms, func(a *alarm) bool { return a == next })
		v.mu.Lock()
		v.now = next.at
		v.mu.Unlock()
		next.ring()
	}
}
