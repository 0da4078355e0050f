package forge

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// An Error is an answer from the forge that is not a success. A rate limit has the
// status 429 even if it came as a 403, which otherwise means a missing permission.
type Error struct {
	Server  string
	Status  int
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s answered %d: %s", e.Server, e.Status, e.Message)
}

// Status returns the HTTP status behind err, or 0.
func Status(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Status
	}
	return 0
}

// HasStatus reports whether one of the statuses is behind err.
func HasStatus(err error, statuses ...int) bool { return slices.Contains(statuses, Status(err)) }

// Passing reports whether err is an outage or a rate limit, as opposed to a refusal or none.
func Passing(err error) bool {
	return err != nil && (HasStatus(err, 0, http.StatusTooManyRequests) || Status(err) >= http.StatusInternalServerError)
}

// tidy replaces go-github's error, which quotes the request, with the forge's words.
func (c *Client) tidy(err error) error {
	if fault, ok := errors.AsType[*platform.Error](err); ok {
		return errors.New(fault.Message)
	}
	if e, ok := errors.AsType[*github.RateLimitError](err); ok {
		return &Error{c.server, http.StatusTooManyRequests, e.Message}
	}
	if e, ok := errors.AsType[*github.AbuseRateLimitError](err); ok {
		return &Error{c.server, http.StatusTooManyRequests, e.Message}
	}
	e, ok := errors.AsType[*github.ErrorResponse](err)
	if !ok {
		return err
	}
	message := e.Message
	for _, detail := range e.Errors {
		message += " " + detail.Message
	}
	if message == "" {
		message = http.StatusText(e.Response.StatusCode)
	}
	return &Error{c.server, e.Response.StatusCode, strings.TrimSpace(message)}
}
