package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

type userJSON struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
	Type  string `json:"type"`
}

func (u userJSON) is(login string) bool { return login != "" && strings.EqualFold(u.Login, login) }

// giteaJob is the id of the user that a job's token stands for on Gitea.
const giteaJob = -2

// A byline says who wrote an issue or a comment.
type byline struct {
	User userJSON `json:"user"`
	// Association is GitHub's alone.
	Association string `json:"author_association"`
	// Imported names the real author of what User only brought over from another forge.
	Imported string `json:"original_author"`
}

// trusts reports whether a token of ours could have written something. Anyone
// can copy a marker into an issue or a comment.
func (c *Client) trusts(ctx context.Context, by byline) (bool, error) {
	switch u := by.User; {
	case by.Imported != "":
		return false, nil
	case u.Type == "Bot" || strings.HasSuffix(u.Login, "[bot]") || u.ID == giteaJob || u.is(c.owner),
		slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, by.Association):
		return true, nil
	}
	insiders, err := c.insiders(ctx, by.Association == "")
	return has(insiders, by.User.Login), err
}

// insiders returns the token's own user and, if asked, the assignees. A token may not be allowed to know either.
func (c *Client) insiders(ctx context.Context, assigneesToo bool) (users []userJSON, err error) {
	if known := c.known.Load(); known != nil {
		return *known, nil
	}
	var self userJSON
	if _, err = c.request(ctx, http.MethodGet, "user", nil, &self); !Passing(err) && assigneesToo {
		users, err = c.assignees(ctx)
	}
	if Passing(err) {
		return nil, err
	}
	users = append(users, self)
	c.known.Store(&users)
	return users, nil
}

// assignees returns those who may write and, in an organisation, the members who may review.
func (c *Client) assignees(ctx context.Context) ([]userJSON, error) {
	return list[userJSON](ctx, c, "assignees", url.Values{}, maxListed)
}

func has(users []userJSON, login string) bool {
	return slices.ContainsFunc(users, func(u userJSON) bool { return u.is(login) })
}

// ErrMayNotAsk says that the token is not told what a user may do.
var ErrMayNotAsk = errors.New("this token may not ask who has write permission")

// CanWrite reports whether the user may push to the repository.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	var level struct {
		Permission string `json:"permission"`
	}
	switch err := c.do(ctx, http.MethodGet, "collaborators/"+url.PathEscape(login)+"/permission", nil, &level); Status(err) {
	case http.StatusNotFound:
		return false, nil
	case http.StatusForbidden: // Gitea tells only an admin.
		return c.inferCanWrite(ctx, login, err)
	default:
		// GitHub reports "maintain" as "write", and "triage" as "read".
		return slices.Contains([]string{"owner", "admin", "write"}, level.Permission), err
	}
}

// inferCanWrite goes by the assignees. If the owner is one, the repository is a person's, and they can all write.
func (c *Client) inferCanWrite(ctx context.Context, login string, refusal error) (bool, error) {
	if strings.EqualFold(login, c.owner) {
		return true, nil
	}
	users, err := c.assignees(ctx)
	if Passing(err) {
		return false, err
	}
	if listed := has(users, login); err == nil && (!listed || has(users, c.owner)) {
		return listed, nil
	}
	return false, fmt.Errorf("%w (%w)", ErrMayNotAsk, refusal)
}
