// Package discord announces in a Discord channel, through a webhook. A webhook can
// change a message whose id it has, but cannot list any.
package discord

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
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

// agent has the form without which Discord may block a request.
const agent = "DiscordBot (https://github.com/org/omni-publish, 1)"

// webhookPath leaves off an ending such as /slack, which asks for another format.
var webhookPath = regexp.MustCompile(`^.*/webhooks/(\d+)/([^/]+)`)

type client struct {
	platform.Base
	id, token string
	// thread is empty unless the address names one, as it has to in a forum.
	thread string
	// channel is the address at which readers see the messages, if it is known.
	channel string
}

func newClient(a platform.Account, env platform.Env) (platform.Sender, error) {
	c := &client{Base: platform.NewBase(a, env, "Copy a webhook's URL from the channel's settings, under Integrations, and save it as")}
	address, err := c.WebhookAddress()
	if err != nil {
		return nil, err
	}
	parts := webhookPath.FindStringSubmatch(address.Path)
	if parts == nil {
		return nil, c.BadSecret("%s is not a Discord webhook's address, which ends in /api/webhooks/ID/TOKEN", c.SecretName)
	}
	c.id, c.token, c.thread = parts[1], parts[2], address.Query().Get("thread_id")
	address.Path, address.RawQuery = parts[0], ""
	c.URL = address.String()
	c.Conceal(c.token)
	return c, nil
}

// An answer is a webhook, a message or an error.
type answer struct {
	ID, Name   string
	Channel    string `json:"channel_id"`
	Guild      string `json:"guild_id"`
	Code       int
	Message    string
	RetryAfter float64 `json:"retry_after"`
}

// Identify goes by the channel, so that a new webhook for it is the same account.
func (c *client) Identify(ctx context.Context) (platform.Identity, error) {
	hook, err := c.do(ctx, platform.Get(c.URL, nil))
	if err != nil {
		return platform.Identity{}, err
	}
	id := cmp.Or(c.thread, hook.Channel, hook.ID)
	if hook.Guild != "" {
		c.channel = "https://discord.com/channels/" + hook.Guild + "/" + id
	}
	where := cmp.Or(c.channel, "the channel "+id)
	return platform.Identity{ID: id, Name: cmp.Or(hook.Name, "a webhook") + " in " + where, Where: where}, nil
}

func (c *client) Publish(ctx context.Context, _ platform.Handle, p post.Post) (r platform.Remote, err error) {
	// Without wait, Discord answers before it has saved the message.
	made, err := c.do(ctx, c.request(http.MethodPost, "", url.Values{"wait": {"true"}}, platform.Once).WithJSON(messageOf(p)))
	if err != nil {
		return r, err
	}
	if r.ID = made.ID; c.channel != "" {
		r.URL = c.channel + "/" + r.ID
	}
	return r, nil
}

func (c *client) Update(ctx context.Context, r platform.Remote, p post.Post) (platform.Remote, error) {
	_, err := c.do(ctx, c.request(http.MethodPatch, "/messages/"+r.ID, url.Values{}, platform.Idempotent).WithJSON(messageOf(p)))
	return r, err
}

func (c *client) Remove(ctx context.Context, r platform.Remote) error {
	refusal, err := c.do(ctx, c.request(http.MethodDelete, "/messages/"+r.ID, url.Values{}, platform.Idempotent))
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

func (c *client) request(method, path string, query url.Values, effect platform.Effect) platform.Request {
	if c.thread != "" {
		query.Set("thread_id", c.thread)
	}
	r := platform.Get(c.URL+path, query)
	r.Method, r.Effect = method, effect
	return r
}

const (
	unknownMessage = 10008
	needsThread    = 220001
)

func (c *client) do(ctx context.Context, r platform.Request) (a answer, err error) {
	resp, err := c.HTTP.DoAfresh(ctx, r.With("User-Agent", agent))
	if err != nil {
		return a, err
	}
	resp.Decode(&a)
	if resp.OK() && a.ID != "" || resp.Status == http.StatusNoContent && r.Method == http.MethodDelete {
		return a, nil
	}
	said := fmt.Sprintf("Discord answered %d: %s", resp.Status, strings.ReplaceAll(a.Message, c.token, "***"))
	switch status := resp.Status; {
	case a.Message == "":
		said = fmt.Sprintf("Discord answered %d with %s", status, resp.Describe())
	case status == http.StatusTooManyRequests && a.RetryAfter > 0:
		return a, platform.Errorf(platform.RateLimited, "%s", said).WithWait(time.Duration(a.RetryAfter * float64(time.Second)))
	case status/100 != 4:
	case a.Code == unknownMessage:
		return a, platform.Errorf(platform.Invalid, "the message was deleted, or was made by an earlier webhook").WithFix("If it is there, delete it by hand. Then skip this job.")
	case a.Code == needsThread:
		return a, platform.Errorf(platform.Invalid, "%s", said).WithFix("Add ?thread_id= and the id of one of the forum's posts to %s, and retry this job.", c.SecretName)
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusNotFound, deadCodes[a.Code]:
		return a, c.BadSecret("%s", said)
	case status == http.StatusBadRequest && r.Method != http.MethodGet:
		return a, platform.Errorf(platform.Invalid, "%s", said)
	}
	return a, c.ByStatusUnread(resp, r.Effect, said, "Check the address in "+c.SecretName+".")
}

// deadCodes are an unknown channel or webhook, a wrong token, and missing access or permissions.
var deadCodes = map[int]bool{10003: true, 10015: true, 50027: true, 50001: true, 50013: true}
