package bluesky

import (
	"encoding/json"
	"net/http"
	"testing"
	"testing/fstest"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky/atproto"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

func withPicture(p post.Picture) post.Post {
	illustrated := tea
	illustrated.Pictures = []post.Picture{p}
	return illustrated
}

// add sends p, and returns the record that it became.
func (s *server) add(c *client, p post.Post) stored {
	s.Helper()
	_, err := s.send(c, p)
	s.must(err)
	return s.records()[0]
}

func TestAReplyNamesItsRootAndParentByContent(t *testing.T) {
	onBoth(t, func(s *server) {
		c := s.signedIn()
		root := s.add(c, tea)
		second := s.add(c, post.Post{Body: "Two", Reply: post.Reply{Root: root.URI, Parent: root.URI}})
		third := s.add(c, post.Post{Body: "Three", Reply: post.Reply{Root: root.URI, Parent: second.URI}})
		if want := (reply{atproto.Ref{URI: root.URI, CID: root.CID}, atproto.Ref{URI: second.URI, CID: second.CID}}); *third.Value.Reply != want {
			s.Errorf("got %+v, want %+v", third.Value.Reply, want)
		}
		s.must(c.Remove(s.Context(), platform.Remote{ID: root.URI}))
		_, err := s.send(c, post.Post{Body: "Four", Reply: post.Reply{Root: root.URI, Parent: third.URI}})
		platformtest.WantError(s.T, err, platform.Invalid, "https://bsky.app/profile/", "was deleted")
	})
}

func TestPicturesReplaceTheCard(t *testing.T) {
	files := fstest.MapFS{"fits.png": {Data: noise(t, 700, 650)}, "large.png": {Data: noise(t, 900, 800)}}
	onBoth(t, func(s *server) {
		s.files = files
		p := withCover("fits.png", "")
		p.Pictures = []post.Picture{{Path: "fits.png", Alt: "Snow"}, {Path: "large.png"}}
		r := s.add(s.signedIn(), p).Value
		s.wantCalls("uploadBlob", "uploadBlob", "putRecord")
		var fits, large blob
		s.must(json.Unmarshal(r.Embed.Images[0].Blob, &fits))
		s.must(json.Unmarshal(r.Embed.Images[1].Blob, &large))
		if fits.Size != len(files["fits.png"].Data) || large.Size > 2_000_000 || r.Embed.Images[1].Aspect != (aspect{900, 800}) {
			s.Errorf("the pictures are %+v and %+v, in %+v", fits, large, r.Embed.Images[1].Aspect)
		}
		shown := Profile.Announcements.Shown(p, files)
		if r.Embed.External.URI != "" || r.Facets[0].Features[0].URI != tea.Link || shown.Card.URL != "" || len(shown.Pictures) != 2 {
			s.Errorf("shown as %+v, and sent as %+v", shown, r)
		}
	})
}

func TestAnAttachedPictureIsNeverLeftOut(t *testing.T) {
	for _, c := range []struct {
		fetch, upload platformtest.Fault
		class         platform.Class
		oneJob        bool
	}{
		{platformtest.Answer(404, platformtest.Page), nil, platform.Invalid, false},
		{platformtest.Answer(200, platformtest.Page), nil, platform.Invalid, false},
		{platformtest.Answer(503, platformtest.Page), nil, platform.Down, true},
		{platformtest.Refused, nil, platform.Down, true},
		{platformtest.Answer(200, string(platformtest.Photo(8, 8))), refuse(413, "PayloadTooLarge"), platform.Invalid, false},
		{platformtest.Answer(200, string(platformtest.Photo(8, 8))), refuse(502, "UpstreamFailure"), platform.Down, false},
	} {
		s := startStandIn(t)
		s.faults = map[string]platformtest.Fault{"p.jpg": c.fetch, "uploadBlob": c.upload}
		_, err := s.send(s.signedIn(), withPicture(post.Picture{URL: "https://site.test/p.jpg"}))
		if e := platformtest.WantError(t, err, c.class); e.OneJob != c.oneJob || len(s.records()) != 0 {
			t.Errorf("got %+v, and %d posts", e, len(s.records()))
		}
	}
}

func TestAPictureThatWentWithItsPostIsUploadedAgain(t *testing.T) {
	onBoth(t, func(s *server) {
		s.files = fstest.MapFS{"p.jpg": {Data: platformtest.Photo(8, 8)}}
		c, p := s.signedIn(), withPicture(post.Picture{Path: "p.jpg"})
		s.must(c.Remove(s.Context(), platform.Remote{ID: s.add(c, p).URI}))
		s.faults = map[string]platformtest.Fault{"putRecord": func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
			s.faults = nil
			return refuse(400, "BlobNotFound")(r, next)
		}}
		s.calls = nil
		if r := s.add(c, p); len(r.Value.Embed.Images) != 1 {
			s.Errorf("the post is %+v", r)
		}
		s.wantCalls("putRecord", "uploadBlob", "putRecord")
	})
}

func TestAPostDeletedDuringARepeatStaysDeleted(t *testing.T) {
	onBoth(t, func(s *server) {
		c := s.signedIn()
		h, err := c.Prepare(s.Context(), tea, "")
		s.must(err)
		first, err := c.Publish(s.Context(), h, tea)
		s.must(err)
		s.faults = map[string]platformtest.Fault{"getRecord": func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
			s.must(c.Remove(s.Context(), first))
			return next.RoundTrip(r)
		}}
		if again, err := c.Publish(s.Context(), h, post.Post{Body: "Coffee"}); err != nil || again != first || len(s.records()) != 0 {
			s.Errorf("got %v, %v; want %v, and no cause for another write", again, err, first)
		}
	})
}

func TestOnlyTheAccountsOwnPostIsRemoved(t *testing.T) {
	s := startStandIn(t)
	c := s.signedIn()
	ours := s.add(c, tea).URI
	for _, id := range []string{"", "at://did:plc:other/" + collection + ours[len(ours)-14:]} {
		platformtest.WantError(t, c.Remove(t.Context(), platform.Remote{ID: id}), platform.Invalid, "not the id of a post by")
	}
	s.only()
}
