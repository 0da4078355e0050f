package ghost

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"reflect"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A content has every field that we manage, as null if it is empty.
type content struct {
	Title        string    `json:"title"`
	HTML         string    `json:"html"`
	Tags         []tagName `json:"tags"`
	CanonicalURL *string   `json:"canonical_url"`
	Excerpt      *string   `json:"custom_excerpt"`
	Cover        *string   `json:"feature_image"`
	CoverAlt     *string   `json:"feature_image_alt"`
}

type tagName struct {
	Name string `json:"name"`
}

// contentOf returns p as it replaces old, which keeps its internal tags, and an alt text that only it has.
func contentOf(p post.Post, old entry) *content {
	tags := []tagName{}
	for _, name := range p.Tags {
		tags = append(tags, tagName{name})
	}
	for _, tag := range old.Tags {
		if tag.isInternal() {
			tags = append(tags, tagName{tag.Name})
		}
	}
	if p.Cover == old.Cover {
		p.CoverAlt = cmp.Or(p.CoverAlt, old.CoverAlt)
	}
	// Ghost takes an empty body for no change.
	return &content{p.Title, cmp.Or(p.Body, "<p></p>"), tags, platform.OrNull(p.CanonicalURL), platform.OrNull(p.Description), platform.OrNull(p.Cover), platform.OrNull(p.CoverAlt)}
}

// A change leaves alone whatever it does not name.
type change struct {
	*content
	Slug   string  `json:"slug,omitempty"`
	Status string  `json:"status,omitempty"`
	Head   *string `json:"codeinjection_head,omitempty"`
	// UpdatedAt makes Ghost refuse a request that arrives after someone else's.
	UpdatedAt  string `json:"updated_at,omitempty"`
	newsletter string
}

func (c *client) send(ctx context.Context, method, path string, effect platform.Effect, ch change) (entry, error) {
	query := url.Values{"source": {"html"}, "formats": {"html"}} // Without a source, the body is dropped in silence.
	if ch.newsletter != "" {
		query.Set("newsletter", ch.newsletter)
	}
	r := c.get(path, query).WithJSON(map[string][]change{"posts": {ch}})
	r.Method, r.Effect = method, effect
	return c.one(ctx, r)
}

// put changes a post, unless it is no longer as old shows it.
func (c *client) put(ctx context.Context, old entry, ch change) (entry, error) {
	ch.UpdatedAt = old.UpdatedAt
	e, err := c.send(ctx, http.MethodPut, "posts/"+old.ID+"/", platform.Idempotent, ch)
	if err == nil && ch.content != nil {
		c.KeepSaved(new(e.post()))
	}
	return e, err
}

func (c *client) Prepare(ctx context.Context, p post.Post, attempt string) (platform.Handle, error) {
	ch := change{content: contentOf(p, entry{}), Slug: p.Slug, Status: "draft", Head: new(platform.Marker(attempt))}
	e, err := c.send(ctx, http.MethodPost, "posts/", platform.Once, ch)
	if err != nil {
		return nil, err
	}
	return e.handle(), nil
}

// changeDraft puts p in the handle's draft, and publishes that if asked. It leaves alone a
// post that is out. Anything else that its author has done to it is for Find to report.
func (c *client) changeDraft(ctx context.Context, h platform.Handle, p post.Post, publish bool) (entry, error) {
	d := draftOf(h)
	e, err := c.fetch(ctx, d.ID)
	if err == nil && !e.isOut() {
		if obstacle := e.obstacle(d); obstacle != "" && (publish || e.Status != "draft") {
			return e, platform.Errorf(platform.Unknown, "%s", obstacle)
		}
		ch := change{content: contentOf(p, e)}
		if d.Marked {
			ch.Slug = p.Slug
		}
		if publish {
			ch.Status = "published"
		}
		if publish && e.attempt() != "" { // Someone else's draft is not ours to mail.
			ch.Head = new(platform.WithoutMarker(e.Head))
			// A date in the past may be that of an earlier publication.
			if p.Mail && (e.PublishedAt.IsZero() || e.PublishedAt.After(c.Clock.Now())) {
				ch.newsletter = c.newsletter
			}
		}
		e, err = c.put(ctx, e, ch)
	}
	if errors.Is(err, errNotFound) {
		return e, platform.Errorf(platform.Unknown, deletedDraft)
	}
	return e, err
}

func (c *client) Redraft(ctx context.Context, h platform.Handle, p post.Post) (platform.Handle, error) {
	if e, err := c.changeDraft(ctx, h, p, false); err != nil {
		return nil, err
	} else if e.isOut() {
		return nil, platform.Errorf(platform.Unknown, "the draft has been published on Ghost")
	}
	return h, nil
}

func (c *client) Publish(ctx context.Context, h platform.Handle, p post.Post) (platform.Remote, error) {
	e, err := c.changeDraft(ctx, h, p, true)
	if errors.Is(err, errMail) { // Ghost checks that it can mail before it saves, but says so with a 500.
		if now, unread := c.fetch(ctx, draftOf(h).ID); unread == nil && now.Status == "draft" {
			err = platform.Errorf(platform.Dead, "%v", err).WithFix("Check that the newsletter %s exists, and that Ghost can send mail.", c.newsletter)
		}
	} else if err == nil && !e.isOut() {
		err = platform.Errorf(platform.Unknown, "Ghost took the request, but the post's status is %q", e.Status)
	}
	if err != nil {
		return platform.Remote{}, err
	}
	return e.remote(), nil
}

// Update names neither slug nor status, so that a post keeps its address, and one that is hidden stays so.
func (c *client) Update(ctx context.Context, r platform.Remote, p post.Post) (platform.Remote, error) {
	e, err := c.fetch(ctx, r.ID)
	if err != nil {
		return platform.Remote{}, deleted(err)
	} else if c.read.ID == e.ID && !reflect.DeepEqual(c.read.post(), e.post()) {
		return platform.Remote{}, platform.Errorf(platform.Down, "the post is being edited on Ghost").ForOneJob()
	}
	if e, err = c.put(ctx, e, change{content: contentOf(p, e)}); !errors.Is(err, errCollision) {
		c.read = entry{}
	}
	return platform.Remote{ID: r.ID, URL: cmp.Or(e.remote().URL, r.URL)}, deleted(err)
}

func (c *client) Remove(ctx context.Context, r platform.Remote) error {
	e, err := c.fetch(ctx, r.ID)
	if err == nil && e.Status != "draft" {
		_, err = c.put(ctx, e, change{Status: "draft"})
	}
	if errors.Is(err, errNotFound) {
		return nil
	}
	return err
}

func (c *client) Restore(ctx context.Context, r platform.Remote) (platform.Remote, error) {
	e, err := c.fetch(ctx, r.ID)
	switch {
	case err != nil || e.isOut():
	case e.Status != "draft", e.Newsletter != nil && !e.wasMailed(): // Ghost tries a failed mail again.
		err = platform.Errorf(platform.Invalid, "the post is scheduled on Ghost, or has mail that is yet to go, which restoring it would send").
			WithFix("Publish it there, and `retry` this job.")
	default:
		e, err = c.put(ctx, e, change{Status: "published"})
	}
	return e.remote(), deleted(err)
}

func deleted(err error) error {
	if errors.Is(err, errNotFound) {
		return platform.Errorf(platform.Invalid, "the post was deleted from Ghost").WithFix(platform.DeletedFix)
	}
	return err
}
