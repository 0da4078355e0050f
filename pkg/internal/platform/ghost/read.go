package ghost

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// An entry is a post or a draft as Ghost shows it.
type entry struct {
	ID, Status, Title, Slug, HTML string
	// URL lets anyone read a draft, so it leaves this package only by remote.
	URL          string
	Tags         []named
	CanonicalURL string    `json:"canonical_url"`
	Excerpt      string    `json:"custom_excerpt"`
	Cover        string    `json:"feature_image"`
	CoverAlt     string    `json:"feature_image_alt"`
	Head         string    `json:"codeinjection_head"`
	UpdatedAt    string    `json:"updated_at"`
	PublishedAt  time.Time `json:"published_at"`
	EmailOnly    bool      `json:"email_only"`
	Newsletter   *named
	Email        *struct{ Status string }
}

func (e entry) id() string { return e.ID }

// isOut counts a post that was only mailed, since its readers have it.
func (e entry) isOut() bool { return e.Status == "published" || e.Status == "sent" }

func (e entry) wasMailed() bool { return e.Email != nil && e.Email.Status != "failed" }

func (e entry) remote() platform.Remote {
	if !e.isOut() {
		return platform.Remote{ID: e.ID}
	}
	return platform.Remote{ID: e.ID, URL: e.URL}
}

// attempt is in the head of a draft of ours, from its making until we publish it.
func (e entry) attempt() string { return platform.AttemptIn(e.Head) }

func (e entry) post() post.Post {
	p := post.Post{Title: e.Title, Description: e.Excerpt, Body: e.HTML, Slug: e.Slug, CanonicalURL: e.CanonicalURL, Cover: e.Cover, CoverAlt: e.CoverAlt}
	for _, tag := range e.Tags {
		if !tag.isInternal() {
			p.Tags = append(p.Tags, tag.Name)
		}
	}
	return p
}

// A draft is what a handle holds. Marked reports that it had our marker.
type draft struct {
	ID     string `json:"id"`
	Marked bool   `json:"marked,omitzero"`
}

func (e entry) handle() platform.Handle { return platform.JSON(draft{e.ID, e.attempt() != ""}) }

func draftOf(h platform.Handle) (d draft) {
	_ = json.Unmarshal(h, &d) // No post has an empty id.
	return d
}

func (c *client) DraftID(h platform.Handle) string { return draftOf(h).ID }

// postID matches an id that is safe in a path. One may come from an author's file.
var postID = regexp.MustCompile(`^\w+$`)

// fetch returns a post. The error for one that was deleted has the cause errNotFound.
func (c *client) fetch(ctx context.Context, id string) (entry, error) {
	if !postID.MatchString(id) {
		return entry{}, platform.Errorf(platform.Invalid, "%q is not the id of a post on Ghost", id)
	}
	return c.one(ctx, c.get("posts/"+id+"/", url.Values{"formats": {"html"}}))
}

func (c *client) search(ctx context.Context, query url.Values) ([]entry, error) {
	query.Set("formats", "html")
	return browse(ctx, c, "posts/", query, func(a answer) []entry { return a.Posts })
}

func (c *client) Export(ctx context.Context) ([]platform.Existing, error) {
	entries, err := c.search(ctx, url.Values{})
	var all []platform.Existing
	for _, e := range entries {
		existing := platform.Existing{Remote: e.remote(), Post: e.post(), Published: e.PublishedAt}
		if !e.isOut() {
			existing.Draft, existing.Attempt, existing.Published = e.handle(), e.attempt(), time.Time{}
		}
		all = append(all, existing)
	}
	return all, err
}

func (c *client) List(ctx context.Context, _ time.Time) ([]platform.Existing, error) {
	return platform.WithoutBodies(c.Export(ctx))
}

func (c *client) Read(ctx context.Context, r platform.Remote) (_ *post.Post, err error) {
	if c.read, err = c.fetch(ctx, r.ID); errors.Is(err, errNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return new(c.read.post()), nil
}

func (c *client) Find(ctx context.Context, a platform.Attempt) (platform.Finding, error) {
	if a.Handle == nil {
		all, err := c.search(ctx, url.Values{"filter": {"codeinjection_head:~'" + a.ID + "'"}})
		if err != nil {
			return platform.Finding{}, err
		}
		return platform.FindMarked(a, all, func(e entry) platform.Draft { return e.asDraft(draft{}) }), nil
	}
	d := draftOf(a.Handle)
	e, err := c.fetch(ctx, d.ID)
	if errors.Is(err, errNotFound) {
		return platform.Draft{Obstacle: deletedDraft}.Finding(a), nil
	}
	return e.asDraft(d).Finding(a), err
}

func (e entry) asDraft(d draft) platform.Draft {
	return platform.Draft{Remote: e.remote(), Handle: e.handle(), Attempt: e.attempt(), Public: e.isOut(), Obstacle: e.obstacle(d)}
}

const deletedDraft = "The draft was deleted from Ghost, and may have been published or mailed before that."

// obstacle says why a draft is not ours to publish, if it is not.
func (e entry) obstacle(d draft) string {
	const byHand = " Publish it there, and it will be recorded."
	switch {
	case e.Status == "scheduled":
		return "The draft is scheduled for " + e.PublishedAt.UTC().Format(time.DateTime) + " UTC on Ghost, and is recorded once it is out. To have it published now, unschedule it there."
	case e.Status != "draft":
		return fmt.Sprintf("The draft's status on Ghost is %q.", e.Status)
	case e.EmailOnly:
		return "The draft is set to go by email only on Ghost." + byHand
	case e.Newsletter != nil:
		return "The draft has a newsletter on Ghost, so publishing it could send mail." + byHand
	case d.Marked && e.attempt() == "" && !e.PublishedAt.IsZero():
		return "The post was published, and then unpublished on Ghost." + byHand
	}
	return ""
}
