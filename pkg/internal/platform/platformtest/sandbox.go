package platformtest

import (
	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// StandIn returns the default user's account on the stand-in for profile, in a
// world that goes by clk.
func StandIn(w *sandbox.World, clk clock.Clock, profile *platform.Profile) Server {
	service := sandbox.Service(profile.Name)
	return Server{
		Account: platform.Account{
			SecretName: "THE_SECRET",
			Secret:     w.Platform(service).Secret(sandbox.DefaultUser),
			Fields:     w.Platform(service).Fields(sandbox.DefaultUser),
		},
		Transport: w.Transport(),
		Clock:     clk,
		Public: func() (public []Public) {
			for _, p := range w.Posts(service) {
				if p.Public {
					public = append(public, Public{ID: p.ID, Text: p.Body})
				}
			}
			return public
		},
	}
}
