package store

import (
	"context"
	"errors"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
)

// Retrying is a Store that repeats a request after a passing failure. A swap
// can be repeated too: of two commits on one base, only one can land.
type Retrying struct {
	Store  Store
	Clock  clock.Clock
	Delays []time.Duration
}

// Read implements Store.
func (r Retrying) Read(ctx context.Context, ref string) (*Tree, error) {
	return retry(ctx, r, func() (*Tree, error) { return r.Store.Read(ctx, ref) })
}

// Blobs implements Store.
func (r Retrying) Blobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	return retry(ctx, r, func() (map[string][]byte, error) { return r.Store.Blobs(ctx, ids) })
}

// Swap implements Store.
func (r Retrying) Swap(ctx context.Context, c Change) (*Tree, error) {
	return retry(ctx, r, func() (*Tree, error) { return r.Store.Swap(ctx, c) })
}

func retry[T any](ctx context.Context, r Retrying, call func() (T, error)) (T, error) {
	result, err := call()
	for _, delay := range r.Delays {
		final := err == nil || errors.Is(err, ErrMoved) || errors.Is(err, ErrDenied) || errors.Is(err, ErrRefused)
		if final || r.Clock.Sleep(ctx, delay) != nil {
			break
		}
		result, err = call()
	}
	return result, err
}
