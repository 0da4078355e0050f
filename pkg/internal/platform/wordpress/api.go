package wordpress

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A refusal is WordPress's account of an error, and the Cause of ours.
type refusal struct {
	Code, Message string
	Data          struct {
		Status  int
		TermID  int `json:"term_id"`
		Details struct{ Status struct{ Code string } }
	}
}

func (r refusal) Error() string { return r.Code }

// noAPI stands for the code where a page has answered in the API's place.
const noAPI = "no API"

func refusalIn(err error) refusal {
	r, _ := errors.AsType[refusal](err)
	return r
}

// call sends r, whose URL is a route and its query, and decodes the answer.
func (c *client) call(ctx context.Context, r platform.Request, into any) (http.Header, error) {
	if c.plain {
		r.URL = c.URL + "/?rest_route=/wp/v2/" + strings.Replace(r.URL, "?", "&", 1)
	} else {
		r.URL = c.URL + "/wp-json/wp/v2/" + r.URL
	}
	resp, err := c.HTTP.Do(ctx, r.With("Authorization", "Basic "+c.authorization).With("Accept", "application/json"))
	if err != nil {
		return nil, err
	}
	resp.Body = bytes.TrimPrefix(resp.Body, []byte("\ufeff")) // Any plugin's file may begin with one.
	if resp.OK() && resp.Decode(into) {
		return resp.Header, nil
	}
	var said refusal
	resp.Decode(&said) // Its data has many shapes.
	failure := c.classify(r, resp, said)
	if said.Code == "" && (resp.Status < http.StatusBadRequest || resp.Status == http.StatusNotFound) {
		said.Code = noAPI
	}
	return nil, failure.WithCause(said)
}

var anyTag = regexp.MustCompile(`<[^<>]*>`)

func (c *client) classify(r platform.Request, resp *platform.Response, said refusal) *platform.Error {
	reason := resp.Describe()
	if said.Code != "" {
		reason = fmt.Sprintf("%s (%s)", plain.OneLine(html.UnescapeString(anyTag.ReplaceAllString(said.Message, " "))), said.Code)
	}
	message := fmt.Sprintf("WordPress answered %d: %s", resp.Status, reason)
	switch {
	// A wrong password makes the request an anonymous one, which may not ask for drafts.
	case resp.Status == http.StatusUnauthorized, said.Code == "incorrect_password", said.Data.Details.Status.Code == "rest_forbidden_status":
		return c.BadSecret("%s. Either %s is not an application password of %s, or the site has turned those off, or its host drops the Authorization header", message, c.SecretName, c.login)
	case resp.Status == http.StatusRequestEntityTooLarge, strings.HasPrefix(said.Code, "rest_upload_"):
		return platform.Errorf(platform.Invalid, "%s", message)
	case resp.Status == http.StatusForbidden && said.Code != "":
		return c.badRole("%s", message)
	// A plugin chooses its own status.
	case (resp.Status == http.StatusBadRequest || resp.Status == http.StatusUnprocessableEntity) && said.Code != "" && r.Method == http.MethodPost:
		refused := platform.RefusedArticle(message)
		refused.MaySave = r.Effect != platform.Harmless // Some fields are checked after the post is stored.
		return refused
	}
	return c.ByStatus(resp, r.Effect, message, "Check that the account's url is the address that the site itself uses, and that no plugin or firewall blocks its REST API.")
}
