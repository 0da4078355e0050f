package telegram

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/dev/standins"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

func start(*testing.T) platformtest.Server {
	clk := clock.NewVirtual(time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC))
	return platformtest.StandIn(standins.New(clk), clk, Profile)
}

func TestConformance(t *testing.T) { platformtest.Run(t, Profile, start) }

func TestAChannelAsPeoplePasteIt(t *testing.T) {
	for want, forms := range map[string][]string{
		"@tea_news": {"@tea_news", "tea_news", " \"@tea_news\"\n", "t.me/tea_news", "https://t.me/tea_news/", "https://t.me/s/tea_news",
			"https://telegram.me/tea_news/12?single", "https://web.telegram.org/k/#@tea_news"},
		"-1001234": {"-1001234", "https://t.me/c/1234/56", "https://web.telegram.org/a/#-1001234"},
		"":         {"https://t.me/+AbCd", "https://t.me/joinchat/123", "Tea News", "https://example.com/tea_news", "@"},
	} {
		for _, form := range forms {
			if got, _ := parseLink(form); got != want {
				t.Errorf("%q is read as %q, want %q", form, got, want)
			}
		}
	}
}

func TestAChatWithoutANumberIsKnownByItsSetting(t *testing.T) {
	s := start(t)
	c, err := newClient(s.Account, s.Env(roundTrip(`{"ok":true,"result":{"id":"@writer_news"}}`)))
	if err != nil {
		t.Fatal(err)
	}
	if identity, err := c.Identify(t.Context()); err != nil || identity.ID != s.Account.Fields["channel"] {
		t.Errorf("got %+v, %v", identity, err)
	}
}

// A roundTrip is the answer to every request.
type roundTrip string

func (body roundTrip) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(string(body)))}, nil
}

func TestAnotherChannelsPostIsNotLocated(t *testing.T) {
	c := client{name: "tea_news", id: "-1001234"}
	for address, want := range map[string]string{"https://t.me/Tea_News/7": "7", "https://t.me/c/1234/7": "7", "https://t.me/coffee/7": "", "https://t.me/c/99/7": ""} {
		if got := c.Locate(address); got != want {
			t.Errorf("Locate(%s) = %q, want %q", address, got, want)
		}
	}
}
