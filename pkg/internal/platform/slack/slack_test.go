package slack

import (
	"net/http"
	"net/http/httptest"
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

func TestRefusals(t *testing.T) {
	for _, want := range []struct {
		status int
		body   string
		class  platform.Class
		says   string
	}{
		{410, "channel_is_archived", platform.Dead, "channel_is_archived"},
		{403, "action_prohibited", platform.Dead, "THE_SECRET"},
		{400, "invalid_payload", platform.Invalid, "invalid_payload"},
		{413, "", platform.Invalid, "413"},
		{403, platformtest.Page, platform.Down, "403"},
		{500, "rollup_error", platform.Unknown, "rollup_error"},
		{200, `{"ok":false,"error":"fatal_error"}`, platform.Unknown, "200"},
	} {
		s := start(t)
		c, err := newClient(s.Account, s.Env(&platformtest.Wire{Fault: platformtest.Answer(want.status, want.body)}))
		if err == nil {
			_, err = c.Publish(t.Context(), nil, post.Post{Body: "Tea"})
		}
		platformtest.WantError(t, err, want.class, want.says)
	}
}

// A server that speaks no TLS cannot have been sent the post.
func TestAFailedHandshakeLeavesNoDoubt(t *testing.T) {
	plain := httptest.NewServer(http.NotFoundHandler())
	defer plain.Close()
	s := start(t)
	s.Account.Secret, s.Clock = "https://"+plain.Listener.Addr().String()+"/services/T/B/s3cret", clock.Real{}
	c, err := newClient(s.Account, s.Env(new(http.Transport)))
	if err == nil {
		_, err = c.Publish(t.Context(), nil, post.Post{Body: "Tea"})
	}
	platformtest.WantError(t, err, platform.Down, "cannot connect")
}
