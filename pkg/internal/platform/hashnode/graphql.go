package hashnode

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// maxRequest is Hashnode's limit on a request's encoded body.
const maxRequest = 100_000

// errGeneral is the cause of a query's error whose own code Hashnode has hidden.
var errGeneral = errors.New("a general error")

// An operation is one GraphQL request.
type operation struct {
	Query     string `json:"query"`
	Variables any    `json:"variables,omitempty"`

	effect platform.Effect
	// mayMiss makes NOT_FOUND no error: the field is then null.
	mayMiss bool
	// gone says what NOT_FOUND means, if not that the publication is missing.
	gone func(reason string) *platform.Error
}

func (op operation) mutates() bool { return strings.HasPrefix(op.Query, "mutation") }

// A result is the answer to a query, with whichever fields were selected.
type result struct {
	Me *struct {
		Username     string
		Publications connection
	}
	Publication *publication
	Post        *entry
}

type publication struct {
	ID, URL                                    string
	Post                                       *entry
	Posts, Drafts, ScheduledDrafts, SeriesList *connection
}

// A payload is the answer to a mutation, likewise.
type payload struct {
	Post         entry
	Draft        draft
	PresignedPut struct{ URL, CDNURL, Key string }
	OK           bool
	CDNURL       string
}

type apiError struct {
	Message    string
	Path       []json.RawMessage
	Extensions struct{ Code string }
}

// call sends op and decodes its data into data, even when errors come with it.
func (c *client) call(ctx context.Context, op operation, data any) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // Six bytes for each < would count against the limit.
	_ = encoder.Encode(op)       // Strings and numbers cannot fail.
	if body.Len() > maxRequest {
		return platform.Errorf(platform.Invalid, "the article makes a request of %d bytes, and Hashnode takes at most %d", body.Len(), maxRequest).
			WithFix("Shorten the article or split it in two.")
	}
	request := platform.Post(c.URL, op.effect).WithBody("application/json", body.Bytes())
	resp, err := c.HTTP.Do(ctx, request.WithBearer(c.Secret).With("Accept", "application/json"))
	if err != nil {
		return err
	}

	// Any error may come with any status, 200 included, so the body speaks first.
	var a struct {
		Data   json.RawMessage
		Errors []apiError
	}
	resp.Decode(&a) // What is not JSON has neither data nor errors.
	decoded := bytes.HasPrefix(a.Data, []byte("{")) && json.Unmarshal(a.Data, data) == nil
	missing := false
	if op.mayMiss {
		missing = slices.ContainsFunc(a.Errors, apiError.notFound)
		a.Errors = slices.DeleteFunc(a.Errors, apiError.notFound)
	}
	switch {
	case resp.Status == http.StatusTooManyRequests:
		return c.byStatus(op, resp, "Hashnode asks for a pause (429)")
	case len(a.Errors) > 0:
		return c.classify(op, resp, a.Errors)
	case missing, decoded && resp.OK():
		return nil
	default:
		return c.byStatus(op, resp, fmt.Sprintf("Hashnode answered %d with %s", resp.Status, resp.Describe()))
	}
}

func (e apiError) notFound() bool { return e.Extensions.Code == "NOT_FOUND" }

// classify goes by the first error, unless another leaves the outcome unknown.
func (c *client) classify(op operation, resp *platform.Response, errs []apiError) *platform.Error {
	for _, e := range errs {
		if err := c.byCode(op, resp, e); err.Class == platform.Unknown {
			return err
		}
	}
	return c.byCode(op, resp, errs[0])
}

func (c *client) byCode(op operation, resp *platform.Response, e apiError) *platform.Error {
	reason := strings.Join(strings.Fields(e.Message), " ")
	message := "Hashnode answered: " + reason
	switch code := e.Extensions.Code; {
	case op.mutates() && len(e.Path) > 1:
		// A field of the result failed, which it can only do after the write.
		return op.effect.Failure("%s", message)
	case code == "UNAUTHENTICATED":
		return c.BadSecret("Hashnode refused the token: %s", reason)
	case code == "FORBIDDEN" && strings.Contains(strings.ToLower(reason), "pro plan"):
		return platform.Errorf(platform.Dead, "%s", message).
			WithFix("Upgrade the publication to Pro in its Hashnode dashboard; %s itself is fine.", c.SecretName)
	case code == "FORBIDDEN":
		return platform.Errorf(platform.Dead, "%s", message).
			WithFix("Check the account's publication, and that the owner of %s is its owner or an editor: a contributor cannot publish.", c.SecretName)
	case e.notFound() && op.gone != nil:
		return op.gone(reason)
	case e.notFound():
		return c.badPublication("%s", message)
	case code == "BAD_USER_INPUT" && op.mutates():
		return platform.RefusedArticle(message)
	case code == "BAD_USER_INPUT", code == "GRAPHQL_VALIDATION_FAILED", code == "GRAPHQL_PARSE_FAILED":
		return platform.Errorf(platform.Down, "Hashnode did not understand the request: %s", reason).
			WithFix("Its API may have changed; look for a newer version of omni-publish.")
	case resp.Status == http.StatusUnauthorized, resp.Status == http.StatusRequestEntityTooLarge:
		return c.byStatus(op, resp, message)
	case code == "INTERNAL_SERVER_ERROR" && op.mutates():
		return op.effect.Failure("%s", message).
			WithFix("Hashnode also answers so to an article that it cannot take. If this lasts, try that one in Hashnode's editor, or skip it.")
	case code == "INTERNAL_SERVER_ERROR":
		return op.effect.Failure("%s", message).WithCause(errGeneral)
	default:
		return op.effect.Failure("%s", message)
	}
}

// byStatus classifies an answer that holds no known error code.
func (c *client) byStatus(op operation, resp *platform.Response, message string) *platform.Error {
	switch status := resp.Status; {
	case status == http.StatusUnauthorized && json.Valid(resp.Body):
		return c.BadSecret("%s", message)
	case status == http.StatusRequestEntityTooLarge && op.mutates():
		return platform.RefusedArticle(message)
	}
	fix := fmt.Sprintf("If this lasts, check that the account's url is the API's present address; %s may be fine.", c.SecretName)
	return c.ByStatus(resp, op.effect, message, fix)
}

// mutate sends a mutation that takes one input, and returns what it selects.
func (c *client) mutate(ctx context.Context, op operation, name string, input any, selection string) (payload, error) {
	title := strings.ToUpper(name[:1]) + name[1:]
	inputType := strings.TrimSuffix(title, "URL") + "Input"
	op.Query = fmt.Sprintf(`mutation %s($input: %s!) { %s(input: $input) { %s } }`, title, inputType, name, selection)
	op.Variables = map[string]any{"input": input}
	var data map[string]payload
	err := c.call(ctx, op, &data)
	return data[name], err
}

// queryPublication sends a query whose root is our publication, and returns that.
func (c *client) queryPublication(ctx context.Context, op operation) (*publication, error) {
	var data result
	err := c.call(ctx, op, &data)
	if err == nil && data.Publication == nil {
		return nil, c.badPublication("Hashnode no longer has the publication %s", c.publicationID)
	}
	return data.Publication, err
}
