// Package standins adds to the sandbox the stand-ins that rehearse does not ship,
// so that they take no room in the binary. Each is a package in this folder.
package standins

import (
	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakewordpress"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// New returns a healthy world with a stand-in for every platform.
func New(c clock.Clock) *sandbox.World {
	w := sandbox.New(c)
	sandbox.Start(w, "wordpress", fakewordpress.New)
	return w
}
