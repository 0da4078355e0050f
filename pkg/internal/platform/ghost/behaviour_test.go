package ghost

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

// These cases run on both servers, which keeps the stand-in true to the real one.
func TestBehaviour(t *testing.T)     { behave(t, startStandIn) }
func TestRealBehaviour(t *testing.T) { behave(t, startReal) }

func behave(t *testing.T, start func(*testing.T) *server) {
	for _, c := range []struct {
		name  string
		check func(*server)
	}{
		{"mail goes once, and only when asked", mailOnce},
		{"a newsletter is found by its name", newsletterByName},
		{"a draft that could surprise is held", surprisingDrafts},
		{"another's draft, or a dated one, is not mailed", unmailedDrafts},
		{"a late request does not undo the owner's change", lateRequest},
		{"a post that was only mailed is out", emailOnly},
		{"an edit made during an update is kept", editDuringUpdate},
		{"a hidden or deleted post does not come back", hiddenPost},
		{"tags take the site's spelling", tagSpelling},
		{"an edit keeps internal tags, and the alt text of the same cover", ownersExtras},
		{"fields fit, or are refused", fieldLimits},
		{"an image is uploaded once", imageUpload},
		{"a body comes back spaced, and lossy outside a card", conversion},
	} {
		t.Run(c.name, func(t *testing.T) { c.check(start(t)) })
	}
}

var tea = post.Post{Title: "Tea", Slug: "tea", Body: "<p>Notes on tea.</p>", Mail: true}

type fields = map[string]any

func (s *server) client() *client { return s.onPut(nil) }

// onPut returns an identified client whose first PUT has the fault.
func (s *server) onPut(fault platformtest.Fault) *client {
	s.Helper()
	c := s.newClient(&platformtest.Wire{Fault: func(r *http.Request, _ http.RoundTripper) (*http.Response, error) {
		if once := fault; r.Method == http.MethodPut && once != nil {
			fault = nil
			return once(r, s.Transport)
		}
		return s.Transport.RoundTrip(r)
	}})
	_, err := c.Identify(s.Context())
	s.must(err)
	return c
}

func (s *server) prepare(p post.Post) platform.Handle {
	s.Helper()
	h, err := s.newClient(s.Transport).Prepare(s.Context(), p, "a1")
	s.must(err)
	return h
}

func (s *server) publish(p post.Post) platform.Remote {
	s.Helper()
	r, err := s.client().Publish(s.Context(), s.prepare(p), p)
	s.must(err)
	return r
}

func (s *server) wantHeld(h platform.Handle, phrase string) {
	s.Helper()
	c, before := s.client(), s.entry(draftOf(h).ID)
	_, err := c.Publish(s.Context(), h, tea)
	platformtest.WantError(s.T, err, platform.Unknown, phrase)
	finding, err := c.Find(s.Context(), platform.Attempt{Handle: h, Settled: true})
	if s.must(err); finding.Verdict != platform.Inconclusive || !finding.Obstructed || !strings.Contains(finding.Evidence, phrase) {
		s.Errorf("Find = %+v, want no verdict because of %q", finding, phrase)
	}
	if after := s.entry(before.ID); after.Status != before.Status {
		s.Errorf("its status went from %s to %s", before.Status, after.Status)
	}
}

func mailOnce(s *server) {
	quiet := tea
	quiet.Mail = false
	c, unmailed := s.client(), s.publish(quiet)
	s.wantMails(0)
	h := s.prepare(tea)
	var r platform.Remote
	for range 2 {
		var err error
		r, err = c.Publish(s.Context(), h, tea)
		s.must(err)
	}
	for _, r := range []platform.Remote{r, unmailed} {
		s.settled()
		_, err := c.Update(s.Context(), r, tea)
		s.must(err)
		s.must(c.Remove(s.Context(), r))
		_, err = c.Restore(s.Context(), r)
		s.must(err)
	}
	if s.wantMails(1); !c.Mailed(r) || c.Mailed(unmailed) {
		s.Errorf("Mailed gives %t and %t, want true and false", c.Mailed(r), c.Mailed(unmailed))
	}
	if head := s.entry(r.ID).Head; head != "" {
		s.Errorf("the page's head keeps %q", head)
	}
}

func newsletterByName(s *server) {
	slug := s.Account.Fields["newsletter"]
	s.Account.Fields["newsletter"] = "weekly"
	c := s.newClient(s.Transport)
	_, err := c.Identify(s.Context())
	platformtest.WantError(s.T, err, platform.Dead, `"weekly"`, slug)
	// It may also go between the check and the post.
	_, err = c.Publish(s.Context(), s.prepare(tea), tea)
	platformtest.WantError(s.T, err, platform.Dead, "weekly")

	s.Account.Fields["newsletter"] = "a BLOG"
	s.publish(tea)
	s.wantMails(1)
}

func surprisingDrafts(s *server) {
	h, newsletter := s.prepare(tea), "newsletter="+s.Account.Fields["newsletter"]
	s.byHand(draftOf(h).ID, newsletter, fields{"status": "scheduled", "published_at": s.Clock.Now().Add(time.Hour).UTC().Format(time.RFC3339)})
	s.wantHeld(h, "scheduled")
	s.byHand(draftOf(h).ID, "", fields{"status": "draft", "email_only": true})
	s.wantHeld(h, "email only")
	s.wantMails(0)

	h = s.prepare(tea)
	s.byHand(draftOf(h).ID, newsletter, fields{"status": "published"})
	s.byHand(draftOf(h).ID, "", fields{"status": "draft"})
	s.wantHeld(h, "has a newsletter")
	_, err := s.client().Redraft(s.Context(), h, tea) // That sends nothing.
	s.must(err)
	s.wantMails(1)

	all, err := s.client().Export(s.Context())
	if s.must(err); len(all) != 2 || strings.Contains(fmt.Sprint(all), "/p/") {
		s.Errorf("want two drafts without their addresses, got %+v", all)
	}
}

func unmailedDrafts(s *server) {
	theirs := s.admin(http.MethodPost, "posts/", fields{"title": "Theirs", "slug": "chosen"}).Posts[0].handle()
	dated := s.prepare(tea)
	s.byHand(draftOf(dated).ID, "", fields{"published_at": "2020-01-01T00:00:00.000Z"})
	for _, h := range []platform.Handle{theirs, dated} {
		_, err := s.client().Publish(s.Context(), h, tea)
		s.must(err)
	}
	if s.wantMails(0); len(s.Public()) != 2 || s.all()[0].Slug != "chosen" {
		s.Errorf("want two posts, the first with its own slug, got %+v", s.all())
	}
}

func lateRequest(s *server) {
	quiet := tea
	quiet.Mail = false
	h := s.prepare(quiet)
	var late *http.Request
	c := s.onPut(func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		late = r.Clone(s.Context())
		return platformtest.Reset(r, server)
	})
	_, err := c.Publish(s.Context(), h, tea)
	platformtest.WantError(s.T, err, platform.Unknown)
	_, err = c.Publish(s.Context(), h, quiet)
	s.must(err)
	s.byHand(draftOf(h).ID, "", fields{"status": "draft"})

	resp, err := s.Transport.RoundTrip(late)
	s.must(err)
	if s.must(resp.Body.Close()); resp.StatusCode != http.StatusConflict {
		s.Errorf("the late request got %d", resp.StatusCode)
	}
	s.wantHeld(h, "then unpublished")
	s.wantMails(0)
}

func emailOnly(s *server) {
	h := s.prepare(tea)
	s.byHand(draftOf(h).ID, "newsletter="+s.Account.Fields["newsletter"], fields{"status": "published", "email_only": true})
	c := s.client()
	for _, handle := range []platform.Handle{h, nil} {
		finding, err := c.Find(s.Context(), platform.Attempt{ID: "a1", Handle: handle})
		if s.must(err); finding.Verdict != platform.Found {
			s.Errorf("Find = %+v", finding)
		}
	}
	r, err := c.Publish(s.Context(), h, tea)
	if s.must(err); s.entry(r.ID).Status != "sent" {
		s.Errorf("its status is %s", s.entry(r.ID).Status)
	}
	s.wantMails(1)
}

func editDuringUpdate(s *server) {
	r, next := s.publish(tea), tea
	next.Title = "Ours"
	c := s.onPut(func(req *http.Request, server http.RoundTripper) (*http.Response, error) {
		s.byHand(r.ID, "", fields{"title": "Theirs"})
		return server.RoundTrip(req)
	})
	_, err := c.Read(s.Context(), r)
	s.must(err)
	for _, says := range []string{"409", "being edited"} {
		_, err = c.Update(s.Context(), r, next)
		if e := platformtest.WantError(s.T, err, platform.Down, says); !e.OneJob {
			s.Errorf("%q stops the account", err)
		}
	}
	if title := s.entry(r.ID).Title; title != "Theirs" {
		s.Errorf("the title is %q", title)
	}
}

func hiddenPost(s *server) {
	c, r := s.client(), s.publish(tea)
	s.settled()
	s.byHand(r.ID, "", fields{"status": "draft"})
	if got, err := c.Update(s.Context(), r, tea); err != nil || got != r || len(s.Public()) != 0 {
		s.Errorf("an edit gave %v, %v, and left %d posts public", got, err, len(s.Public()))
	}
	s.admin(http.MethodDelete, "posts/"+r.ID+"/", nil)
	_, err := c.Update(s.Context(), r, tea)
	platformtest.WantError(s.T, err, platform.Invalid, "deleted")
	_, err = c.Restore(s.Context(), r)
	platformtest.WantError(s.T, err, platform.Invalid, "deleted")
	s.must(c.Remove(s.Context(), r))
	if shown, err := c.Read(s.Context(), r); shown != nil || err != nil {
		s.Errorf("Read = %v, %v", shown, err)
	}
}

func tagSpelling(s *server) {
	s.admin(http.MethodPost, "posts/", fields{"title": "Theirs", "tags": []tagName{{"Oolong"}, {"C++"}}})
	c := s.client()
	for _, tags := range [][]string{{"oolong", "C", "Sencha", "OOLONG"}, {"Oolong", "c", "sencha"}} {
		p := tea
		p.Tags = tags
		p, _, err := c.Stage(s.Context(), p, platformtest.Cache{})
		s.must(err)
		if got := s.entry(draftOf(s.prepare(p)).ID).post().Tags; !slices.Equal(got, []string{"Oolong", "C", "Sencha"}) {
			s.Errorf("%q became %q", tags, got)
		}
	}
}

func ownersExtras(s *server) {
	c, p := s.client(), post.Post{Title: "Tea", Tags: []string{"Tea"}, Cover: s.Account.Fields["url"] + "/a.png", CoverAlt: "A pot"}
	r := s.publish(p)
	s.admin(http.MethodPut, "posts/"+r.ID+"/", fields{"tags": []tagName{{"Tea"}, {"#wide"}}, "updated_at": s.entry(r.ID).UpdatedAt})
	p.CoverAlt = ""
	for _, alt := range []string{"A pot", ""} {
		_, err := c.Update(s.Context(), r, p)
		s.must(err)
		if e := s.entry(r.ID); len(e.Tags) != 2 || e.CoverAlt != alt || !slices.Equal(c.Saved().Tags, p.Tags) {
			s.Errorf("the post has the tags %v and the alt text %q, want %q", e.Tags, e.CoverAlt, alt)
		}
		p.Cover = s.Account.Fields["url"] + "/b.png"
	}
}

func fieldLimits(s *server) {
	c, takes := s.client(), Profile.Articles
	p := post.Post{
		Title: strings.Repeat("😀", takes.MaxTitle), Description: strings.Repeat("é", takes.MaxDescription),
		Tags: []string{strings.Repeat("t", takes.Tags.MaxLength)}, CanonicalURL: "https://blog.example.com/thé/?a=<b>",
	}
	_, err := c.Prepare(s.Context(), p, "a1")
	platformtest.WantError(s.T, err, platform.Invalid, "canonical_url")
	p, _, err = c.Stage(s.Context(), p, platformtest.Cache{})
	s.must(err)
	if got := s.entry(draftOf(s.prepare(p)).ID).CanonicalURL; got != "https://blog.example.com/th%C3%A9/?a=%3Cb%3E" {
		s.Errorf("the canonical URL is %s", got)
	}
	p.Description += "é"
	_, err = c.Prepare(s.Context(), p, "a1")
	platformtest.WantError(s.T, err, platform.Invalid, "custom_excerpt")
}

func imageUpload(s *server) {
	var whole bytes.Buffer
	s.must(png.Encode(&whole, image.NewGray(image.Rect(0, 0, 2, 2))))
	c, cache := s.client(), platformtest.Cache{}
	stage := func(data []byte) (post.Post, error) {
		c.Files = fstest.MapFS{"a.png": {Data: data}}
		p := tea
		p.Cover, p.Images = "a.png", []post.Image{{Path: "a.png", URL: "a.png", Hash: fmt.Sprintf("%x", sha256.Sum256(data))}}
		p, _, err := c.Stage(s.Context(), p, cache)
		return p, err
	}
	first, err := stage(whole.Bytes())
	s.must(err)
	second, err := stage(whole.Bytes()) // A second upload would get another address.
	s.must(err)
	if got := s.entry(draftOf(s.prepare(second)).ID).Cover; got != first.Cover || !strings.Contains(got, "/content/images/") {
		s.Errorf("the cover is %s, and was uploaded to %s", got, first.Cover)
	}
	_, err = stage(whole.Bytes()[:20])
	platformtest.WantError(s.T, err, platform.Invalid, "a.png", "Save it as")
}

func conversion(s *server) {
	const begin, end = "<!--kg-card-begin: html-->\n", "\n<!--kg-card-end: html-->"
	for body, want := range map[string]string{
		begin + "<p id=\"a\"><del>a</del></p>\n<hr>" + end: "\n" + begin + "<p id=\"a\"><del>a</del></p>\n\n\n<hr>" + end + "\n",
		`<p id="a">a <del>b</del></p><script>1</script>`:   "<p>a b</p>",
	} {
		if got := s.entry(draftOf(s.prepare(post.Post{Title: "T", Body: body})).ID).HTML; got != want {
			s.Errorf("%q became %q, want %q", body, got, want)
		}
	}
}
