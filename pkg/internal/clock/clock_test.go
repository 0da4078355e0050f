package clock

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func TestTasksWakeInOrderAndOverlap(t *testing.T) {
	v := NewVirtual(epoch)
	var events []string
	task := func(name string, d time.Duration) func() {
		return func() {
			for range 2 {
				v.Advance(d)
				events = append(events, fmt.Sprint(name, v.Now().Sub(epoch)))
			}
		}
	}
	v.Parallel(task("a", 3*time.Hour), task("b", 2*time.Hour))
	if want := []string{"b2h0m0s", "a3h0m0s", "b4h0m0s", "a6h0m0s"}; !slices.Equal(events, want) {
		t.Errorf("got %v, want %v", events, want)
	}
}

func TestTimeoutCutsASleepShort(t *testing.T) {
	v := NewVirtual(epoch)
	ctx, cancel := v.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := v.Sleep(ctx, time.Hour); err == nil || !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		t.Errorf("Sleep = %v, cause %v", err, context.Cause(ctx))
	}
	if got := v.Now().Sub(epoch); got != time.Minute {
		t.Errorf("slept %v, want a minute", got)
	}
}

func TestMutexIsHeldAcrossASleep(t *testing.T) {
	v := NewVirtual(epoch)
	mu := v.NewMutex()
	hold := func() { mu.Lock(); defer mu.Unlock(); v.Advance(time.Second) }
	v.Parallel(hold, hold, hold)
	if got := v.Now().Sub(epoch); got != 3*time.Second {
		t.Errorf("three holders took %v, want 3s", got)
	}
}
