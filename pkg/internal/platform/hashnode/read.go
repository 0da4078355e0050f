package hashnode

import (
	"context"
	"fmt"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// wholePost selects all that an update would replace, less the description, which not every version of the API shows.
const wholePost = postKeys + bodyField + detailFields

func (c *client) Read(ctx context.Context, r platform.Remote) (*post.Post, error) {
	c.listings++ // A query that Hashnode has never seen has no cached answer.
	var data result
	err := c.call(ctx, operation{
		Query:     fmt.Sprintf(`query Post_%d_%d($id: ID!) { post(id: $id) { %s } }`, c.Clock.Now().UnixMilli(), c.listings, wholePost),
		Variables: map[string]string{"id": r.ID},
		mayMiss:   true,
	}, &data)
	if err != nil || data.Post == nil {
		return nil, err
	}
	return new(data.Post.existing().Post), nil
}
