// Package linkedin announces on a member's LinkedIn feed. The token that anyone can
// get may post and delete, but not read.
package linkedin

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

// Profile describes LinkedIn.
var Profile = &platform.Profile{
	Name:     "linkedin",
	Title:    "LinkedIn",
	Optional: true,
	Secret:   platform.Field{Name: "token", Help: "A LinkedIn access token with the scopes openid, profile and w_member_social, from the developer portal's token generator."},
	Fields: []platform.Field{
		{Name: "url", Default: "https://api.linkedin.com", Help: "The address of LinkedIn's API."},
		{Name: "version", Help: "The version of LinkedIn's API, such as 202609; by default that of three months ago."},
	},
	Announcements: &platform.Announcements{
		Measure:  post.Measure{Limit: 3000, Count: length, MaxHashtags: 3},
		PostPath: postPath,
		TextOnly: true,
		Show:     show,
	},
	Settle:    2 * time.Minute,
	TokenLife: 60 * 24 * time.Hour,
	NewSender: newClient,
}

const postPath = "/feed/update/"

var (
	versionShape = regexp.MustCompile(`^20\d\d(0[1-9]|1[0-2])(\.\d\d)?$`)
	postURN      = regexp.MustCompile(`urn:li:(?:share|ugcPost):\d+`)
)

type client struct {
	platform.Base
	version, author string
}

func newClient(a platform.Account, env platform.Env) (platform.Sender, error) {
	c := &client{Base: platform.NewBase(a, env, "Make a token with the scopes openid, profile and w_member_social in the developer portal's token generator, and save it as")}
	c.Secret = strings.TrimPrefix(strings.Trim(c.Secret, `"'`), "Bearer ")
	if !platform.FitsHeader(c.Secret) {
		return nil, c.BadSecret("the LinkedIn token holds a space, or a character that no token has")
	}
	c.Conceal(c.Secret)
	c.version = cmp.Or(strings.ReplaceAll(a.Fields["version"], "-", ""), versionAt(env.Clock.Now()))
	if !versionShape.MatchString(c.version) {
		return nil, platform.Errorf(platform.Dead, "the LinkedIn version %q is not a year and a month, such as 202609", c.version).WithFix("Correct the setting, or remove it.")
	}
	return c, nil
}

// versionAt returns a version that has been released by now, and has most of its year left.
func versionAt(now time.Time) string {
	year, month, _ := now.UTC().Date()
	return time.Date(year, month-3, 1, 0, 0, 0, 0, time.UTC).Format("200601")
}

func (c *client) Identify(ctx context.Context) (platform.Identity, error) {
	resp, err := c.do(ctx, platform.Get(c.URL+"/v2/userinfo", nil))
	if err != nil {
		return platform.Identity{}, err
	}
	var member struct{ Sub, Name string }
	if !resp.Decode(&member) || member.Sub == "" {
		return platform.Identity{}, c.classify(resp, platform.Harmless)
	}
	c.author = "urn:li:person:" + member.Sub
	return platform.Identity{
		ID: member.Sub, Name: cmp.Or(member.Name, member.Sub), Notes: []string{"API version " + c.version},
		Where: "https://www.linkedin.com/in/me/recent-activity/all/",
	}, nil
}

type share struct {
	Author       string `json:"author"`
	Commentary   string `json:"commentary"`
	Visibility   string `json:"visibility"`
	Distribution struct {
		Feed     string    `json:"feedDistribution"`
		Targets  [0]string `json:"targetEntities"`
		Channels [0]string `json:"thirdPartyDistributionChannels"`
	} `json:"distribution"`
	State   string `json:"lifecycleState"`
	Content struct {
		Article card `json:"article"`
	} `json:"content,omitzero"`
}

func (c *client) Publish(ctx context.Context, _ platform.Handle, p post.Post) (platform.Remote, error) {
	s := share{Author: c.author, Commentary: commentary(p), Visibility: "PUBLIC", State: "PUBLISHED"}
	s.Distribution.Feed, s.Content.Article = "MAIN_FEED", cardOf(p)
	resp, err := c.do(ctx, platform.Post(c.URL+"/rest/posts", platform.Once).WithJSON(s))
	if err != nil {
		return platform.Remote{}, err
	}
	urn := c.Locate(resp.Header.Get("X-Restli-Id"))
	if urn == "" {
		return platform.Remote{}, platform.Once.Failure("LinkedIn answered %d without naming a post", resp.Status)
	}
	return platform.Remote{ID: urn, URL: addressOf(urn)}, nil
}

func addressOf(urn string) string { return "https://www.linkedin.com" + postPath + urn + "/" }

// Locate finds no id in the address of an activity, which is a post's by another number.
func (c *client) Locate(address string) string {
	return postURN.FindString(strings.NewReplacer("%3A", ":", "%3a", ":").Replace(address))
}

func (c *client) Remove(ctx context.Context, r platform.Remote) error {
	request := platform.Request{Method: http.MethodDelete, URL: c.URL + "/rest/posts/" + url.QueryEscape(r.ID), Effect: platform.Idempotent}
	resp, err := c.do(ctx, request.With("X-RestLi-Method", "DELETE"))
	switch {
	case resp == nil:
	case resp.IsHTML():
		return c.classify(resp, request.Effect)
	case resp.Status == http.StatusNotFound:
		return nil
	case resp.Status == http.StatusForbidden: // It may be someone else's, which is no fault of the token.
		return platform.Errorf(platform.Invalid, "%v", err).WithFix("Delete the post by hand, and skip this job.")
	}
	return err
}

// do returns the answer, if there is one, even with an error.
func (c *client) do(ctx context.Context, r platform.Request) (*platform.Response, error) {
	if strings.HasPrefix(r.URL, c.URL+"/rest/") {
		r = r.With("Linkedin-Version", c.version)
	}
	resp, err := c.HTTP.DoAfresh(ctx, r.WithBearer(c.Secret).With("X-Restli-Protocol-Version", "2.0.0"))
	if err == nil && !resp.OK() {
		return resp, c.classify(resp, r.Effect)
	}
	return resp, err
}

var duplicate = regexp.MustCompile(`DUPLICATE_POST|(?i:is a duplicate)`)

func (c *client) classify(resp *platform.Response, effect platform.Effect) *platform.Error {
	var refusal struct{ Code, Message string }
	resp.Decode(&refusal)
	reason := strings.ReplaceAll(cmp.Or(refusal.Message, refusal.Code, resp.Describe()), c.Secret, "***")
	said := fmt.Sprintf("LinkedIn answered %d: %s", resp.Status, reason)
	switch status := resp.Status; {
	case resp.IsHTML():
	case status/100 == 4 && effect == platform.Once && duplicate.Match(resp.Body):
		// It is a spam filter, and has been seen to name posts that do not exist.
		if urn := postURN.Find(resp.Body); urn != nil {
			return effect.Failure("LinkedIn calls it a duplicate of %s", addressOf(string(urn)))
		}
		return effect.Failure("LinkedIn calls it a duplicate")
	case status == http.StatusUnauthorized:
		return c.BadSecret("%s; a token lasts 60 days", said)
	case status == http.StatusForbidden:
		return c.BadSecret("%s; the token may lack a scope", said)
	case status == http.StatusUpgradeRequired:
		return platform.Errorf(platform.Dead, "LinkedIn does not take version %s of its API (%s)", c.version, reason).
			WithFix("Set linkedin-version to a month that LinkedIn supports, or remove it if it is set.")
	case status == http.StatusConflict:
		return platform.Harmless.Failure("%s", said)
	case resp.RefusesContent() && effect != platform.Harmless:
		return platform.Errorf(platform.Invalid, "%s", said)
	}
	return c.ByStatusUnread(resp, effect, said, "Check linkedin-url.")
}
