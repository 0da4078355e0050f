// Package mastodon announces on Mastodon and on servers that share its API,
// such as GoToSocial, Pleroma, Akkoma and snac.
//
// A post's handle is an idempotency key. Servers forget the key, race on it or
// ignore it, so it is a second defence: the first is a listing before any resend.
// Mastodon keeps a key for an hour (4.6.0 to 4.6.5 answer a repeat with 500), Pleroma
// and Akkoma replay even an error for six, and GoToSocial and snac ignore it.
package mastodon

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// Profile describes Mastodon.
var Profile = &platform.Profile{
	Name:  "mastodon",
	Title: "Mastodon",
	Secret: platform.Field{
		Name:    "token",
		Help:    "A Mastodon access token with the scopes profile, read:statuses, write:statuses and (for images) write:media, from Preferences > Development.",
		Aliases: []string{"MASTODON_ACCESS_TOKEN"},
	},
	Fields: []platform.Field{
		{Name: "url", Required: true, Help: "The account's server, such as https://mastodon.social.", Aliases: []string{"MASTODON_INSTANCE"}},
		{Name: "visibility", Help: "One of public, unlisted, private or direct; by default the account's own setting."},
	},
	Announcements: &platform.Announcements{Measure: new(client).Measure(), PostPath: "/@", Edits: true, Warns: true},
	// Fifteen minutes for a request stuck behind a proxy, and one for skew.
	Settle:      16 * time.Minute,
	LocalHandle: true,
	New:         newClient,
}

var visibilities = []string{"public", "unlisted", "private", "direct"}

var _ interface {
	platform.Measurer
	platform.Stager
	platform.Updater
	platform.Remover
} = (*client)(nil)

type client struct {
	platform.Base
	host, visibility string

	// Identify learns these.
	accountID string
	instance  instance

	staged uploads
}

func newClient(account platform.Account, env platform.Env) (platform.Client, error) {
	fix := "Sign in at " + account.Fields["url"] + ", create an application under Preferences > Development with the scopes " +
		"profile (read:accounts on older servers), read:statuses, write:statuses and (for images) write:media, and save its access token as"
	c := &client{Base: platform.NewBase(account, env, fix), visibility: strings.ToLower(account.Fields["visibility"])}
	server, err := url.Parse(c.URL)
	switch {
	case err != nil || strings.Contains(server.Path, "/@"):
		return nil, platform.Errorf(platform.Dead, "the Mastodon url is not the address of a server").
			WithFix("Set it to the server alone, such as https://mastodon.social, without your profile.")
	case !platform.FitsHeader(c.Secret):
		return nil, c.BadSecret("%s holds a space or another character that no Mastodon token has", c.SecretName)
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
			"the scopes write:statuses and write:media (for images) cannot be checked without posting",
		},
	}, nil
}

func (c *client) send(ctx context.Context, r platform.Request) (*platform.Response, error) {
	// snac hangs up after each answer without saying so. A post sent down such a
	// connection would be lost, and its outcome unknown.
	r.Close = c.instance.Version == "" || c.instance.isSnac()
	return c.HTTP.Do(ctx, r.WithBearer(c.Secret).With("Accept", "application/json"))
}

// get reads path into out. scope is what the token needs for it.
func (c *client) get(ctx context.Context, path, scope string, out any) (http.Header, error) {
	resp, err := c.send(ctx, platform.Get(c.URL+path, nil))
	if err != nil {
		return nil, err
	}
	if resp.Status != http.StatusOK || !resp.Decode(out) {
		return nil, c.classify(resp, platform.Harmless, scope)
	}
	return resp.Header, nil
}

// classify goes by status, since servers translate most of their reasons.
func (c *client) classify(resp *platform.Response, effect platform.Effect, scope string) *platform.Error {
	status, reason := resp.Status, resp.Reason()
	now, described := c.Clock.Now(), cmp.Or(reason, resp.Describe())
	switch {
	case status == http.StatusTooManyRequests:
		return platform.Errorf(platform.RateLimited, "%s asks for a pause: %s", c.host, cmp.Or(reason, "too many requests")).
			WithWait(retryAfter(resp, now))
	case status/100 == 3 && effect == platform.Harmless:
		return platform.Errorf(platform.Down, "%s answered %d with a redirect, which a token does not follow", c.host, status).
			WithFix("Set the Mastodon url to the address at which you sign in.")
	case status/100 != 4, status == http.StatusRequestTimeout:
		return effect.Failure("%s answered %d: %s", c.host, status, described).WithWait(resp.RetryAfter(now))
	case (status == http.StatusUnauthorized || status == http.StatusUnprocessableEntity) && len(resp.Body) == 0:
		return c.BadSecret("%s refused the token with an empty %d", c.host, status)
	case reason == "":
		// A firewall's 403 says nothing about the token.
	case status == http.StatusForbidden && strings.Contains(strings.ToLower(reason), "scope"):
		return c.BadSecret("the Mastodon token lacks the scope %s: %s", scope, reason)
	case status == http.StatusUnauthorized, status == http.StatusForbidden,
		status == http.StatusUnprocessableEntity && (effect == platform.Harmless || strings.Contains(reason, "authenticated user")):
		return c.BadSecret("%s refused the token: %s", c.host, reason)
	case effect != platform.Harmless && (status == http.StatusBadRequest || status == http.StatusUnprocessableEntity):
		return platform.Errorf(platform.Invalid, "%s refused the post: %s", c.host, reason)
	}
	return platform.Errorf(platform.Down, "%s answered %d: %s", c.host, status, described)
}

// retryAfter prefers Mastodon's own header, which holds a time and not a number.
func retryAfter(resp *platform.Response, now time.Time) time.Duration {
	if reset, err := time.Parse(time.RFC3339, resp.Header.Get("X-RateLimit-Reset")); err == nil && reset.After(now) {
		return reset.Sub(now)
	}
	return resp.RetryAfter(now)
}

// An instance is what a server says about itself. The zero value is a stock Mastodon.
type instance struct {
	Version       string `json:"version"`
	SourceURL     string `json:"source_url"`
	MaxTootChars  int    `json:"max_toot_chars"`
	UploadLimit   int    `json:"upload_limit"`
	AltLimit      int    `json:"description_limit"`
	Configuration struct {
		Statuses struct {
			MaxCharacters int `json:"max_characters"`
			PerURL        int `json:"characters_reserved_per_url"`
			MaxMedia      int `json:"max_media_attachments"`
		} `json:"statuses"`
		Media mediaLimits `json:"media_attachments"`
	} `json:"configuration"`
}

func (i instance) limit() int { return cmp.Or(i.Configuration.Statuses.MaxCharacters, i.MaxTootChars) }

func (i instance) software() string { return i.Version + " " + i.SourceURL }

func (i instance) isSnac() bool { return strings.Contains(i.Version, "snac") }

// learnLimits keeps the stock limits if the server will not tell its own. A
// passing fault is an error, or a long post would be refused for no reason.
func (c *client) learnLimits(ctx context.Context) error {
	for _, path := range []string{"/api/v2/instance", "/api/v1/instance"} {
		var i instance
		_, err := c.get(ctx, path, "read", &i)
		if err == nil && i.limit() > 0 {
			c.instance = i
			return nil
		}
		if platform.Transient(err) {
			return err
		}
	}
	return nil
}

var (
	goToSocial = regexp.MustCompile(`(?i)gotosocial|^0\.`)
	pleroma    = regexp.MustCompile(`(?i)pleroma|akkoma`)

	// Mastodon discounts a link only if it knows the top-level domain.
	domainLink   = regexp.MustCompile(`(?i)^https?://[^/?#:@]+\.(\pL{2,}|xn--[\w-]+)(:\d+)?([/?#]|$)`)
	reservedLink = regexp.MustCompile(`(?i)^https?://[^/?#]+\.(test|example|invalid|localhost|local|internal|lan)([:/?#]|$)`)
)

func (c *client) Measure() post.Measure {
	i := c.instance
	m := post.Measure{Limit: cmp.Or(i.limit(), 500), MaxHashtags: 4, FirstLinkCard: true}
	perURL := cmp.Or(i.Configuration.Statuses.PerURL, 23)
	switch software := i.software(); {
	case goToSocial.MatchString(software):
		m.Count = utf8.RuneCountInString
	case pleroma.MatchString(software):
		m.Count = uniseg.GraphemeClusterCount
	default:
		m.Count = func(text string) int { return count(text, perURL) }
	}
	return m
}

// count is Mastodon's own rule: graphemes, with every link the same length and
// a mention's host left out.
func count(text string, perURL int) int {
	text = richtext.Replace(richtext.WithoutHosts(text), richtext.Link, func(link string) string {
		if len(link) > perURL && (!domainLink.MatchString(link) || reservedLink.MatchString(link)) {
			return link
		}
		return strings.Repeat("x", perURL)
	})
	return uniseg.GraphemeClusterCount(text)
}
