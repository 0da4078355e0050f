// Package devto publishes articles to dev.to, or to any other Forem.
//
// Forem has no idempotency key, so an article is first created as a draft, and
// then published with a PUT to that draft's id, which is safe to repeat.
package devto

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

type client struct {
	env        platform.Env
	site       *url.URL
	key        string
	secretName string
	// organization is the setting as typed; Identify works out its id.
	organization   string
	organizationID int64
	perPage        int

	// Forem's rate limits. One write a second also keeps within its 30 updates in 30 seconds.
	readBurst, reads, writes, creates *limit
	// titles holds when each title was given to a new article.
	titles map[string]time.Time
}

var _ interface {
	platform.Updater
	platform.Exporter
	platform.Drafter
	platform.Pacer
} = (*client)(nil)

func newClient(a platform.Account, env platform.Env) (platform.Client, error) {
	site, err := url.Parse(strings.TrimSuffix(a.Fields["url"], "/api"))
	if err != nil {
		return nil, platform.Errorf(platform.Dead, "the dev.to address is not a URL").
			WithFix("Set the account's url to the site's address, such as https://dev.to.")
	}
	c := &client{
		env:          env,
		site:         site,
		key:          strings.TrimSpace(a.Secret),
		secretName:   a.SecretName,
		organization: strings.TrimSpace(a.Fields["organization"]),
		perPage:      maxPerPage,
		readBurst:    &limit{most: 3, per: time.Second},
		reads:        &limit{most: 30, per: time.Minute},
		writes:       &limit{most: 1, per: time.Second},
		creates:      &limit{most: 10, per: 30 * time.Second},
		titles:       map[string]time.Time{},
	}
	if !platform.FitsHeader(c.key) {
		return nil, c.badKey("%s holds a space or another character that no API key has", c.secretName)
	}
	return c, nil
}

func (c *client) badKey(format string, args ...any) *platform.Error {
	return platform.Errorf(platform.Dead, format, args...).
		WithFix("Generate an API key at %s/settings/extensions and save it as %s.", c.site, c.secretName)
}

// Identify leaves the organization out of the identity: articles belong to their
// author, and are listed together.
func (c *client) Identify(ctx context.Context) (platform.Identity, error) {
	var me struct {
		ID       int64  `json:"id"`
		Username string `json:"username"`
	}
	if _, err := c.get(ctx, "/users/me", &me); err != nil {
		return platform.Identity{}, err
	}
	if me.ID == 0 {
		return platform.Identity{}, platform.Harmless.Failure("%s did not say whose key this is", c.site.Host)
	}
	identity := platform.Identity{ID: c.site.Host + "/" + strconv.FormatInt(me.ID, 10), Name: "@" + me.Username}
	if c.organization == "" {
		return identity, nil
	}
	if err := c.resolveOrganization(ctx); err != nil {
		return platform.Identity{}, err
	}
	identity.Notes = []string{"publishes under the organization " + c.organization}
	return identity, nil
}

func (c *client) resolveOrganization(ctx context.Context) error {
	if id, err := strconv.ParseInt(c.organization, 10, 64); err == nil && id > 0 {
		c.organizationID = id
		return nil
	}
	slug := strings.Trim(strings.TrimPrefix(c.organization, c.site.String()), "/@")
	var organization struct{ ID int64 }
	if status, err := c.get(ctx, "/organizations/"+url.PathEscape(slug), &organization); err != nil && status != http.StatusNotFound {
		return err
	}
	if organization.ID == 0 {
		return platform.Errorf(platform.Dead, "%s has no organization called %q", c.site.Host, c.organization).
			WithFix("Set the account's organization to its id, or to the name that ends its address.")
	}
	c.organizationID = organization.ID
	return nil
}
