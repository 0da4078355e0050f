package devto

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

func TestOneArticleWaitsOnlyBetweenItsTwoWrites(t *testing.T) {
	w := newWorld(t)
	w.seed(1)
	_, err := w.Identify(t.Context())
	w.must(err)
	_, err = w.List(t.Context(), time.Time{})
	w.must(err)
	w.must(w.Ready(t.Context(), nil))
	h := w.draft(tea)
	if waited := w.clock.Now().Sub(epoch); waited != 0 {
		t.Errorf("waited %v before the draft", waited)
	}
	w.must(w.Ready(t.Context(), h))
	_, err = w.Publish(t.Context(), h, tea)
	if waited := w.clock.Now().Sub(epoch); err != nil || waited != time.Second+margin {
		t.Errorf("waited %v in all, %v", waited, err)
	}
}

func TestTheServerNeverSeesRequestsTooClose(t *testing.T) {
	w := newWorld(t)
	seen := map[string][]time.Time{}
	w.wire.Fault = func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		if w.wire.Requests%3 == 0 { // Held up on the way, so the next one could catch up.
			w.clock.Advance(400 * time.Millisecond)
		}
		seen[r.Method] = append(seen[r.Method], w.clock.Now())
		if r.Method != http.MethodGet {
			seen["write"] = append(seen["write"], w.clock.Now())
		}
		return server.RoundTrip(r)
	}
	// Whatever Ready leaves to wait for has to fit well within a claim.
	claimed := func(h platform.Handle, write func()) {
		w.must(w.Ready(t.Context(), h))
		began := w.clock.Now()
		write()
		if took := w.clock.Now().Sub(began); took > 2*time.Second {
			t.Errorf("a write took %v of its claim", took)
		}
	}
	var r platform.Remote
	for i := range 25 {
		p := post.Post{Title: fmt.Sprint("Part ", i), Body: "Text."}
		claimed(nil, func() { r = w.published(p) })
	}
	for i := range 70 {
		claimed(nil, func() {
			_, err := w.Update(t.Context(), r, withBody(fmt.Sprintf("{%% youtube %d %%}", i)))
			w.must(err)
		})
	}

	for _, limit := range []struct {
		kind   string
		most   int
		period time.Duration
	}{
		{"write", 1, time.Second},
		{http.MethodPost, 10, 30 * time.Second},
		{http.MethodPut, 30, 30 * time.Second},
		{http.MethodGet, 3, time.Second},
		{http.MethodGet, 30, time.Minute},
	} {
		times := seen[limit.kind]
		if len(times) <= limit.most {
			t.Fatalf("%+v was not put to the test", limit)
		}
		for i, at := range times[limit.most:] {
			if gap := at.Sub(times[i]); gap <= limit.period {
				t.Fatalf("%+v was passed: one more came within %v", limit, gap)
			}
		}
	}
}

func TestAWaitThatIsCutShortSendsNothing(t *testing.T) {
	w := newWorld(t)
	h := w.draft(tea)
	ctx, cancel := w.clock.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err := w.Publish(ctx, h, tea)
	platformtest.WantError(t, err, platform.RateLimited, "rate limit")
	if w.wire.Requests != 1 {
		t.Errorf("made %d requests, want only the draft's", w.wire.Requests)
	}
}
