package bluesky

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky/atproto"
)

// A handle is a domain name. Any other mention was meant for another platform.
var handleShape = regexp.MustCompile(`^@([a-zA-Z0-9][a-zA-Z0-9-]*\.)+[a-zA-Z][a-zA-Z0-9-]*$`)

// coverOf returns where the card's picture can be had.
func coverOf(p post.Post) post.Picture {
	if !hasCard(p) {
		return post.Picture{}
	}
	return platform.CoverOf(p)
}

// Stage looks up the people that p mentions and the records that it refers to, and uploads its pictures.
func (c *client) Stage(ctx context.Context, p post.Post, _ platform.Cache) (post.Post, []string, error) {
	notes, err := c.resolveMentions(ctx, p.Body)
	if err == nil {
		_, err = c.replyTo(ctx, p.Reply)
	}
	if err == nil {
		_, err = c.attach(ctx, p.Pictures)
	}
	if err != nil {
		return p, nil, err
	}
	switch err := c.describe(ctx, p); {
	case platform.Transient(err):
		return p, nil, err
	case err != nil:
		notes = append(notes, fmt.Sprintf("the Bluesky card does not refer to the article's record: %v", err))
	}
	from := coverOf(p)
	if from == (post.Picture{}) || c.thumbnails[from] != nil {
		return p, notes, nil
	}
	switch thumb, err := c.UploadCover(ctx, from); {
	case err == nil:
		c.thumbnails[from] = thumb
	case platform.HasClass(err, platform.Expired):
		return p, nil, err
	default:
		notes = append(notes, fmt.Sprintf("the Bluesky card has no picture: %v", err))
	}
	return p, notes, nil
}

func (c *client) resolveMentions(ctx context.Context, text string) (notes []string, err error) {
	for _, span := range richtext.Scan(text) {
		if !handleShape.MatchString(span.Text) || c.mentions[span.Text] != "" {
			continue
		}
		var found struct{ DID string }
		err := c.Do(ctx, c.Query("identity.resolveHandle", url.Values{"handle": {strings.ToLower(span.Text[1:])}}), &found)
		if atproto.Refused(err, "HandleNotFound", "InvalidRequest") {
			notes = append(notes, fmt.Sprintf("Bluesky knows no %s, so that stays plain text", span.Text))
		} else if err != nil {
			return nil, err
		}
		c.mentions[span.Text] = found.DID
	}
	return notes, nil
}
