package threads

import (
	"bytes"
	"image"
	"image/gif"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakethreads"
)

// send does what a run does for a new post.
func (w *world) send(p post.Post) (remote platform.Remote, err error) {
	_, err = w.List(w.t.Context(), epoch)
	w.must(err)
	var h platform.Handle
	if _, _, err = w.Stage(w.t.Context(), p, nil); err == nil {
		h, err = w.Prepare(w.t.Context(), p, "")
	}
	if err == nil {
		err = w.Ready(w.t.Context(), h)
	}
	if err != nil {
		return remote, err
	}
	return w.Publish(w.t.Context(), h, p)
}

// reply sends a post, and returns an answer to it.
func (w *world) reply() post.Post {
	root, err := w.send(tea)
	w.must(err)
	return post.Post{Body: "Warm the pot.", Reply: post.Reply{Root: root.ID, Parent: root.ID}}
}

func (w *world) limit(a fakethreads.Account) {
	w.Threads.SetUser(sandbox.DefaultUser, func(old *fakethreads.Account) { *old = a })
}

func TestAMissingScopeStopsOnlyWhatNeedsIt(t *testing.T) {
	for scope, account := range map[string]fakethreads.Account{
		"threads_manage_replies": {NoManageReplies: true}, "threads_read_replies": {NoReadReplies: true}, "threads_delete": {NoDelete: true},
	} {
		w := newWorld(t)
		w.limit(account)
		p := w.reply()
		_, err := w.send(p)
		if err == nil {
			err = w.Remove(t.Context(), platform.Remote{ID: p.Reply.Root})
		}
		platformtest.WantError(t, err, platform.Invalid, scope, "THE_SECRET", "`retry`")
	}
}

func TestAReplyWaitsIfRepliesCannotBeRead(t *testing.T) {
	w := newWorld(t)
	w.Inject(sandbox.Rule{Match: sandbox.Op("GET /v1.0/*/replies"), Fault: sandbox.Reply(500, "")})
	_, err := w.send(w.reply())
	if e := platformtest.WantError(t, err, platform.Down, "threads_read_replies"); !e.OneJob {
		t.Errorf("got %+v", e)
	}
}

func TestAScopeThatIsMissedAtPublishingIsNamedOnceTheReplyIsAbsent(t *testing.T) {
	w := newWorld(t)
	p := w.reply()
	h := w.ready(p)
	w.Inject(sandbox.Rule{Match: sandbox.Publishes, Times: 1, Fault: refuse(403, 10, 0)})
	_, err := w.Publish(t.Context(), h, p)
	a := platform.Attempt{Began: w.clock.Now(), Handle: platformtest.WantError(t, err, platform.Unknown).Handle, Post: p}

	w.limit(fakethreads.Account{NoReadReplies: true})
	if blind := w.findSettled(a); blind.Verdict != platform.Inconclusive || !strings.Contains(blind.Evidence, "threads_read_replies") {
		t.Errorf("found %+v", blind)
	}
	w.limit(fakethreads.Account{})
	_, err = w.Publish(t.Context(), w.findSettled(a).Handle, p)
	platformtest.WantError(t, err, platform.Invalid, "threads_manage_replies")
}

func TestAPublishedContainerWaitsForItsID(t *testing.T) {
	w := newWorld(t)
	w.Threads.Set(func(s *fakethreads.Switches) { s.ListingLag = 5 * time.Minute })
	e, attempt := w.failToPublish(w.ready(tea), sandbox.Drop().AfterEffect())
	_, err := w.Publish(t.Context(), e.Handle, tea)
	platformtest.WantError(t, err, platform.Unknown, "not listed yet")
	early, err := w.Find(t.Context(), attempt)
	if late := w.findSettled(attempt); err != nil || early.Verdict != platform.Inconclusive || late.Remote.ID != w.Posts(sandbox.Threads)[0].ID {
		t.Errorf("found %+v, %v, and then %+v", early, err, late)
	}
	w.wantPublishes(1)
}

func TestTheCapOnDeletionsHoldsUpNothingElse(t *testing.T) {
	w := newWorld(t)
	w.Threads.Set(func(s *fakethreads.Switches) { s.DeleteQuota = 1 })
	p := w.reply()
	second, err := w.send(p)
	w.must(err)
	w.must(w.Remove(t.Context(), second))
	root := platform.Remote{ID: p.Reply.Root}
	if e := platformtest.WantError(t, w.Remove(t.Context(), root), platform.Down, "100 deletions"); !e.OneJob || e.Repeatable {
		t.Errorf("got %+v", e)
	}
	w.clock.Advance(24 * time.Hour)
	w.must(w.Remove(t.Context(), root))
}

func TestAPostThatIsStillThereWasNotDeleted(t *testing.T) {
	w := newWorld(t)
	root := platform.Remote{ID: w.reply().Reply.Root}
	w.Inject(sandbox.Rule{Match: sandbox.Writes, Fault: refuse(400, 100, 33)})
	platformtest.WantError(t, w.Remove(t.Context(), root), platform.Invalid, "threads_delete")
}

func TestPicturesAreHeldToTheRulesBeforehand(t *testing.T) {
	var animation bytes.Buffer
	w := newWorld(t)
	w.must(gif.Encode(&animation, image.NewGray(image.Rect(0, 0, 4, 4)), nil))
	photo := platformtest.Photo(40, 30)
	w.Files = fstest.MapFS{
		"photo.jpg": {Data: photo}, "a.gif": {Data: animation.Bytes()}, "strip.jpg": {Data: platformtest.Photo(11, 1)},
		"heavy.jpg": {Data: append(make([]byte, 0, 9<<20), photo...)[:9<<20]},
	}
	w.Site.Put("/far.gif", "image/gif", animation.Bytes())
	const address = "https://site.test/p"
	for says, p := range map[string]post.Picture{
		"only JPEG and PNG": {Path: "a.gif", URL: address},
		"image/gif":         {URL: "https://site.test/far.gif"},
		"11 by 1":           {Path: "strip.jpg", URL: address},
		"8 MiB":             {Path: "heavy.jpg", URL: address},
		"1001 characters":   {Path: "photo.jpg", URL: address, Alt: strings.Repeat("é", 1001)},
		"no public address": {Path: "photo.jpg"},
	} {
		_, err := w.send(post.Post{Body: "Look", Pictures: []post.Picture{{Path: "photo.jpg", URL: address}, p}})
		platformtest.WantError(t, err, platform.Invalid, says, p.Path)
	}
	if n := w.Count(sandbox.Threads, sandbox.Writes); n != 0 {
		t.Errorf("%d containers were made", n)
	}

	p := post.Post{Body: "Look", Pictures: []post.Picture{{Path: "photo.jpg", URL: address}}}
	_, notes, err := w.Stage(t.Context(), p, nil)
	if shown := Profile.Announcements.Shown(p, w.Files); err != nil || len(notes) != 1 || !strings.Contains(notes[0], "location") || shown.Pictures[0].Warning == "" {
		t.Errorf("got %q, %v, shown as %+v", notes, err, shown)
	}
}

func TestAPictureThatMetaCannotUseHoldsUpNothingElse(t *testing.T) {
	ours, theirs := post.Picture{Path: "p.jpg", URL: "https://site.test/p.jpg"}, post.Picture{URL: "https://site.test/q.jpg"}
	for _, c := range []struct {
		pictures []post.Picture
		fetches  bool
		class    platform.Class
	}{
		{[]post.Picture{ours}, false, platform.Down}, // The site may be deploying.
		{[]post.Picture{ours, theirs}, false, platform.Down},
		{[]post.Picture{theirs}, false, platform.Invalid},
		{[]post.Picture{ours}, true, platform.Invalid},
		{[]post.Picture{ours, theirs}, true, platform.Invalid},
	} {
		w := newWorld(t)
		w.Threads.Set(func(s *fakethreads.Switches) { s.CannotFetch, s.FailContainers = !c.fetches, c.fetches })
		_, err := w.send(post.Post{Body: "Look", Pictures: c.pictures})
		if e := platformtest.WantError(t, err, c.class, c.pictures[0].URL); e.OneJob != (c.class == platform.Down) {
			t.Errorf("got %+v", e)
		}
	}
}

func TestChangedPicturesSpendAContainer(t *testing.T) {
	w, p := newWorld(t), tea
	p.Pictures = []post.Picture{{URL: "https://site.test/p.jpg"}}
	_, err := w.Publish(t.Context(), w.ready(tea), p)
	if e := platformtest.WantError(t, err, platform.Down, "edited"); !e.Spent {
		t.Errorf("got %+v", e)
	}
}
