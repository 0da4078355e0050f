// Package slack announces in a Slack channel, through an incoming webhook. A webhook
// cannot be asked anything, and does not say what it has made of a post.
package slack

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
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

type client struct{ *platform.Webhook }

func newClient(a platform.Account, env platform.Env) (platform.Sender, error) {
	hook, err := platform.NewWebhook(a, env, "Add an incoming webhook to your app at api.slack.com/apps, and save its address as")
	if err != nil {
		return nil, err
	}
	return client{hook}, nil
}

// Identify makes no request: the only one that a webhook takes is a post.
func (c client) Identify(context.Context) (platform.Identity, error) {
	return c.Unchecked("Slack"), nil
}

type message struct {
	Text string `json:"text"`
	// Markup is off, since *, _ and ~ have no escape. Links are found all the same.
	Markup bool `json:"mrkdwn"`
	Unfurl bool `json:"unfurl_links"`
}

// errorCode is the form of Slack's own refusals, as opposed to a proxy's.
var errorCode = regexp.MustCompile(`^[a-z_]{1,60}$`)

func (c client) Publish(ctx context.Context, _ platform.Handle, p post.Post) (platform.Remote, error) {
	resp, err := c.HTTP.DoAfresh(ctx, platform.Post(c.Address.String(), platform.Once).WithJSON(message{Text: escape(p.Body), Unfurl: true}))
	if err != nil {
		return platform.Remote{}, err
	}
	said := fmt.Sprint("Slack answered ", resp.Status)
	switch body := strings.TrimSpace(string(resp.Body)); {
	case resp.OK() && body == "ok":
		return platform.Remote{}, nil
	case errorCode.MatchString(body):
		said += " " + c.Quote(body)
	case resp.OK():
		said += `, and not with "ok"`
	}
	return platform.Remote{}, c.Refusal(resp, platform.Once, said)
}
