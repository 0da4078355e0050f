package platform_test

import (
	"slices"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

func TestAnAnnouncementIsListedMonthsLater(t *testing.T) {
	const link, days = "https://blog.example.com/tea/", 450
	now := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	for _, profile := range all.Profiles.Where((*platform.Profile).Announces) {
		if profile.SendOnly() {
			continue
		}
		t.Run(profile.Name, func(t *testing.T) {
			clk := clock.NewVirtual(now)
			w := sandbox.New(clk)
			account := w.Platform(sandbox.Service(profile.Name))
			account.Seed(sandbox.Post{Body: "Tea " + link, Public: true, Created: now.AddDate(0, 0, -days)})
			for age := days - 1; age > 0; age-- {
				account.Seed(sandbox.Post{Body: "Chatter", Public: true, Created: now.AddDate(0, 0, -age)})
			}
			server := platformtest.StandIn(w, clk, profile)
			c, err := profile.New(server.Account, server.Env(server.Transport))
			if renewer, ok := c.(platform.Renewer); ok && profile.RefreshEvery == 0 {
				_, err = renewer.Renew(t.Context()) // It signs in so.
			}
			if err == nil {
				_, err = c.Identify(t.Context())
			}
			if err != nil {
				t.Fatal(err)
			}
			for _, since := range []time.Time{{}, now.AddDate(0, 0, -days-1)} {
				posts, err := c.List(t.Context(), since)
				if err != nil || !slices.ContainsFunc(posts, func(e platform.Existing) bool { return e.Post.Body == "Tea "+link }) {
					t.Errorf("since %v: it is not among %d posts, %v", since, len(posts), err)
				}
			}
		})
	}
}
