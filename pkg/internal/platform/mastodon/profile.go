package mastodon

import (
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// Profile describes Mastodon.
var Profile = &platform.Profile{
	Name:  "mastodon",
	Title: "Mastodon",
	Secret: platform.Field{
		Name:    "token",
		Help:    "A Mastodon access token with the scopes profile, read:statuses and write:statuses, from Preferences > Development.",
		Aliases: []string{"MASTODON_ACCESS_TOKEN"},
	},
	Fields: []platform.Field{
		{Name: "url", Required: true, Help: "The account's server, such as https://mastodon.social.", Aliases: []string{"MASTODON_INSTANCE"}},
		{Name: "visibility", Help: "One of public, unlisted, private or direct; by default the account's own setting."},
	},
	Announcements: &platform.Announcements{Measure: instance{}.measure(), PostPath: "/@"},
	// Fifteen minutes for a request stuck behind a proxy, and one for skew.
	Settle:      16 * time.Minute,
	LocalHandle: true,
	New:         newClient,
}
