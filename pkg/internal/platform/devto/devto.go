// Package devto publishes articles to dev.to, or to any other Forem.
//
// Forem has no idempotency key, so an article is first created as a draft, and
// then published with a PUT to that draft's id, which is safe to repeat.
package devto

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// Profile describes dev.to.
var Profile = &platform.Profile{
	Name:  "devto",
	Title: "dev.to",
	Secret: platform.Field{
		Name:    "api-key",
		Help:    "A dev.to API key, from https://dev.to/settings/extensions.",
		Aliases: []string{"DEVTO_TOKEN"},
	},
	Fields: []platform.Field{
		{Name: "organization", Help: "The id or slug of an organization of yours to publish new articles under."},
		{Name: "url", Default: "https://dev.to", Help: "The address of dev.to or of another Forem."},
	},
	Articles:   articles,
	ExampleURL: "https://dev.to/you/hello-world-1a2b",
	NumericIDs: true,
	Tools: platform.Tools{
		Keys:    []platform.Key{{Name: "id", IDOnly: true}, {Name: "devTo", OptsOut: true}, {Name: "dev_silo_id"}},
		SyncKey: "devtoSync",
		Action:  regexp.MustCompile(`(?i)dev[-_.]?to\b`),
		Command: regexp.MustCompile(`\b(?:devto-cli|dev-to-git)\b`),
	},
	Layout: &platform.Layout{
		Aliases:   []string{"forem"},
		Packages:  []string{"@sinedied/devto-cli", "dev-to-git"},
		Manifest:  platform.Manifest{File: "dev-to-git.json", PathKey: "relativePathToArticle", IDKey: "id"},
		Recognize: recognizeFile,
	},
	Export: &platform.Export{
		IDKey: "id", SaysPublished: true, Omits: "series or AI disclosure",
	},
	// Two minutes for a request that the server is still working on, and half
	// a minute of clock skew.
	Settle: 2*time.Minute + 30*time.Second,
	New:    newClient,
}

// recognizeFile is never certain, because generators use the same keys.
func recognizeFile(f platform.File) platform.Likeness {
	if _, hasSwitch := f.Front.Get("published").Bool(); hasSwitch && (slices.Contains(f.PostKeys, "id") || f.Front.Field("cover_image") != nil) {
		return platform.Likely
	}
	return platform.Unlike
}

type client struct {
	platform.Base
	platform.LastWrite
	site *url.URL
	// organization is the setting as typed; Identify works out its id.
	organization   string
	organizationID int64
	perPage        int

	// Forem's rate limits. One write a second also keeps within its 30 updates in 30 seconds.
	readBurst, reads, writes, creates *limit
	// titles holds when each title was given to a new article.
	titles map[string]time.Time
	recent recent
}

var _ interface {
	platform.Updater
	platform.Remover
	platform.Restorer
	platform.Reader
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
		Base:         platform.NewBase(a, env, "Generate an API key at "+site.String()+"/settings/extensions and save it as"),
		site:         site,
		organization: strings.TrimSpace(a.Fields["organization"]),
		perPage:      maxPerPage,
		readBurst:    &limit{most: 3, per: time.Second},
		reads:        &limit{most: 30, per: time.Minute},
		writes:       &limit{most: 1, per: time.Second},
		creates:      &limit{most: 10, per: 30 * time.Second},
		titles:       map[string]time.Time{},
	}
	if !platform.FitsHeader(c.Secret) {
		return nil, c.BadSecret("%s holds a space or another character that no API key has", c.SecretName)
	}
	return c, nil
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
