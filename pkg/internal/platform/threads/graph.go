package threads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
)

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
	case r.Code == 10, r.Code/100 == 2:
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
