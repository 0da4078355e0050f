package bluesky

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/content/picture"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

func TestRepeatNeitherDuplicatesNorOverwrites(t *testing.T) {
	onBoth(t, func(s *server) {
		c := s.signedIn()
		h, err := c.Prepare(s.Context(), tea, "")
		s.must(err)
		first, err := c.Publish(s.Context(), h, tea)
		s.must(err)
		if again, err := c.Publish(s.Context(), h, post.Post{Body: "Coffee"}); err != nil || again != first || s.only().Text != tea.Body {
			s.Errorf("got %v, %v; want %v unchanged", again, err, first)
		}
		s.wantCalls("putRecord", "putRecord", "getRecord")
	})
}

func TestKeysRiseOnAStoppedClockAndPostsAreDatedWhenSent(t *testing.T) {
	s := startStandIn(t)
	c := s.signedIn()
	var last platform.Handle
	for range 2000 {
		h, err := c.Prepare(t.Context(), tea, "")
		if err != nil || string(h) <= string(last) {
			t.Fatalf("%s came after %s: %v", h, last, err)
		}
		last = h
	}
	s.must(s.Clock.Sleep(t.Context(), time.Hour))
	_, err := c.Publish(t.Context(), last, tea)
	s.must(err)
	if got := s.only().CreatedAt; got != "2026-01-01T01:00:00.000Z" {
		t.Errorf("the post is dated %s", got)
	}
}

func TestFacetsAndCard(t *testing.T) {
	onBoth(t, func(s *server) {
		c, me := s.signedIn(), "@"+s.Account.Fields["handle"]
		p, err := compose.Post(post.Teaser{
			Text: "👨‍👩‍👧 {title}, by " + me + " and @nobody.test {url} {hashtags}", Title: "é " + me,
			Link: longURL, Tags: []string{"日本語"}, Language: "en_US",
		}, "", Profile.Announcements.Measure)
		s.must(err)
		notes, err := s.send(c, p)
		s.must(err)
		if len(notes) != 1 || !strings.Contains(notes[0], "@nobody.test") {
			s.Errorf("the notes are %q", notes)
		}

		r := s.only()
		var got []string
		for _, f := range r.Facets {
			what := f.Features[0]
			got = append(got, r.Text[f.Index.Start:f.Index.End]+" "+what.URI+what.DID+what.Tag)
		}
		if want := []string{me + " " + c.Session.DID, "a.dev/long/long/lo... " + longURL, "#日本語 日本語"}; !slices.Equal(got, want) {
			s.Errorf("the facets are %q, want %q", got, want)
		}
		if card := r.Embed.External; card.URI != longURL || card.Title != "é "+me || !slices.Equal(r.Langs, []string{"en-US"}) {
			s.Errorf("the card is %+v, in %q", card, r.Langs)
		}
		if all, err := c.List(s.Context(), time.Time{}); err != nil || all[0].Post.Body != p.Body || !slices.Equal(all[0].Links, []string{longURL}) {
			s.Errorf("List = %+v, %v", all, err)
		}
	})
}

func TestALinkIsShortenedToFitAndStillRecognised(t *testing.T) {
	long := "https://a.dev/" + strings.Repeat("x", 86)
	for _, c := range []struct {
		words       int
		link, shown string
	}{{240, long, "a.dev/xxxxxxxxxxxx..."}, {290, "https://a.dev/tea", "a.dev/tea"}, {199, long, long}} {
		onBoth(t, func(s *server) {
			client, words := s.signedIn(), strings.Repeat("é", c.words)+" "
			p, err := compose.Post(post.Teaser{Verbatim: true, Text: words + c.link}, "", Profile.Announcements.Measure)
			s.must(err)
			_, err = s.send(client, p)
			s.must(err)
			if r := s.only(); r.Text != words+c.shown || r.Facets[0].Features[0].URI != c.link || r.Text[r.Facets[0].Index.Start:r.Facets[0].Index.End] != c.shown {
				s.Errorf("the record is %+v", r)
			}
			all, err := client.List(s.Context(), time.Time{})
			s.must(err)
			if !richtext.SameText(all[0].Post.Body, p.Body) || !slices.Equal(all[0].Links, []string{c.link}) {
				s.Errorf("it is listed as %+v", all[0])
			}
		})
	}
}

func TestServerAgreesOnLength(t *testing.T) {
	onBoth(t, func(s *server) {
		c := s.signedIn()
		for _, character := range []string{"a", "e\u0301", "字", "🇩🇪", "👨‍👩‍👧‍👦", "क्षि"} {
			p, err := compose.Post(post.Teaser{Title: strings.Repeat(character, 400), Link: tea.Link}, "", Profile.Announcements.Measure)
			s.must(err)
			_, err = s.send(c, p)
			s.must(err)
		}
		_, err := s.send(c, post.Post{Body: strings.Repeat("a", 301)})
		platformtest.WantError(s.T, err, platform.Invalid, "too big")
	})
}

func withCover(path, address string) post.Post {
	p := tea
	if p.Cover = address; path != "" {
		p.Images = []post.Image{{Path: path}}
	}
	return p
}

type blob struct {
	MimeType string
	Size     int
}

func (s *server) thumb() (b blob) {
	if raw := s.only().Embed.External.Thumb; raw != nil {
		s.must(json.Unmarshal(raw, &b))
	}
	return b
}

func TestLargeCoverIsScaledToFit(t *testing.T) {
	files := fstest.MapFS{"c.png": {Data: noise(t, 800, 600)}}
	onBoth(t, func(s *server) {
		s.files = files
		notes, err := s.send(s.signedIn(), withCover("c.png", ""))
		s.must(err)
		if b := s.thumb(); notes != nil || b.MimeType != "image/jpeg" || b.Size > 1_000_000 {
			s.Errorf("the picture is %+v, with the notes %q", b, notes)
		}
	})
}

func TestWhatIsShownIsWhatIsSent(t *testing.T) {
	files := fstest.MapFS{"c.png": {Data: noise(t, 800, 600)}, "c.svg": {Data: []byte("<svg/>")}}
	for name := range files {
		onBoth(t, func(s *server) {
			s.files = files
			p := withCover(name, "")
			p.Body, p.Description = "#node.js @ann@a.social "+longURL, "Hot."
			_, err := s.send(s.signedIn(), p)
			s.must(err)
			shown, r := show(p, files), s.only()
			if c := r.Embed.External; shown.Text != r.Text || len(shown.Spans) != len(r.Facets) || shown.Spans[1].Text != longURL ||
				shown.Card.URL != c.URI || shown.Card.Title != c.Title || shown.Card.Description != c.Description || len(shown.Card.Picture) != s.thumb().Size {
				s.Errorf("%s: shown as %.80v, but sent as %+v", name, shown, r)
			}
		})
	}
}

func TestAPictureThatNeedsARequestIsShownByItsAddress(t *testing.T) {
	files := fstest.MapFS{"pointer.png": {Data: []byte("version https://git-lfs")}}
	for from, want := range map[struct{ path, url string }]error{
		{"", "https://site.test/c.png"}: nil, {"pointer.png", "https://site.test/c.png"}: nil, {"pointer.png", ""}: picture.ErrFormat,
		{"", "https://site.test/c.avif?v=2"}: picture.ErrFormat, {"", "http://site.test/c.png"}: platform.ErrInsecurePicture,
	} {
		if card := show(withCover(from.path, from.url), files).Card; !errors.Is(card.NoPicture, want) || (card.PictureURL != "") != (want == nil) {
			t.Errorf("%v: got %+v", from, card)
		}
	}
}

func TestPictureNeverCostsThePost(t *testing.T) {
	picture := noise(t, 8, 8)
	for _, c := range []struct {
		path, address string
		upload        platformtest.Fault
		note          string
	}{
		{address: "https://site.test/c.png"},
		{address: "https://site.test/moved"},
		{path: "pointer.png", address: "https://site.test/c.png"},
		{path: "pointer.png", note: "pointer.png: the file is not a JPEG"},
		{path: "../c.png", note: "not in the checkout"},
		{address: "http://site.test/c.png", note: "https"},
		{address: "https://site.test/insecure", note: "https"},
		{address: "https://site.test/loop", note: "too often"},
		{address: "https://site.test/gone", note: "404"},
		{address: "https://site.test/c.png", upload: refuse(413, "PayloadTooLarge"), note: "PayloadTooLarge"},
	} {
		s := startStandIn(t)
		s.files = fstest.MapFS{"pointer.png": {Data: []byte("version https://git-lfs")}}
		s.faults = map[string]platformtest.Fault{
			"c.png":      platformtest.Answer(200, string(picture)),
			"moved":      platformtest.Answer(302, "", "Location", "/c.png"),
			"insecure":   platformtest.Answer(302, "", "Location", "http://site.test/c.png"),
			"loop":       platformtest.Answer(302, "", "Location", "loop"),
			"gone":       platformtest.Answer(404, platformtest.Page),
			"uploadBlob": c.upload,
		}
		notes, err := s.send(s.signedIn(), withCover(c.path, c.address))
		s.must(err)
		if got := s.thumb(); (got.Size == len(picture)) != (c.note == "") || !strings.Contains(fmt.Sprint(notes), c.note) {
			t.Errorf("%s %s: the picture is %+v, with the notes %q", c.path, c.address, got, notes)
		}
	}
}

func TestSweptPictureIsUploadedAgain(t *testing.T) {
	onBoth(t, func(s *server) {
		s.files = fstest.MapFS{"c.png": {Data: noise(s, 8, 8)}}
		c, p := s.signedIn(), withCover("c.png", "")
		// The upload is answered with a blob that the server does not have.
		s.faults = map[string]platformtest.Fault{"uploadBlob": platformtest.Answer(200,
			`{"blob":{"$type":"blob","ref":{"$link":"bafkreihdwdcefgh4dqkjv67uzcmw7ojee6xedzdetojuzjevtenxquvyku"},"mimeType":"image/png","size":1}}`)}
		_, _, err := c.Stage(s.Context(), p, nil)
		s.must(err)
		s.faults = nil
		_, err = s.send(c, p)
		s.must(err)
		s.wantCalls("uploadBlob", "putRecord", "uploadBlob", "putRecord")
		if got := s.thumb(); got.Size != len(s.files["c.png"].Data) {
			s.Errorf("the picture is %+v", got)
		}
	})
}

func TestListStopsAfterAPageOfOldPosts(t *testing.T) {
	s := startStandIn(t)
	c := s.signedIn()
	for i := range 450 {
		_, err := s.send(c, post.Post{Body: fmt.Sprint(i)})
		s.must(err)
		s.must(s.Clock.Sleep(t.Context(), time.Second))
	}
	all, err := c.List(t.Context(), epoch.Add(300*time.Second))
	if err != nil || len(all) != 300 || all[0].Post.Body != "449" {
		t.Errorf("got %d posts, %v", len(all), err)
	}
}

func refuse(status int, name string, header ...string) platformtest.Fault {
	return platformtest.Answer(status, `{"error":"`+name+`","message":"Because"}`, header...)
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		method     string
		fault      platformtest.Fault
		class      platform.Class
		says       string
		repeatable bool
		wait       time.Duration
	}{
		{"createSession", refuse(429, "RateLimitExceeded", "Retry-After", "7"), platform.RateLimited, "Because", false, 7 * time.Second},
		{"putRecord", refuse(429, "RateLimitExceeded", "RateLimit-Reset", fmt.Sprint(epoch.Unix()+90)), platform.RateLimited, "", false, 90 * time.Second},
		{"putRecord", refuse(400, "ExpiredToken"), platform.Expired, "", false, 0},
		{"uploadBlob", refuse(400, "InvalidToken"), platform.Expired, "", false, 0},
		{"createSession", refuse(401, "AuthenticationRequired"), platform.Dead, "app password", false, 0},
		{"createSession", refuse(401, "AuthFactorTokenRequired"), platform.Dead, "app password", false, 0},
		{"createSession", refuse(401, "AccountTakedown"), platform.Dead, "AccountTakedown", false, 0},
		{"putRecord", refuse(401, "AccountDeactivated"), platform.Dead, "reactivate", false, 0},
		{"createSession", refuse(500, "InternalServerError"), platform.Down, "Because", true, 0},
		{"createSession", platformtest.Answer(http.StatusOK, "{}"), platform.Down, "without a session", true, 0},
		{"createSession", refuse(403, "Forbidden"), platform.Down, "403", false, 0},
		{"resolveHandle", refuse(502, "UpstreamFailure"), platform.Down, "502", true, 0},
		{"putRecord", platformtest.Refused, platform.Down, "cannot connect", true, 0},
		{"putRecord", refuse(400, "InvalidRequest"), platform.Invalid, "Because", false, 0},
		{"putRecord", platformtest.Answer(413, platformtest.Page), platform.Invalid, "", false, 0},
		{"putRecord", refuse(500, "InternalServerError"), platform.Unknown, "", true, 0},
		{"putRecord", platformtest.Reset, platform.Unknown, "", true, 0},
		{"putRecord", platformtest.Answer(200, platformtest.Page), platform.Unknown, "an HTML page", true, 0},
		{"putRecord", refuse(400, "InvalidSwap"), platform.Unknown, "cannot be read back", true, 0},
	} {
		s := startStandIn(t)
		s.files = fstest.MapFS{"c.png": {Data: noise(t, 8, 8)}}
		s.faults = map[string]platformtest.Fault{c.method: c.fault}
		client, p := s.newClient(), withCover("c.png", "")
		p.Body += " @nobody.test"
		_, err := client.Renew(t.Context())
		if err == nil {
			_, err = s.send(client, p)
		}
		if e := platformtest.WantError(t, err, c.class, c.says); e.Repeatable != c.repeatable || e.RetryAfter != c.wait {
			t.Errorf("%s: got %+v", c.method, e)
		}
	}
}
