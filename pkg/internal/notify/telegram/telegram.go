// Package telegram sends alerts and drafts to a chat through the Bot API.
//
// Telegram has no idempotency key and does not list what a bot has sent, so an
// Unknown error can never be resolved. The caller chooses whether to repeat.
package telegram

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/org/omni-publish/pkg/internal/platform"
)

const (
	tokenFix = "Copy the bot's token from @BotFather into TELEGRAM_BOT_TOKEN."
	chatFix  = "Check TELEGRAM_CHAT_ID, and start the bot or add it to that chat with the right to post."

	// pause keeps a long message within the limit of one a second in each chat.
	pause = time.Second
)

var (
	tokenShape = regexp.MustCompile(`^[!-.0-~]+$`) // Printable, with no space or slash.
	chatShape  = regexp.MustCompile(`^(-?\d+|@\w+)$`)
	// Telegram answers 400 both for a bad message and for a bad destination.
	badChat = regexp.MustCompile(`(?i)chat|thread|topic|rights|peer`)
)

// A Bot writes to one chat. Its errors are of type *platform.Error.
type Bot struct {
	// MovedTo is the chat's new id, once Telegram has said that the group
	// became a supergroup. The user should put it in their settings.
	MovedTo string

	url, token, chatID string
	http               *platform.HTTP
}

// New checks the shape of the settings and makes no request.
func New(url, token, chatID string, h *platform.HTTP) (*Bot, error) {
	b := &Bot{url: strings.TrimRight(url, "/"), token: strings.TrimSpace(token), chatID: strings.TrimSpace(chatID), http: h}
	if !tokenShape.MatchString(b.token) {
		return nil, platform.Errorf(platform.Dead, "the Telegram bot token is empty, or holds a space or a slash").WithFix(tokenFix)
	}
	if !chatShape.MatchString(b.chatID) {
		return nil, platform.Errorf(platform.Dead, "the Telegram chat id is neither a number nor a channel's @username").WithFix(chatFix)
	}
	return b, nil
}

type request struct {
	ChatID  string          `json:"chat_id,omitempty"`
	Text    string          `json:"text,omitempty"`
	Preview map[string]bool `json:"link_preview_options,omitempty"`
}

type answer struct {
	OK          bool
	Description string
	Parameters  struct {
		RetryAfter int   `json:"retry_after"`
		MigrateTo  int64 `json:"migrate_to_chat_id"`
	}
	Result struct{ Username, Title string }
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
			_ = b.http.Clock.Sleep(ctx, pause) // If time runs out, the call says so.
		}
		_, err := b.callChat(ctx, "sendMessage", platform.Once, request{Text: part, Preview: map[string]bool{"is_disabled": true}})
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
	me, err := b.call(ctx, "getMe", platform.Harmless, request{})
	if err != nil {
		return "", err
	}
	chat, err := b.callChat(ctx, "getChat", platform.Harmless, request{})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("@%s can see the chat %q", me.Result.Username, cmp.Or(chat.Result.Title, chat.Result.Username, b.chatID)), nil
}

// callChat calls a method on the chat, and follows the chat once if it has moved.
func (b *Bot) callChat(ctx context.Context, method string, effect platform.Effect, r request) (answer, error) {
	r.ChatID = cmp.Or(b.MovedTo, b.chatID)
	a, err := b.call(ctx, method, effect, r)
	if err == nil || a.Parameters.MigrateTo == 0 || b.MovedTo != "" {
		return a, err
	}
	b.MovedTo = strconv.FormatInt(a.Parameters.MigrateTo, 10)
	return b.callChat(ctx, method, effect, r)
}

func (b *Bot) call(ctx context.Context, method string, effect platform.Effect, r request) (answer, error) {
	resp, err := b.http.Do(ctx, platform.Post(b.url+"/bot"+url.PathEscape(b.token)+"/"+method, effect).WithJSON(r))
	if err != nil {
		return answer{}, err
	}
	var a answer
	if !resp.Decode(&a) || !a.OK && a.Description == "" {
		return answer{}, effect.Failure("Telegram answered %d with %s", resp.Status, resp.Describe())
	}
	if a.OK {
		return a, nil
	}
	return a, b.classify(resp, a, effect)
}

func (b *Bot) classify(resp *platform.Response, a answer, effect platform.Effect) *platform.Error {
	// A proxy's description can repeat the request's path, which holds the token.
	reason := strings.NewReplacer(b.token, "***", url.PathEscape(b.token), "***", url.QueryEscape(b.token), "***").Replace(a.Description)
	switch status := resp.Status; {
	case status == http.StatusTooManyRequests:
		return platform.Errorf(platform.RateLimited, "Telegram asks for a pause: %s", reason).
			WithWait(cmp.Or(time.Duration(a.Parameters.RetryAfter)*time.Second, resp.RetryAfter(b.http.Clock.Now())))
	case status == http.StatusUnauthorized, status == http.StatusNotFound:
		return platform.Errorf(platform.Dead, "Telegram refused the bot's token: %s", reason).WithFix(tokenFix)
	case status == http.StatusForbidden, status == http.StatusBadRequest && badChat.MatchString(reason):
		return platform.Errorf(platform.Dead, "the Telegram bot cannot write to the chat: %s", reason).WithFix(chatFix)
	case status/100 == 4:
		return platform.Errorf(platform.Invalid, "Telegram refused the message: %s", reason)
	}
	return effect.Failure("Telegram answered %d: %s", resp.Status, reason)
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
