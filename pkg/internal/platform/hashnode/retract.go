package hashnode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// Remove delists, since nothing undoes removePost.
func (c *client) Remove(ctx context.Context, r platform.Remote) error {
	if _, err := c.setDelisted(ctx, r, true); !errors.Is(err, errPostGone) {
		return err
	}
	return nil
}

func (c *client) Restore(ctx context.Context, r platform.Remote) (platform.Remote, error) {
	return c.setDelisted(ctx, r, false)
}

func (c *client) setDelisted(ctx context.Context, r platform.Remote, delisted bool) (platform.Remote, error) {
	in := struct {
		ID       string `json:"id"`
		Delisted bool   `json:"isDelisted"`
	}{r.ID, delisted}
	made, err := c.mutate(ctx, operation{effect: platform.Idempotent, gone: postGone}, "updatePost", in, "post { id url preferences { isDelisted } }")
	switch now := made.Post.Preferences.IsDelisted; {
	case now == nil:
		return platform.Remote{}, cmp.Or[error](err, platform.Idempotent.Failure("Hashnode did not say whether the post is delisted"))
	case *now != delisted:
		verb := map[bool]string{true: "delist", false: "relist"}[delisted]
		return platform.Remote{}, platform.Errorf(platform.Invalid, "Hashnode took the request, but did not %s the post", verb).
			WithFix("You can %s it in the post's settings there.", verb)
	}
	return platform.Remote{ID: r.ID, URL: cmp.Or(made.Post.URL, r.URL)}, nil
}

// Seek asks for each post's slug, at which a delisted post still answers.
func (c *client) Seek(ctx context.Context, posts []post.Post) ([]platform.Existing, error) {
	var found []platform.Existing
	for batch := range slices.Chunk(posts, pageSize) {
		var parameters, fields strings.Builder
		variables := map[string]string{"id": c.publicationID}
		for i, p := range batch {
			variables[fmt.Sprint("s", i)] = slugOf(p)
			fmt.Fprintf(&parameters, ", $s%d: String!", i)
			fmt.Fprintf(&fields, " s%d: post(slug: $s%[1]d) { %s }", i, wholePost)
		}
		c.listings++ // A query that Hashnode has never seen has no cached answer.
		query := fmt.Sprintf(`query Slugs_%d_%d($id: ObjectId!%s) { publication(id: $id) {%s } }`, c.Clock.Now().UnixMilli(), c.listings, &parameters, &fields)
		var data struct{ Publication map[string]*entry }
		if err := c.call(ctx, operation{Query: query, Variables: variables, mayMiss: true}, &data); err != nil {
			return nil, err
		}
		if data.Publication == nil {
			return nil, platform.Harmless.Failure("Hashnode answered without the publication's posts")
		}
		for i := range batch {
			if e := data.Publication[fmt.Sprint("s", i)]; e != nil {
				found = append(found, e.existing())
			}
		}
	}
	return found, nil
}
