package standardsite

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/dev/standins"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky/atproto"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

// A server is the stand-in or the reference server, with one account.
type server struct {
	*testing.T
	platformtest.Server
	cache platformtest.Cache
}

func startStandIn(t *testing.T) *server {
	virtual := clock.NewVirtual(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	return &server{t, platformtest.StandIn(standins.New(virtual), virtual, Profile), platformtest.Cache{}}
}

func startPDS(t *testing.T) *server {
	t.Helper()
	address := os.Getenv("TEST_PDS_URL")
	if address == "" {
		t.Skip("Bluesky's reference server is not running; .ci/pds/run starts it")
	}
	// Any other domain would be looked up on the internet.
	handle := "u" + strings.ToLower(rand.Text()[:12]) + ".test"
	s := &server{T: t, cache: platformtest.Cache{}}
	s.Transport, s.Clock, s.Settle = http.DefaultTransport, clock.Real{}, time.Millisecond
	s.Account = platform.Account{SecretName: "BLUESKY_APP_PASSWORD", Fields: map[string]string{"url": address, "handle": handle}}
	var owner struct{ AccessJWT string }
	var app struct{ Password string }
	s.call(platform.Post(s.method("server.createAccount"), 0).WithJSON(map[string]string{"handle": handle, "email": handle + "@example.com", "password": rand.Text()}), &owner)
	s.call(platform.Post(s.method("server.createAppPassword"), 0).WithBearer(owner.AccessJWT).WithJSON(map[string]string{"name": "omni-publish"}), &app)
	s.Account.Secret = app.Password
	s.Public = func() (public []platformtest.Public) {
		for _, r := range s.records(atproto.Documents) {
			public = append(public, platformtest.Public{ID: r.URI, Text: r.Value.TextContent})
		}
		return public
	}
	return s
}

func onBoth(t *testing.T, test func(*server)) {
	t.Run("stand-in", func(t *testing.T) { test(startStandIn(t)) })
	t.Run("reference server", func(t *testing.T) { test(startPDS(t)) })
}

func (s *server) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatalf("unexpected error: %v", err)
	}
}

func (s *server) method(name string) string {
	return s.Account.Fields["url"] + "/xrpc/com.atproto." + name
}

// call asks the server without the client's help.
func (s *server) call(r platform.Request, out any) {
	s.Helper()
	resp, err := s.Env(s.Transport).HTTP.Do(s.Context(), r)
	if s.must(err); !resp.OK() || !resp.Decode(out) {
		s.Fatalf("%s: %d %s", r.URL, resp.Status, resp.Body)
	}
}

type stored struct {
	atproto.Ref
	Value struct {
		URL, Name, Site, Path, Title, TextContent, PublishedAt, UpdatedAt string

		CoverImage, Content json.RawMessage
		Embed               struct {
			External struct{ AssociatedRefs []atproto.Ref }
		}
	}
}

// records lists a collection, the highest key first.
func (s *server) records(collection string) []stored {
	var page struct{ Records []stored }
	s.call(platform.Get(s.method("repo.listRecords?limit=100&collection="+collection+"&repo="+s.Account.Fields["handle"]), nil), &page)
	return page.Records
}

func (s *server) only(collection string) stored {
	s.Helper()
	all := s.records(collection)
	if len(all) != 1 {
		s.Fatalf("%s has %d records, want 1", collection, len(all))
	}
	return all[0]
}

func (s *server) signIn(profile *platform.Profile, transport http.RoundTripper) platform.Client {
	s.Helper()
	env := s.Env(transport)
	var cover bytes.Buffer
	s.must(png.Encode(&cover, image.NewGray(image.Rect(0, 0, 8, 8))))
	env.Rand, env.Files = rand.Reader, fstest.MapFS{"c.png": {Data: cover.Bytes()}}
	c, err := profile.New(s.Account, env)
	s.must(err)
	_, err = c.(platform.Renewer).Renew(s.Context())
	s.must(err)
	return c
}

func (s *server) client() *client { return s.signIn(Profile, s.Transport).(*client) }

func (s *server) stage(c platform.Client, p post.Post) []string {
	s.Helper()
	_, notes, err := c.(platform.Stager).Stage(s.Context(), p, s.cache)
	s.must(err)
	return notes
}

func (s *server) publish(c platform.Client, p post.Post) platform.Remote {
	s.Helper()
	s.stage(c, p)
	h, err := c.Prepare(s.Context(), p, "")
	s.must(err)
	r, err := c.Publish(s.Context(), h, p)
	s.must(err)
	return r
}

func (s *server) update(c *client, r platform.Remote, p post.Post) error {
	s.stage(c, p)
	_, err := c.Update(s.Context(), r, p)
	return err
}

// write adds a record as another tool would.
func (s *server) write(collection string, n int64, format string, args ...any) string {
	s.Helper()
	c := s.client()
	at := c.At(collection, atproto.TID(1_750_000_000_000_000+n, 0))
	s.must(c.Create(s.Context(), at, json.RawMessage(fmt.Sprintf(`{"$type":%q,`, collection)+fmt.Sprintf(format, args...)+"}")))
	return at.URI()
}

func page(site, path string) post.Post {
	return post.Post{Title: "On " + path, Body: "Words.", Site: site, CanonicalURL: site + path}
}

// signingIn answers Expired as the engine does, which the suite leaves to it.
type signingIn struct{ *client }

func (c signingIn) Identify(ctx context.Context) (platform.Identity, error) {
	if _, err := c.Renew(ctx); err != nil {
		return platform.Identity{}, err
	}
	return c.client.Identify(ctx)
}

func TestConformance(t *testing.T) {
	profile := *Profile
	profile.New = func(account platform.Account, env platform.Env) (platform.Client, error) {
		c, err := Profile.New(account, env)
		return signingIn{c.(*client)}, err
	}
	run := func(t *testing.T, start func(*testing.T) *server) {
		platformtest.Run(t, &profile, func(t *testing.T) platformtest.Server {
			s := start(t)
			public := s.Public
			s.Public = func() []platformtest.Public {
				if len(public()) > 0 {
					s.only(atproto.Publications)
				}
				return public()
			}
			return s.Server
		})
	}
	t.Run("stand-in", func(t *testing.T) { run(t, startStandIn) })
	t.Run("reference server", func(t *testing.T) {
		startPDS(t) // Skips once for the whole suite.
		run(t, startPDS)
	})
}

func TestOverlappingRunsMakeOnePublicationForEachSite(t *testing.T) {
	onBoth(t, func(s *server) {
		first, second, blog := s.client(), s.client(), page("https://www.a.dev/blog", "/tea/")
		s.stage(second, blog) // It has seen that there is none.
		s.publish(first, blog)
		s.publish(second, page(blog.Site, "/coffee/"))
		publication := s.only(atproto.Publications)
		if v := publication.Value; v.URL != blog.Site || v.Name != "a.dev/blog" {
			s.Errorf("the publication is %+v", v)
		}
		for _, d := range s.records(atproto.Documents) {
			if d.Value.Site != publication.URI || d.Value.Title != "On "+d.Value.Path {
				s.Errorf("a document is %+v", d.Value)
			}
		}
		proofs, err := first.Proofs(s.Context(), blog)
		if want := (platform.Proofs{File: "https://www.a.dev/.well-known/site.standard.publication/blog", Text: publication.URI, Due: true, Rel: atproto.Documents}); err != nil || proofs != want {
			s.Errorf("the proofs are %+v, %v; want %+v", proofs, err, want)
		}

		other := page("https://www.a.dev/blogroll", "/x")
		foretold, err := first.Proofs(s.Context(), other)
		s.must(err)
		s.publish(s.client(), other)
		if all := s.records(atproto.Publications); len(all) != 2 || foretold.Due || !slices.ContainsFunc(all, func(p stored) bool { return p.URI == foretold.Text }) {
			s.Errorf("%+v was foretold, and the publications are %+v", foretold, all)
		}
	})
}

func TestOtherToolsPublicationsAreAdopted(t *testing.T) {
	onBoth(t, func(s *server) {
		used := s.write(atproto.Publications, 1, `"url":"https://a.dev/","name":"Used"`)
		s.write(atproto.Publications, 2, `"url":"https://a.dev","name":"Made twice"`)
		section := s.write(atproto.Publications, 3, `"url":"https://a.dev/notes","name":"Notes"`)
		s.write(atproto.Documents, 4, `"site":%q,"path":"/old","title":"Old","publishedAt":"2025-01-01T00:00:00Z"`, used)
		s.write(atproto.Documents, 5, `"site":"https://b.dev","path":"/loose","title":"Loose","publishedAt":"2025-01-01T00:00:00Z"`)
		c := s.client()
		listed, err := c.List(s.Context(), time.Time{})
		if s.must(err); len(listed) != 2 || listed[0].Post.CanonicalURL != "https://b.dev/loose" || listed[1].Post.CanonicalURL != "https://a.dev/old" {
			s.Errorf("the list is %+v", listed)
		}
		for path, want := range map[string]atproto.Place{"/tea": {Site: used, Path: "/tea"}, "/notes/1/": {Site: section, Path: "/1/"}} {
			at, _ := c.address(s.publish(c, page("https://a.dev", path)))
			if r, err := c.Get(s.Context(), at); err != nil || r.Place() != want {
				s.Errorf("%s is at %+v, %v; want %+v", path, r.Place(), err, want)
			}
		}
		if n := len(s.records(atproto.Publications)); n != 3 {
			s.Errorf("there are %d publications", n)
		}
	})
}

func TestUpdateKeepsWhatIsNotOurs(t *testing.T) {
	onBoth(t, func(s *server) {
		c, p := s.client(), page("https://a.dev", "/tea")
		theirCover, err := c.UploadCover(s.Context(), post.Picture{Path: "c.png"})
		s.must(err)
		const content = `{"$type":"x.y.z","n":7}`
		site := s.write(atproto.Publications, 1, `"url":"https://a.dev","name":"Mine"`)
		r := platform.Remote{ID: s.write(atproto.Documents, 2, `"site":%q,"path":"/tea/","title":"T","publishedAt":"2025-01-01T00:00:00Z","content":%s,"coverImage":%s`, site, content, theirCover.Blob)}
		s.must(s.update(c, r, p))
		var kept struct{ N int }
		d := s.only(atproto.Documents).Value
		if s.must(json.Unmarshal(d.Content, &kept)); kept.N != 7 || d.CoverImage == nil || d.Title != p.Title || d.Path != "/tea/" || d.PublishedAt != "2025-01-01T00:00:00Z" || d.UpdatedAt == "" {
			s.Errorf("the record is %+v", d)
		}

		// Once the cover is the article's, it leaves with the article's.
		covered := page("https://a.dev", "/moved")
		covered.Cover, covered.Images = "https://a.dev/c.png", []post.Image{{Path: "c.png"}}
		s.must(s.update(c, r, covered))
		if d := s.only(atproto.Documents).Value; d.CoverImage == nil || d.Path != "/moved" {
			s.Errorf("the record is %+v", d)
		}
		s.must(s.update(c, r, p))
		if d := s.only(atproto.Documents).Value; d.CoverImage != nil {
			s.Errorf("the cover is still %s", d.CoverImage)
		}
	})
}

func TestUpdateYieldsToAChangeUnderIt(t *testing.T) {
	onBoth(t, func(s *server) {
		owner, p := s.client(), page("https://a.dev", "/tea")
		r := s.publish(owner, p)
		var meanwhile func() error
		c := s.signIn(Profile, &platformtest.Wire{Next: s.Transport, Fault: func(req *http.Request, next http.RoundTripper) (*http.Response, error) {
			if strings.HasSuffix(req.URL.Path, "putRecord") {
				s.must(meanwhile())
			}
			return next.RoundTrip(req)
		}}).(*client)
		meanwhile = func() error { return s.update(owner, r, post.Post{Title: "Theirs", CanonicalURL: p.CanonicalURL}) }
		if e := platformtest.WantError(s.T, s.update(c, r, p), platform.Down, "changed"); !e.Repeatable || s.only(atproto.Documents).Value.Title != "Theirs" {
			s.Errorf("got %+v, and the record %+v", e, s.only(atproto.Documents))
		}
		meanwhile = func() error { return owner.Remove(s.Context(), r) }
		platformtest.WantError(s.T, s.update(c, r, p), platform.Down, "changed")
		platformtest.WantError(s.T, s.update(c, r, p), platform.Invalid, "deleted")
		if left := s.records(atproto.Documents); len(left) != 0 {
			s.Errorf("it is back: %+v", left)
		}
		for range 2 {
			if back, err := owner.Recreate(s.Context(), r, p); err != nil || back != r || s.only(atproto.Documents).URI != r.ID {
				s.Errorf("it is restored as %v, %v", back, err)
			}
		}
	})
}

func TestTheLargestRecordIsTaken(t *testing.T) {
	onBoth(t, func(s *server) {
		p := page("https://a.dev", "/tea")
		p.Title, p.Description = strings.Repeat("😀", Profile.Articles.MaxTitle), strings.Repeat("😀", Profile.Companion.MaxDescription)
		p.Body, p.Tags = strings.Repeat("<", Profile.Companion.MaxText), []string{strings.Repeat("😀", Profile.Articles.Tags.MaxLength)}
		if s.publish(s.client(), p); s.only(atproto.Documents).Value.TextContent != p.Body {
			s.Error("the text is not whole")
		}
	})
}

func TestACardRefersToBothRecordsAsTheyAre(t *testing.T) {
	onBoth(t, func(s *server) {
		c, host, p := s.client(), s.signIn(bluesky.Profile, s.Transport), page("https://a.dev", "/tea/")
		r := s.publish(c, p)
		announce := func(link string) ([]atproto.Ref, []string) {
			card := post.Post{Title: "Tea", Body: "Tea " + link, Link: link, Record: r.URL}
			notes := s.stage(host, card)
			s.publish(host, card)
			return s.records("app.bsky.feed.post")[0].Value.Embed.External.AssociatedRefs, notes
		}
		for _, link := range []string{p.CanonicalURL, "https://a.dev/tea?utm_source=bluesky#top"} {
			p.Body += " More."
			s.must(s.update(c, r, p))
			if refs, notes := announce(link); !slices.Equal(refs, []atproto.Ref{s.only(atproto.Documents).Ref, s.only(atproto.Publications).Ref}) || notes != nil {
				s.Errorf("%s refers to %v, with the notes %q", link, refs, notes)
			}
		}
		if refs, notes := announce("https://dev.test/tea"); refs != nil || len(notes) != 1 {
			s.Errorf("a copy's card refers to %v, with the notes %q", refs, notes)
		}
		s.must(c.Remove(s.Context(), r))
		if refs, notes := announce(p.CanonicalURL); refs != nil || len(notes) != 1 {
			s.Errorf("the card refers to the deleted %v, with the notes %q", refs, notes)
		}
	})
}
