package threads

import (
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// Profile describes Threads.
var Profile = &platform.Profile{
	Name:  "threads",
	Title: "Threads",
	Secret: platform.Field{
		Name:    "token",
		Help:    "A long-lived Threads user token with threads_basic and threads_content_publish, from your app's User Token Generator at developers.facebook.com.",
		Aliases: []string{"THREADS_ACCESS_TOKEN"},
	},
	Fields: []platform.Field{
		{Name: "user-id", Help: "The Threads user to post as; by default the token's own."},
		{Name: "url", Default: "https://graph.threads.net", Help: "The address of the Threads API."},
	},
	Announcements: &platform.Announcements{Measure: post.Measure{Limit: 500, Count: count, MaxHashtags: 1}, PostPath: "/@"},
	// Fifteen minutes for the status and the listing to catch up, and one for skew.
	Settle:       16 * time.Minute,
	Renews:       true,
	RefreshEvery: 7 * 24 * time.Hour,
	TokenLife:    tokenLife,
	New:          newClient,
}
