package forge

import (
	"context"
	"net/http"
	"net/url"

	"github.com/org/omni-publish/pkg/internal/forge/runner"
)

// Release returns a tag's release, as its event would have it. GitHub answers 404 for a draft.
func (c *Client) Release(ctx context.Context, tag string) (release runner.Release, err error) {
	err = c.do(ctx, http.MethodGet, "releases/tags/"+url.PathEscape(tag), nil, &release)
	return release, err
}
