package telegram

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// A Chat is the Bot API as one bot uses it on one chat, for announcements or for
// alerts. Its errors are of type *platform.Error.
type Chat struct {
	HTTP           *platform.HTTP
	URL, Token, ID string
	// TokenFix and ChatFix say which settings to correct.
	TokenFix, ChatFix string
	// MovedTo is the chat's new id, once Telegram has said that the group became a supergroup.
	MovedTo string
}

var (
	tokenShape = regexp.MustCompile(`^[!-.0-~]+$`) // Printable, with no space or slash.
	chatShape  = regexp.MustCompile(`^(-?\d+|@\w+)$`)
	// Telegram answers 400 both for a bad message and for a bad destination.
	badChat = regexp.MustCompile(`(?i)chat|thread|topic|rights|peer`)
)

// CheckShape makes no request.
func (c *Chat) CheckShape() error {
	if !tokenShape.MatchString(c.Token) {
		return platform.Errorf(platform.Dead, "the Telegram bot token is empty, or holds a space or a slash").WithFix("%s", c.TokenFix)
	}
	if !chatShape.MatchString(c.ID) {
		return platform.Errorf(platform.Dead, "the Telegram chat id is neither a number nor a channel's @username").WithFix("%s", c.ChatFix)
	}
	return nil
}

// A Request has a method's arguments. Its text is plain, so that nothing in it is markup.
type Request struct {
	ChatID    string  `json:"chat_id,omitempty"`
	MessageID int64   `json:"message_id,omitempty"`
	Text      string  `json:"text,omitempty"`
	Preview   Preview `json:"link_preview_options,omitzero"`
}

// A Preview chooses the link that gets a card. By default it is the first.
type Preview struct {
	Off bool   `json:"is_disabled,omitempty"`
	URL string `json:"url,omitempty"`
}

// A Result is a bot, a chat or a message.
type Result struct {
	ID              int64
	MessageID       int64 `json:"message_id"`
	Username, Title string
}

type answer struct {
	OK          bool
	Description string
	Parameters  struct {
		RetryAfter int   `json:"retry_after"`
		MigrateTo  int64 `json:"migrate_to_chat_id"`
	}
}

// Describe asks for the bot and the chat. It cannot prove that the bot may write there.
func (c *Chat) Describe(ctx context.Context) (bot, chat Result, err error) {
	if bot, _, err = c.call(ctx, "getMe", platform.Harmless, Request{}); err == nil {
		chat, err = c.Call(ctx, "getChat", platform.Harmless, Request{})
	}
	return bot, chat, err
}

// Call calls a method on the chat, and follows the chat once if it has moved.
func (c *Chat) Call(ctx context.Context, method string, effect platform.Effect, r Request) (Result, error) {
	r.ChatID = cmp.Or(c.MovedTo, c.ID)
	result, movedTo, err := c.call(ctx, method, effect, r)
	if movedTo == 0 || c.MovedTo != "" {
		return result, err
	}
	c.MovedTo = strconv.FormatInt(movedTo, 10)
	return c.Call(ctx, method, effect, r)
}

func (c *Chat) call(ctx context.Context, method string, effect platform.Effect, r Request) (_ Result, movedTo int64, _ error) {
	resp, err := c.HTTP.DoAfresh(ctx, platform.Post(c.URL+"/bot"+url.PathEscape(c.Token)+"/"+method, effect).WithJSON(r))
	if err != nil {
		return Result{}, 0, err
	}
	var a answer
	switch readable := resp.Decode(&a); {
	case readable && a.OK:
		var success struct{ Result Result }
		resp.Decode(&success) // Some methods give a bare true.
		return success.Result, 0, nil
	case a.Description == "" && resp.Status != http.StatusTooManyRequests:
		return Result{}, 0, effect.Failure("Telegram answered %d with %s", resp.Status, resp.Describe())
	case resp.Status == http.StatusBadRequest:
		movedTo = a.Parameters.MigrateTo
	}
	return Result{}, movedTo, c.classify(resp, a, effect)
}

func (c *Chat) classify(resp *platform.Response, a answer, effect platform.Effect) *platform.Error {
	// A proxy's description can repeat the request's path, which holds the token.
	reason := strings.NewReplacer(c.Token, "***", url.PathEscape(c.Token), "***", url.QueryEscape(c.Token), "***").Replace(a.Description)
	switch status := resp.Status; {
	case status == http.StatusTooManyRequests:
		return platform.Errorf(platform.RateLimited, "Telegram asks for a pause: %s", cmp.Or(reason, "429")).
			WithWait(cmp.Or(time.Duration(a.Parameters.RetryAfter)*time.Second, resp.RetryAfter(c.HTTP.Clock.Now())))
	case status == http.StatusUnauthorized, status == http.StatusNotFound:
		return platform.Errorf(platform.Dead, "Telegram refused the bot's token: %s", reason).WithFix("%s", c.TokenFix)
	case status == http.StatusForbidden, status == http.StatusBadRequest && badChat.MatchString(reason):
		return platform.Errorf(platform.Dead, "the Telegram bot cannot write to the chat: %s", reason).WithFix("%s", c.ChatFix)
	case status/100 == 4 && status != http.StatusRequestTimeout:
		return platform.Errorf(platform.Invalid, "Telegram refused the message: %s", reason)
	}
	return effect.Failure("Telegram answered %d: %s", resp.Status, reason)
}
