// Package slack announces in a Slack channel, through an incoming webhook. A webhook
// cannot be asked anything, and does not say what it has made of a post.
package slack

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/secret"
)

// Profile describes Slack.
var Profile = &platform.Profile{
	Name:     "slack",
	Title:    "Slack",
	Optional: true,
	Secret:   platform.Field{Name: "webhook", Help: "The address of a Slack incoming webhook, from your app's page at api.slack.com/apps."},
	Announcements: &platform.Announcements{
		// A longer message may be split in two.
		Measure:   post.Measure{Limit: 3999, Count: func(text string) int { return platform.UTF16Length(escape(text)) }},
		TextOnly:  true,
		Permanent: true,
	},
	Settle:    time.Minute,
	NewSender: newClient,
}

// escape keeps Slack from reading <!channel>, <@user> or <address|label>.
var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

type client struct {
	platform.Base
	token string
}

func newClient(a platform.Account, env platform.Env) (platform.Sender, error) {
	c := &client{Base: platform.NewBase(a, env, "Add an incoming webhook to your app at api.slack.com/apps, and save its address as")}
	address, err := c.WebhookAddress()
	if err != nil {
		return nil, err
	}
	c.URL, c.token = address.String(), path.Base(address.Path)
	c.Conceal(address.Path)
	c.Conceal(c.token)
	return c, nil
}

// Identify makes no request: the only one that a webhook takes is a post.
func (c *client) Identify(context.Context) (platform.Identity, error) {
	return platform.Identity{ID: secret.Tag(c.token), Name: "a webhook's channel", Where: "the Slack channel of " + c.SecretName, Unchecked: true}, nil
}

type message struct {
	Text string `json:"text"`
	// Markup is off, since *, _ and ~ have no escape. Links are found all the same.
	Markup bool `json:"mrkdwn"`
	Unfurl bool `json:"unfurl_links"`
}

// errorCode is the form of Slack's own refusals, as opposed to a proxy's.
var errorCode = regexp.MustCompile(`^[a-z_]{1,60}$`)

func (c *client) Publish(ctx context.Context, _ platform.Handle, p post.Post) (platform.Remote, error) {
	resp, err := c.HTTP.DoAfresh(ctx, platform.Post(c.URL, platform.Once).WithJSON(message{Text: escape(p.Body), Unfurl: true}))
	if err != nil {
		return platform.Remote{}, err
	}
	said := strings.TrimSpace(string(resp.Body))
	if resp.OK() && said == "ok" {
		return platform.Remote{}, nil
	}
	return platform.Remote{}, c.classify(resp, said)
}

func (c *client) classify(resp *platform.Response, said string) *platform.Error {
	answer := fmt.Sprint("Slack answered ", resp.Status)
	if errorCode.MatchString(said) && !strings.Contains(said, c.token) {
		answer += " " + said
	} else if resp.IsHTML() || resp.Status < http.StatusBadRequest {
		return c.ByStatusUnread(resp, platform.Once, answer+`, and not with "ok"`, "Check the address in "+c.SecretName+".")
	}
	switch resp.Status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone:
		return c.BadSecret("%s: the webhook is revoked, or may not post in its channel", answer)
	case http.StatusBadRequest:
		return platform.Errorf(platform.Invalid, "%s", answer)
	}
	return c.ByStatusUnread(resp, platform.Once, answer, "")
}
