package platformtest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// everyFault fails each request of a publication in turn, in each way, and then
// lets further runs finish the job.
func everyFault(t *testing.T, open func(*testing.T) *fixture, begin func(*fixture) post.Post) {
	eachFault(t, open, func(j *job, arm func()) int {
		j.post = begin(j.fixture)
		j.settle()
		arm()
		j.finish()
		return j.wire.Requests
	})
}

// eachFault plays once with no fault, to learn how many requests follow the call
// to arm, and then once for each of those and each fault.
func eachFault(t *testing.T, open func(*testing.T) *fixture, play func(j *job, arm func()) (requests int)) {
	clean := newJob(open(t))
	requests := play(clean, func() { clean.wire.Requests = 0 })

	for request := 1; request <= requests; request++ {
		for _, way := range slices.Sorted(maps.Keys(clean.faults())) {
			if clean.Slow && !slices.Contains([]string{"loses its answer", "takes effect late", "is the last of its process"}, way) {
				continue
			}
			t.Run(fmt.Sprint("request ", request, " ", way), func(t *testing.T) {
				t.Parallel() // A real server is mostly waited for.
				j := newJob(open(t))
				play(j, func() { j.arm(request, j.faults()[way]) })
			})
		}
	}
}

func (j *job) arm(request int, fault Fault) {
	j.wire.Requests = 0
	j.wire.Fault = func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		if j.wire.Requests == request {
			return fault(r, server)
		}
		if j.dead {
			return Refused(r, server)
		}
		return server.RoundTrip(r)
	}
}

// A job sends one post by the engine's rules. Its fields are the ledger.
type job struct {
	*fixture
	post     post.Post
	attempts int
	handle   platform.Handle
	// claim is set while the outcome is unknown, and remote once it is published.
	claim  *platform.Attempt
	remote *platform.Remote

	// dead reports that the process was killed: it records nothing more.
	dead bool
	// delayed is a request that is still on its way to the server.
	delayed func()
}

func newJob(f *fixture) *job { return &job{fixture: f, post: f.sample("tea"), delayed: func() {}} }

// faults are the ways in which a request can fail, by name.
func (j *job) faults() map[string]Fault {
	return map[string]Fault{
		"is refused":                          Refused,
		"is rate-limited":                     rateLimited,
		"never arrives":                       Reset,
		"loses its answer":                    AfterEffect(Reset),
		"takes effect behind a 502":           AfterEffect(Answer(http.StatusBadGateway, Page)),
		"takes effect behind a page":          AfterEffect(Answer(http.StatusOK, Page)),
		"takes effect behind an empty object": AfterEffect(Answer(http.StatusOK, "{}", "Content-Type", "application/json")),
		"takes effect late":                   j.late,
		"is the last of its process":          AfterEffect(j.die),
	}
}

var rateLimited = Answer(http.StatusTooManyRequests, "Retry later", "Retry-After", "1")

func (j *job) die(r *http.Request, server http.RoundTripper) (*http.Response, error) {
	j.dead = true
	return Reset(r, server)
}

func (j *job) late(r *http.Request, server http.RoundTripper) (*http.Response, error) {
	held := r.Clone(j.Context())
	if r.Body != nil {
		body, err := io.ReadAll(r.Body)
		j.must(err)
		held.Body = io.NopCloser(bytes.NewReader(body))
	}
	j.delayed = func() {
		j.delayed = func() {}
		resp, err := server.RoundTrip(held)
		j.must(err)
		_ = resp.Body.Close()
	}
	return Reset(r, server)
}

// finish starts runs until the post is recorded, and checks that it is alone.
func (j *job) finish() {
	for run := 1; j.remote == nil; run++ {
		if run > 3 {
			j.Fatalf("the post is not recorded after three runs; the server has %v", j.Public())
		}
		j.dead = false
		if err := j.run(); err != nil {
			j.Logf("run %d: %+v", run, j.classified(err))
		}
		// A request that is held up arrives at the last moment before it settles.
		j.must(j.Clock.Sleep(j.Context(), j.Settle-j.Settle/100))
		if j.claim != nil {
			j.lookEarly()
		}
		j.delayed()
		j.must(j.Clock.Sleep(j.Context(), j.Settle/100))
	}
	j.wantOnly(j.post, *j.remote)
}

// lookEarly is a run that comes before the claim has settled. It may leave a
// miss in the server's cache.
func (j *job) lookEarly() {
	j.dead = false
	c, err := j.identified()
	j.must(err)
	finding, err := c.Find(j.Context(), *j.claim)
	j.must(err)
	if finding.Verdict == platform.Found {
		j.wantOnly(j.post, finding.Remote)
	}
}

func (j *job) run() error {
	c, err := j.identified()
	if err != nil {
		return err
	}
	if j.claim != nil {
		if j.reconcile(c); j.remote != nil {
			return nil
		}
	}
	if j.attempts == 0 {
		if _, err := c.List(j.Context(), j.Clock.Now().Add(-time.Hour)); err != nil {
			return err
		}
	}
	p, err := stage(j.Context(), c, j.post)
	if err == nil {
		err = ready(j.Context(), c, nil)
	}
	if err != nil || j.dead {
		return err
	}
	return j.send(c, p)
}

func (j *job) reconcile(c platform.Client) {
	j.claim.Handle = j.handle
	switch finding := j.findSettled(c, *j.claim); finding.Verdict {
	case platform.Found:
		j.remote = &finding.Remote
	case platform.Drafted, platform.Absent:
		j.handle = finding.Handle
	default:
		j.Fatalf("the job is held although the fault has passed: %s", finding.Evidence)
	}
	j.claim = nil
}

func (j *job) send(c platform.Client, p post.Post) error {
	j.attempts++
	j.claim = new(j.attempt(fmt.Sprint("attempt", j.attempts), p, j.handle))
	if j.handle == nil {
		var h platform.Handle
		err := j.repeat(func() (err error) {
			h, err = c.Prepare(j.Context(), p, j.claim.ID)
			return err
		})
		if err != nil || j.dead {
			return err
		}
		j.handle, j.claim.Handle = h, h
	}
	return j.repeat(func() error {
		if err := ready(j.Context(), c, j.handle); err != nil {
			return err
		}
		r, err := c.Publish(j.Context(), j.handle, p)
		if err == nil && !j.dead {
			j.claim, j.remote = nil, &r
		}
		return err
	})
}

// repeat makes a write, once more if its error allows, and records the error.
func (j *job) repeat(write func() error) error {
	err := write()
	if err == nil || j.dead {
		return err
	}
	e := j.classified(err)
	if e.Spent || e.Handle != nil {
		j.handle, j.claim.Handle = e.Handle, e.Handle
	}
	if e.Class != platform.Unknown {
		j.wantNonePublic()
	}
	if e.Repeatable {
		return write()
	}
	if e.Class != platform.Unknown {
		j.claim = nil
	}
	return err
}

func ready(ctx context.Context, c platform.Client, h platform.Handle) error {
	if pacer, ok := c.(platform.Pacer); ok {
		return pacer.Ready(ctx, h)
	}
	return nil
}

func stage(ctx context.Context, c platform.Sender, p post.Post) (post.Post, error) {
	stager, ok := c.(platform.Stager)
	if !ok {
		return p, nil
	}
	p, _, err := stager.Stage(ctx, p, Cache{})
	return p, err
}

// Cache is a platform.Cache in memory.
type Cache map[string]string

// Get implements platform.Cache.
func (c Cache) Get(key string) (string, bool) {
	value, ok := c[key]
	return value, ok
}

// Put implements platform.Cache.
func (c Cache) Put(key, value string) { c[key] = value }
