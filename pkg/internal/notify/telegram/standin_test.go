package telegram

import (
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/faketelegram"
)

func standIn(t *testing.T, token, chat string) (*Bot, *faketelegram.Server) {
	t.Helper()
	virtual := clock.NewVirtual(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	w := sandbox.New(virtual)
	w.Telegram.Set(func(s *faketelegram.Switches) { s.Throttle = true })
	bot, err := New(w.URL(sandbox.Telegram), token, chat, &platform.HTTP{Transport: w.Transport(), Clock: virtual, Timeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	return bot, w.Telegram
}

func TestLongTextArrivesWholeInAGroupThatMoved(t *testing.T) {
	const supergroup = -1001234567890123
	bot, server := standIn(t, faketelegram.Token, faketelegram.ChatID)
	server.SetChat(faketelegram.ChatID, func(c *faketelegram.Chat) { c.MigratedTo = supergroup })
	text := strings.TrimSpace(strings.Repeat("<b>*😀_ https://a.dev/?a&b ", 500))
	if err := bot.Send(t.Context(), text); err != nil {
		t.Fatal(err)
	}
	var parts []string
	for _, m := range server.Messages() {
		if m.Chat == supergroup && m.ParseMode == "" {
			parts = append(parts, m.Text)
		}
	}
	if strings.Join(parts, " ") != text {
		t.Errorf("the %d parts do not add up to the text", len(parts))
	}
}

func TestFaultySettingIsNamed(t *testing.T) {
	bot, _ := standIn(t, faketelegram.Token+"x", faketelegram.ChatID)
	_, err := bot.Check(t.Context())
	platformtest.WantError(t, err, platform.Dead, "TELEGRAM_BOT_TOKEN")

	bot, _ = standIn(t, faketelegram.Token, "@nowhere")
	_, err = bot.Check(t.Context())
	platformtest.WantError(t, err, platform.Dead, "TELEGRAM_CHAT_ID")

	bot, server := standIn(t, faketelegram.Token, faketelegram.ChatID)
	server.SetChat(faketelegram.ChatID, func(c *faketelegram.Chat) { c.Forbidden = "bot was kicked from the group chat" })
	platformtest.WantError(t, bot.Send(t.Context(), "a"), platform.Dead, "kicked", "TELEGRAM_CHAT_ID")
}
