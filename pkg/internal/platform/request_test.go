package platform_test

import (
	"testing"

	"github.com/org/omni-publish/pkg/internal/platform"
)

func TestATokenStaysOffTheRequestThatItWasAddedTo(t *testing.T) {
	public := platform.Get("https://a.test", nil).With("Accept", "application/json")
	signed := public.WithBearer("token")
	if got := public.Header.Get("Authorization"); got != "" {
		t.Errorf("the first request now carries %q", got)
	}
	if signed.Header.Get("Authorization") != "Bearer token" || signed.Header.Get("Accept") != "application/json" {
		t.Errorf("the second request has the headers %v", signed.Header)
	}
}
