// Package mastodon announces on Mastodon and on servers that share its API,
// such as GoToSocial, Pleroma and Akkoma.
//
// A post's handle is an idempotency key. Servers forget the key, race on it or
// ignore it, so it is a second defence: the first is a listing before any resend.
package mastodon

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

var visibilities = []string{"public", "unlisted", "private", "direct"}

var _ platform.Measurer = (*client)(nil)

type client struct {
	env               platform.Env
	url, host         string
	token, secretName string
	visibility        string

	// Identify learns these.
	accountID string
	instance  instance
}

func newClient(account platform.Account, env platform.Env) (platform.Client, error) {
	c := &client{
		env:        env,
		url:        account.Fields["url"],
		token:      strings.TrimSpace(account.Secret),
		secretName: account.SecretName,
		visibility: strings.ToLower(account.Fields["visibility"]),
	}
	server, err := url.Parse(c.url)
	switch {
	case err != nil || strings.Contains(server.Path, "/@"):
		return nil, platform.Errorf(platform.Dead, "the Mastodon url is not the address of a server").
			WithFix("Set it to the server alone, such as https://mastodon.social, without your profile.")
	case !platform.FitsHeader(c.token):
		return nil, c.reconnect("%s holds a space or another character that no Mastodon token has", c.secretName)
	case c.visibility != "" && !slices.Contains(visibilities, c.visibility):
		return nil, platform.Errorf(platform.Dead, "Mastodon has no visibility %q", c.visibility).
			WithFix("Set visibility to one of %s.", strings.Join(visibilities, ", "))
	}
	c.host = strings.ToLower(server.Host)
	return c, nil
}

// Identify also proves that the token may list, without which a lost answer
// could not be resolved. Nothing short of posting proves that it may post.
func (c *client) Identify(ctx context.Context) (platform.Identity, error) {
	var me struct{ ID, Acct string }
	if _, err := c.get(ctx, "/api/v1/accounts/verify_credentials", "profile or read:accounts", &me); err != nil {
		return platform.Identity{}, err
	}
	if me.ID == "" {
		return platform.Identity{}, platform.Harmless.Failure("%s answered without naming the account", c.host)
	}
	c.accountID = me.ID
	// A listing that is merely down is reported by whatever needs it.
	if _, _, err := c.page(ctx, url.Values{"limit": {"1"}}); platform.HasClass(err, platform.Dead) {
		return platform.Identity{}, err
	}
	if err := c.learnLimits(ctx); err != nil {
		return platform.Identity{}, err
	}
	return platform.Identity{
		ID:   me.ID + "@" + c.host,
		Name: "@" + me.Acct + "@" + c.host,
		Notes: []string{
			fmt.Sprintf("posts may be %d characters long", c.Measure().Limit),
			"visibility is " + cmp.Or(c.visibility, "the account's default"),
			"the scope write:statuses cannot be checked without posting",
		},
	}, nil
}

func (c *client) Measure() post.Measure { return c.instance.measure() }
