package devto

import (
	"context"
	"regexp"
	"strconv"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// A flip publishes or unpublishes, and changes nothing else. Forem keeps each
// field that is left out, except the tags.
type flip struct {
	Published bool     `json:"published"`
	Tags      []string `json:"tags"`
	Body      string   `json:"body_markdown,omitempty"`
}

func (c *client) Remove(ctx context.Context, r platform.Remote) error {
	_, err := c.setPublic(ctx, r, false)
	return err
}

func (c *client) Restore(ctx context.Context, r platform.Remote) (platform.Remote, error) {
	a, err := c.setPublic(ctx, r, true)
	switch {
	case err != nil:
		return platform.Remote{}, err
	case a == nil:
		return platform.Remote{}, platform.Errorf(platform.Invalid, "the article was deleted on %s, or moved to another community", c.site.Host).
			WithFix("If it is still in your dashboard, publish it there. It will not be posted again.")
	}
	return remote(a.ID, a.URL), nil
}

// setPublic returns nil for an article that is neither in the account's list nor in public view.
func (c *client) setPublic(ctx context.Context, r platform.Remote, public bool) (*shown, error) {
	id, err := idOf(r)
	if err != nil {
		return nil, err
	}
	f := flip{Published: public}
	switch a, err := c.lookUp(ctx, id); {
	case err != nil:
		return nil, err
	case a != nil && a.Published == public:
		return &a.shown, nil
	case a != nil:
		f.Tags = append([]string{}, a.Tags...)
	default:
		moved, err := c.readMoved(ctx, id)
		if moved == nil {
			return nil, err
		}
		f.Tags = append([]string{}, moved.Tags...)
	}

	s, err := c.putFlip(ctx, id, f)
	if err == nil && s.public() != public {
		// Front matter has overruled us. The answer has it as it stands, which a cached read may not.
		if f.Body = withPublished(s.Body, public); f.Body != s.Body {
			s, err = c.putFlip(ctx, id, f)
		}
	}
	verb := map[bool]string{true: "publish", false: "unpublish"}[public]
	if err == nil && s.public() != public {
		err = platform.Errorf(platform.Invalid, "%s took the request, but did not %s the article", c.site.Host, verb)
	}
	if err == nil {
		return &s.shown, nil
	}
	e := platform.AsError(err)
	if e.Spent {
		return nil, nil
	}
	if e.Class == platform.Invalid || mentionsAny(e.Message, canonicalTaken, bodyTaken) {
		e.Class, e.Fix = platform.Invalid, "You can "+verb+" it in your dashboard there."
	}
	return nil, e
}

// putFlip leaves nothing for Saved, which would pass off the author's edits as ours.
func (c *client) putFlip(ctx context.Context, id int64, f flip) (saved, error) {
	s, err := c.put(ctx, id, f)
	c.KeepSaved(nil)
	return s, err
}

var publishedKey = regexp.MustCompile(`(?m)^([ \t]*["']?published["']?[ \t]*:[ \t]*)[^\s#]+`)

// withPublished sets that key in the body's front matter, if it is there.
func withPublished(body string, public bool) string {
	front := frontMatter.FindString(body)
	return publishedKey.ReplaceAllString(front, "${1}"+strconv.FormatBool(public)) + body[len(front):]
}
