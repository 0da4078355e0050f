// Package threads announces on Meta's Threads.
//
// A post's handle is its container, which is invisible until it is published
// and says afterwards that it was. Nobody knows what publishing a container
// twice does, so its status is read before every send.
package threads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// Profile describes Threads.
var Profile = &platform.Profile{
	Name:  "threads",
	Title: "Threads",
	Secret: platform.Field{
		Name:    "token",
		Help:    "A long-lived Threads user token with threads_basic and threads_content_publish, from your app's User Token Generator at developers.facebook.com.",
		Aliases: []string{"THREADS_ACCESS_TOKEN"},
	},
	Fields: []platform.Field{
		{Name: "user-id", Help: "The Threads user to post as; by default the token's own."},
		{Name: "url", Default: "https://graph.threads.net", Help: "The address of the Threads API."},
	},
	Announcements: &platform.Announcements{
		Measure:         post.Measure{Limit: 500, Count: count, SafeBytes: 500, MaxHashtags: 1, AnyHashtag: true},
		PostPath:        "/@",
		FetchesPictures: true,
		CheckPicture:    checkPicture,
	},
	// Fifteen minutes for the status and the listing to catch up, and one for skew.
	Settle:       16 * time.Minute,
	Renews:       true,
	RefreshEvery: 7 * 24 * time.Hour,
	TokenLife:    tokenLife,
	New:          newClient,
}

const (
	version   = "/v1.0"
	tokenLife = 60 * 24 * time.Hour
)

var (
	_ platform.Renewer = (*client)(nil)
	_ platform.Pacer   = (*client)(nil)
	_ platform.Stager  = (*client)(nil)
	_ platform.Remover = (*client)(nil)
)

type client struct {
	platform.Base
	// userID is the setting, and may be empty.
	userID string
	// repliesUnread is why the latest List has none of the account's replies, or not all.
	repliesUnread error
	// items are the containers that Stage has made for a carousel.
	items map[item]string
}

// User tokens are opaque, so these describe what gets pasted in their place.
var notUserTokens = []struct {
	shape *regexp.Regexp
	what  string
}{
	{regexp.MustCompile(`\|`), "an app token, which cannot post"},
	{regexp.MustCompile(`^\d+$`), "a number, such as an app's or a user's id"},
	{regexp.MustCompile(`^[0-9a-f]{32}$`), "what looks like an app secret"},
	{regexp.MustCompile(`^$|[^!-~]|["'{}]`), "spaces, quotes or other text"},
}

func newClient(account platform.Account, env platform.Env) (platform.Client, error) {
	const fix = "In your Meta app, generate a long-lived Threads user token with threads_basic and threads_content_publish, and save it as"
	c := &client{Base: platform.NewBase(account, env, fix), userID: strings.TrimSpace(account.Fields["user-id"]), items: map[item]string{}}
	c.URL = strings.TrimSuffix(c.URL, version)
	for _, not := range notUserTokens {
		if not.shape.MatchString(c.Secret) {
			return nil, c.BadSecret("%s is not a Threads user token: it holds %s", c.SecretName, not.what)
		}
	}
	return c, nil
}

// userPath is the path under which the account's posts are.
func (c *client) userPath() string { return node(cmp.Or(c.userID, "me")) }

func node(id string) string { return version + "/" + url.PathEscape(id) }

type user struct{ ID, Username string }

// readUser returns no id, and no error, if the node is not one user.
func (c *client) readUser(ctx context.Context, id string) (user, error) {
	var answer struct {
		user
		Several []user `json:"data"`
	}
	err := c.get(ctx, node(id), url.Values{"fields": {"id,username"}}, &answer)
	switch {
	case missing(err):
		return user{}, nil
	case err == nil && answer.user == (user{}) && answer.Several == nil:
		return user{}, platform.Harmless.Failure("Threads answered without naming a user")
	}
	return answer.user, err
}

func (c *client) Identify(ctx context.Context) (platform.Identity, error) {
	me, err := c.readUser(ctx, "me")
	if err == nil && me.ID == "" && c.userID != "" {
		me, err = c.readUser(ctx, c.userID)
	}
	switch {
	case err != nil:
		return platform.Identity{}, err
	case me.ID == "" && c.userID == "":
		return platform.Identity{}, platform.Errorf(platform.Dead, "Threads does not name one user for the token in %s", c.SecretName).
			WithFix("Set the account's user-id (threads-user-id) to the user to post as, or save that user's own token as %s.", c.SecretName)
	case me.ID == "":
		return platform.Identity{}, c.BadSecret("the token in %s cannot see the Threads user %s", c.SecretName, c.userID)
	case c.userID != "" && me.ID != c.userID:
		return platform.Identity{}, platform.Errorf(platform.Dead, "the Threads user-id is %s, but the token belongs to %s (@%s)", c.userID, me.ID, me.Username).
			WithFix("Correct or remove the account's user-id (threads-user-id), or save that user's token as %s.", c.SecretName)
	}
	return platform.Identity{ID: me.ID, Name: "@" + cmp.Or(me.Username, me.ID)}, nil
}

func (c *client) Resume(s platform.Session) error {
	if len(s.Secret) == 0 {
		return platform.Errorf(platform.Down, "the saved Threads token is empty")
	}
	c.Secret = string(s.Secret)
	c.Conceal(c.Secret)
	return nil
}

// Renew trades the token for one that lasts another 60 days.
func (c *client) Renew(ctx context.Context) (platform.Session, error) {
	var fresh struct {
		Token     string `json:"access_token"`
		ExpiresIn int64  `json:"expires_in"`
	}
	err := c.get(ctx, "/refresh_access_token", url.Values{"grant_type": {"th_refresh_token"}, "access_token": {c.Secret}}, &fresh)
	if err != nil {
		return platform.Session{}, c.classifyRefresh(ctx, err)
	}
	if fresh.Token == "" {
		return platform.Session{}, platform.Harmless.Failure("Threads answered the refresh without a token")
	}
	c.Secret = fresh.Token
	c.Conceal(c.Secret)
	life := cmp.Or(time.Duration(fresh.ExpiresIn)*time.Second, tokenLife)
	return platform.Session{Secret: []byte(fresh.Token), Expires: c.Clock.Now().Add(life)}, nil
}

// classifyRefresh asks whether the token itself works: a refresh is also refused
// to a good token that is less than a day old.
func (c *client) classifyRefresh(ctx context.Context, refusal error) error {
	if platform.Transient(refusal) {
		return refusal
	}
	if _, err := c.readUser(ctx, "me"); platform.HasClass(err, platform.Dead) {
		return err
	}
	return platform.Errorf(platform.Down, "the token was not refreshed, as happens in its first day or if it is short-lived: %v", refusal).
		WithFix("If this goes on, save a new long-lived token as %s.", c.SecretName)
}

// count charges an emoji its UTF-8 bytes, as Threads does. To be safe it does
// the same for every other symbol and invisible character.
func count(text string) int {
	length := 0
	for _, r := range text {
		if r > 0xFFFF || unicode.In(r, unicode.S, unicode.Cf, unicode.Me, unicode.Variation_Selector) || strings.ContainsRune("‼⁉ℹ〰〽", r) {
			length += utf8.RuneLen(r)
		} else {
			length++
		}
	}
	return length
}

const (
	codeBadParameter = 100
	codeNoResource   = 24
	// subcodeNotReady is "Media Not Found", which a finished container can get
	// for a moment or for good.
	subcodeNotReady = 4279009
)

// A refusal is an error answer. Its codes classify it: its status and type mislead.
type refusal struct {
	Message     string `json:"message"`
	UserMessage string `json:"error_user_msg"`
	Code        int    `json:"code"`
	Subcode     int    `json:"error_subcode"`
	Transient   bool   `json:"is_transient"`
	status      int
}

func (r *refusal) Error() string {
	if r.Code == 0 {
		return fmt.Sprintf("status %d and %s", r.status, r.Message)
	}
	code := fmt.Sprintf("code %d", r.Code)
	if r.Subcode != 0 {
		code += fmt.Sprintf("/%d", r.Subcode)
	}
	words := slices.DeleteFunc([]string{r.Message, r.UserMessage}, func(s string) bool { return s == "" })
	return strings.TrimSpace(fmt.Sprintf("%s (%s)", strings.Join(slices.Compact(words), ": "), code))
}

func (r *refusal) restricted() bool {
	return r.Code == 368 || r.Subcode == 2207051 || r.Subcode == 4279013
}

func (r *refusal) denied() bool { return r.Code == 10 || r.Code/100 == 2 }

// denied reports whether err says that the token lacks a permission.
func denied(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.denied() && !r.restricted()
}

// lacks is the error for a permission that plain posts can do without.
func (c *client) lacks(scopes, purpose string, cause error) *platform.Error {
	if r, ok := errors.AsType[*refusal](cause); ok {
		cause = r
	}
	return platform.Errorf(platform.Invalid, "the Threads token needs %s to %s: %v", scopes, purpose, cause).
		WithFix("Add what is missing to your Meta app's permissions, generate a new token, save it as %s, and then `retry` the job.", c.SecretName)
}

// missing reports whether err says that the node that was read is not there.
func missing(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status/100 == 4 && (r.Code == codeBadParameter || r.Code == codeNoResource)
}

func (c *client) get(ctx context.Context, path string, query url.Values, out any) error {
	return c.do(ctx, platform.Get(c.URL+path, query), out)
}

// post returns the id of what it made.
func (c *client) post(ctx context.Context, path string, form url.Values, effect platform.Effect) (string, error) {
	var made struct{ ID string }
	err := c.do(ctx, platform.Post(c.URL+path, effect).WithBody("application/x-www-form-urlencoded", []byte(form.Encode())), &made)
	if err == nil && made.ID == "" {
		return "", effect.Failure("Threads answered without an id")
	}
	return made.ID, err
}

func (c *client) do(ctx context.Context, request platform.Request, out any) error {
	resp, err := c.HTTP.Do(ctx, request.WithBearer(c.Secret))
	if err != nil {
		return err
	}
	var failure struct{ Error *refusal }
	resp.Decode(&failure) // A proxy's page leaves it nil.
	if resp.Status == http.StatusOK && failure.Error == nil && resp.Decode(out) {
		return nil
	}
	r := cmp.Or(failure.Error, &refusal{})
	r.status = resp.Status
	if r.Code == 0 && r.Message == "" {
		r.Message = resp.Describe()
	}
	return c.classify(r, request.Method).WithWait(resp.RetryAfter(c.Clock.Now())).WithCause(r)
}

// classify judges a refusal of anything but a publish, which no refusal disproves.
func (c *client) classify(r *refusal, method string) *platform.Error {
	reason := r.Error()
	passing := r.status/100 == 5 || r.status/100 == 2 || r.Code == 1 || r.Code == 2 || r.Transient
	switch {
	case r.restricted():
		return c.restrictedAccount(reason)
	case r.status == http.StatusTooManyRequests, slices.Contains([]int{4, 17, 32, 341, 613}, r.Code):
		return platform.Errorf(platform.RateLimited, "Threads asks for a pause: %s", reason)
	case r.Code == 190, r.Code == 102:
		return c.BadSecret("Threads refused the token: %s", reason)
	case r.denied():
		return c.BadSecret("the Threads token lacks a permission: %s", reason)
	case strings.Contains(reason, "LINK_LIMIT_EXCEEDED"):
		return platform.Errorf(platform.Invalid, "Threads allows five links in a post: %s", reason)
	case passing && (method != http.MethodPost || r.Code != codeBadParameter):
		return platform.Harmless.Failure("Threads answered with %s", reason)
	case method == http.MethodPost && r.Code != 0:
		return platform.Errorf(platform.Invalid, "Threads refused the post: %s", reason)
	}
	return platform.Errorf(platform.Down, "Threads answered with %s", reason)
}

func (c *client) restrictedAccount(reason string) *platform.Error {
	return platform.Errorf(platform.Dead, "Threads has restricted the account: %s", reason).
		WithFix("Open Threads and clear the restriction, then resume the account here or save a new token as %s.", c.SecretName)
}
