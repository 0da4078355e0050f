// Package ghost publishes articles through Ghost's Admin API. A post begins as a
// draft, whose id is its handle: Ghost publishes and mails an id at most once.
package ghost

import (
	"cmp"
	"context"
	"encoding/hex"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// Profile describes Ghost.
var Profile = &platform.Profile{
	Name:     "ghost",
	Title:    "Ghost",
	Optional: true,
	Secret:   platform.Field{Name: "admin-key", Help: "The Admin API key of a custom integration, from Settings, Integrations in Ghost."},
	Fields: []platform.Field{
		{Name: "url", Required: true, Tidy: siteAddress, Help: "The Ghost site's API URL, which is shown beside the key."},
		{Name: "newsletter", Help: "The name or slug of the Ghost newsletter that each new article is mailed to. Without it no mail is sent."},
	},
	MailField: "newsletter",
	Articles: &platform.Articles{
		Flavor:           ownFlavor,
		Slug:             true,
		KnownBySlug:      true,
		MaxTitle:         255,
		MaxDescription:   300,
		ShowsDescription: true,
		MaxCoverAlt:      191,
		Tags:             platform.TagRules{MaxLength: 191},
		Images:           platform.ImageRules{MaxUpload: maxUpload},
		Retracted:        "unpublished",
	},
	Export:     &platform.Export{Tidy: withoutEmbedLinks, OwnMarkup: regexp.MustCompile(`<!--members-only-->`)},
	ExampleURL: "https://example.ghost.io/hello/",
	Settle:     2*time.Minute + 30*time.Second,
	New:        newClient,
}

// adminPath matches the end of an address that was copied from the admin pages, or is the API's own.
var adminPath = regexp.MustCompile(`([^/])/ghost(/api(/.*)?|/?(#.*)?)$`)

func siteAddress(pasted string) string { return adminPath.ReplaceAllString(pasted, "$1") }

type client struct {
	platform.Base
	platform.LastWrite
	keyID      string
	signingKey []byte
	token      string
	signed     time.Time
	// newsletter is as the user has named it until Identify, and then its slug.
	newsletter string
	// tags holds the site's spellings of each tag, by its lower case; nil until they are needed.
	tags map[string][]string
	// mailed says, by id, whether a post had been mailed when it was last seen.
	mailed map[string]bool
	// read is what Read last showed, until it is written to.
	read entry
}

func newClient(a platform.Account, env platform.Env) (platform.Client, error) {
	c := &client{
		Base:       platform.NewBase(a, env, "Copy the Admin API key of a custom integration, from Settings, Integrations in Ghost, and save it as"),
		newsletter: a.Fields["newsletter"],
		mailed:     map[string]bool{},
	}
	id, digits, _ := strings.Cut(c.Secret, ":")
	key, err := hex.DecodeString(digits)
	if err != nil || id == "" || len(key) == 0 {
		return nil, c.BadSecret("%s is not an Admin API key, which has two parts with a colon between them; the Content API key cannot publish", c.SecretName)
	}
	c.keyID, c.signingKey = id, key
	c.Conceal(digits)
	return c, nil
}

func (c *client) Identify(ctx context.Context) (platform.Identity, error) {
	about, err := c.call(ctx, c.get("site/", nil))
	if err != nil {
		return platform.Identity{}, err
	} else if about.Site.URL == "" {
		return platform.Identity{}, platform.Harmless.Failure("Ghost did not say which site it is")
	}
	// The site answers to any token, so it takes another call to check the key.
	if a, err := c.call(ctx, c.get("posts/", url.Values{"limit": {"1"}, "fields": {"id"}})); a.Posts == nil {
		return platform.Identity{}, cmp.Or[error](err, platform.Harmless.Failure("Ghost answered without the posts"))
	}
	identity := platform.Identity{ID: cmp.Or(about.Site.UUID, about.Site.URL), Name: about.Site.URL, Notes: []string{"no newsletter is set, so no mail is sent"}}
	if c.newsletter == "" {
		return identity, nil
	}
	if err = c.findNewsletter(ctx); err == nil && c.lacksMailgun(ctx) {
		err = platform.Errorf(platform.Dead, "Ghost cannot send a newsletter, since it has no Mailgun account").
			WithFix("Add one under Settings, Email newsletter in Ghost, or remove the newsletter setting to send no mail.")
	}
	identity.Notes = []string{"new articles are mailed to the subscribers of " + c.newsletter}
	return identity, err
}

// lacksMailgun reports a site that would take a post's mail, and fail to send it only after it has
// answered. The account is in the server's configuration or in the settings; a site that shows neither may have one.
func (c *client) lacksMailgun(ctx context.Context) bool {
	if a, _ := c.call(ctx, c.get("config/", nil)); a.Config.Mailgun == nil || *a.Config.Mailgun {
		return false
	}
	a, _ := c.call(ctx, c.get("settings/", nil))
	return slices.ContainsFunc(a.Settings, func(s setting) bool { return s.Key == "mailgun_domain" && (s.Value == nil || s.Value == "") })
}

// findNewsletter stops the account if there is none: a post that is out cannot be mailed later.
func (c *client) findNewsletter(ctx context.Context) error {
	all, err := browse(ctx, c, "newsletters/", url.Values{}, func(a answer) []named { return a.Newsletters })
	if err != nil {
		return err
	}
	var active, matching []string
	for _, n := range all {
		switch {
		case n.Status == "archived":
			continue
		case n.Slug == c.newsletter:
			return nil
		case strings.EqualFold(n.Slug, c.newsletter), strings.EqualFold(n.Name, c.newsletter):
			matching = append(matching, n.Slug)
		}
		active = append(active, n.Slug)
	}
	if len(matching) != 1 {
		return platform.Errorf(platform.Dead, "Ghost has no active newsletter that is called %q", c.newsletter).
			WithFix("Name one of its own (%s), or remove the setting to send no mail.", cmp.Or(strings.Join(active, ", "), "it has none"))
	}
	c.newsletter = matching[0]
	return nil
}

func (c *client) Mailed(r platform.Remote) bool { return c.mailed[r.ID] }
