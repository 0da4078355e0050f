package hashnode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// pageSize is the most drafts that Hashnode gives at once.
const pageSize = 50

// An entry is a post, a draft, a series or a publication in a list, with whichever
// fields were selected.
type entry struct {
	ID, CUID, Slug, URL, CanonicalURL string
	Title, Subtitle, Name             string
	PublishedAt, ScheduledDate        time.Time
	Tags                              []tag
	Content                           struct{ Markdown string }
	CoverImage                        struct{ URL string }
	SEO                               struct{ Description string }
	Series                            struct{ Name string }
	Preferences                       struct{ IsDelisted *bool }
}

// Selections of an entry. Every object's id is selected, as Hashnode advises
// for the sake of its cache.
const (
	names        = "id slug title canonicalUrl"
	draftKeys    = names + " scheduledDate"
	postKeys     = names + " url publishedAt"
	bodyField    = " content { markdown }"
	detailFields = " subtitle coverImage { url } tags { id slug } series { id name }"
	seoField     = " seo { description }"
)

// A selection is the fields to ask for, and extras to do without should the API drop one.
type selection struct{ fields, extras string }

func (e entry) existing() platform.Existing {
	x := platform.Existing{
		Remote:    platform.Remote{ID: e.ID, URL: e.URL},
		Published: e.PublishedAt,
		Post: post.Post{
			Title:       e.Title,
			Subtitle:    e.Subtitle,
			Description: e.SEO.Description,
			Body:        e.Content.Markdown,
			Slug:        e.Slug,
			Cover:       e.CoverImage.URL,
			Series:      e.Series.Name,
		},
	}
	if e.CanonicalURL != e.URL {
		x.Post.CanonicalURL = e.CanonicalURL
	}
	for _, t := range e.Tags {
		x.Post.Tags = append(x.Post.Tags, t.Slug)
	}
	if e.CUID != "" {
		x.Aliases = []string{e.CUID}
	}
	return x
}

func (c *client) List(ctx context.Context, _ time.Time) ([]platform.Existing, error) {
	return c.everything(ctx, selection{fields: draftKeys}, selection{postKeys, " cuid"})
}

func (c *client) Export(ctx context.Context) ([]platform.Existing, error) {
	return c.everything(ctx, selection{draftKeys + bodyField, detailFields + seoField}, selection{postKeys + bodyField + detailFields, " cuid" + seoField})
}

// everything reads the drafts first, so that one which is published meanwhile is
// seen twice rather than never.
func (c *client) everything(ctx context.Context, ofDraft, ofPost selection) ([]platform.Existing, error) {
	drafts, err := c.drafts(ctx, ofDraft)
	if err != nil {
		return nil, err
	}
	posts, err := c.entries(ctx, "posts", ofPost)
	if err != nil {
		return nil, err
	}
	var all []platform.Existing
	for _, e := range posts {
		all = append(all, e.existing())
	}
	for _, e := range drafts {
		x := e.existing()
		x.Draft = draft{ID: e.ID, Slug: e.Slug}.handle()
		all = append(all, x)
	}
	return all, nil
}

// drafts lists the live drafts. Scheduled ones have a list of their own, which is
// read last, as the one that a draft moves on to.
func (c *client) drafts(ctx context.Context, s selection) ([]entry, error) {
	open, err := c.entries(ctx, "drafts", s)
	if err != nil {
		return nil, err
	}
	scheduled, err := c.entries(ctx, "scheduledDrafts", s)
	open = slices.DeleteFunc(open, func(e entry) bool { return slices.ContainsFunc(scheduled, e.is) })
	return append(open, scheduled...), err
}

func (e entry) is(other entry) bool { return e.ID == other.ID }

// entries lists posts or drafts, without the extras if the API refuses them. A
// refusal may be hidden behind the general error, so a second of those counts as one.
func (c *client) entries(ctx context.Context, list string, s selection) ([]entry, error) {
	all, err := c.listAll(ctx, list, s.fields+s.extras, pageSize)
	if s.extras == "" {
		return all, err
	}
	general := errors.Is(err, errGeneral)
	refused := general && c.choked[list] || platform.HasClass(err, platform.Down) && !platform.Transient(err)
	if c.choked[list] = general; refused {
		return c.listAll(ctx, list, s.fields, pageSize)
	}
	return all, err
}

type connection struct {
	Edges    []struct{ Node entry }
	PageInfo struct {
		HasNextPage *bool
		EndCursor   string
	}
}

func (c connection) nodes() []entry {
	nodes := make([]entry, len(c.Edges))
	for i, edge := range c.Edges {
		nodes[i] = edge.Node
	}
	return nodes
}

// listAll reads every page of one of the publication's lists.
func (c *client) listAll(ctx context.Context, list, fields string, size int) ([]entry, error) {
	// Hashnode caches answers. A query that it has never seen has none cached.
	c.listings++
	query := fmt.Sprintf(`query List_%d_%d($id: ObjectId!, $first: Int!, $after: String) { publication(id: $id) { id `+
		`%s(first: $first, after: $after) { edges { node { %s } } pageInfo { hasNextPage endCursor } } } }`,
		c.Clock.Now().UnixMilli(), c.listings, list, fields)
	type variables struct {
		ID    string `json:"id"`
		First int    `json:"first"`
		After string `json:"after,omitempty"`
	}
	stuck := platform.Harmless.Failure("Hashnode's list of %s does not advance", list)
	return platform.ReadAll(func(cursor string) ([]entry, string, error) {
		p, err := c.queryPublication(ctx, operation{Query: query, Variables: variables{c.publicationID, size, cursor}})
		if err != nil {
			return nil, "", err
		}
		got := cmp.Or(p.Posts, p.Drafts, p.ScheduledDrafts, p.SeriesList, &connection{})
		switch page, more := got.nodes(), got.PageInfo.HasNextPage; {
		case slices.ContainsFunc(page, func(e entry) bool { return e.ID == "" }):
			return nil, "", platform.Harmless.Failure("Hashnode's list of %s has a gap", list)
		case more == nil || got.Edges == nil:
			return nil, "", platform.Harmless.Failure("Hashnode answered without the list of %s", list)
		case !*more:
			return page, "", nil
		case got.PageInfo.EndCursor == "":
			return nil, "", stuck
		default:
			return page, got.PageInfo.EndCursor, nil
		}
	}, func(e entry) string { return e.ID }, stuck)
}

// enumerate names each of the entries, for a message.
func enumerate(entries []entry, name func(entry) string) string {
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = name(e)
	}
	return strings.Join(names, ", ")
}
