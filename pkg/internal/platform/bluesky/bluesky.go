// Package bluesky announces on Bluesky, or any server of the AT Protocol.
//
// A post's handle is its record key. The server refuses to replace a record
// that is written with a null swapRecord, so a write can always be repeated.
package bluesky

import (
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky/atproto"
)

// Profile describes Bluesky.
var Profile = &platform.Profile{
	Name:  "bluesky",
	Title: "Bluesky",
	Secret: platform.Field{
		Name: "app-password",
		Help: "A Bluesky app password, from Settings > Privacy and security > App passwords.",
	},
	Fields: []platform.Field{
		{Name: "handle", Required: true, Help: "The account's handle, such as you.bsky.social, or its DID.", Aliases: []string{"BLUESKY_IDENTIFIER"}},
		{Name: "url", Default: "https://bsky.social", Help: "The server at which the account signs in."},
	},
	Announcements: &platform.Announcements{
		Measure:  post.Measure{Limit: maxGraphemes, Count: count, MaxBytes: maxBytes, MaxHashtags: 3, AnyHashtag: true},
		PostPath: "/profile/",
		Show:     show,
	},
	// A write that lands late meets its own key, so this need only cover skew.
	Settle:      time.Minute,
	LocalHandle: true,
	Renews:      true,
	New:         newClient,
}

var (
	_ platform.Renewer = (*client)(nil)
	_ platform.Stager  = (*client)(nil)
	_ platform.Remover = (*client)(nil)
)

type client struct {
	*atproto.Conn

	// What Stage has found, for Publish: a DID by mention, and an upload by cover or picture.
	mentions   map[string]string
	thumbnails map[post.Picture]*atproto.Upload
	pictures   map[post.Picture]*atproto.Upload
	replies    map[post.Reply]*reply
	// described has the records behind a card, by the document's address.
	described map[string][]atproto.Ref
}

func newClient(account platform.Account, env platform.Env) (platform.Client, error) {
	conn, err := atproto.New(account, env)
	if err != nil {
		return nil, err
	}
	return &client{
		Conn:       conn,
		mentions:   map[string]string{},
		thumbnails: map[post.Picture]*atproto.Upload{},
		pictures:   map[post.Picture]*atproto.Upload{},
		replies:    map[post.Reply]*reply{},
		described:  map[string][]atproto.Ref{},
	}, nil
}
