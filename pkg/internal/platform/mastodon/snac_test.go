package mastodon

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/picture"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// A snac is a new account on the real server. Texts sent to it have no @user@host,
// which it would look up on the internet.
type snac struct {
	*testing.T
	platformtest.Server
	user string
}

// direct reaches the server without the client's help, and shares no connection with it.
var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func needSnac(t *testing.T) {
	if os.Getenv("TEST_SNAC_URL") == "" {
		t.Skip("snac is not running; .ci/snac/run starts it")
	}
}

func startSnac(t *testing.T) *snac {
	needSnac(t)
	s, address := &snac{T: t, user: "u" + strings.ToLower(rand.Text()[:12])}, os.Getenv("TEST_SNAC_URL")
	out, err := exec.CommandContext(t.Context(), os.Getenv("TEST_SNAC"), "adduser", os.Getenv("TEST_SNAC_DATA"), s.user).Output()
	password := regexp.MustCompile(`User password is (\S+)`).FindSubmatch(out)
	if err != nil || password == nil {
		t.Fatalf("adduser: %s, %v", out, err)
	}
	resp, err := direct.PostForm(address+"/oauth/x-snac-get-token", url.Values{"login": {s.user}, "passwd": {string(password[1])}, "redir": {""}, "cid": {""}, "state": {""}})
	s.must(err)
	defer resp.Body.Close()
	token, err := io.ReadAll(resp.Body)
	s.must(err)
	s.Server = platformtest.Server{
		Account:   platform.Account{SecretName: "MASTODON_TOKEN", Secret: strings.TrimSpace(string(token)), Fields: map[string]string{"url": address}},
		Transport: http.DefaultTransport, Clock: clock.Real{}, Settle: time.Millisecond, Public: s.stored, CannotRemove: true,
	}
	return s
}

func (s *snac) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// stored reads the account's posts from the server's own files. An id ends in a file's name.
func (s *snac) stored() (posts []platformtest.Public) {
	files, err := filepath.Glob(filepath.Join(os.Getenv("TEST_SNAC_DATA"), "user", s.user, "private", "*.json"))
	s.must(err)
	for _, file := range files {
		var note struct{ SourceContent string }
		data, err := os.ReadFile(file)
		s.must(err)
		s.must(json.Unmarshal(data, &note))

		var shown struct {
			ID      string
			Parent  string                         `json:"in_reply_to_id"`
			Warning string                         `json:"spoiler_text"`
			Media   []struct{ Description string } `json:"media_attachments"`
		}
		request := platform.Get(s.Account.Fields["url"]+"/api/v1/statuses/0000000000"+strings.TrimSuffix(filepath.Base(file), ".json"), nil)
		resp, err := s.Env(direct.Transport).HTTP.Do(s.Context(), request.WithBearer(s.Account.Secret))
		s.must(err)
		s.must(json.Unmarshal(resp.Body, &shown))
		public := platformtest.Public{ID: lastingID(shown.ID), Text: note.SourceContent, Parent: lastingID(shown.Parent), Warning: shown.Warning}
		for _, m := range shown.Media {
			public.Pictures = append(public.Pictures, standin.Picture{Alt: m.Description})
		}
		posts = append(posts, public)
	}
	return posts
}

func (s *snac) client() *client {
	c, err := Profile.New(s.Account, s.Env(s.Transport))
	s.must(err)
	_, err = c.Identify(s.Context())
	s.must(err)
	return c.(*client)
}

// send posts a text, and returns the attempt as it would be had the answer been lost.
func (s *snac) send(c *client, text string) (platform.Attempt, platform.Remote) {
	a := platform.Attempt{Began: time.Now(), Post: post.Post{Body: text}, Settled: true}
	var err error
	a.Handle, err = c.Prepare(s.Context(), a.Post, "")
	s.must(err)
	r, err := c.Publish(s.Context(), a.Handle, a.Post)
	s.must(err)
	return a, r
}

func (s *snac) wantVerdict(c *client, a platform.Attempt, want platform.Verdict) {
	s.Helper()
	if got, err := c.Find(s.Context(), a); err != nil || got.Verdict != want {
		s.Errorf("%q: got %+v, %v; want verdict %d", a.Post.Body, got, err, want)
	}
}

func TestSnacConformance(t *testing.T) {
	needSnac(t)
	platformtest.Run(t, Profile, func(t *testing.T) platformtest.Server { return startSnac(t).Server })
}

func TestSnacRewrites(t *testing.T) {
	s := startSnac(t)
	c := s.client()
	for _, text := range []string{
		"We <3 tea :-)", ":shrug:", "> quoted\n- listed\n# headed", "`code` and **bold** and ~~gone~~ X-D", "un*believ*able",
		"[a label](https://a.test/x) #tea", "a <b>tag</b> & <script>another</script>", "Look https://a.test/picture.png",
	} {
		a, r := s.send(c, text)
		s.wantVerdict(c, a, platform.Found)

		// Other servers list only the HTML, and some of them have no source.
		var listed status
		_, err := c.get(t.Context(), "/api/v1/statuses/"+r.ID, "", &listed)
		s.must(err)
		listed.Text = ""
		if got, err := c.findRewritten(t.Context(), []platform.Existing{listed.existing()}, a); err != nil || got.Remote != r {
			t.Errorf("%q, by its source: got %+v, %v", text, got, err)
		}
		if shown := listed.existing().Post.Body; !richtext.WordingOf(text).MayBeShownAs(richtext.WordingOf(shown)) {
			t.Errorf("%q is shown as %q, which would not be doubted", text, shown)
		}
	}
}

func TestSnacListsOnlyItsLatest(t *testing.T) {
	s := startSnac(t)
	c := s.client()
	buried, _ := s.send(c, "Buried")
	for i := range 256 {
		s.send(c, fmt.Sprint("Chatter ", i))
	}
	s.wantVerdict(c, buried, platform.Inconclusive)
	if all, err := c.List(t.Context(), buried.Began.Add(-time.Hour)); len(all) != 256 || !errors.As(err, new(platform.CutShort)) {
		t.Errorf("List gave %d posts and %v, want 256 and a CutShort", len(all), err)
	}
}

func TestSnacListsNoPrivateStatus(t *testing.T) {
	for visibility, want := range map[string]platform.Verdict{"unlisted": platform.Found, "private": platform.Inconclusive, "direct": platform.Inconclusive} {
		s := startSnac(t)
		s.Account.Fields["visibility"] = visibility
		c := s.client()
		a, _ := s.send(c, "Between us")
		s.wantVerdict(c, a, want)
	}
}

func (s *snac) publish(c *client, p post.Post) (platform.Remote, error) {
	h, err := c.Prepare(s.Context(), p, "")
	s.must(err)
	return c.Publish(s.Context(), h, p)
}

func TestSnacThreadsPicturesAndEdits(t *testing.T) {
	s := startSnac(t)
	c, began := s.client(), time.Now()
	pictures := cup(t, c)
	first, err := s.publish(c, post.Post{Body: "Tae", Warning: "Caffeine", Pictures: pictures})
	s.must(err)
	reply := answering(first, post.Post{Body: "Milk first"})
	_, err = s.publish(c, reply)
	s.must(err)
	_, err = c.Update(t.Context(), first, post.Post{Body: "Tea", Warning: "Caffeine"})
	s.must(err)
	s.wantVerdict(c, platform.Attempt{Began: began, Post: reply, Settled: true}, platform.Found)
	s.wantVerdict(c, platform.Attempt{Began: began, Post: post.Post{Body: reply.Body}, Settled: true}, platform.Absent)

	var shown struct {
		Text    string
		Warning string                               `json:"spoiler_text"`
		Media   []struct{ Type, Description string } `json:"media_attachments"`
	}
	_, err = c.get(t.Context(), "/api/v1/statuses/"+first.ID, "", &shown)
	if err != nil || shown.Text != "Tea" || shown.Warning != "Caffeine" || len(shown.Media) != 1 || shown.Media[0].Type != "image" || shown.Media[0].Description != pictures[0].Alt {
		t.Errorf("the status is %+v, %v", shown, err)
	}
}

func TestSnacKeepsEachPostsPicture(t *testing.T) {
	s := startSnac(t)
	c, widths := s.client(), map[string]int{}
	for _, width := range []int{20, 30} {
		c.Files = fstest.MapFS{"cup.jpg": {Data: platformtest.Photo(width, 10)}}
		r, err := s.publish(c, post.Post{Body: "Tea", Pictures: []post.Picture{{Path: "cup.jpg"}}})
		s.must(err)
		widths[r.ID] = width
	}
	for id, want := range widths {
		var shown struct {
			Media [1]struct{ URL string } `json:"media_attachments"`
		}
		_, err := c.get(t.Context(), "/api/v1/statuses/"+id, "", &shown)
		s.must(err)
		data, err := s.Env(direct.Transport).FetchPicture(t.Context(), shown.Media[0].URL)
		s.must(err)
		if width, _, err := picture.Size(data); err != nil || width != want || strings.Contains(string(data), platformtest.Place) {
			t.Errorf("the picture is %d wide, want %d and no location: %v", width, want, err)
		}
	}
}

func TestSnacSaysWhatItLacks(t *testing.T) {
	s := startSnac(t)
	c, gone := s.client(), platform.Remote{ID: strings.Repeat("0", 42)}
	_, r := s.send(c, "Tea")
	platformtest.WantError(t, c.Remove(t.Context(), r), platform.Invalid, "cannot delete", r.URL)
	_, err := c.Update(t.Context(), r, post.Post{Body: "Tea", Warning: "Caffeine"})
	platformtest.WantError(t, err, platform.Invalid, "cannot edit a content warning", r.URL)

	s.must(c.Remove(t.Context(), gone))
	_, err = c.Update(t.Context(), gone, post.Post{Body: "Tea"})
	platformtest.WantError(t, err, platform.Invalid, "was deleted")
	_, err = s.publish(c, answering(gone, post.Post{Body: "Milk first"}))
	platformtest.WantError(t, err, platform.Invalid, "thread cannot go on")
	if posts := s.stored(); len(posts) != 1 {
		t.Errorf("the server has %v", posts)
	}
}

func TestSnacCannotProveAPrivateReplyAbsent(t *testing.T) {
	s := startSnac(t)
	c := s.client()
	c.visibility = "private"
	a, first := s.send(c, "Between us")
	c.visibility, a.Handle, a.Post = "", nil, answering(first, post.Post{Body: "And more"})
	_, err := s.publish(c, a.Post)
	s.must(err)
	s.wantVerdict(c, a, platform.Inconclusive)
}
