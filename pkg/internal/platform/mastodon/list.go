package mastodon

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A listing is bounded at 2,000 statuses, well inside the 300 requests that a
// token may make in five minutes.
const (
	pageSize = 40
	maxPages = 50
)

type status struct {
	ID, URL, URI, Content string
	CreatedAt             time.Time `json:"created_at"`
	Reblog                *struct{}
	Mentions              []mention
}

type mention struct{ URL, Acct string }

func (s status) remote() platform.Remote { return platform.Remote{ID: s.ID, URL: cmp.Or(s.URL, s.URI)} }

func (c *client) List(ctx context.Context, since time.Time) ([]platform.Existing, error) {
	l, err := c.list(ctx, since)
	if err != nil {
		return nil, err
	}
	return l.Posts, nil
}

// list is complete once it reaches since, or the account's first status.
func (c *client) list(ctx context.Context, since time.Time) (platform.Listing, error) {
	l := platform.Listing{Since: since}
	query := url.Values{"limit": {strconv.Itoa(pageSize)}, "exclude_reblogs": {"true"}}
	for n := 0; n < maxPages && !l.Complete; n++ {
		statuses, next, err := c.page(ctx, query)
		if err != nil {
			return l, err
		}
		for _, s := range statuses {
			if s.Reblog == nil {
				l.Posts = append(l.Posts, s.existing())
			}
		}
		l.Complete = next == "" || len(statuses) > 0 && statuses[len(statuses)-1].CreatedAt.Before(since)
		query.Set("max_id", next)
	}
	return l, nil
}

var nextLink = regexp.MustCompile(`<[^>]*[?&]max_id=([^&>]+)[^>]*>\s*;\s*rel="?next`)

// page returns some statuses, newest first, and the max_id of the next page. It
// takes only that from the Link header, whose host is not to be given the token.
func (c *client) page(ctx context.Context, query url.Values) (statuses []status, next string, err error) {
	header, err := c.get(ctx, "/api/v1/accounts/"+url.PathEscape(c.accountID)+"/statuses?"+query.Encode(), "read:statuses", &statuses)
	if err != nil {
		return nil, "", err
	}
	if statuses == nil {
		return nil, "", platform.Harmless.Failure("%s answered without a list of statuses", c.host)
	}
	if match := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ",")); match != nil {
		return statuses, match[1], nil
	}
	if len(statuses) >= pageSize { // A proxy may have dropped the header.
		next = statuses[len(statuses)-1].ID
	}
	return statuses, next, nil
}

// existing reads the text and the links back out of the status's HTML.
func (s status) existing() platform.Existing {
	e := platform.Existing{Remote: s.remote(), Published: s.CreatedAt}
	var text strings.Builder
	var walk func(n *html.Node, inAnchor bool)
	walk = func(n *html.Node, inAnchor bool) {
		switch {
		case n.Type == html.TextNode:
			text.WriteString(n.Data)
			if !inAnchor { // An address with an unknown domain is left as text.
				e.Links = append(e.Links, richtext.Links(n.Data)...)
			}
		case n.DataAtom == atom.Br:
			text.WriteString("\n")
		case n.DataAtom == atom.P:
			text.WriteString("\n\n")
		case n.DataAtom == atom.A:
			href, class := attribute(n, "href"), attribute(n, "class")
			if i := slices.IndexFunc(s.Mentions, func(m mention) bool { return m.URL == href }); i >= 0 && strings.Contains(class, "mention") {
				text.WriteString("@" + s.Mentions[i].Acct)
				return
			}
			if !strings.Contains(class, "mention") && !strings.Contains(class, "hashtag") {
				e.Links = append(e.Links, href)
			}
		}
		for child := range n.ChildNodes() {
			walk(child, inAnchor || n.DataAtom == atom.A)
		}
	}
	if root, err := html.Parse(strings.NewReader(s.Content)); err == nil {
		walk(root, false)
	}
	e.Post.Body = strings.TrimSpace(text.String())
	return e
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
