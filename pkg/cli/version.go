package cli

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime/debug"
	"strings"
)

// version is set by the release build.
var version string

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version, "(devel)")
	}
	return cmp.Or(version, "(devel)")
}

// buildIDWithin is how far into a program the linker puts its build id, a hash of the whole.
const buildIDWithin = 32 << 10

// build tells this program from others of its version, which is the same for all that are built from source.
func build() string {
	path, _ := os.Executable()
	return buildAt(path)
}

func buildAt(path string) string {
	h := sha256.New()
	if program, err := os.Open(path); err == nil {
		_, _ = io.CopyN(h, program, buildIDWithin) // The version has to do for one that cannot be read.
		_ = program.Close()
	}
	return fmt.Sprintf("%s %x", currentVersion(), h.Sum(nil))
}

// userAgent is a product and a bare version, such as omni-publish/1.2.3, because
// some platforms' firewalls refuse an agent that reads as prose.
func userAgent() string {
	return "omni-publish/" + strings.TrimPrefix(strings.Trim(currentVersion(), "()"), "v")
}

// An agentTransport sets the User-Agent of every request that does not name us in a form of its own.
type agentTransport struct {
	next  http.RoundTripper
	agent string
}

func (t agentTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	if !strings.Contains(r.UserAgent(), "omni-publish") {
		r.Header.Set("User-Agent", t.agent)
	}
	return t.next.RoundTrip(r)
}
