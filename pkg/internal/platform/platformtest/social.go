package platformtest

import (
	"bytes"
	"image"
	"image/jpeg"
	"slices"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// Place is in the metadata of each Photo.
const Place = "51.5007N 0.1246W"

// Photo returns a JPEG whose Exif data says where it was taken.
func Photo(width, height int) []byte {
	var out bytes.Buffer
	if err := jpeg.Encode(&out, image.NewGray(image.Rect(0, 0, width, height)), nil); err != nil {
		panic(err)
	}
	const exif = "Exif\x00\x00II*\x00\x08\x00\x00\x00\x01\x00\x25\x88\x04\x00\x01\x00\x00\x00\x1a\x00\x00\x00\x00\x00\x00\x00\x00\x00" + Place
	return slices.Insert(out.Bytes(), 2, append([]byte{0xFF, 0xE1, 0, byte(len(exif) + 2)}, exif...)...)
}

var (
	photos   = fstest.MapFS{"pot.jpg": {Data: Photo(40, 30)}, "cup.jpg": {Data: Photo(30, 40)}}
	pictures = []post.Picture{
		{Path: "pot.jpg", URL: "https://blog.example.com/pot.jpg", Alt: `A "brown" pot & its lid, café`},
		{Path: "cup.jpg", URL: "https://blog.example.com/cup.jpg"},
	}
)

func (f *fixture) needAnnouncements() {
	if !f.profile.Announces() {
		f.Skip("the platform takes no announcements")
	}
}

// send publishes p in a run of its own.
func (f *fixture) send(p post.Post) platform.Remote {
	f.Helper()
	c := f.nextRun()
	p = f.stage(c, p)
	f.must(ready(f.Context(), c, nil))
	h, err := c.Prepare(f.Context(), p, p.Fingerprint())
	f.must(err)
	return f.publish(c, h, p)
}

// sendEarlier sends a post that has to stay public, and that later checks leave out.
func (f *fixture) sendEarlier(p post.Post) string {
	f.Helper()
	r := f.send(p)
	f.wantOnly(p, r)
	f.earlier = append(f.earlier, r.ID)
	return r.ID
}

// illustratedReply starts a thread, and returns its next part.
func illustratedReply(f *fixture) post.Post {
	f.needAnnouncements()
	root := f.sendEarlier(f.sample("tea"))
	return post.Post{Body: "Warm the pot.", Reply: post.Reply{Root: root, Parent: root}, Pictures: pictures}
}

func thread(f *fixture) {
	f.needAnnouncements()
	began := f.Clock.Now()
	root := f.sendEarlier(f.sample("tea"))
	second := f.sendEarlier(post.Post{Body: "Wait.", Reply: post.Reply{Root: root, Parent: root}})

	// The same words under another post are another post.
	c, p := f.nextRun(), post.Post{Body: "Wait.", Reply: post.Reply{Root: root, Parent: second}}
	a := f.attempt("third", p, f.prepare(c, f.stage(c, p)))
	if finding := f.findSettled(f.nextRun(), a); finding.Verdict != platform.Absent {
		f.Errorf("Find = %+v, want Absent", finding)
	}
	c = f.nextRun()
	third := f.publish(c, a.Handle, f.stage(c, p))
	f.wantOnly(p, third)

	c = f.nextRun()
	if finding := f.findSettled(c, a); finding.Verdict != platform.Found || finding.Remote != third {
		f.Errorf("Find = %+v, want Found at %v", finding, third)
	}
	all := f.list(c, began.Add(-time.Hour))
	for id, parent := range map[string]string{root: "", second: root, third.ID: second} {
		if !slices.ContainsFunc(all, func(e platform.Existing) bool { return e.ID == id && e.Parent == parent }) {
			f.Errorf("List lacks %s with the parent %q: %+v", id, parent, all)
		}
	}
}

func orphan(f *fixture) {
	f.needAnnouncements()
	root := f.send(f.sample("tea"))
	f.must(f.remover().Remove(f.Context(), root))
	j := newJob(f)
	j.post = post.Post{Body: "Warm the pot.", Reply: post.Reply{Root: root.ID, Parent: root.ID}}
	WantError(f.T, j.run(), platform.Invalid, "deleted")
	f.wantNonePublic()
}

func illustrated(f *fixture) {
	f.needAnnouncements()
	for i, word := range []string{"tea", "coffee"} {
		p := f.sample(word)
		p.Pictures = pictures[:i+1]
		if f.profile.Announcements.Warns {
			p.Warning = "Hot drinks"
		}
		r := f.send(p)
		if f.wantOnly(p, r); f.profile.Announcements.Edits {
			p = edited(p)
			_, err := capable[platform.Updater](f).Update(f.Context(), r, p)
			f.must(err)
			f.wantOnly(p, r)
		}
		f.earlier = append(f.earlier, r.ID)
	}
}

func unreadablePicture(f *fixture) {
	f.needAnnouncements()
	j := newJob(f)
	j.post.Pictures = []post.Picture{pictures[0], {Path: "gone.jpg"}}
	WantError(f.T, j.run(), platform.Invalid, "gone.jpg")
	f.wantNonePublic()
}

// wantExtras checks what an announcement has besides its text.
func (f *fixture) wantExtras(p post.Post, got Public) {
	f.Helper()
	if got.Parent != p.Reply.Parent || got.Warning != p.Warning || len(got.Pictures) != len(p.Pictures) {
		f.Fatalf("the post answers %q, warns of %q and has %d pictures; want those of %+v", got.Parent, got.Warning, len(got.Pictures), p)
	}
	for i, picture := range got.Pictures {
		if picture.Alt != p.Pictures[i].Alt || bytes.Contains(picture.Data, []byte(Place)) {
			f.Errorf("picture %d has its location, or the wrong alt text: %q", i+1, picture.Alt)
		}
		if f.profile.Announcements.FetchesPictures && picture.URL != p.Pictures[i].URL {
			f.Errorf("picture %d is at %s, want %s", i+1, picture.URL, p.Pictures[i].URL)
		}
	}
}
