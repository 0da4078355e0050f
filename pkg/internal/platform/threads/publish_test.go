package threads

import (
	"slices"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakethreads"
)

func readsStatus(r sandbox.Request) bool { return r.Query.Get("fields") == "status,error_message" }
func lists(r sandbox.Request) bool       { return r.Query.Has("since") }

// report makes every container have the given status.
func (w *world) report(status string) {
	fault := sandbox.Reply(200, `{"status":"`+status+`"}`)
	if status == unreadable {
		fault = refuse(400, 100, 33)
	}
	w.Inject(sandbox.Rule{Match: readsStatus, Fault: fault})
}

func (w *world) ready(p post.Post) platform.Handle {
	w.t.Helper()
	h, err := w.Prepare(w.t.Context(), p, "")
	w.must(err)
	w.must(w.Ready(w.t.Context(), h))
	return h
}

// failToPublish returns the error, which has to be Unknown, and the attempt.
func (w *world) failToPublish(h platform.Handle, fault sandbox.Fault) (platform.Error, platform.Attempt) {
	w.t.Helper()
	w.Inject(sandbox.Rule{Match: sandbox.Publishes, Times: 1, Fault: fault})
	began := w.clock.Now()
	_, err := w.Publish(w.t.Context(), h, tea)
	e := platformtest.WantError(w.t, err, platform.Unknown)
	return e, platform.Attempt{Began: began, Handle: e.Handle, Post: tea}
}

func (w *world) findSettled(a platform.Attempt) platform.Finding {
	w.t.Helper()
	w.clock.Advance(Profile.Settle)
	a.Settled = true
	finding, err := w.Find(w.t.Context(), a)
	w.must(err)
	return finding
}

func (w *world) wantPublishes(n int) {
	w.t.Helper()
	if got := w.Count(sandbox.Threads, sandbox.Publishes); got != n {
		w.t.Errorf("%d publishes were sent, want %d", got, n)
	}
}

func TestReadyPollsForFiveMinutes(t *testing.T) {
	w := newWorld(t)
	h, err := w.Prepare(t.Context(), tea, "")
	w.must(err)
	w.report(inProgress)
	e := platformtest.WantError(t, w.Ready(t.Context(), h), platform.Down, "still processing")
	var seconds []int
	for _, r := range w.Requests(sandbox.Threads, readsStatus) {
		seconds = append(seconds, int(r.At.Sub(epoch)/time.Second))
	}
	if e.Spent || !slices.Equal(seconds, []int{0, 2, 6, 14, 30, 62, 122, 182, 242}) {
		t.Errorf("got %+v after polls at %v", e, seconds)
	}
}

func TestDeadContainerIsSpent(t *testing.T) {
	for _, status := range []string{failed, expired, unreadable} {
		w := newWorld(t)
		h := w.ready(tea)
		w.report(status)
		if e := platformtest.WantError(t, w.Ready(t.Context(), h), platform.Down); !e.Spent {
			t.Errorf("%s: got %+v", status, e)
		}
	}
}

func TestEditSpendsOnlyAnUnpublishedContainer(t *testing.T) {
	w := newWorld(t)
	h, edited := w.ready(tea), post.Post{Body: "Coffee"}
	_, err := w.Publish(t.Context(), h, edited)
	if e := platformtest.WantError(t, err, platform.Down, "edited"); !e.Spent {
		t.Errorf("got %+v", e)
	}
	first, err := w.Publish(t.Context(), h, tea)
	w.must(err)
	w.clock.Advance(Profile.Settle)
	if again, err := w.Publish(t.Context(), h, edited); err != nil || again != first {
		t.Errorf("got %v, %v; want %v", again, err, first)
	}
	w.wantPublishes(1)
}

func TestNoRefusalOfAPublishIsBelieved(t *testing.T) {
	for _, fault := range []sandbox.Fault{refuse(500, 10, 0), refuse(400, 100, 0), refuse(400, 190, 0), refuse(429, 4, 0), refuse(400, 368, 0)} {
		w := newWorld(t)
		e, attempt := w.failToPublish(w.ready(tea), fault.AfterEffect())
		if finding := w.findSettled(attempt); e.Repeatable || finding.Verdict != platform.Found || finding.Remote.URL == "" {
			t.Errorf("after %+v, found %+v", e, finding)
		}
	}
}

func TestFindWithoutAListedPost(t *testing.T) {
	notReady := refuse(400, codeNoResource, subcodeNotReady)
	for _, c := range []struct {
		status         string
		fault          sandbox.Fault
		early, settled platform.Verdict
		kept           bool
	}{
		{published, sandbox.Drop(), platform.Inconclusive, platform.Found, false},
		{finished, sandbox.Drop(), platform.Inconclusive, platform.Absent, true},
		{inProgress, sandbox.Drop(), platform.Inconclusive, platform.Inconclusive, false},
		{unreadable, sandbox.Drop(), platform.Inconclusive, platform.Inconclusive, false},
		{failed, sandbox.Drop(), platform.Absent, platform.Absent, false},
		{expired, sandbox.Drop(), platform.Absent, platform.Absent, false},
		{finished, notReady, platform.Inconclusive, platform.Absent, false},
		{unreadable, notReady, platform.Inconclusive, platform.Absent, false},
	} {
		w := newWorld(t)
		_, attempt := w.failToPublish(w.ready(tea), c.fault)
		w.report(c.status)
		early, err := w.Find(t.Context(), attempt)
		w.must(err)
		if settled := w.findSettled(attempt); early.Verdict != c.early || settled.Verdict != c.settled || (settled.Handle != nil) != c.kept {
			t.Errorf("%s: found %+v, and then %+v", c.status, early, settled)
		}
		w.Inject(sandbox.Rule{Match: lists, Fault: sandbox.HTML(502)})
		attempt.Settled = true
		if blind, _ := w.Find(t.Context(), attempt); blind.Verdict == platform.Absent {
			t.Errorf("%s: absent without a listing", c.status)
		}
	}
}

func TestNotReady(t *testing.T) {
	notReady := refuse(400, codeNoResource, subcodeNotReady)
	t.Run("is repeated after 30 seconds", func(t *testing.T) {
		w := newWorld(t)
		e, _ := w.failToPublish(w.ready(tea), notReady)
		if remote, err := w.Publish(t.Context(), e.Handle, tea); !e.Repeatable || e.RetryAfter != 30*time.Second || err != nil || remote.URL == "" {
			t.Errorf("after %+v, got %v, %v", e, remote, err)
		}
	})
	t.Run("unless the post is listed", func(t *testing.T) {
		w := newWorld(t)
		e, _ := w.failToPublish(w.ready(tea), notReady.AfterEffect())
		w.clock.Advance(e.RetryAfter)
		w.report(finished)
		if remote, err := w.Publish(t.Context(), e.Handle, tea); err != nil || remote.URL == "" {
			t.Errorf("got %v, %v", remote, err)
		}
		w.wantPublishes(1)
	})
	t.Run("or another attempt got no answer", func(t *testing.T) {
		w := newWorld(t)
		_, attempt := w.failToPublish(w.ready(tea), sandbox.Drop())
		e, attempt := w.failToPublish(w.findSettled(attempt).Handle, notReady)
		w.report(unreadable)
		if finding := w.findSettled(attempt); e.Repeatable || finding.Verdict != platform.Inconclusive {
			t.Errorf("after %+v, found %+v", e, finding)
		}
	})
	t.Run("and says nothing of a later attempt", func(t *testing.T) {
		w := newWorld(t)
		_, attempt := w.failToPublish(w.ready(tea), notReady)
		attempt.Began = attempt.Began.Add(time.Minute)
		w.report(unreadable)
		if finding := w.findSettled(attempt); finding.Verdict != platform.Inconclusive {
			t.Errorf("found %+v", finding)
		}
	})
}

func TestRefusalCountsOnceThePostIsAbsent(t *testing.T) {
	w := newWorld(t)
	_, attempt := w.failToPublish(w.ready(tea), refuse(400, 368, 0))
	_, err := w.Publish(t.Context(), w.findSettled(attempt).Handle, tea)
	h := platformtest.WantError(t, err, platform.Dead, "restricted").Handle

	for range 3 {
		_, attempt = w.failToPublish(h, refuse(400, 100, 4279047))
		h = w.findSettled(attempt).Handle
	}
	_, err = w.Publish(t.Context(), h, tea)
	platformtest.WantError(t, err, platform.Invalid, "3 times", "4279047")
	w.wantPublishes(4)
}

func TestLostContainerIsReplaced(t *testing.T) {
	w := newWorld(t)
	w.Threads.Set(func(s *fakethreads.Switches) { s.LoseContainers = true })
	_, attempt := w.failToPublish(w.ready(tea), sandbox.Pass())
	if finding := w.findSettled(attempt); finding.Verdict != platform.Absent || finding.Handle != nil {
		t.Errorf("found %+v", finding)
	}
}

func TestPostWithoutAPermalinkIsStillOut(t *testing.T) {
	w := newWorld(t)
	w.Threads.Set(func(s *fakethreads.Switches) { s.NoPermalinks = true })
	remote, err := w.Publish(t.Context(), w.ready(tea), tea)
	if want := (platform.Remote{ID: w.Posts(sandbox.Threads)[0].ID}); err != nil || remote != want {
		t.Errorf("got %v, %v; want %v", remote, err, want)
	}
}

func TestLagWithinTheMarginIsNotAbsence(t *testing.T) {
	w := newWorld(t)
	w.Threads.Set(func(s *fakethreads.Switches) { s.StatusLag, s.ListingLag = 15*time.Minute, time.Hour })
	_, attempt := w.failToPublish(w.ready(tea), sandbox.Drop().AfterEffect())
	early, err := w.Find(t.Context(), attempt)
	if settled := w.findSettled(attempt); err != nil || early.Verdict != platform.Inconclusive || settled.Verdict != platform.Found {
		t.Errorf("found %+v, %v, and then %+v", early, err, settled)
	}
}
