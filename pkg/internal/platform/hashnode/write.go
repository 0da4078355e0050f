package hashnode

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// content is what posts and drafts spell alike. Every field that we manage is
// always sent, as null if it is empty.
type content struct {
	Title        string  `json:"title"`
	Subtitle     *string `json:"subtitle"`
	Markdown     string  `json:"contentMarkdown"`
	CanonicalURL *string `json:"originalArticleURL"`
	Tags         []tag   `json:"tags"`
	SeriesID     *string `json:"seriesId"`
}

type draftInput struct {
	PublicationID string `json:"publicationId,omitempty"`
	DraftID       string `json:"draftId,omitempty"`
	content
	Slug  string `json:"slug,omitempty"`
	Cover struct {
		URL *string `json:"coverImageURL"`
	} `json:"coverImageOptions"`
	Meta struct {
		Description *string `json:"description"`
	} `json:"metaTags"`
	Settings struct {
		SlugOverridden bool `json:"slugOverridden"`
	} `json:"settings"`
}

// postInput has no slug: a post keeps the address that people already link to.
// Nor has it isDelisted, so that an edit brings back no post that was hidden.
type postInput struct {
	ID string `json:"id"`
	content
	Cover       *string `json:"coverImage"`
	Description *string `json:"metaDescription"`
}

func (c *client) contentOf(p post.Post) content {
	tags := []tag{}
	for _, t := range tagsOf(p) {
		tags = append(tags, cmp.Or(c.tags[t.Slug], tag{Slug: t.Slug}))
	}
	return content{
		Title:        p.Title,
		Subtitle:     platform.OrNull(p.Subtitle),
		Markdown:     p.Body,
		CanonicalURL: platform.OrNull(p.CanonicalURL),
		Tags:         tags,
		SeriesID:     platform.OrNull(c.series[p.Series]),
	}
}

func (c *client) draftInputOf(p post.Post) draftInput {
	in := draftInput{content: c.contentOf(p), Slug: slugOf(p)}
	in.Cover.URL = platform.OrNull(p.Cover)
	in.Meta.Description = platform.OrNull(p.Description)
	in.Settings.SlugOverridden = in.Slug != ""
	return in
}

func (in draftInput) fingerprint() string {
	in.PublicationID, in.DraftID = "", ""
	sum := sha256.Sum256(platform.JSON(in))
	return hex.EncodeToString(sum[:8])
}

// A draft is what a handle holds.
type draft struct {
	ID   string `json:"id"`
	Slug string `json:"slug,omitempty"`
	// Holds is the fingerprint of the draft's content; empty if that is not known.
	Holds string `json:"holds,omitempty"`
}

func (d draft) handle() platform.Handle { return platform.JSON(d) }

func (c *client) DraftID(h platform.Handle) string {
	d, _ := draftOf(h) // No draft has an empty id.
	return d.ID
}

func draftOf(h platform.Handle) (d draft, err error) {
	if json.Unmarshal(h, &d) != nil || d.ID == "" {
		return draft{}, platform.Errorf(platform.Invalid, "the ledger's record of the Hashnode draft holds no id")
	}
	return d, nil
}

func (c *client) Prepare(ctx context.Context, p post.Post, _ string) (platform.Handle, error) {
	in := c.draftInputOf(p)
	in.PublicationID = c.publicationID
	return c.saveDraft(ctx, operation{effect: platform.Once}, "createDraft", in)
}

func (c *client) Redraft(ctx context.Context, h platform.Handle, p post.Post) (platform.Handle, error) {
	d, err := draftOf(h)
	if err != nil {
		return nil, err
	}
	in := c.draftInputOf(p)
	in.DraftID = d.ID
	updated, err := c.saveDraft(ctx, operation{effect: platform.Idempotent, gone: draftGone}, "updateDraft", in)
	if platform.HasClass(err, platform.Unknown) { // The draft may now hold either text.
		d.Holds = ""
		return nil, platform.AsError(err).WithHandle(d.handle())
	}
	return updated, err
}

func (c *client) Publish(ctx context.Context, h platform.Handle, p post.Post) (platform.Remote, error) {
	d, err := draftOf(h)
	if err != nil {
		return platform.Remote{}, err
	}
	if d.ID != c.lastSaved.ID { // Its author has had time to publish, schedule or delete it.
		if obstacle, err := c.obstacle(ctx, d); err != nil {
			return platform.Remote{}, err
		} else if obstacle != "" {
			return platform.Remote{}, platform.Errorf(platform.Unknown, "the draft is no longer among the open ones on Hashnode, and may be published without us")
		}
	}
	var updated platform.Handle
	// A run that died may have saved other text without recording it.
	if d != c.lastSaved || d.Holds != c.draftInputOf(p).fingerprint() {
		if updated, err = c.Redraft(ctx, h, p); err != nil {
			return platform.Remote{}, err
		}
		d = c.lastSaved
	}
	op := operation{effect: platform.Once, gone: draftGone}
	made, err := c.write(ctx, op, "publishDraft", map[string]string{"draftId": d.ID}, "post { "+wholePost+" }")
	if err != nil {
		return platform.Remote{}, platform.AsError(err).WithHandle(updated)
	}
	return platform.Remote{ID: made.Post.ID, URL: made.Post.URL}, nil
}

func (c *client) Update(ctx context.Context, r platform.Remote, p post.Post) (platform.Remote, error) {
	in := postInput{ID: r.ID, content: c.contentOf(p), Cover: platform.OrNull(p.Cover), Description: platform.OrNull(p.Description)}
	op := operation{effect: platform.Idempotent, gone: postGone}
	made, err := c.write(ctx, op, "updatePost", in, "post { "+wholePost+" }")
	if err != nil {
		return platform.Remote{}, err
	}
	return platform.Remote{ID: made.Post.ID, URL: cmp.Or(made.Post.URL, r.URL)}, nil
}

func draftGone(reason string) *platform.Error {
	return platform.Errorf(platform.Unknown, "Hashnode no longer has the draft, which may have been published (%s)", reason)
}

var errPostGone = errors.New("the post was removed")

func postGone(reason string) *platform.Error {
	return platform.Errorf(platform.Invalid, "the post was removed from Hashnode (%s)", reason).WithFix(platform.DeletedFix).WithCause(errPostGone)
}

func (c *client) saveDraft(ctx context.Context, op operation, name string, in draftInput) (platform.Handle, error) {
	made, err := c.write(ctx, op, name, in, "draft { id slug }")
	c.lastSaved = draft{ID: made.Draft.ID, Slug: cmp.Or(made.Draft.Slug, in.Slug), Holds: in.fingerprint()}
	if err != nil {
		return nil, err
	}
	return c.lastSaved.handle(), nil
}

// write sends a mutation of a post or a draft. An answer with the id is a
// success, whatever errors come with it.
func (c *client) write(ctx context.Context, op operation, name string, input any, selection string) (payload, error) {
	made, err := c.mutate(ctx, op, name, input, selection)
	if c.KeepSaved(nil); made.Post.ID != "" && err == nil {
		c.KeepSaved(new(made.Post.existing().Post))
	}
	if made.Post.ID != "" || made.Draft.ID != "" {
		return made, nil
	}
	return payload{}, cmp.Or[error](err, op.effect.Failure("Hashnode answered %s without an id", name))
}
