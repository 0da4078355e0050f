package rehearse

import (
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakemastodon"
)

// stories are the faults, each with the stand-in that it is staged on. This file
// is all that a rehearsal knows of any one stand-in.
var stories = map[string]story{
	"":                 {play: func(s *stage) { s.publish("a push") }},
	"expired-token":    {sandbox.Hashnode, expiredToken},
	"platform-down":    {sandbox.Hashnode, platformDown},
	"lost-answer":      {play: lostAnswer},
	"killed":           {play: killed},
	"rate-limit":       {sandbox.Mastodon, rateLimit},
	"held":             {sandbox.Mastodon, func(s *stage) { ignoreIdempotencyKeys(s.world); held(s) }},
	"bluesky-renewal":  {sandbox.Bluesky, renewal},
	"bluesky-revoked":  {sandbox.Bluesky, revokedPassword},
	"threads-expiry":   {sandbox.Threads, unrefreshedToken},
	"queue-timeout":    {play: queueTimeout},
	"protected-branch": {play: protectedBranch},
}

// ignoreIdempotencyKeys takes away what would make it safe to send a post again.
func ignoreIdempotencyKeys(w *sandbox.World) {
	w.Mastodon.Set(func(sw *fakemastodon.Switches) { sw.Keys = fakemastodon.KeysIgnored })
}
