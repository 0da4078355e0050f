package platform_test

import (
	"testing"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/secret"
)

func TestAWebhookHidesItsTokensAndNoOrdinaryWord(t *testing.T) {
	const words = "my webhook at https://discord.com/channels/123456789 "
	identities := map[string]bool{}
	for address, echoes := range map[string]map[string]string{
		"https://b.test/api/webhooks/1/T0ken-x?thread_id=123456789": {"/api/webhooks/1/T0ken-x": "/***", "T0ken-x": "***"},
		"https://b.test/a/webhook?key=T0ken-x":                      {"key=T0ken-x": "key=***"},
		"https://b.test/b/webhook?key=T0ken-x":                      {"/b/webhook": "/***"},
		"http://127.0.0.1:1/discord":                                {"": ""},
		"http://127.0.0.1:1":                                        {"": ""},
	} {
		var output secret.Scrubber
		hook, err := platform.NewWebhook(platform.Account{Secret: address}, platform.Env{Conceal: output.Add}, "")
		if err != nil {
			t.Fatalf("%s: %v", address, err)
		}
		for echo, want := range echoes {
			if got := hook.Quote(words + echo); got != words+want || output.Scrub(words+echo) != got {
				t.Errorf("%s: %q is quoted as %q, and shown as %q", address, echo, got, output.Scrub(words+echo))
			}
		}
		if id := hook.Unchecked("").ID; identities[id] {
			t.Errorf("%s is taken for another webhook", address)
		} else {
			identities[id] = true
		}
	}
}
