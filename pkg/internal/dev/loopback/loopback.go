// Package loopback puts a sandbox on this machine's network, for a client in
// another process.
package loopback

import (
	"net/http/httptest"

	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// Serve gives each of the world's services a port of its own until stop is called.
func Serve(w *sandbox.World) (stop func()) {
	urls := map[sandbox.Service]string{}
	var servers []*httptest.Server
	for _, s := range w.Services() {
		server := httptest.NewServer(w.Handler(s))
		servers, urls[s] = append(servers, server), server.URL
	}
	w.MoveTo(urls)
	return func() {
		for _, server := range servers {
			_ = server.Config.Close() // Unlike server.Close, this waits for no request that hangs.
		}
		w.MoveTo(nil)
	}
}
