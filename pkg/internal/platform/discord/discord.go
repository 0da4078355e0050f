// Package discord announces in a Discord channel, through a webhook. A webhook can
// change a message whose id it has, but cannot list any.
package discord

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// Profile describes Discord.
var Profile = &platform.Profile{
	Name:     "discord",
	Title:    "Discord",
	Optional: true,
	Secret:   platform.Field{Name: "webhook", Help: "The address of a Discord webhook, from the channel's settings, under Integrations."},
	Announcements: &platform.Announcements{
		Measure:  post.Measure{Limit: 2000, Count: func(text string) int { return platform.UTF16Length(escape(text)) }},
		TextOnly: true,
		Edits:    true,
	},
	Settle:    time.Minute,
	NewSender: newClient,
}

// otherFormat matches a path with an ending such as /slack, which asks for another format.
var otherFormat = regexp.MustCompile(`(/webhooks/\d+/[^/]+)/.*`)

type client struct {
	*platform.Webhook
	// id is the webhook's, and channel the address at which readers see its messages, if they are known.
	id, channel string
}

func newClient(a platform.Account, env platform.Env) (platform.Sender, error) {
	hook, err := platform.NewWebhook(a, env, "Copy a webhook's URL from the channel's settings, under Integrations, and save it as")
	if err != nil {
		return nil, err
	}
	hook.Address.Path = otherFormat.ReplaceAllString(hook.Address.Path, "$1")
	return &client{Webhook: hook}, nil
}

// An answer is a webhook, a message or an error.
type answer struct {
	ID, Name   string
	Channel    string `json:"channel_id"`
	Guild      string `json:"guild_id"`
	Code       int
	Message    string
	RetryAfter float64 `json:"retry_after"`
	status     int
}

// Identify goes by the channel or the thread, so that a new webhook for it is the same account.
func (c *client) Identify(ctx context.Context) (platform.Identity, error) {
	hook, err := c.do(ctx, platform.Get(c.Address.String(), nil))
	if hook.status == http.StatusMethodNotAllowed || hook.status == http.StatusNotImplemented {
		return c.Unchecked("Discord"), nil // It is a relay that takes only posts.
	} else if err != nil {
		return platform.Identity{}, err
	}
	id := cmp.Or(c.Address.Query().Get("thread_id"), hook.Channel, hook.ID)
	if c.id = hook.ID; hook.Guild != "" {
		c.channel = "https://discord.com/channels/" + hook.Guild + "/" + id
	}
	where := cmp.Or(c.channel, "the channel "+id)
	return platform.Identity{ID: id, Name: cmp.Or(hook.Name, "a webhook") + " in " + where, Where: where}, nil
}

func (c *client) Publish(ctx context.Context, _ platform.Handle, p post.Post) (r platform.Remote, err error) {
	address, query := *c.Address, c.Address.Query()
	query.Set("wait", "true") // Or Discord answers before it has saved the message.
	address.RawQuery = query.Encode()
	made, err := c.do(ctx, platform.Post(address.String(), platform.Once).WithJSON(messageOf(p)))
	if err != nil {
		return r, err
	}
	if r.ID = made.ID; c.channel != "" {
		r.URL = c.channel + "/" + r.ID
	}
	return r, nil
}

func (c *client) Update(ctx context.Context, r platform.Remote, p post.Post) (platform.Remote, error) {
	_, err := c.do(ctx, c.change(http.MethodPatch, r).WithJSON(messageOf(p)))
	return r, err
}

func (c *client) Remove(ctx context.Context, r platform.Remote) error {
	refusal, err := c.do(ctx, c.change(http.MethodDelete, r))
	// Another webhook's message is unknown too. Ids grow with time, so one that is below ours is such.
	if older := cmp.Or(len(r.ID)-len(c.id), strings.Compare(r.ID, c.id)) < 0; refusal.Code == unknownMessage && !older {
		return nil
	}
	return err
}

var messagePath = regexp.MustCompile(`/channels/\d+/(\d+)/(\d+)/?$`)

func (c *client) Locate(address string) string {
	if parts := messagePath.FindStringSubmatch(address); parts != nil && strings.HasSuffix(c.channel, "/"+parts[1]) {
		return parts[2]
	}
	return ""
}

func (c *client) change(method string, r platform.Remote) platform.Request {
	return platform.Request{Method: method, URL: c.Address.JoinPath("messages", r.ID).String(), Effect: platform.Idempotent}
}

const unknownMessage, needsThread = 10008, 220001

func (c *client) do(ctx context.Context, r platform.Request) (a answer, err error) {
	// Discord may block a client that does not name itself in this form.
	resp, err := c.HTTP.DoAfresh(ctx, r.With("User-Agent", "DiscordBot (https://github.com/org/omni-publish, 1)"))
	if err != nil {
		return a, err
	}
	resp.Decode(&a)
	a.status = resp.Status
	said := fmt.Sprintf("Discord answered %d: %s", a.status, cmp.Or(c.Quote(a.Message), resp.Describe()))
	switch {
	case resp.OK() && a.ID != "", a.status == http.StatusNoContent && r.Method == http.MethodDelete:
		return a, nil
	case a.status == http.StatusTooManyRequests && a.RetryAfter > 0:
		return a, platform.Errorf(platform.RateLimited, "%s", said).WithWait(time.Duration(a.RetryAfter * float64(time.Second)))
	case a.status/100 != 4:
	case a.Code == unknownMessage:
		return a, platform.Errorf(platform.Invalid, "the message was deleted, or was made by an earlier webhook").WithFix("If it is there, delete it by hand. Then skip this job.")
	case a.Code == needsThread:
		return a, platform.Errorf(platform.Invalid, "%s", said).WithFix("Add ?thread_id= and the id of one of the forum's posts to %s, and retry this job.", c.SecretName)
	case slices.Contains(deadCodes, a.Code):
		return a, c.BadSecret("%s", said)
	}
	return a, c.Refusal(resp, r.Effect, said)
}

// deadCodes are an unknown channel or webhook, a wrong token, and missing access or permissions.
var deadCodes = []int{10003, 10015, 50027, 50001, 50013}
