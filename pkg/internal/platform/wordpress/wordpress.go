// Package wordpress publishes articles to a WordPress site, through its REST API.
//
// WordPress repeats every create, so an article is first made as a draft that bears
// the attempt's marker. Publishing that draft's id cannot make a second post, but it
// would bring one back from the trash, so every write to an id follows a read of it.
package wordpress

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// Profile describes WordPress.
var Profile = &platform.Profile{
	Name:     "wordpress",
	Title:    "WordPress",
	Optional: true,
	Secret:   platform.Field{Name: "app-password", Help: "A WordPress application password, from Users > Profile."},
	Fields: []platform.Field{
		{Name: "url", Required: true, Help: "The WordPress site's address, such as https://example.com.", Tidy: siteOf},
		{Name: "user", Required: true, Help: "The login name of the WordPress user who owns the application password."},
	},
	Articles: &platform.Articles{
		Flavor:      ownFlavor,
		Slug:        true,
		NoCanonical: true,
		KnownBySlug: true,
		Shared:      true,
		MaxCoverAlt: 1000,
		Tags:        platform.TagRules{MaxLength: 200},
		Images:      platform.ImageRules{MaxUpload: maxImage, NoDataURLs: true},
		Retracted:   "a draft again",
	},
	ExampleURL: "https://example.com/hello-world/",
	NumericIDs: true,
	Export:     &platform.Export{Tidy: shown, OwnMarkup: ownMarkup},
	Settle:     2*time.Minute + 30*time.Second, // Two runners' clocks may differ by the 30 seconds.
	New:        newClient,
}

// beyondSite matches what an address of the dashboard or the API has after the site's own.
var beyondSite = regexp.MustCompile(`([^/])/+(wp-admin|wp-json|wp-login\.php|xmlrpc\.php|index\.php)([/?#].*)?$|[?#].*`)

func siteOf(address string) string { return beyondSite.ReplaceAllString(address, "$1") }

type client struct {
	platform.Base
	platform.LastWrite
	login, authorization string
	// Identify finds the user's id, and whether the site lacks pretty permalinks.
	userID int
	plain  bool
	// Stage finds the ids of tags by name, and those of covers by address.
	tagIDs, coverIDs map[string]int
	// labels are what tags are called and where covers are, by route and id.
	labels map[string]map[int]string
	// publishing is the draft that this run last asked to publish.
	publishing int
}

var _ interface {
	platform.Updater
	platform.Remover
	platform.Restorer
	platform.Seeker
	platform.Reader
	platform.Exporter
	platform.Drafter
	platform.Stager
} = (*client)(nil)

func newClient(a platform.Account, env platform.Env) (platform.Client, error) {
	c := &client{
		Base:   platform.NewBase(a, env, "Check the user's login name. Add an application password under Users > Profile, and save it as"),
		login:  strings.TrimSpace(a.Fields["user"]),
		tagIDs: map[string]int{}, coverIDs: map[string]int{},
		labels: map[string]map[int]string{"tags": {}, "media": {}},
	}
	password := strings.Join(strings.Fields(c.Secret), "") // WordPress shows it in groups.
	c.authorization = base64.StdEncoding.EncodeToString([]byte(c.login + ":" + password))
	c.Conceal(password)
	c.Conceal(c.authorization)
	return c, nil
}

// Identify refuses a role that cannot publish, which could only pile up drafts.
func (c *client) Identify(ctx context.Context) (platform.Identity, error) {
	var me struct {
		ID           int
		Username     string
		Roles        []string
		Capabilities struct {
			Read    bool
			Publish bool `json:"publish_posts"`
		}
	}
	request := platform.Get("users/me", url.Values{"context": {"edit"}})
	_, err := c.call(ctx, request, &me)
	if refusalIn(err).Code == noAPI && !c.plain {
		c.plain = true
		_, err = c.call(ctx, request, &me)
	}
	site := strings.TrimPrefix(strings.ToLower(c.URL[strings.Index(c.URL, "//")+2:]), "www.")
	switch {
	case err != nil:
		c.plain = false
		return platform.Identity{}, err
	case me.ID == 0:
		return platform.Identity{}, platform.Harmless.Failure("%s did not say whose password it is", site)
	case me.Capabilities.Read && !me.Capabilities.Publish: // A network's administrator may have none listed.
		return platform.Identity{}, c.badRole("the WordPress role of %s (%s) may not publish", me.Username, strings.Join(me.Roles, ", "))
	}
	c.userID = me.ID
	return platform.Identity{ID: fmt.Sprintf("%d@%s", me.ID, site), Name: me.Username + " on " + site}, nil
}

func (c *client) badRole(format string, args ...any) *platform.Error {
	return platform.Errorf(platform.Dead, format, args...).WithFix("Have the site's administrator make %s an Author or an Editor.", c.login)
}
