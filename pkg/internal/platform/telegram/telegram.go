// Package telegram announces in a Telegram channel, through a bot. The Bot API does
// not list what a bot has sent.
package telegram

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// Profile describes a Telegram channel. Its bot may also be the one that sends alerts.
var Profile = &platform.Profile{
	Name:     "telegram",
	Title:    "Telegram",
	Optional: true,
	Secret:   platform.Field{Name: "bot-token", Help: "A Telegram bot's token, from @BotFather."},
	Switch:   "channel",
	Fields: []platform.Field{
		{Name: "channel", Help: "The Telegram channel to announce in: its @name, link or id. The bot has to be an administrator there."},
		{Name: "url", Default: "https://api.telegram.org", Help: "The address of the Telegram Bot API."},
	},
	Announcements: &platform.Announcements{
		Measure:  post.Measure{Limit: 4096, Count: platform.UTF16Length, MaxHashtags: 3},
		TextOnly: true,
	},
	Settle:    time.Minute,
	NewSender: newClient,
}

type client struct {
	Chat
	// name and id are the channel's, as Telegram gives them. A private one has no name.
	name, id string
}

func newClient(a platform.Account, env platform.Env) (platform.Sender, error) {
	channel, _ := parseLink(a.Fields["channel"])
	c := &client{Chat: Chat{
		HTTP: env.HTTP, URL: a.Fields["url"], Token: strings.TrimSpace(a.Secret), ID: channel,
		TokenFix: "Copy the bot's token from @BotFather into " + a.SecretName + ".",
		ChatFix:  "Check telegram-channel, and make the bot an administrator there who may post.",
	}}
	if channel == "" {
		return nil, platform.Errorf(platform.Dead, "telegram-channel is not a channel's @name, link or id").
			WithFix("An invitation does not name its channel. For a private one, give the link to any of its posts.")
	}
	return c, c.CheckShape()
}

// channelPrefix turns the number in a private channel's links into its id.
const channelPrefix = "-100"

var (
	site = regexp.MustCompile(`(?i)^(?:https?://)?(?:www\.)?(?:(?:t|telegram)\.me/(?:s/)?|web\.telegram\.org/\w+/#)`)
	link = regexp.MustCompile(`^(?:c/(\d+)|(-?\d+)|@?([A-Za-z]\w*))(?:/(\d+))?/?(?:\?.*)?$`)
)

// parseLink returns the chat that a name, an id or an address is for, and the message if it names one.
func parseLink(text string) (chat, message string) {
	switch parts := link.FindStringSubmatch(site.ReplaceAllString(strings.Trim(text, "\"'<> \n"), "")); {
	case parts == nil || parts[3] == "joinchat":
		return "", ""
	case parts[1] != "":
		return channelPrefix + parts[1], parts[4]
	case parts[2] != "":
		return parts[2], parts[4]
	default:
		return "@" + parts[3], parts[4]
	}
}

// Identify goes by the channel, so that another bot there is the same account.
func (c *client) Identify(ctx context.Context) (platform.Identity, error) {
	bot, chat, err := c.Describe(ctx)
	if err != nil {
		return platform.Identity{}, err
	}
	if c.name, c.id = chat.Username, c.ID; chat.ID != 0 {
		c.id = strconv.FormatInt(chat.ID, 10)
	}
	where := cmp.Or(c.address(), "the Telegram chat "+cmp.Or(chat.Title, c.id))
	return platform.Identity{ID: c.id, Name: "@" + bot.Username + " in " + where, Where: where}, nil
}

// address is empty for a chat that is no channel and has no name.
func (c *client) address() string {
	if c.name != "" {
		return "https://t.me/" + c.name
	} else if number, ok := strings.CutPrefix(c.id, channelPrefix); ok {
		return "https://t.me/c/" + number
	}
	return ""
}

func (c *client) Publish(ctx context.Context, _ platform.Handle, p post.Post) (r platform.Remote, err error) {
	sent, err := c.Call(ctx, "sendMessage", platform.Once, Request{Text: p.Body, Preview: Preview{URL: p.Link}})
	if err != nil || sent.MessageID == 0 {
		return r, err
	}
	if r.ID = strconv.FormatInt(sent.MessageID, 10); c.address() != "" {
		r.URL = c.address() + "/" + r.ID
	}
	return r, nil
}

// Locate checks the channel, since each numbers its own messages.
func (c *client) Locate(address string) string {
	if chat, message := parseLink(address); chat == c.id || strings.EqualFold(chat, "@"+c.name) {
		return message
	}
	return ""
}

// Remove takes a refusal to be about this message, since the bot has just seen the channel. There
// is no Update: it would overwrite, unseen, a change that an administrator has made.
func (c *client) Remove(ctx context.Context, r platform.Remote) error {
	message, _ := strconv.ParseInt(r.ID, 10, 64) // Telegram refuses a request without one.
	switch _, err := c.Call(ctx, "deleteMessage", platform.Idempotent, Request{MessageID: message}); {
	case !platform.HasClass(err, platform.Invalid) && !platform.HasClass(err, platform.Dead):
		return err
	case strings.Contains(err.Error(), "message to delete not found"):
		return nil
	default:
		return platform.Errorf(platform.Invalid, "%v", err).WithFix("Delete the post by hand, and skip this job.")
	}
}
