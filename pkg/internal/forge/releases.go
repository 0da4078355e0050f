package forge

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/org/omni-publish/pkg/internal/forge/runner"
)

// Release returns a tag's release, as its event would have it. GitHub answers 404 for a draft.
func (c *Client) Release(ctx context.Context, tag string) (release runner.Release, err error) {
	// Not GetReleaseByTag, which does not escape the tag.
	req, err := c.api.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/%s/releases/tags/%s", c.owner, c.name, url.PathEscape(tag)), nil)
	if err == nil {
		_, err = c.api.Do(ctx, req, &release)
	}
	return release, tidy(err)
}
