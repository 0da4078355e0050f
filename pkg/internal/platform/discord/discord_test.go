package discord

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/dev/standins"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

func start(*testing.T) platformtest.Server {
	clk := clock.NewVirtual(time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC))
	return platformtest.StandIn(standins.New(clk), clk, Profile)
}

func TestConformance(t *testing.T) { platformtest.Run(t, Profile, start) }

// connect returns an identified client whose webhook is written as paste has it.
func connect(t *testing.T, s platformtest.Server, wire *platformtest.Wire, paste func(string) string) *client {
	t.Helper()
	s.Account.Secret, wire.Next = paste(s.Account.Secret), s.Transport
	c, err := newClient(s.Account, s.Env(wire))
	if err == nil {
		_, err = c.Identify(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return c.(*client)
}

func TestAWebhookAsPeoplePasteIt(t *testing.T) {
	for _, form := range []string{" %s\n", `"%s"`, "<%s>", "%s/", "%s?wait=false", "%s/slack", "%s?thread_id=77"} {
		s := start(t)
		c := connect(t, s, new(platformtest.Wire), func(hook string) string { return fmt.Sprintf(form, hook) })
		r, err := c.Publish(t.Context(), nil, post.Post{Body: "Tea"})
		if err != nil || len(s.Public()) != 1 || strings.Contains(r.URL, "/77/") != strings.Contains(form, "thread") {
			t.Errorf("%q: got %+v, %v", form, r, err)
		}
	}
}

func TestABadAddressIsNotQuoted(t *testing.T) {
	for _, address := range []string{
		"s3cret", "123/s3cret", "http://discord.test/api/webhooks/1/s3cret", "https://discord.test/?s3cret",
		"https://a:s3cret@discord.test/api/webhooks/1/b", "https://discord.test/api/webhooks/1/s3cret\nb", "https://discord.test/api/webhooks/1/s3cret%",
	} {
		_, err := newClient(platform.Account{SecretName: "HOOK", Secret: address}, platform.Env{})
		if e := platformtest.WantError(t, err, platform.Dead, "HOOK"); strings.Contains(e.Message+e.Fix, "s3cret") {
			t.Errorf("%q is quoted: %+v", address, e)
		}
	}
}

func TestARelayAtAnyPathThatTakesOnlyPosts(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /hook", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == "key=k3y&wait=true" {
			_, _ = fmt.Fprint(w, `{"id":"7"}`)
		}
	})
	relay := httptest.NewServer(mux)
	defer relay.Close()
	s := start(t)
	s.Transport, s.Clock = new(http.Transport), clock.Real{}
	c := connect(t, s, new(platformtest.Wire), func(string) string { return relay.URL + "/hook?key=k3y" })
	if r, err := c.Publish(t.Context(), nil, post.Post{Body: "Tea"}); err != nil || r.ID != "7" {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestRefusals(t *testing.T) {
	for _, want := range []struct {
		status int
		body   string
		class  platform.Class
		says   string
		wait   time.Duration
	}{
		{403, `{"code":50013,"message":"Missing Permissions"}`, platform.Dead, "THE_SECRET", 0},
		{400, `{"code":10003,"message":"Unknown Channel"}`, platform.Dead, "Unknown Channel", 0},
		{400, `{"code":50035,"message":"Invalid Form Body"}`, platform.Invalid, "Invalid Form Body", 0},
		{400, `{"code":220001,"message":"Needs a thread"}`, platform.Invalid, "?thread_id=", 0},
		{429, `{"message":"Slow down","retry_after":0.25}`, platform.RateLimited, "Slow down", 250 * time.Millisecond},
		{429, `{"retry_after":2}`, platform.RateLimited, "429", 2 * time.Second},
		{401, "", platform.Dead, "THE_SECRET", 0},
		{413, `{"code":40005,"message":"Too large"}`, platform.Invalid, "Too large", 0},
		{403, platformtest.Page, platform.Down, "an HTML page", 0},
	} {
		wire := new(platformtest.Wire)
		c := connect(t, start(t), wire, strings.Clone)
		wire.Fault = platformtest.Answer(want.status, want.body)
		_, err := c.Publish(t.Context(), nil, post.Post{Body: "Tea"})
		if e := platformtest.WantError(t, err, want.class, want.says); e.RetryAfter != want.wait {
			t.Errorf("%s: the wait is %v", want.body, e.RetryAfter)
		}
	}
}

func TestLinksAreLeftWhole(t *testing.T) {
	for text, want := range map[string]string{
		"a_b https://b.dev/a_b~c": `a\_b https://b.dev/a_b~c`,
		"*https://b.dev/a*":       `\*https://b.dev/a \*`,
		"[go](https://b.dev/a)":   `\[go\](https://b.dev/a)`,
		"1.5 - 2 > #1":            "1.5 - 2 > #1",
	} {
		if got := escape(text); got != want {
			t.Errorf("escape(%q) = %q, want %q", text, got, want)
		}
	}
}
