package wordpress

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakewordpress"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

func TestStandIn(t *testing.T) { check(t, startStandIn) }

func TestWordPress(t *testing.T) { check(t, startReal) }

// check asks the same of the stand-in and the real server, which keeps the stand-in honest.
func check(t *testing.T, start func(*testing.T) *site) {
	t.Run("conformance", func(t *testing.T) {
		platformtest.Run(t, Profile, func(t *testing.T) platformtest.Server { return start(t).Server })
	})
	for name, test := range map[string]func(*site){
		"text stays text":                        textStaysText,
		"an image is uploaded once":              imagesOnce,
		"what it will not take is left out":      leftOut,
		"what the owner did to a draft stands":   ownersDrafts,
		"what the owner did to a post stands":    ownersPosts,
		"a colleague's post is found, and safe":  colleague,
		"a contributor is told":                  contributor,
		"a revoked password lists nothing":       revoked,
		"a plain site in a subfolder is reached": plainSite,
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(start(t)) })
	}
}

func textStaysText(s *site) {
	c, p := s.client(), article()
	p.Title, p.Description = `<script>a & b</script> &amp; [gallery] "it's" \n 😀`, "<b>1 < 2</b> [audio src=x]"
	p.Tags = []string{"<i>" + p.Slug, "C#", "C++", "R&D", "[gallery]", "a, b", "1", "2", "3", "4", "5", "日本語"}
	for range 2 { // The second time, the tags exist.
		got := s.read(s.publish(s.client(), p))
		if got.Title != p.Title || got.Description != p.Description || !slices.Equal(slices.Sorted(slices.Values(got.Tags)), slices.Sorted(slices.Values(p.Tags))) {
			s.Errorf("read %+v, want %+v", got, p)
		}
	}
	var shown entry
	s.rest(s.Account, "GET posts/"+s.publish(c, p).ID, "", &shown)
	if page := shown.Title.Rendered + shown.Excerpt.Rendered; strings.Contains(page, "<script") || strings.Contains(page, "<b>") || strings.Contains(page, "[") {
		s.Errorf("a theme is given %s", page)
	}
}

// illustrate gives p a cover that the body shows too, and that no other test has.
func illustrate(c *client, p post.Post, name string) post.Post {
	picture, file := image.NewGray(image.Rect(0, 0, 4, 4)), new(bytes.Buffer)
	_, _ = rand.Read(picture.Pix)
	_ = png.Encode(file, picture)
	return showing(c, p, name, file.Bytes())
}

func showing(c *client, p post.Post, name string, data []byte) post.Post {
	c.Files, p.Cover = fstest.MapFS{name: {Data: data}}, "https://blog.example.com/"+name
	p.Images = []post.Image{{Path: name, Hash: fmt.Sprintf("%x", sha256.Sum256(data)), URL: p.Cover, Offsets: []int{len(p.Body + `<img src="`)}}}
	p.Body += `<img src="` + p.Cover + `" />`
	return p
}

func imagesOnce(s *site) {
	c, uploads := s.client(), 0
	p := illustrate(c, article(), "cup.jpeg")
	p.CoverAlt = "A cup"
	s.wire.Fault = func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/media") {
			uploads++
			return platformtest.AfterEffect(platformtest.Reset)(r, server)
		}
		return server.RoundTrip(r)
	}
	_, _, err := c.Stage(s.Context(), p, platformtest.Cache{})
	s.must(err)
	r := s.publish(c, p)
	saved, got := c.Saved(), s.read(r)
	if !strings.HasSuffix(got.Cover, p.Images[0].Hash[:24]+".png") || !strings.Contains(got.Body, `src="`+got.Cover+`"`) || !reflect.DeepEqual(*saved, got) {
		s.Errorf("the post is %+v, and was saved as %+v", got, saved)
	}

	var library []struct {
		Alt string `json:"alt_text"`
	}
	if s.rest(s.Account, "GET media&slug=image-"+p.Images[0].Hash[:24], "", &library); len(library) != 1 || library[0].Alt != p.CoverAlt {
		s.Errorf("the library has %+v", library)
	}

	// A cover that is only an address is known by its place in the library, or by its content.
	for _, address := range []string{got.Cover, got.Cover + "?elsewhere"} {
		other := article()
		other.Cover = address
		if cover := s.read(s.publish(s.client(), other)).Cover; cover != got.Cover {
			s.Errorf("%s gave the cover %q", address, cover)
		}
	}
	if uploads != 1 {
		s.Errorf("made %d uploads, want 1", uploads)
	}
	_, err = c.Update(s.Context(), r, article())
	if s.must(err); s.read(r).Cover != "" {
		s.Error("an edit without a cover left the old one")
	}
}

func leftOut(s *site) {
	c, p := s.client(), article()
	_, _, err := c.Stage(s.Context(), showing(c, p, "cup.avif", []byte("\x00\x00\x00\x1cftypavif")), platformtest.Cache{})
	platformtest.WantError(s.T, err, platform.Invalid, "cup.avif", "not allowed to upload", "Save it as a PNG")

	p.Tags, p.Cover = []string{strings.Repeat("&", 50), "tea"}, s.Account.Fields["url"]+"/missing.png"
	p, notes, err := c.Stage(s.Context(), p, platformtest.Cache{})
	if s.must(err); len(notes) != 2 || len(c.wordsOf(p, "").Tags) != 1 || c.wordsOf(p, "").Cover != nil {
		s.Errorf("would send %+v, with the notes %q", c.wordsOf(p, ""), notes)
	}
}

// byHand does what an owner can in the dashboard.
func (s *site) byHand(id, what string) {
	ahead := s.Clock.Now().AddDate(1, 0, 0).UTC().Format("2006-01-02T15:04:05")
	call := map[string][2]string{
		"trash": {"DELETE posts/" + id}, "deleted": {"DELETE posts/" + id + "&force=true"},
		"private": {"POST posts/" + id, `{"status":"private"}`}, "pending": {"POST posts/" + id, `{"status":"pending"}`},
		"scheduled": {"POST posts/" + id, `{"date_gmt":"` + ahead + `"}`},
	}[what]
	s.rest(s.Account, call[0], call[1], nil)
}

func ownersDrafts(s *site) {
	c := s.client()
	for _, what := range []string{"trash", "deleted", "private", "pending", "scheduled"} {
		p := article()
		h := s.draft(c, p)
		s.byHand(c.DraftID(h), what)
		_, err := c.Publish(s.Context(), h, p)
		if platformtest.WantError(s.T, err, platform.Unknown, what).Repeatable {
			s.Errorf("%s: the engine would try again", what)
		}
		_, err = c.Redraft(s.Context(), h, p)
		platformtest.WantError(s.T, err, platform.Invalid, what)
		finding, err := c.Find(s.Context(), platform.Attempt{Handle: h, Settled: true})
		if s.must(err); finding.Verdict != platform.Inconclusive || !finding.Obstructed || !strings.Contains(finding.Evidence, what) || len(s.Public()) != 0 {
			s.Errorf("%s: Find = %+v, and %v is public", what, finding, s.Public())
		}
	}
	all, err := c.Export(s.Context())
	if s.must(err); len(all) != 4 || !all[0].Withheld || !all[1].Withheld || all[2].Withheld || strings.Contains(all[0].Post.Slug+all[0].Post.Body, "trash") {
		s.Errorf("Export = %+v", all)
	}
}

func ownersPosts(s *site) {
	c := s.client()
	for _, what := range []string{"trash", "deleted", "private"} {
		p := article()
		r := s.publish(c, p)
		s.byHand(r.ID, what)
		if updated, err := c.Update(s.Context(), r, p); what != "private" {
			platformtest.WantError(s.T, err, platform.Invalid, what, platform.DeletedFix)
		} else if s.must(err); updated != r {
			s.Errorf("the post moved from %v to %v", r, updated)
		}
		s.must(c.Remove(s.Context(), r))
		_, err := c.Restore(s.Context(), r)
		if platformtest.WantError(s.T, err, platform.Invalid, what); len(s.Public()) != 0 {
			s.Errorf("%s: %v is public", what, s.Public())
		}
	}
}

func colleague(s *site) {
	theirs, err := s.connect(s.newUser("author"))
	s.must(err)
	c, bySlug, byTitle, unpublished := s.client(), article(), article(), article()
	r := s.publish(theirs, bySlug)
	s.publish(theirs, post.Post{Title: byTitle.Title, Body: byTitle.Body})
	s.draft(theirs, unpublished)

	found, err := c.Seek(s.Context(), []post.Post{bySlug, article(), article(), article(), unpublished, byTitle})
	if s.must(err); len(found) != 2 || found[0].Remote != r || found[1].Post.Title != byTitle.Title || !strings.Contains(found[0].Post.Body, "Milk first.") {
		s.Errorf("Seek = %+v", found)
	}
	if own, err := c.List(s.Context(), time.Time{}); err != nil || len(own) != 0 {
		s.Errorf("List = %+v, %v", own, err)
	}
	_, err = c.Update(s.Context(), r, bySlug)
	platformtest.WantError(s.T, err, platform.Invalid, "someone else's")
}

func contributor(s *site) {
	c, err := s.connect(s.newUser("contributor"))
	platformtest.WantError(s.T, err, platform.Dead, "contributor", "an Author")
	// The role may also change during a run.
	_, err = c.Publish(s.Context(), s.draft(c, article()), article())
	platformtest.WantError(s.T, err, platform.Dead, "rest_cannot_publish", "an Author")
}

func revoked(s *site) {
	c, p := s.client(), article()
	h := s.draft(c, p)
	s.wire.Fault = func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		r.SetBasicAuth(c.login, "revoked")
		return server.RoundTrip(r)
	}
	_, listErr := c.List(s.Context(), time.Time{})
	_, findErr := c.Find(s.Context(), platform.Attempt{ID: "first", Settled: true})
	_, prepareErr := c.Prepare(s.Context(), p, "second")
	_, publishErr := c.Publish(s.Context(), h, p)
	p.Tags = []string{"tea"}
	_, _, stageErr := c.Stage(s.Context(), p, platformtest.Cache{})
	for _, err := range []error{listErr, findErr, prepareErr, publishErr, stageErr} {
		platformtest.WantError(s.T, err, platform.Dead, "THE_SECRET", "Authorization header")
	}
}

func plainSite(s *site) {
	if s.Account.Fields["url"] += "/plain"; s.fake != nil {
		s.fake.Set(func(sw *fakewordpress.Switches) { sw.Folder, sw.PlainPermalinks = "/plain", true })
	}
	c := s.client()
	r := s.publish(c, illustrate(c, article(), "cup.png"))
	all, err := c.Export(s.Context())
	if s.must(err); r.URL != s.Account.Fields["url"]+"/?p="+r.ID || len(all) != 1 || all[0].Remote != r || all[0].Post.Cover == "" {
		s.Errorf("published %v, and exported %+v", r, all)
	}
}

// The connection itself is cut here, after the server has answered.
func TestWordPressBehindAProxyThatDropsAnswers(t *testing.T) {
	s := startReal(t)
	target, err := url.Parse(s.Account.Fields["url"])
	s.must(err)
	var drop atomic.Bool
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ModifyResponse: func(resp *http.Response) error {
			if resp.Request.Method == http.MethodPost && drop.Load() {
				panic(http.ErrAbortHandler)
			}
			return nil
		},
	})
	defer proxy.Close()
	s.Account.Fields["url"] = proxy.URL
	drop.Store(true)

	p, a := article(), platform.Attempt{ID: unique(), Settled: true}
	_, err = s.client().Prepare(t.Context(), p, a.ID)
	platformtest.WantError(t, err, platform.Unknown)
	finding, err := s.client().Find(t.Context(), a)
	if s.must(err); finding.Verdict != platform.Drafted {
		t.Fatalf("Find = %+v, want the draft", finding)
	}
	_, err = s.client().Publish(t.Context(), finding.Handle, p)
	platformtest.WantError(t, err, platform.Unknown)
	r, err := s.client().Publish(t.Context(), finding.Handle, p)
	s.must(err)
	all, err := s.client().List(t.Context(), time.Time{})
	if public := s.Public(); err != nil || len(all) != 1 || len(public) != 1 || public[0].ID != r.ID || public[0].Text != p.Body {
		t.Errorf("the account lists %+v, %v, of which %+v is public", all, err, public)
	}
}

func TestEveryPageIsRead(t *testing.T) {
	s := startStandIn(t)
	s.fake.Set(func(sw *fakewordpress.Switches) { sw.MaxPerPage = 2 })
	c := s.client()
	for range 5 {
		s.draft(c, article())
	}
	s.wire.Fault = func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		if r.URL.Query().Get("page") == "2" { // A plugin has emptied it, and left its byte order mark.
			return platformtest.Answer(http.StatusOK, "\ufeff[]", "X-WP-TotalPages", "3")(r, server)
		}
		return server.RoundTrip(r)
	}
	if all, err := c.List(t.Context(), time.Time{}); err != nil || len(all) != 3 {
		t.Errorf("List = %+v, %v; want the first and last pages", all, err)
	}
	s.wire.Fault = platformtest.Answer(http.StatusOK, "[]")
	_, err := c.List(t.Context(), time.Time{})
	platformtest.WantError(t, err, platform.Down, "how many pages")
}

func TestAnswersToACreate(t *testing.T) {
	s := startStandIn(t)
	c := s.client()
	for _, a := range []struct {
		status     int
		body, says string
		class      platform.Class
	}{
		{400, `{"code":"empty_content","message":"Content, title, and excerpt are empty."}`, "are empty", platform.Invalid},
		{400, platformtest.Page, "firewall", platform.Down},
		{401, `{"code":"incorrect_password","message":"<strong>Error:</strong> It is\ninvalid."}`, "Error: It is invalid.", platform.Dead},
		{403, `{"code":"rest_cannot_edit"}`, "an Author", platform.Dead},
		{403, platformtest.Page, "firewall", platform.Down},
		{413, platformtest.Page, "413", platform.Invalid},
		{500, `{"code":"db_insert_error","data":"The disk is full."}`, "db_insert_error", platform.Unknown},
	} {
		s.wire.Fault = platformtest.Answer(a.status, a.body)
		_, err := c.Prepare(t.Context(), article(), "first")
		if e := platformtest.WantError(t, err, a.class, a.says); e.Repeatable || e.MaySave != (a.status == 400 && a.class == platform.Invalid) {
			t.Errorf("%d %s gave %+v", a.status, a.body, e)
		}
	}
}

func TestAddressesAsPeoplePasteThem(t *testing.T) {
	for _, site := range []string{"https://example.com", "example.com/blog", "https://wp-admin.example.com/wp-jsonnet"} {
		for _, rest := range []string{"", "/wp-admin", "/wp-admin/profile.php#application-passwords-section", "/wp-json/", "/wp-json/wp/v2/posts", "/wp-login.php?redirect_to=/wp-admin/", "/index.php?rest_route=/", "/?p=1"} {
			if got := strings.TrimSuffix(siteOf(site+rest), "/"); got != site {
				t.Errorf("%s gave %s", site+rest, got)
			}
		}
	}
}
