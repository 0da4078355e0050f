package ghost

import (
	"testing"

	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

// RealServer is for the tests that need the list of platforms, which imports this package.
func RealServer(t *testing.T) platformtest.Server {
	s := startReal(t).Server
	delete(s.Account.Fields, "newsletter")
	return s
}
