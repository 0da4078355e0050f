package wordpress

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakewordpress"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// A site is a new Author's account, on the stand-in or on the real server.
type site struct {
	*testing.T
	platformtest.Server
	wire *platformtest.Wire
	// newUser opens another account, with that role.
	newUser func(role string) platform.Account
	// fake is nil for the real server.
	fake *fakewordpress.Server
}

func startStandIn(t *testing.T) *site {
	clk := clock.NewVirtual(time.Now())
	w := sandbox.New(clk)
	s := &site{T: t, fake: sandbox.Start(w, "wordpress", fakewordpress.New)}
	s.Server = platformtest.StandIn(w, clk, Profile)
	s.wire = &platformtest.Wire{Next: s.Transport}
	s.newUser = func(role string) platform.Account {
		name := unique()
		secret := s.fake.AddUser(name)
		s.fake.SetUser(name, func(a *fakewordpress.Account) {
			a.Role = map[string]fakewordpress.Role{"contributor": fakewordpress.Contributor}[role]
		})
		return platform.Account{SecretName: "THE_SECRET", Secret: secret, Fields: s.fake.Fields(name)}
	}
	return s
}

func startReal(t *testing.T) *site {
	address := os.Getenv("TEST_WORDPRESS_URL")
	if address == "" {
		t.Skip("WordPress is not running; .ci/wordpress/run starts it")
	}
	s := &site{T: t, wire: &platformtest.Wire{Next: http.DefaultTransport}}
	s.Transport, s.Clock, s.Settle = http.DefaultTransport, clock.Real{}, time.Millisecond
	admin := platform.Account{Secret: os.Getenv("TEST_WORDPRESS_ADMIN"), Fields: map[string]string{"url": address, "user": "admin"}}
	var ids []int
	s.newUser = func(role string) platform.Account {
		var made struct {
			ID       int
			Password string
		}
		name := unique()
		s.rest(admin, "POST users", fmt.Sprintf(`{"username":%q,"email":"%[1]s@example.com","password":%q,"roles":[%q]}`, name, rand.Text(), role), &made)
		s.rest(admin, fmt.Sprintf("POST users/%d/application-passwords", made.ID), `{"name":"omni-publish"}`, &made)
		ids = append(ids, made.ID)
		return platform.Account{SecretName: "THE_SECRET", Secret: made.Password, Fields: map[string]string{"url": address, "user": name}}
	}
	s.Account = s.newUser("author")
	s.Public = func() (public []platformtest.Public) {
		var posts []struct {
			ID      int
			Content struct{ Raw string }
		}
		s.rest(admin, fmt.Sprintf("GET posts&author=%d&context=edit&_fields=id,content.raw", ids[0]), "", &posts)
		for _, p := range posts {
			public = append(public, platformtest.Public{ID: fmt.Sprint(p.ID), Text: p.Content.Raw})
		}
		return public
	}
	return s
}

func unique() string { return "u" + strings.ToLower(rand.Text()[:12]) }

// rest calls the API without the client's help.
func (s *site) rest(as platform.Account, call, body string, into any) {
	s.Helper()
	method, route, _ := strings.Cut(call, " ")
	request := platform.Request{Method: method, URL: as.Fields["url"] + "/?rest_route=/wp/v2/" + route}.WithBody("application/json", []byte(body))
	resp, err := s.Env(s.Transport).HTTP.Do(s.Context(), request.With("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(as.Fields["user"]+":"+as.Secret))))
	if s.must(err); !resp.OK() || !resp.Decode(cmp.Or[any](into, new(any))) {
		s.Fatalf("%s: %d %s", call, resp.Status, resp.Body)
	}
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) connect(a platform.Account) (*client, error) {
	c, err := Profile.New(a, s.Env(s.wire))
	s.must(err)
	_, err = c.Identify(s.Context())
	return c.(*client), err
}

// client is that of a new run.
func (s *site) client() *client {
	s.Helper()
	c, err := s.connect(s.Account)
	s.must(err)
	return c
}

// article returns a post whose slug no other test has.
func article() post.Post {
	slug := unique()
	return post.Post{Title: "Tea " + slug, Slug: slug, Body: "<p>Milk first.</p>"}
}

func (s *site) draft(c *client, p post.Post) platform.Handle {
	s.Helper()
	h, err := c.Prepare(s.Context(), p, unique())
	s.must(err)
	return h
}

// publish stages the post as if no ledger had been kept.
func (s *site) publish(c *client, p post.Post) platform.Remote {
	s.Helper()
	p, notes, err := c.Stage(s.Context(), p, platformtest.Cache{})
	if s.must(err); notes != nil {
		s.Errorf("staging noted %q", notes)
	}
	r, err := c.Publish(s.Context(), s.draft(c, p), p)
	s.must(err)
	return r
}

func (s *site) read(r platform.Remote) post.Post {
	s.Helper()
	p, err := s.client().Read(s.Context(), r)
	if s.must(err); p == nil {
		s.Fatalf("post %s is not there", r.ID)
	}
	return *p
}
