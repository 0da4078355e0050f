package hashnode

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// pageSize is the most drafts that Hashnode gives at once.
const pageSize = 50

// An entry is a post or a draft, with whichever fields were selected.
type entry struct {
	ID           string    `json:"id"`
	CUID         string    `json:"cuid"`
	Slug         string    `json:"slug"`
	URL          string    `json:"url"`
	Title        string    `json:"title"`
	Subtitle     string    `json:"subtitle"`
	CanonicalURL string    `json:"canonicalUrl"`
	PublishedAt  time.Time `json:"publishedAt"`
	Tags         []tag     `json:"tags"`
	Content      struct {
		Markdown string `json:"markdown"`
	} `json:"content"`
	Cover struct {
		URL string `json:"url"`
	} `json:"coverImage"`
	SEO struct {
		Description string `json:"description"`
	} `json:"seo"`
	Series series `json:"series"`
}

// Selections of an entry. Every object's id is selected, as Hashnode advises
// for the sake of its cache.
const (
	draftKeys    = "id slug title canonicalUrl"
	postKeys     = draftKeys + " url publishedAt"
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
			Cover:       e.Cover.URL,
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

// List implements platform.Client.
func (c *client) List(ctx context.Context, _ time.Time) ([]platform.Existing, error) {
	return c.everything(ctx, selection{fields: draftKeys}, selection{postKeys, " cuid"})
}

// Export implements platform.Exporter.
func (c *client) Export(ctx context.Context) ([]platform.Existing, error) {
	return c.everything(ctx, selection{draftKeys + bodyField, detailFields + seoField}, selection{postKeys + bodyField + detailFields, " cuid" + seoField})
}

// everything reads the drafts first, so that one which is published meanwhile is
// seen twice rather than never.
func (c *client) everything(ctx context.Context, ofDraft, ofPost selection) ([]platform.Existing, error) {
	drafts, err := c.entries(ctx, "drafts", ofDraft)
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

// entries lists posts or drafts, without the extras if the API refuses them.
func (c *client) entries(ctx context.Context, list string, s selection) ([]entry, error) {
	all, err := listAll[entry](ctx, c, list, s.fields+s.extras, pageSize)
	if s.extras != "" && platform.HasClass(err, platform.Down) && !platform.Transient(err) {
		return listAll[entry](ctx, c, list, s.fields, pageSize)
	}
	return all, err
}

type connection[T any] struct {
	Edges []struct {
		Node T `json:"node"`
	} `json:"edges"`
	PageInfo struct {
		HasNextPage *bool  `json:"hasNextPage"`
		EndCursor   string `json:"endCursor"`
	} `json:"pageInfo"`
}

func (c connection[T]) nodes() []T {
	nodes := make([]T, len(c.Edges))
	for i, edge := range c.Edges {
		nodes[i] = edge.Node
	}
	return nodes
}

type node interface{ id() string }

func (e entry) id() string { return e.ID }

// listAll reads every page of one of the publication's lists.
func listAll[T node](ctx context.Context, c *client, list, fields string, size int) ([]T, error) {
	// Hashnode caches answers. A query that it has never seen has none cached.
	c.listings++
	query := fmt.Sprintf(`query List_%d_%d($id: ObjectId!, $first: Int!, $after: String) { publication(id: $id) { id `+
		`%s(first: $first, after: $after) { edges { node { %s } } pageInfo { hasNextPage endCursor } } } }`,
		c.env.Clock.Now().UnixMilli(), c.listings, list, fields)
	type variables struct {
		ID    string `json:"id"`
		First int    `json:"first"`
		After string `json:"after,omitempty"`
	}
	stuck := platform.Harmless.Failure("Hashnode's list of %s does not advance", list)
	return platform.ReadAll(func(cursor string) (page platform.Page[T], err error) {
		p, err := queryPublication[lists[T]](ctx, c, operation{Query: query, Variables: variables{c.publicationID, size, cursor}})
		if err != nil {
			return page, err
		}
		got := p.selected()
		page.Items = got.nodes()
		switch more := got.PageInfo.HasNextPage; {
		case slices.ContainsFunc(page.Items, func(n T) bool { return n.id() == "" }):
			return page, platform.Harmless.Failure("Hashnode's list of %s has a gap", list)
		case more == nil || got.Edges == nil:
			return page, platform.Harmless.Failure("Hashnode answered without the list of %s", list)
		case *more && got.PageInfo.EndCursor == "":
			return page, stuck
		case *more:
			page.Next = got.PageInfo.EndCursor
		}
		return page, nil
	}, T.id, stuck)
}

// lists is a publication of which one list was selected.
type lists[T any] struct {
	Posts  *connection[T] `json:"posts"`
	Drafts *connection[T] `json:"drafts"`
	Series *connection[T] `json:"seriesList"`
}

func (l *lists[T]) selected() *connection[T] {
	return cmp.Or(l.Posts, l.Drafts, l.Series, &connection[T]{})
}
