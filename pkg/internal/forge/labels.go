package forge

import (
	"context"
	"net/http"

	"github.com/google/go-github/v62/github"
)

// Label returns a label's description, and whether the repository has the label.
func (c *Client) Label(ctx context.Context, name string) (description string, exists bool, err error) {
	label, _, err := c.api.Issues.GetLabel(ctx, c.owner, c.name, name)
	if err = tidy(err); Status(err) == http.StatusNotFound {
		return "", false, nil
	}
	return label.GetDescription(), err == nil, err
}

// CreateLabel makes a label.
func (c *Client) CreateLabel(ctx context.Context, name, description string) error {
	_, _, err := c.api.Issues.CreateLabel(ctx, c.owner, c.name, &github.Label{Name: &name, Description: &description, Color: new("ededed")})
	return tidy(err)
}
