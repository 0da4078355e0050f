package devto

import (
	"regexp"
	"slices"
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
	Articles:   articles,
	ExampleURL: "https://dev.to/you/hello-world-1a2b",
	NumericIDs: true,
	Tools: platform.Tools{
		Keys:    []platform.Key{{Name: "id", IDOnly: true}, {Name: "devTo", OptsOut: true}, {Name: "dev_silo_id"}},
		SyncKey: "devtoSync",
		Action:  regexp.MustCompile(`(?i)dev[-_.]?to\b`),
		Command: regexp.MustCompile(`\b(?:devto-cli|dev-to-git)\b`),
	},
	Layout: &platform.Layout{
		Aliases:   []string{"forem"},
		Packages:  []string{"@sinedied/devto-cli", "dev-to-git"},
		Manifest:  platform.Manifest{File: "dev-to-git.json", PathKey: "relativePathToArticle", IDKey: "id"},
		Recognize: recognizeFile,
	},
	Export: &platform.Export{
		IDKey: "id", SaysPublished: true,
		Omits: "series or AI disclosure", OmittedKeys: "series, or omni_publish.ai_disclosure",
	},
	// Two minutes for a request that the server is still working on, and half
	// a minute of clock skew.
	Settle: 2*time.Minute + 30*time.Second,
	New:    newClient,
}

// recognizeFile is never certain, because generators use the same keys.
func recognizeFile(f platform.File) platform.Likeness {
	if _, hasSwitch := f.Front.Get("published").Bool(); hasSwitch && (slices.Contains(f.PostKeys, "id") || f.Front.Field("cover_image") != nil) {
		return platform.Likely
	}
	return platform.Unlike
}
