package bluesky

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

func TestSessionOutlivesTheRun(t *testing.T) {
	onBoth(t, func(s *server) {
		handle := s.Account.Fields["handle"]
		s.Account.Fields["handle"] = "\u202A@" + handle + "\u202C" // As copied from the app.
		first := s.newClient()
		_, err := first.Identify(s.Context())
		platformtest.WantError(s.T, err, platform.Expired)
		saved, err := first.Renew(s.Context())
		s.must(err)
		want, err := first.Identify(s.Context())
		s.must(err)
		s.wantCalls("createSession")

		second := s.newClient()
		s.must(second.Resume(saved))
		if got, err := second.Identify(s.Context()); err != nil || got.ID != want.ID || got.Name != "@"+handle {
			s.Errorf("got %+v, %v; want %+v", got, err, want)
		}
		s.wantCalls("getSession")

		s.Account.Fields["handle"] = "another.test"
		third := s.newClient()
		s.must(third.Resume(saved))
		_, err = third.Identify(s.Context())
		platformtest.WantError(s.T, err, platform.Expired)
		s.wantCalls()
	})
}

func TestExpiredTokenIsRefreshedAndRotated(t *testing.T) {
	onBoth(t, func(s *server) {
		c := s.signedIn()
		old := c.Session
		s.expire(c)
		_, err := s.send(c, tea)
		platformtest.WantError(s.T, err, platform.Expired, "ExpiredToken")

		saved, err := c.Renew(s.Context())
		s.must(err)
		s.wantCalls("putRecord", "refreshSession")
		if c.Session.Refresh == old.Refresh {
			s.Error("the refresh token was not replaced")
		}
		for _, token := range []string{old.Access, old.Refresh, c.Session.Access, c.Session.Refresh} {
			if !slices.Contains(s.concealed, token) {
				s.Error("a token was not concealed")
			}
		}

		later := s.newClient()
		s.must(later.Resume(saved))
		_, err = later.Renew(s.Context())
		s.must(err)
		_, err = s.send(later, tea)
		s.must(err)
		s.wantCalls("refreshSession", "putRecord")
		s.only()
	})
}

func TestDeadRefreshTokenFallsBackOnThePassword(t *testing.T) {
	onBoth(t, func(s *server) {
		c := s.signedIn()
		s.expireRefresh(c)
		_, err := c.Renew(s.Context())
		s.must(err)
		s.wantCalls("refreshSession", "createSession")
	})
}

func TestRevokedPasswordIsDead(t *testing.T) {
	onBoth(t, func(s *server) {
		c := s.signedIn()
		s.revoke()
		_, err := c.Renew(s.Context())
		platformtest.WantError(s.T, err, platform.Dead, "Invalid identifier or password", s.Account.SecretName)
		s.wantCalls("refreshSession", "createSession")
	})
}

func TestAdviceNamesTheAddressWhereItMayBeWrong(t *testing.T) {
	wrongPassword := refuse(http.StatusUnauthorized, "AuthenticationRequired")
	for _, c := range []struct {
		handle string
		answer platformtest.Fault
		class  platform.Class
		named  bool
	}{
		{"me.example.test", wrongPassword, platform.Dead, true},
		{"did:plc:me", wrongPassword, platform.Dead, true},
		{"Me.PDS.test", wrongPassword, platform.Dead, false},
		{"me.example.test", platformtest.Answer(http.StatusOK, platformtest.Page), platform.Down, true},
		{"me.example.test", platformtest.Answer(http.StatusNotFound, platformtest.Page), platform.Down, true},
		{"me.example.test", platformtest.Answer(http.StatusMethodNotAllowed, ""), platform.Down, true},
		{"me.example.test", platformtest.Answer(http.StatusFound, "", "Location", "/"), platform.Down, true},
		{"me.example.test", refuse(http.StatusNotImplemented, "MethodNotImplemented"), platform.Down, true},
		{"me.example.test", platformtest.Answer(http.StatusBadGateway, platformtest.Page), platform.Down, false},
		{"me.example.test", platformtest.Answer(http.StatusForbidden, platformtest.Page), platform.Down, false},
	} {
		s := startStandIn(t)
		s.Account.Fields["url"], s.Account.Fields["handle"] = "https://pds.test", c.handle
		s.faults = map[string]platformtest.Fault{"createSession": c.answer}
		_, err := s.newClient().Renew(t.Context())
		if e := platformtest.WantError(t, err, c.class); strings.Contains(e.Fix, "bluesky-url") != c.named {
			t.Errorf("%s, %v: the advice is %q", c.handle, err, e.Fix)
		}
	}
	// Making a client sends nothing.
	for _, app := range []string{"https://bsky.app", "https://bsky.app/profile/me.test", "https://public.api.bsky.app"} {
		_, err := Profile.New(platform.Account{Fields: map[string]string{"url": app}}, platform.Env{})
		platformtest.WantError(t, err, platform.Dead, "bluesky-url")
	}
}

func TestDeactivatedAccountIsDead(t *testing.T) {
	onBoth(t, func(s *server) {
		c := s.signedIn()
		s.deactivate()
		_, err := s.send(c, tea)
		platformtest.WantError(s.T, err, platform.Dead, "not active")
		_, err = s.newClient().Renew(s.Context())
		platformtest.WantError(s.T, err, platform.Dead, "not active", "reactivate")
	})
}

func TestOutageDuringRefreshSpendsNoSignIn(t *testing.T) {
	s := startStandIn(t)
	c := s.signedIn()
	s.faults = map[string]platformtest.Fault{"refreshSession": platformtest.Answer(http.StatusBadGateway, platformtest.Page)}
	_, err := c.Renew(t.Context())
	platformtest.WantError(t, err, platform.Down)
	s.wantCalls("refreshSession")
}

func TestTokensGoOnlyToAPrivateServer(t *testing.T) {
	for endpoint, trusted := range map[string]bool{
		"https://pds.test": true, "http://localhost:2583": true, "http://[::1]:2583": true,
		"http://pds.test": false, "http://localhost.pds.test": false, "https://me@pds.test": false, "pds.test": false,
	} {
		s := startStandIn(t)
		s.faults = map[string]platformtest.Fault{"createSession": platformtest.Answer(http.StatusOK,
			`{"accessJwt":"a","did":"d","didDoc":{"service":[{"id":"#x","serviceEndpoint":{}},{"id":"#atproto_pds","serviceEndpoint":"`+endpoint+`"}]}}`)}
		want := s.Account.Fields["url"]
		if trusted {
			want = endpoint
		}
		if got := s.signedIn().Session.PDS; got != want {
			t.Errorf("given %s, the client uses %s", endpoint, got)
		}
	}
}
