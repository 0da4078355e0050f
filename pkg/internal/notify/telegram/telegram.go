// Package telegram sends alerts and drafts to a chat through the Bot API.
//
// Telegram has no idempotency key and does not list what a bot has sent, so an
// Unknown error can never be resolved. The caller chooses whether to repeat.
package telegram

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/org/omni-publish/pkg/internal/platform"
	botapi "github.com/org/omni-publish/pkg/internal/platform/telegram"
)

const (
	tokenFix = "Copy the bot's token from @BotFather into TELEGRAM_BOT_TOKEN."
	chatFix  = "Check TELEGRAM_CHAT_ID, and start the bot or add it to that chat with the right to post."

	// pause keeps a long message within the limit of one a second in each chat.
	pause = time.Second
)

// A Bot writes to one chat. Its errors are of type *platform.Error. If it finds that
// the chat has MovedTo another id, the user should put that in their settings.
type Bot struct{ botapi.Chat }

// New checks the shape of the settings and makes no request.
func New(url, token, chatID string, h *platform.HTTP) (*Bot, error) {
	b := &Bot{botapi.Chat{HTTP: h, URL: strings.TrimRight(url, "/"), Token: strings.TrimSpace(token), ID: strings.TrimSpace(chatID), TokenFix: tokenFix, ChatFix: chatFix}}
	if err := b.CheckShape(); err != nil {
		return nil, err
	}
	return b, nil
}

// Send delivers plain text, in several messages if it is long. The error is
// Unknown if any of them may have arrived.
func (b *Bot) Send(ctx context.Context, text string) error {
	parts := split(text)
	if len(parts) == 0 {
		return platform.Errorf(platform.Invalid, "the Telegram message is empty")
	}
	for sent, part := range parts {
		if sent > 0 {
			_ = b.HTTP.Clock.Sleep(ctx, pause) // If time runs out, the call says so.
		}
		_, err := b.Call(ctx, "sendMessage", platform.Once, botapi.Request{Text: part, Preview: botapi.Preview{Off: true}})
		if err != nil && sent > 0 {
			return platform.Errorf(platform.Unknown, "after %d of the message's %d parts, %v", sent, len(parts), err).
				WithFix("%s", platform.AsError(err).Fix)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Check names the bot and its chat without sending anything. It cannot prove
// that the bot may write there.
func (b *Bot) Check(ctx context.Context) (string, error) {
	me, chat, err := b.Describe(ctx)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("@%s can see the chat %q", me.Username, cmp.Or(chat.Title, chat.Username, b.ID)), nil
}

// partLimit is in UTF-16 units. Telegram allows 4,096 characters, and this is
// within that however they are counted.
const partLimit = 4000

// split cuts text into messages, at a line's end or else a space where there is
// one, so that links stay whole. Telegram refuses a blank message.
func split(text string) []string {
	var parts []string
	for text = strings.TrimSpace(text); text != ""; {
		end := partEnd(text)
		parts = append(parts, strings.TrimSpace(text[:end]))
		text = strings.TrimSpace(text[end:])
	}
	return parts
}

func partEnd(text string) int {
	units := 0
	for i, r := range text {
		if units += utf16.RuneLen(r); units <= partLimit {
			continue
		}
		if line := strings.LastIndexByte(text[:i], '\n'); line > i/2 {
			return line
		}
		if space := strings.LastIndexAny(text[:i], " \n"); space > 0 {
			return space
		}
		return i
	}
	return len(text)
}
