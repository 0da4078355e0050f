package cli

import (
	"cmp"
	"net/http"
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

// userAgent is a product and a bare version, such as omni-publish/1.2.3, because
// some platforms' firewalls refuse an agent that reads as prose.
func userAgent() string {
	return "omni-publish/" + strings.TrimPrefix(strings.Trim(currentVersion(), "()"), "v")
}

// An agentTransport sets the User-Agent of every request.
type agentTransport struct {
	next  http.RoundTripper
	agent string
}

func (t agentTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("User-Agent", t.agent)
	return t.next.RoundTrip(r)
}
