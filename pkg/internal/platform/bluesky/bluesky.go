// Package bluesky announces on Bluesky, or any server of the AT Protocol.
//
// A post's handle is its record key. The server refuses to replace a record
// that is written with a null swapRecord, so a write can always be repeated.
package bluesky

import (
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
)

var (
	_ platform.Renewer = (*client)(nil)
	_ platform.Stager  = (*client)(nil)
)

type client struct {
	env                  platform.Env
	url                  string
	identifier, password string
	secretName           string

	session session
	// confirmed is set once the server has vouched for the session in this run.
	confirmed bool
	// lastKey is the time in the latest record key, in microseconds.
	lastKey int64

	// What Stage has found, for Publish: a DID by mention, and a picture by cover.
	mentions   map[string]string
	thumbnails map[cover]*thumbnail
}

func newClient(account platform.Account, env platform.Env) (platform.Client, error) {
	return &client{
		env: env,
		url: account.Fields["url"],
		// The app wraps a handle in invisible direction marks, which get copied with it.
		identifier: strings.Trim(account.Fields["handle"], "@ \t\r\n\u202A\u202C"),
		password:   strings.TrimSpace(account.Secret),
		secretName: account.SecretName,
		mentions:   map[string]string{},
		thumbnails: map[cover]*thumbnail{},
	}, nil
}
