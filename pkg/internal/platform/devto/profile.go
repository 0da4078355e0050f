package devto

import (
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// Profile describes dev.to.
var Profile = &platform.Profile{
	Name:  "devto",
	Title: "dev.to",
	Secret: platform.Field{
		Name:    "api-key",
		Help:    "A dev.to API key, from https://dev.to/settings/extensions.",
		Aliases: []string{"DEVTO_TOKEN"},
	},
	Fields: []platform.Field{
		{Name: "organization", Help: "The id or slug of an organization of yours to publish new articles under."},
		{Name: "url", Default: "https://dev.to", Help: "The address of dev.to or of another Forem."},
	},
	Articles: articles,
	// Two minutes for a request that the server is still working on, and half
	// a minute of clock skew.
	Settle: 2*time.Minute + 30*time.Second,
	New:    newClient,
}
