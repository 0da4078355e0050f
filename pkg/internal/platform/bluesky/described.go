package bluesky

import (
	"context"
	"errors"
	"fmt"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky/atproto"
)

// describe reads the records that p's card is to refer to: the article's document and its
// publication, as they now are. The app ignores any that are not those of the card's own link.
func (c *client) describe(ctx context.Context, p post.Post) error {
	delete(c.described, p.Record)
	at, ours := c.Own(atproto.Documents, p.Record)
	if !ours || !hasCard(p) {
		return nil
	}
	document, err := c.Get(ctx, at)
	if err != nil {
		return err
	}
	if at, ours = c.Own(atproto.Publications, document.Place().Site); !ours {
		return errors.New("it belongs to none of the account's publications")
	}
	publication, err := c.Get(ctx, at)
	if err != nil {
		return err
	}
	if page := document.Place().Under(publication.Place().URL); !atproto.SamePage(page, p.Link) {
		return fmt.Errorf("that describes %s, and the card leads elsewhere", page)
	}
	c.described[p.Record] = []atproto.Ref{document.Ref, publication.Ref}
	return nil
}
