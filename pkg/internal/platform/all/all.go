// Package all lists the platforms. Settings, inputs and help follow from it.
package all

import (
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky"
	"github.com/org/omni-publish/pkg/internal/platform/devto"
	"github.com/org/omni-publish/pkg/internal/platform/discord"
	"github.com/org/omni-publish/pkg/internal/platform/ghost"
	"github.com/org/omni-publish/pkg/internal/platform/hashnode"
	"github.com/org/omni-publish/pkg/internal/platform/linkedin"
	"github.com/org/omni-publish/pkg/internal/platform/mastodon"
	"github.com/org/omni-publish/pkg/internal/platform/slack"
	"github.com/org/omni-publish/pkg/internal/platform/standardsite"
	"github.com/org/omni-publish/pkg/internal/platform/telegram"
	"github.com/org/omni-publish/pkg/internal/platform/threads"
	"github.com/org/omni-publish/pkg/internal/platform/wordpress"
)

// Profiles are the platforms, in the order in which they are shown.
var Profiles = platform.List{
	devto.Profile,
	hashnode.Profile,
	bluesky.Profile,
	mastodon.Profile,
	threads.Profile,
	wordpress.Profile,
	ghost.Profile,
	standardsite.Profile,
	linkedin.Profile,
	discord.Profile,
	slack.Profile,
	telegram.Profile,
}
