package ghost

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

const (
	adminAPI  = "/ghost/api/admin/"
	tokenLife = 5 * time.Minute
)

// An answer has one of its lists, or the site, or errors.
type answer struct {
	Posts             []entry
	Tags, Newsletters []named
	Images            []struct{ URL string }
	Site              struct {
		URL  string
		UUID string `json:"site_uuid"`
	}
	Config struct {
		Mailgun *bool `json:"mailgunIsConfigured"`
	}
	Settings []setting
	Meta     struct{ Pagination struct{ Next int } }
	Errors   []struct{ Type, Code, Message, Context string }
}

type setting struct {
	Key   string
	Value any
}

// named is a tag or a newsletter.
type named struct{ ID, Name, Slug, Status string }

func (n named) id() string { return cmp.Or(n.ID, n.Slug) }

// isInternal reports a tag that readers do not see, by which a site routes and styles its posts.
func (n named) isInternal() bool { return strings.HasPrefix(n.Name, "#") }

// The causes that callers tell apart.
var (
	errNotFound  = errors.New("not found")
	errCollision = errors.New("changed meanwhile")
	errMail      = errors.New("cannot mail")
)

func (c *client) get(path string, query url.Values) platform.Request {
	return platform.Get(c.URL+adminAPI+path, query)
}

// sign returns a token that has most of its life left.
func (c *client) sign() string {
	if now := c.Clock.Now(); c.token == "" || now.Sub(c.signed) > tokenLife/5 {
		encode := base64.RawURLEncoding.EncodeToString
		header := platform.JSON(map[string]string{"alg": "HS256", "typ": "JWT", "kid": c.keyID})
		text := encode(header) + "." + encode(fmt.Appendf(nil, `{"aud":"/admin/","iat":%d,"exp":%d}`, now.Unix(), now.Add(tokenLife).Unix()))
		mac := hmac.New(sha256.New, c.signingKey)
		mac.Write([]byte(text))
		c.token, c.signed = text+"."+encode(mac.Sum(nil)), now
		c.Conceal(c.token)
	}
	return c.token
}

func (c *client) call(ctx context.Context, r platform.Request) (answer, error) {
	resp, err := c.HTTP.Do(ctx, r.With("Authorization", "Ghost "+c.sign()))
	if err != nil {
		return answer{}, err
	}
	var a answer
	if resp.Decode(&a) && resp.OK() {
		for _, e := range a.Posts {
			c.mailed[e.ID] = e.wasMailed()
		}
		return a, nil
	}
	return answer{}, c.classify(r, resp, a)
}

func (c *client) classify(r platform.Request, resp *platform.Response, a answer) *platform.Error {
	const addressFix = "Check that the account's url is the API URL that Ghost shows beside the key; on Ghost(Pro) it ends in ghost.io."
	if resp.Status == http.StatusRequestEntityTooLarge {
		return platform.Errorf(platform.Invalid, "the server refuses a request of this size").WithFix("Make it smaller, or raise the server's limit.")
	} else if len(a.Errors) == 0 {
		return c.ByStatus(resp, r.Effect, fmt.Sprintf("Ghost answered %d with %s", resp.Status, resp.Describe()), addressFix)
	}
	e := a.Errors[0]
	message := strings.Join(strings.Fields(fmt.Sprintf("Ghost answered %d: %s %s", resp.Status, e.Message, e.Context)), " ")
	switch message = strings.TrimSuffix(message, "."); {
	case resp.Status == http.StatusUnauthorized && strings.Contains(message, "expired"):
		c.token = ""
		return platform.Harmless.Failure("%s", message).WithFix("If this goes on, set the Ghost server's clock right.")
	case e.Type == "HostLimitError":
		return platform.Errorf(platform.Dead, "%s", message).WithFix("The site's hosting plan does not allow this. Change the plan.")
	case resp.Status == http.StatusUnauthorized, resp.Status == http.StatusForbidden, e.Code == "INVALID_JWT":
		return c.BadSecret("%s", message)
	case resp.Status == http.StatusUnprocessableEntity, resp.Status == http.StatusUnsupportedMediaType, e.Type == "BadRequestError" && r.Body != nil:
		return platform.RefusedArticle(message)
	case resp.Status == http.StatusConflict:
		return platform.Harmless.Failure("%s", message).ForOneJob().WithCause(errCollision) // A repeat reads the post again.
	case resp.Status == http.StatusNotFound && e.Type == "NotFoundError":
		return c.ByStatus(resp, r.Effect, message, addressFix).WithCause(errNotFound)
	case e.Type == "EmailError":
		return r.Effect.Failure("%s", message).WithCause(errMail)
	}
	return c.ByStatus(resp, r.Effect, message, "")
}

// one makes a call that answers with a single post.
func (c *client) one(ctx context.Context, r platform.Request) (entry, error) {
	a, err := c.call(ctx, r)
	if err != nil {
		return entry{}, err
	} else if len(a.Posts) != 1 || a.Posts[0].ID == "" || a.Posts[0].Status == "" {
		return entry{}, r.Effect.Failure("Ghost answered without the post")
	}
	return a.Posts[0], nil
}

// browse reads every page of a list, in an order in which new items come last.
func browse[T interface{ id() string }](ctx context.Context, c *client, path string, query url.Values, items func(answer) []T) ([]T, error) {
	query.Set("limit", "100")
	query.Set("order", "id asc")
	return platform.ReadAll(func(page string) ([]T, string, error) {
		query.Set("page", cmp.Or(page, "1"))
		a, err := c.call(ctx, c.get(path, query))
		if err == nil && items(a) == nil {
			err = platform.Harmless.Failure("Ghost answered without the list of %s", strings.TrimSuffix(path, "/"))
		}
		if next := a.Meta.Pagination.Next; next > 0 {
			return items(a), strconv.Itoa(next), err
		}
		return items(a), "", err
	}, T.id, platform.Errorf(platform.Down, "Ghost's list of %s does not end", strings.TrimSuffix(path, "/")))
}
