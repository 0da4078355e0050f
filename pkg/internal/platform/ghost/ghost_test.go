package ghost

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/htmlbody"
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakeghost"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

func TestConformance(t *testing.T)     { conform(t, startStandIn) }
func TestRealConformance(t *testing.T) { conform(t, startReal) }

// mailing asks for mail with every post.
type mailing struct{ *client }

func (m mailing) Publish(ctx context.Context, h platform.Handle, p post.Post) (platform.Remote, error) {
	p.Mail = true
	return m.client.Publish(ctx, h, p)
}

// conform runs the suite, and expects one mail for each post that a case has published.
func conform(t *testing.T, start func(*testing.T) *server) {
	start(t) // It may skip.
	profile := *Profile
	profile.New = func(a platform.Account, env platform.Env) (platform.Client, error) {
		c, err := newClient(a, env)
		if err != nil {
			return nil, err
		}
		return mailing{c.(*client)}, nil
	}
	var latest atomic.Pointer[server]
	platformtest.Run(t, &profile, func(t *testing.T) platformtest.Server {
		s := start(t)
		latest.Store(s)
		t.Cleanup(func() {
			if s.fake != nil || s == latest.Load() { // Otherwise its subtests have had the site since.
				s.wantMails(len(slices.DeleteFunc(s.all(), func(e entry) bool { return e.PublishedAt.IsZero() })))
			}
		})
		return s.Server
	})
}

func TestAddressAsPasted(t *testing.T) {
	for pasted, want := range map[string]string{
		"https://b.dev":                         "https://b.dev",
		"b.dev/ghost":                           "b.dev",
		"https://b.dev/ghost/":                  "https://b.dev",
		"https://b.dev/blog/ghost/#/settings/x": "https://b.dev/blog",
		"https://b.dev/ghost/api/admin/":        "https://b.dev",
		"https://b.dev/ghost/ghost/":            "https://b.dev/ghost",
		"https://b.dev/ghostwriter":             "https://b.dev/ghostwriter",
		"https://ghost/":                        "https://ghost/",
	} {
		if got := siteAddress(pasted); got != want {
			t.Errorf("%s gives %s, want %s", pasted, got, want)
		}
	}
}

func TestKeyAndTokensAreConcealed(t *testing.T) {
	s := startStandIn(t)
	var concealed []string
	wire := &platformtest.Wire{Next: s.Transport, Fault: func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		if token := strings.TrimPrefix(r.Header.Get("Authorization"), "Ghost "); !slices.Contains(concealed, token) {
			t.Errorf("the token for %s is not concealed", r.URL.Path)
		}
		return server.RoundTrip(r)
	}}
	env := s.Env(wire)
	env.Conceal = func(secret string) { concealed = append(concealed, secret) }
	c, err := Profile.New(s.Account, env)
	s.must(err)
	for range 2 { // A token lasts five minutes.
		_, err = c.Identify(t.Context())
		s.must(err)
		s.must(s.Clock.Sleep(t.Context(), 6*time.Minute))
	}
	_, signingKey, _ := strings.Cut(s.Account.Secret, ":")
	if !slices.Contains(concealed, signingKey) {
		t.Error("the key's second half is not concealed")
	}
	s.Account.Secret = signingKey[:26]
	_, err = Profile.New(s.Account, env)
	platformtest.WantError(t, err, platform.Dead, "Content API key", "THE_SECRET")
}

func TestErrorClasses(t *testing.T) {
	for _, c := range []struct {
		status     int
		error      string
		class      platform.Class
		repeatable bool
		says       string
	}{
		{401, `"code":"INVALID_JWT","message":"Invalid token: jwt expired"`, platform.Down, true, "clock"},
		{401, `"code":"INVALID_JWT","message":"Invalid token: invalid signature"`, platform.Dead, false, "THE_SECRET"},
		{400, `"type":"BadRequestError","code":"INVALID_JWT","message":"Invalid token"`, platform.Dead, false, "THE_SECRET"},
		{401, `"code":"UNKNOWN_ADMIN_API_KEY"`, platform.Dead, false, "THE_SECRET"},
		{403, `"type":"NoPermissionError"`, platform.Dead, false, "THE_SECRET"},
		{403, `"type":"HostLimitError","context":"Upgrade to go on."`, platform.Dead, false, "Upgrade to go on"},
		{422, `"type":"ValidationError","context":"Validation failed\nfor slug."`, platform.Invalid, false, "failed for slug"},
		{413, `"type":"RequestEntityTooLargeError"`, platform.Invalid, false, "size"},
		{409, `"code":"UPDATE_COLLISION"`, platform.Down, true, "409"},
		{404, `"type":"NotFoundError"`, platform.Unknown, false, "deleted"},
		{500, `"type":"EmailError"`, platform.Dead, false, fakeghost.Newsletter},
		{500, `"type":"InternalServerError"`, platform.Unknown, true, "500"},
		{429, `"type":"TooManyRequestsError"`, platform.RateLimited, false, "429"},
	} {
		t.Run(fmt.Sprint(c.status, " ", c.says), func(t *testing.T) {
			s := startStandIn(t)
			client := s.onPut(platformtest.Answer(c.status, `{"errors":[{`+c.error+`}]}`))
			_, err := client.Publish(t.Context(), s.prepare(tea), tea)
			if e := platformtest.WantError(t, err, c.class, c.says); e.Repeatable != c.repeatable {
				t.Errorf("repeatable is %t", e.Repeatable)
			}
		})
	}
}

func TestListsEveryPage(t *testing.T) {
	s := startStandIn(t)
	for i := range 201 {
		s.fake.Seed(sandbox.Post{Title: fmt.Sprint("Post ", i), Public: true})
	}
	if all, err := s.client().List(t.Context(), time.Time{}); err != nil || len(all) != 201 {
		t.Errorf("got %d posts, %v", len(all), err)
	}
}

func TestArchivedNewsletter(t *testing.T) {
	s := startStandIn(t)
	s.fake.SetUser("", func(a *fakeghost.Account) { a.Archived = true })
	_, err := s.newClient(s.Transport).Identify(t.Context())
	platformtest.WantError(t, err, platform.Dead, "no active newsletter")
}

func TestSiteThatCannotMail(t *testing.T) {
	s := startStandIn(t)
	s.fake.Set(func(sw *fakeghost.Switches) { sw.NoMailgun = true })
	_, err := s.newClient(s.Transport).Identify(t.Context())
	platformtest.WantError(t, err, platform.Dead, "no Mailgun account")
	delete(s.Account.Fields, "newsletter")
	s.client()
}

func TestPlaceholdersAreNotFilledIn(t *testing.T) {
	const source = "`%%{uuid}%% %recipient.email% %7Buuid%7D __GHOST_URL__` [id](https://a.example/{uuid}) https://a.example/%7BUUID%7D"
	body := ownFlavor.Write(normalize.Document(normalize.Input{Body: source, FirstLine: 1, Site: elsewhere{}})).Body
	if placeholder.MatchString(body) || !strings.Contains(body, `"https://a.example/%7B%75uid%7D"`) || !strings.Contains(body, `"https://a.example/%7B%55UID%7D"`) {
		t.Errorf("Ghost is sent %s", body)
	}
	code, _, _ := strings.Cut(source, " [")
	if read := htmlbody.Reading(post.Post{Body: body, HTML: true}); !strings.HasPrefix(read, code) {
		t.Errorf("a reader sees %s", read)
	}
}

type elsewhere struct{ normalize.Site }

func (elsewhere) URL() string                             { return "https://blog.example/" }
func (elsewhere) Link(ref string) (string, *post.Problem) { return ref, nil }

func TestFailedMailIsNotSentByRestoring(t *testing.T) {
	s := startStandIn(t)
	s.fake.Set(func(sw *fakeghost.Switches) { sw.MailFails = true })
	c := s.client()
	r, err := c.Publish(t.Context(), s.prepare(tea), tea)
	if s.must(err); c.Mailed(r) {
		t.Error("a failed mail counts as sent")
	}
	s.must(c.Remove(t.Context(), r))
	s.fake.Set(func(sw *fakeghost.Switches) { sw.MailFails = false })
	_, err = c.Restore(t.Context(), r)
	platformtest.WantError(t, err, platform.Invalid, "mail")
	s.wantMails(0)
}
