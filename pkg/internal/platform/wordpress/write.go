package wordpress

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A change is the body of a write. What it leaves out stays as it is.
type change struct {
	Status string `json:"status,omitempty"`
	Slug   string `json:"slug,omitempty"`
	*words
}

type words struct {
	Title   string `json:"title"`
	Content string `json:"content"`
	Excerpt string `json:"excerpt"`
	Tags    []int  `json:"tags"`
	// Cover is nil for one that could not be uploaded.
	Cover *int `json:"featured_media,omitempty"`
}

// escape makes HTML of a text. Themes run shortcodes even in titles.
var escape = strings.NewReplacer("&#", "&amp;&#35;", "&", "&amp;", "<", "&lt;", ">", "&gt;", "[", "&#91;").Replace

// wordsOf marks the body with the attempt, if there is one.
func (c *client) wordsOf(p post.Post, attempt string) *words {
	w := &words{Title: escape(p.Title), Content: p.Body, Excerpt: escape(p.Description), Tags: []int{}}
	if attempt != "" {
		w.Content += "\n\n" + platform.Marker(attempt)
	}
	for _, name := range p.Tags {
		if id := c.tagIDs[name]; id != 0 {
			w.Tags = append(w.Tags, id)
		}
	}
	if id := c.coverIDs[p.Cover]; id != 0 || p.Cover == "" {
		w.Cover = &id
	}
	return w
}

type handle struct {
	ID int `json:"id"`
}

func (e entry) handle() platform.Handle { return platform.JSON(handle{e.ID}) }

func (c *client) DraftID(h platform.Handle) string {
	var d handle
	_ = json.Unmarshal(h, &d) // No post has the id 0.
	return strconv.Itoa(d.ID)
}

// save changes the post with that id or, given none, creates one.
func (c *client) save(ctx context.Context, id int, ch change) (e entry, err error) {
	route, effect := "posts", platform.Once
	if id != 0 {
		route, effect = "posts/"+strconv.Itoa(id), platform.Idempotent
	}
	if _, err = c.call(ctx, platform.Post(route+"?"+editable().Encode(), effect).WithJSON(ch), &e); err == nil && (e.ID == 0 || e.Status == "") {
		err = effect.Failure("WordPress answered without the post")
	}
	return e, err
}

// keep notes what a write has left. If that cannot be read whole, what was sent will do in its place.
func (c *client) keep(ctx context.Context, e entry) {
	p, _ := c.show(ctx, e)
	c.KeepSaved(p)
}

func (c *client) Prepare(ctx context.Context, p post.Post, attempt string) (platform.Handle, error) {
	e, err := c.save(ctx, 0, change{draft, p.Slug, c.wordsOf(p, attempt)})
	if err != nil {
		return nil, err
	}
	return e.handle(), nil
}

func (c *client) Redraft(ctx context.Context, h platform.Handle, p post.Post) (platform.Handle, error) {
	e, err := c.get(ctx, c.DraftID(h))
	if err != nil {
		return nil, err
	} else if e.Status != draft {
		return nil, platform.Errorf(platform.Invalid, "the draft was left as it is: %s", e.state()).
			WithFix("Make it a draft again there. If it is published, mark the file as no longer a draft.")
	}
	_, err = c.save(ctx, e.ID, change{Slug: p.Slug, words: c.wordsOf(p, e.attempt())})
	return h, err
}

// Publish leaves the outcome to Find unless the post ends up public: a draft that is dated ahead is only scheduled.
func (c *client) Publish(ctx context.Context, h platform.Handle, p post.Post) (platform.Remote, error) {
	e, err := c.get(ctx, c.DraftID(h))
	if err == nil && e.Status == draft {
		c.publishing = e.ID
		e, err = c.save(ctx, e.ID, change{Status: published, words: c.wordsOf(p, "")})
	}
	switch {
	case err != nil:
		return platform.Remote{}, err
	case e.Status != published:
		return platform.Remote{}, platform.Errorf(platform.Unknown, "%s", e.state())
	case e.ID == c.publishing: // Otherwise its words may be someone else's.
		c.keep(ctx, e)
	}
	return e.remote(), nil
}

// Update sends neither the slug nor the status, so that it moves nothing and shows nothing that was hidden.
func (c *client) Update(ctx context.Context, r platform.Remote, p post.Post) (platform.Remote, error) {
	e, err := c.get(ctx, r.ID)
	if err != nil {
		return r, err
	} else if e.isDeleted() {
		return r, platform.Errorf(platform.Invalid, "%s", e.state()).WithFix(platform.DeletedFix)
	}
	if e, err = c.save(ctx, e.ID, change{words: c.wordsOf(p, "")}); err != nil {
		return r, err
	}
	c.keep(ctx, e)
	return platform.Remote{ID: r.ID, URL: cmp.Or(e.remote().URL, r.URL)}, nil
}

func (c *client) Remove(ctx context.Context, r platform.Remote) error {
	e, err := c.get(ctx, r.ID)
	if err != nil || e.Status != published && e.Status != scheduled {
		return err
	}
	if e, err = c.save(ctx, e.ID, change{Status: draft}); err == nil && e.Status != draft {
		return platform.Errorf(platform.Invalid, "%s, although it was to become a draft", e.state()).WithFix("Switch it to a draft there.")
	}
	return err
}

func (c *client) Restore(ctx context.Context, r platform.Remote) (platform.Remote, error) {
	e, err := c.get(ctx, r.ID)
	if err == nil && e.Status == draft {
		e, err = c.save(ctx, e.ID, change{Status: published})
	}
	if err == nil && e.Status != published {
		err = platform.Errorf(platform.Invalid, "%s", e.state()).WithFix("If it is still in your dashboard, publish it there. It will not be posted again.")
	}
	return e.remote(), err
}
