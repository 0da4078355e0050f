package mastodon

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/language"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// lookBack is how far before an attempt its post may be dated, by a server
// whose clock is slow.
const lookBack = time.Hour

type handle struct {
	Key string `json:"key"`
}

// Prepare makes a random key, since Pleroma shares keys between accounts.
func (c *client) Prepare(context.Context, post.Post, string) (platform.Handle, error) {
	key := make([]byte, 16)
	if _, err := io.ReadFull(c.Rand, key); err != nil {
		return nil, platform.Errorf(platform.Down, "cannot make an idempotency key: %v", err)
	}
	return platform.JSON(handle{hex.EncodeToString(key)}), nil
}

func (c *client) Publish(ctx context.Context, h platform.Handle, p post.Post) (platform.Remote, error) {
	var saved handle
	if json.Unmarshal(h, &saved) != nil || saved.Key == "" {
		return platform.Remote{}, platform.Errorf(platform.Down, "the saved idempotency key cannot be read")
	}
	body := struct {
		Status     string `json:"status"`
		Visibility string `json:"visibility,omitempty"`
		Language   string `json:"language,omitempty"`
	}{p.Body, c.visibility, baseLanguage(p.Language)}
	resp, err := c.send(ctx, platform.Post(c.URL+"/api/v1/statuses", platform.Once).WithJSON(body).With("Idempotency-Key", saved.Key))
	if err != nil {
		return platform.Remote{}, err
	}

	var created status
	switch {
	case resp.OK() && resp.Decode(&created) && created.ID != "":
		return created.remote(), nil
	case resp.Status == http.StatusNotFound && resp.Reason() == "Record not found":
		// The key names a post that its author has since deleted. It was
		// published, and must not come back.
		return platform.Remote{}, nil
	case !resp.OK() && resp.Header.Get("Idempotent-Replayed") == "true":
		// Pleroma would give this answer for hours, whatever was sent with the key.
		err := platform.Errorf(platform.Down, "%s repeated its earlier answer %d, so the post needs a new idempotency key", c.host, resp.Status)
		return platform.Remote{}, err.WithSpentHandle()
	}
	return platform.Remote{}, c.classify(resp, platform.Once, "write:statuses")
}

// baseLanguage turns en_US into en, and anything that is no language into nothing.
func baseLanguage(name string) string {
	tag, err := language.Raw.Parse(name)
	if base, confidence := tag.Base(); err == nil && confidence == language.Exact {
		return base.String()
	}
	return ""
}

func (c *client) Find(ctx context.Context, a platform.Attempt) (platform.Finding, error) {
	l, err := c.list(ctx, a.Began.Add(-lookBack))
	if remote, ok := l.Match(a); ok {
		return platform.Finding{Verdict: platform.Found, Remote: remote, Evidence: "The post is among the account's statuses."}, nil
	}
	switch {
	case err != nil:
		return platform.Finding{}, err
	case !l.Complete:
		return platform.Finding{Evidence: fmt.Sprintf("The post is not among the account's latest %d statuses, which do not reach back to the attempt.", len(l.Posts))}, nil
	case !a.Settled:
		return platform.Finding{Evidence: "The post is not among the account's statuses, but the server may still be working on it."}, nil
	}
	return platform.Finding{Verdict: platform.Absent, Handle: a.Handle, Evidence: "The post is not among the account's statuses."}, nil
}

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
	if i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return n.Attr[i].Val
	}
	return ""
}
