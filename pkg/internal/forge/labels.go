package forge

import (
	"context"
	"net/http"
	"net/url"

	"github.com/google/go-github/v62/github"
)

// Label returns a label's description, and whether the repository has the label.
func (c *Client) Label(ctx context.Context, name string) (description string, exists bool, err error) {
	var label github.Label
	if err = c.do(ctx, http.MethodGet, "labels/"+url.PathEscape(name), nil, &label); HasStatus(err, http.StatusNotFound) {
		return "", false, nil
	}
	return label.GetDescription(), err == nil, err
}

// CreateLabel makes a label.
func (c *Client) CreateLabel(ctx context.Context, name, description string) error {
	return c.do(ctx, http.MethodPost, "labels", github.Label{Name: &name, Description: &description, Color: new("ededed")}, nil)
}
