// Package standins adds to the sandbox the stand-ins that rehearse does not ship,
// so that they take no room in the binary. Each is a package in this folder.
package standins

import (
	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakediscord"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakeghost"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakelinkedin"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakeslack"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakewordpress"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakebluesky"
)

// New returns a healthy world with a stand-in for every platform.
func New(c clock.Clock) *sandbox.World {
	w := sandbox.New(c)
	sandbox.Start(w, "wordpress", fakewordpress.New)
	sandbox.Start(w, fakeghost.Service, fakeghost.New)
	sandbox.Start(w, "linkedin", fakelinkedin.New)
	sandbox.Start(w, "discord", fakediscord.New)
	sandbox.Start(w, "slack", fakeslack.New)
	sandbox.Start(w, "standard-site", func(clock.Clock, string) fakebluesky.Documents { return fakebluesky.Documents{Server: w.Bluesky} })
	return w
}
