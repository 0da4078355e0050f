package linkedin

import (
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/dev/standins"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakelinkedin"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

func start(*testing.T) platformtest.Server {
	clk := clock.NewVirtual(time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC))
	return platformtest.StandIn(standins.New(clk), clk, Profile)
}

func TestConformance(t *testing.T) { platformtest.Run(t, Profile, start) }

func TestTheVersionFollowsTheDate(t *testing.T) {
	for day, want := range map[string]string{"2026-05-31": "202602", "2027-01-01": "202610", "2031-12-31": "203109"} {
		now, _ := time.Parse(time.DateOnly, day)
		if got := versionAt(now); got != want {
			t.Errorf("on %s the version is %s, want %s", day, got, want)
		}
	}
}

func TestOnlyAnIntendedHashtagIsOne(t *testing.T) {
	p := post.Post{Title: "C# and #include", Body: "C# and #include\n\nhttps://b.dev/a_b#c\n\n#go #my_tag"}
	got, want := commentary(p), `C\# and \#include`+"\n\n"+`https://b.dev/a\_b\#c`+"\n\n"+`#go #my\_tag`
	if got != want || length(p.Body) < len(got) {
		t.Errorf("got %q, counted as %d; want %q", got, length(p.Body), want)
	}
}

func TestTheTokenStaysWithLinkedIn(t *testing.T) {
	const api = "https://api.linkedin.com"
	for _, c := range []struct {
		api, upload string
		want        bool
	}{
		{api, "https://www.linkedin.com/dms-uploads/1", true},
		{api, "http://www.linkedin.com/1", false},
		{api, "https://www.linkedin.com.example/1", false},
		{api, "https://notlinkedin.com/1", false},
		{api, "https://www.linkedin.com@b.example/1", false},
		{"http://127.0.0.1:1", "http://127.0.0.1:1/1", true},
		{"http://127.0.0.1:1", "http://127.0.0.1:2/1", false},
		{"http://127.0.0.1:1", "https://www.linkedin.com/1", false},
	} {
		if got := (&client{Base: platform.Base{URL: c.api}}).mayHaveToken(c.upload); got != c.want {
			t.Errorf("with the API at %s, %s may have the token: %t", c.api, c.upload, got)
		}
	}
}

func TestAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*fakelinkedin.Server, *platform.Account)
		class   platform.Class
		says    string
	}{
		"a duplicate": {func(s *fakelinkedin.Server, _ *platform.Account) {
			s.Set(func(sw *fakelinkedin.Switches) { sw.Guard = fakelinkedin.DeadURN })
		}, platform.Unknown, "https://www.linkedin.com/feed/update/urn:li:share:1/"},
		"no scope": {func(s *fakelinkedin.Server, _ *platform.Account) {
			s.SetUser("", func(a *fakelinkedin.Account) { a.CannotPost = true })
		}, platform.Dead, "w_member_social"},
		"an old token":   {func(s *fakelinkedin.Server, _ *platform.Account) { s.Expire("") }, platform.Dead, "60 days"},
		"an old version": {func(_ *fakelinkedin.Server, a *platform.Account) { a.Fields["version"] = "2024-01" }, platform.Dead, "version 202401"},
		"no version":     {func(_ *fakelinkedin.Server, a *platform.Account) { a.Fields["version"] = "latest" }, platform.Dead, "not a year and a month"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := announce(t, c.arrange)
			platformtest.WantError(t, err, c.class, c.says)
		})
	}
}

func TestAPostGoesWithoutAPictureThatWouldLeaveLinkedIn(t *testing.T) {
	w, notes, err := announce(t, func(s *fakelinkedin.Server, _ *platform.Account) {
		s.Set(func(sw *fakelinkedin.Switches) { sw.UploadURL = "https://blog.example.com" })
	})
	posts := w.Posts("linkedin")
	if err != nil || len(notes) != 1 || len(posts) != 1 || !posts[0].Public || posts[0].Title != "Tea" || w.Count(sandbox.Site, nil) > 0 {
		t.Errorf("got %v, the notes %q, the posts %+v, and %d requests elsewhere", err, notes, posts, w.Count(sandbox.Site, nil))
	}
}

// announce sends a post that has a card with a picture.
func announce(t *testing.T, arrange func(*fakelinkedin.Server, *platform.Account)) (w *sandbox.World, notes []string, err error) {
	clk := clock.NewVirtual(time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC))
	w = standins.New(clk)
	s := platformtest.StandIn(w, clk, Profile)
	arrange(sandbox.StandIn[*fakelinkedin.Server](w, "linkedin"), &s.Account)
	env := s.Env(s.Transport)
	env.Files = fstest.MapFS{"pot.jpg": {Data: platformtest.Photo(40, 30)}}
	p := post.Post{Title: "Tea", Body: "Tea", Link: "https://blog.example.com/tea/", Images: []post.Image{{Path: "pot.jpg"}}}
	c, err := newClient(s.Account, env)
	if err == nil {
		_, err = c.Identify(t.Context())
	}
	if err == nil {
		p, notes, err = c.(platform.Stager).Stage(t.Context(), p, nil)
	}
	if err == nil {
		_, err = c.Publish(t.Context(), nil, p)
	}
	return w, notes, err
}
