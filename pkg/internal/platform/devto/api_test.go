package devto

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

func refusal(status int, reason string, header ...string) platformtest.Fault {
	return platformtest.Answer(status, fmt.Sprintf(`{"error":%q,"status":%d}`, reason, status), header...)
}

func TestErrorClasses(t *testing.T) {
	type outcome struct {
		class      platform.Class
		repeatable bool
	}
	var (
		limited     = outcome{class: platform.RateLimited}
		dead        = outcome{class: platform.Dead}
		invalid     = outcome{class: platform.Invalid}
		down        = outcome{class: platform.Down}
		downRetry   = outcome{platform.Down, true}
		unknown     = outcome{class: platform.Unknown}
		unknownSafe = outcome{platform.Unknown, true}
	)
	answer, page := platformtest.Answer, platformtest.Page
	for _, c := range []struct {
		says                  string
		fault                 platformtest.Fault
		read, create, publish outcome
		wait                  time.Duration
	}{
		{"429", answer(429, "Retry later", "Retry-After", "1"), limited, limited, limited, time.Second},
		{"try again in 30 seconds", refusal(429, "Rate limit reached, try again in 30 seconds", "Retry-After", "30"), limited, limited, limited, 30 * time.Second},
		{"THE_SECRET", refusal(401, "unauthorized"), dead, dead, dead, 0},
		{"401 with an HTML page", answer(401, page), down, down, down, 0},
		{"five minutes", refusal(422, "Title has already been used in the last five minutes"), down, unknown, unknown, 0},
		{"Canonical url", refusal(422, "Title is odd and Canonical url has already been taken. Email us."), down, unknown, unknown, 0},
		{"Body markdown", refusal(422, "Body markdown has already been taken"), down, unknown, unknown, 0},
		{"Title can't be blank", refusal(422, "Title can't\nbe blank"), down, invalid, invalid, 0},
		{"param is missing", refusal(400, "param is missing"), down, invalid, invalid, 0},
		{"413 with an HTML page", answer(413, page), down, invalid, invalid, 0},
		{"not found", refusal(404, "not found"), down, down, invalid, 0},
		{"404 with an HTML page", answer(404, page), down, down, down, 0},
		{"THE_SECRET may be fine", answer(403, ""), down, down, down, 0},
		{"a redirect", answer(302, page, "Location", "/enter"), down, down, down, 0},
		{"cannot connect", platformtest.Refused, downRetry, downRetry, downRetry, 0},
		{"broke", platformtest.Reset, downRetry, unknown, unknownSafe, 0},
		{"502 with an HTML page", answer(502, page), downRetry, unknown, unknownSafe, 0},
		{"200 with an HTML page", answer(200, page), downRetry, unknown, unknownSafe, 0},
		{"devto.test", answer(http.StatusCreated, "{}"), downRetry, unknown, unknownSafe, 0},
		{"devto.test answered", answer(http.StatusOK, "null"), downRetry, unknown, unknownSafe, 0},
	} {
		t.Run(c.says, func(t *testing.T) {
			w := newWorld(t)
			h := w.draft(tea)
			w.wire.Fault = c.fault
			check := func(call string, err error, want outcome) {
				e := platformtest.WantError(t, err, want.class, c.says)
				if e.Repeatable != want.repeatable || e.RetryAfter != c.wait || e.Spent != (call == "Publish" && c.says == "not found") {
					t.Errorf("%s: got %+v, want %+v and a wait of %v", call, e, want, c.wait)
				}
			}
			_, err := w.List(t.Context(), time.Time{})
			check("List", err, c.read)
			_, err = w.Prepare(t.Context(), post.Post{Title: "Coffee", Body: "Text."}, "a2")
			check("Prepare", err, c.create)
			_, err = w.Publish(t.Context(), h, tea)
			check("Publish", err, c.publish)
		})
	}
}
