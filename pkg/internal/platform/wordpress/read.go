package wordpress

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// An entry is a post as the API shows it.
type entry struct {
	ID                           int
	Status, Slug, Link, Password string
	Date                         string `json:"date_gmt"`
	Title, Content, Excerpt      text
	Tags                         []int
	Cover                        int `json:"featured_media"`
}

// text is Raw only to someone who may edit the post.
type text struct{ Raw, Rendered string }

func (t text) html() string { return cmp.Or(t.Raw, t.Rendered) }

// The statuses of a post. WordPress keeps no trace of one that is erased.
const (
	published = "publish"
	draft     = "draft"
	scheduled = "future"
	private   = "private"
	trashed   = "trash"
	erased    = "erased"
)

func (e entry) isDeleted() bool { return e.Status == trashed || e.Status == erased }

// state says what someone has done with a post.
func (e entry) state() string {
	states := map[string]string{published: "is published", scheduled: "is scheduled for " + e.Date + " UTC", trashed: "is in the trash", erased: "was deleted"}
	return fmt.Sprintf("post %d %s on WordPress", e.ID, cmp.Or(states[e.Status], "is "+e.Status))
}

// remote has no address for a post that is not public, whose link is a preview.
func (e entry) remote() platform.Remote {
	if e.Status != published {
		e.Link = ""
	}
	return platform.Remote{ID: strconv.Itoa(e.ID), URL: e.Link}
}

func (e entry) attempt() string { return platform.AttemptIn(e.Content.Raw) }

// editable asks for posts as they are stored, and spares the site from rendering them.
func editable() url.Values {
	return url.Values{"context": {"edit"}, "_fields": {"id,status,slug,link,password,date_gmt,title.raw,content.raw,excerpt.raw,tags,featured_media"}}
}

func (c *client) get(ctx context.Context, id string) (e entry, err error) {
	number, err := strconv.Atoi(id)
	if err != nil {
		return e, platform.Errorf(platform.Invalid, "%q is not the id of a WordPress post", id)
	}
	_, err = c.call(ctx, platform.Get("posts/"+id, editable()), &e)
	switch code := refusalIn(err).Code; {
	case code == "rest_post_invalid_id":
		return entry{ID: number, Status: erased}, nil
	case code == "rest_forbidden_context" && refusalIn(err).Data.Status == http.StatusForbidden:
		return e, platform.Errorf(platform.Invalid, "%s may not edit post %d on WordPress, which is someone else's", c.login, number).
			WithFix("Change it there, or have its author or your role changed and `retry` the job.")
	case err == nil && (e.ID != number || e.Status == ""):
		err = platform.Harmless.Failure("WordPress answered without post %d", number)
	}
	return e, err
}

const pageSize = 100

// list goes by the count of pages, since any of them may be short.
func (c *client) list(ctx context.Context, query url.Values) (all []entry, err error) {
	query.Set("orderby", "id")
	query.Set("order", "asc")
	query.Set("per_page", strconv.Itoa(pageSize))
	for number, pages := 1, 1; number <= pages; number++ {
		query.Set("page", strconv.Itoa(number))
		var page []entry
		header, err := c.call(ctx, platform.Get("posts", query), &page)
		if err != nil {
			return nil, err
		}
		if pages, err = strconv.Atoi(header.Get("X-WP-TotalPages")); err != nil {
			return nil, platform.Harmless.Failure("WordPress did not say how many pages of posts there are")
		}
		all = append(all, page...)
	}
	return all, nil
}

// own lists the user's posts, of every status. An anonymous request for those is refused.
func (c *client) own(ctx context.Context, search string) ([]entry, error) {
	query := editable()
	query.Set("status", "any,trash")
	query.Set("author", strconv.Itoa(c.userID))
	if search != "" {
		query.Set("search", search)
	}
	return c.list(ctx, query)
}

func (c *client) List(ctx context.Context, _ time.Time) ([]platform.Existing, error) {
	entries, err := c.own(ctx, "")
	return platform.WithoutBodies(c.existing(entries), err)
}

func (c *client) Export(ctx context.Context) ([]platform.Existing, error) {
	entries, err := c.own(ctx, "")
	if err != nil {
		return nil, err
	}
	return c.whole(ctx, entries...)
}

// Seek finds colleagues' public posts, at our slug or at the one that WordPress makes of the title.
func (c *client) Seek(ctx context.Context, posts []post.Post) ([]platform.Existing, error) {
	var entries []entry
	for some := range slices.Chunk(posts, 5) { // Servers limit an address's length.
		var slugs []string
		for _, p := range some {
			slugs = append(slugs, p.Slug, strings.Join(strings.Fields(plain.Lower(strings.ReplaceAll(p.Title, ".", " "), " -_")), "-"))
		}
		found, err := c.list(ctx, url.Values{"slug": {strings.Join(slugs, ",")}})
		if err != nil {
			return nil, err
		}
		entries = append(entries, found...)
	}
	return c.whole(ctx, entries...)
}

func (c *client) Read(ctx context.Context, r platform.Remote) (*post.Post, error) {
	e, err := c.get(ctx, r.ID)
	if err != nil || e.isDeleted() {
		return nil, err
	}
	return c.show(ctx, e)
}

func (c *client) show(ctx context.Context, e entry) (*post.Post, error) {
	all, err := c.whole(ctx, e)
	if err != nil {
		return nil, err
	}
	return &all[0].Post, nil
}

// whole returns the entries with their tags and covers, of which they have only the ids.
func (c *client) whole(ctx context.Context, entries ...entry) ([]platform.Existing, error) {
	var tags, covers []int
	for _, e := range entries {
		tags, covers = append(tags, e.Tags...), append(covers, e.Cover)
	}
	err := cmp.Or(c.label(ctx, "tags", tags), c.label(ctx, "media", covers))
	return c.existing(entries), err
}

// An item is a tag or an upload.
type item struct {
	ID   int
	Name string
	URL  string `json:"source_url"`
}

func (c *client) label(ctx context.Context, route string, ids []int) error {
	var unknown []string
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if id != 0 && c.labels[route][id] == "" {
			unknown = append(unknown, strconv.Itoa(id))
		}
	}
	for some := range slices.Chunk(unknown, pageSize) {
		var items []item
		query := url.Values{"include": {strings.Join(some, ",")}, "per_page": {strconv.Itoa(pageSize)}, "_fields": {"id,name,source_url"}}
		// A plugin may have closed the route.
		if _, err := c.call(ctx, platform.Get(route, query), &items); err != nil && refusalIn(err).Code != "rest_no_route" {
			return err
		}
		for _, it := range items {
			c.labels[route][it.ID] = cmp.Or(it.URL, html.UnescapeString(it.Name))
		}
	}
	return nil
}

// existing names tags and covers as far as they have been labelled.
func (c *client) existing(entries []entry) (all []platform.Existing) {
	for _, e := range entries {
		slug, _ := url.PathUnescape(strings.TrimSuffix(e.Slug, "__trashed"))
		x := platform.Existing{Remote: e.remote(), Withheld: e.Status == trashed || e.Status == private || e.Password != "", Post: post.Post{
			Title:       html.UnescapeString(e.Title.html()),
			Description: html.UnescapeString(e.Excerpt.Raw),
			Body:        platform.WithoutMarker(e.Content.html()),
			Slug:        slug,
			Cover:       c.labels["media"][e.Cover],
		}}
		for _, id := range e.Tags {
			x.Post.Tags = append(x.Post.Tags, cmp.Or(c.labels["tags"][id], strconv.Itoa(id)))
		}
		switch e.Status {
		case published:
			x.Published, _ = time.Parse("2006-01-02T15:04:05", e.Date)
		case draft:
			x.Draft, x.Attempt = e.handle(), e.attempt()
		default: // Someone has decided about it, so no later attempt takes it up.
			x.Draft = e.handle()
		}
		all = append(all, x)
	}
	return all
}

func (c *client) Find(ctx context.Context, a platform.Attempt) (platform.Finding, error) {
	if a.Handle != nil {
		e, err := c.get(ctx, c.DraftID(a.Handle))
		return e.asDraft().Finding(a), err
	}
	entries, err := c.own(ctx, a.ID)
	if err != nil {
		return platform.Finding{}, err
	}
	return platform.FindMarked(a, entries, entry.asDraft), nil
}

func (e entry) asDraft() platform.Draft {
	d := platform.Draft{Remote: e.remote(), Handle: e.handle(), Attempt: e.attempt(), Public: e.Status == published}
	if e.Status != draft {
		d.Obstacle = "Its draft was left as it is: " + e.state() + "."
	}
	return d
}
