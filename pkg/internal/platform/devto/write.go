package devto

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

func (c *client) Prepare(ctx context.Context, p post.Post, attempt string) (platform.Handle, error) {
	if err := c.awaitTitle(p.Title); err != nil {
		return nil, err
	}
	f := c.draftFields(p)
	f.Body += "\n\n" + platform.Marker(attempt)
	f.Published, f.AIDisclosure = new(false), cmp.Or(f.AIDisclosure, "not_disclosed") // A new article must have one.
	s, err := c.write(ctx, platform.Post("/articles", platform.Once), f, c.writes, c.creates)
	if err != nil {
		return nil, err
	}
	c.titles[p.Title] = c.Clock.Now()
	return c.checkDraft(s, p)
}

func (c *client) Redraft(ctx context.Context, h platform.Handle, p post.Post) (platform.Handle, error) {
	d, err := draftOf(h)
	if err != nil {
		return nil, err
	}
	current, err := c.lookUp(ctx, d.ID)
	if err != nil {
		return nil, err
	}
	if current != nil && current.Published {
		return nil, platform.Errorf(platform.Invalid, "the draft was published by hand on %s, so it was left as it is", c.site.Host).
			WithFix("Mark the file as no longer a draft, and its edits will follow.")
	}
	s, err := c.put(ctx, d.ID, c.draftFields(p))
	if err != nil {
		return nil, err
	}
	return c.checkDraft(s, p)
}

// Publish first saves content that has not been seen to render to the draft,
// where a failure shows to nobody.
func (c *client) Publish(ctx context.Context, h platform.Handle, p post.Post) (platform.Remote, error) {
	d, err := draftOf(h)
	if err != nil {
		return platform.Remote{}, err
	}
	f := c.draftFields(p)
	if d.Checked != c.fingerprint(p) {
		s, err := c.edit(ctx, d.ID, f)
		if s.public() { // By hand, or by an earlier attempt.
			return remote(s.ID, s.URL), err
		}
		if err != nil {
			return platform.Remote{}, noteRefusal(err, d, p)
		}
		if _, err := c.checkDraft(s, p); err != nil {
			return platform.Remote{}, err
		}
	}
	f.Published = new(true)
	s, err := c.put(ctx, d.ID, f)
	if err != nil {
		return platform.Remote{}, noteRefusal(err, d, p)
	}
	if !s.public() {
		return platform.Remote{}, platform.Errorf(platform.Unknown, "%s saved the article but does not show it as published", c.site.Host)
	}
	if message := s.liquidError(p.Body); message != "" {
		return remote(s.ID, s.URL), c.unrenderable(message)
	}
	return remote(s.ID, s.URL), nil
}

// noteRefusal keeps in the handle, for Find, whether err is the refusal of the
// canonical URL.
func noteRefusal(err error, d draft, p post.Post) error {
	e := platform.AsError(err)
	refused := ""
	if strings.Contains(e.Message, canonicalTaken) {
		refused = p.CanonicalURL
	}
	if refused != d.Refused && !e.Spent {
		d.Refused = refused
		e.Handle = d.handle()
	}
	return e
}

// Update changes neither the article's organization, which is part of its
// address, nor whether it is published.
func (c *client) Update(ctx context.Context, r platform.Remote, p post.Post) (platform.Remote, error) {
	id, err := idOf(r)
	if err != nil {
		return platform.Remote{}, err
	}
	s, err := c.edit(ctx, id, fieldsOf(p))
	if err != nil {
		e := platform.AsError(err)
		switch {
		case e.Spent:
			e.Spent, e.Fix = false, platform.DeletedFix
		case mentionsAny(e.Message, canonicalTaken, bodyTaken):
			e.Class = platform.Invalid // An article cannot clash with its own earlier edit.
			e.Fix = "Change this article, or the one on the site that it clashes with."
		}
		return platform.Remote{}, e
	}
	if now := remote(s.ID, s.URL); s.public() && now.URL != "" {
		return now, nil
	}
	return r, nil
}

// edit saves f to an article that may be public. Forem cannot try a body out,
// so one that fails to render there is replaced at once by the body before it.
// The article is returned whenever it was saved.
func (c *client) edit(ctx context.Context, id int64, f fields) (saved, error) {
	var before *listed
	if strings.Contains(f.Body, "{%") {
		var err error
		if before, err = c.lookUp(ctx, id); err != nil {
			return saved{}, err
		}
	}
	s, err := c.put(ctx, id, f)
	message := s.liquidError(f.Body)
	if message == "" || !s.public() {
		return s, err
	}
	failure := c.unrenderable(message)
	if before != nil && before.Body != f.Body {
		f.Body = frontMatter.ReplaceAllString(before.Body, "")
		if _, err := c.put(ctx, id, f); err == nil {
			failure.Message += "; the earlier text was put back"
			return s, failure
		}
	}
	failure.Message += "; readers see this error in place of the text"
	return s, failure
}

// checkDraft returns the handle of a draft that has just been saved with p. If the
// draft is not fit to publish, the handle is in the error.
func (c *client) checkDraft(s saved, p post.Post) (platform.Handle, error) {
	var err *platform.Error
	switch message := s.liquidError(p.Body); {
	case message != "":
		err = c.unrenderable(message)
	case c.organizationID != 0 && s.Organization == nil:
		err = platform.Errorf(platform.Dead, "%s ignored the organization %s, so the article stays a draft", c.site.Host, c.organization).
			WithFix("Have the owner of %s join that organization, or correct the account's organization.", c.SecretName)
	default:
		return draft{ID: s.ID, Checked: c.fingerprint(p)}.handle(), nil
	}
	return nil, err.WithHandle(draft{ID: s.ID}.handle())
}

func (c *client) unrenderable(message string) *platform.Error {
	return platform.Errorf(platform.Invalid, "%s cannot render the article: %s", c.site.Host, message).
		WithFix("Correct that Liquid tag, or put it in backticks.")
}

// fingerprint covers all that checkDraft judges.
func (c *client) fingerprint(p post.Post) string {
	if c.organizationID == 0 {
		return p.Fingerprint()
	}
	return fmt.Sprintf("%s/%d", p.Fingerprint(), c.organizationID)
}

func (c *client) draftFields(p post.Post) fields {
	f := fieldsOf(p)
	f.OrganizationID = c.organizationID
	return f
}

func (c *client) put(ctx context.Context, id int64, f any) (saved, error) {
	delete(c.recent.posts, id)
	return c.write(ctx, platform.Request{Method: http.MethodPut, URL: fmt.Sprint("/articles/", id), Effect: platform.Idempotent}, f, c.writes)
}

func (c *client) write(ctx context.Context, r platform.Request, f any, limits ...*limit) (saved, error) {
	var s saved
	c.KeepSaved(nil)
	status, err := c.call(ctx, r.WithJSON(struct {
		Article any `json:"article"`
	}{f}), &s, limits...)
	if err != nil {
		return saved{}, err
	}
	if s.ID == 0 {
		return saved{}, r.Effect.Failure("%s answered %d without the article's id", c.site.Host, status)
	}
	c.KeepSaved(s.post(s.Tags))
	return s, nil
}
