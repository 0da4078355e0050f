package hashnode

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakehashnode"
)

const png = "\x89PNG\r\n\x1a\n"

func (w *world) stage(p post.Post) (staged post.Post, notes string) {
	w.t.Helper()
	staged, all, err := w.Stage(w.t.Context(), p, w.cache)
	w.must(err)
	return staged, strings.Join(all, "\n")
}

// requests counts what do sends.
func (w *world) requests(do func()) int {
	before := w.wire.Requests
	do()
	return w.wire.Requests - before
}

func TestTagsAreResolvedOnceInOneQuery(t *testing.T) {
	w := newWorld(t)
	w.Hashnode.SeedTag("go", "Go Language")
	w.Hashnode.SeedTag("web-dev", "Web Development")
	p := tea
	p.Tags = []string{"Go", "web dev", "go", `Tea") { x }`, "!"}
	var notes string
	if n := w.requests(func() { _, notes = w.stage(p) }); n != 1 || strings.Count(notes, "is new") != 1 || !strings.Contains(notes, `"tea-x"`) {
		t.Errorf("made %d requests, with the notes %q", n, notes)
	}
	want := []tag{{"go", "Go Language"}, {"web-dev", "Web Development"}, {"tea-x", `Tea") { x }`}}
	if got := w.contentOf(p).Tags; !slices.Equal(got, want) {
		t.Errorf("would send %v, want %v", got, want)
	}

	_, err := w.restart()
	w.must(err)
	p.Tags = p.Tags[:2]
	if n := w.requests(func() { w.stage(p) }); n != 0 || !slices.Equal(w.contentOf(p).Tags, want[:2]) {
		t.Errorf("a later run made %d requests, and would send %v", n, w.contentOf(p).Tags)
	}
}

func TestAFailedTagLookUpDoesNotStopThePost(t *testing.T) {
	w := newWorld(t)
	p := tea
	p.Tags = []string{"Go"}
	w.wire.Fault = failure(http.StatusOK, "INTERNAL_SERVER_ERROR", "Oops.")
	_, notes := w.stage(p)
	w.wire.Fault = nil
	w.published(p)
	if !strings.Contains(notes, "unchecked") || !slices.Equal(w.only().Tags, []string{"go"}) || len(w.cache) != 0 {
		t.Errorf("notes %q, tags %v, cache %v", notes, w.only().Tags, w.cache)
	}
}

func TestSeries(t *testing.T) {
	for name, want := range map[string]string{"hot drinks": "Hot Drinks", "hot-drinks": "Hot Drinks", "Cakes": ""} {
		w := newWorld(t)
		w.account(func(a *fakehashnode.Account) { a.Series = []string{"Other", "Hot Drinks"} })
		p := tea
		p.Series = name
		p, notes := w.stage(p)
		w.published(p)
		if got := w.only().Series; got != want || strings.Contains(notes, "no series") != (want == "") {
			t.Errorf("%q gave the series %q and the notes %q", name, got, notes)
		}
	}
}

// showing returns a post that shows one file for each of the contents.
func (w *world) showing(hosted bool, contents ...string) post.Post {
	p, files := tea, fstest.MapFS{}
	for i, content := range contents {
		name := fmt.Sprint("image", i)
		files[name] = &fstest.MapFile{Data: []byte(content)}
		image := post.Image{Path: name, Hash: fmt.Sprintf("%x", sha256.Sum256([]byte(content))), URL: "https://blog.example.com/" + name, Hosted: hosted}
		image.Offsets = []int{len(p.Body) + len(" ![](")}
		p.Body += " ![](" + image.URL + ")"
		p.Images = append(p.Images, image)
	}
	p.Cover, w.Files = p.Images[0].URL, files
	return p
}

func TestAnImageIsUploadedOncePerContent(t *testing.T) {
	w := newWorld(t)
	w.wire.Fault = func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		if r.Method == http.MethodPut && strings.Contains(fmt.Sprint(r.Header, r.URL), fakehashnode.Token) {
			t.Error("the token went to the image store")
		}
		return server.RoundTrip(r)
	}
	p := w.showing(false, png, png, "\x00\x00\x00\x1cftypavif")
	staged, notes := w.stage(p)
	uploads := w.Hashnode.Uploads()
	if len(uploads) != 2 || !uploads[0].Confirmed || string(uploads[0].Data) != png || uploads[1].ContentType != "image/avif" {
		t.Fatalf("the uploads are %+v", uploads)
	}
	want := fmt.Sprintf("Milk first. ![](%s) ![](%[1]s) ![](%s)", uploads[0].URL, uploads[1].URL)
	if staged.Body != want || staged.Cover != uploads[0].URL || notes != "" {
		t.Errorf("staged %+v with the notes %q", staged, notes)
	}
	if n := w.requests(func() { staged, _ = w.stage(p) }); n != 0 || staged.Body != want {
		t.Errorf("staging again made %d requests, and gave %q", n, staged.Body)
	}
}

func TestAnImageThatCannotBeUploaded(t *testing.T) {
	onRequest := func(containing string, fault platformtest.Fault) func(*world, *post.Post) {
		return func(w *world, _ *post.Post) {
			w.wire.Fault = func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
				if strings.Contains(r.Method+bodyOf(r), containing) {
					return fault(r, server)
				}
				return server.RoundTrip(r)
			}
		}
	}
	asIs := func(*world, *post.Post) {}
	plainHTTP := platformtest.Answer(200, `{"data":{"createImageUploadURL":{"presignedPut":{"url":"http://storage.hashnode.test/x"}}}}`)
	for _, c := range []struct {
		says, content string
		spoil         func(*world, *post.Post)
		class         platform.Class
	}{
		{"SVG", `<svg xmlns="http://www.w3.org/2000/svg"/>`, asIs, platform.Invalid},
		{"over 8 MB", png + strings.Repeat("x", maxImage), asIs, platform.Invalid},
		{"too large", png, onRequest("confirmImageUpload", platformtest.Answer(200, `{"data":{"confirmImageUpload":{"ok":false}}}`)), platform.Invalid},
		{"changed during the run", png, func(_ *world, p *post.Post) { p.Images[0].Hash = "0" }, platform.Invalid},
		{"does not exist", png, func(w *world, _ *post.Post) { w.Files = fstest.MapFS{} }, platform.Invalid},
		{"store answered 403", png, onRequest("PUT", platformtest.Answer(403, "")), platform.Down},
		{"no https address", png, onRequest("createImageUploadURL", plainHTTP), platform.Down},
	} {
		t.Run(c.says, func(t *testing.T) {
			w := newWorld(t)
			p := w.showing(true, c.content)
			c.spoil(w, &p)
			if staged, notes := w.stage(p); staged.Body != p.Body || !strings.Contains(notes, c.says) || len(w.cache) != 0 {
				t.Errorf("hosted: staged %q with the notes %q, and cached %v", staged.Body, notes, w.cache)
			}
			p.Images[0].Hosted = false
			_, _, err := w.Stage(t.Context(), p, w.cache)
			platformtest.WantError(t, err, c.class, "image0", c.says)
		})
	}
}

func TestAnUploadOutageIsMetOnce(t *testing.T) {
	w := newWorld(t)
	p := w.showing(true, png+"1", png+"2", png+"3")
	w.wire.Fault = platformtest.Reset
	if n := w.requests(func() { w.stage(p) }); n != 1 {
		t.Errorf("made %d requests, want 1", n)
	}
}
