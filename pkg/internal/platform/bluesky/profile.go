package bluesky

import (
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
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
	Announcements: &platform.Announcements{Measure: post.Measure{Limit: maxGraphemes, Count: count, MaxBytes: maxBytes, MaxHashtags: 3}, PostPath: "/profile/"},
	// A write that lands late meets its own key, so this need only cover skew.
	Settle:      time.Minute,
	LocalHandle: true,
	Renews:      true,
	New:         newClient,
}
