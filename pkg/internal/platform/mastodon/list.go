package mastodon

import (
	"context"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

const (
	// At this size the longest listing fits the 300 requests that a token may make in five minutes.
	pageSize = 40
	// defaultPageSize is what comes from a server that ignores our limit.
	defaultPageSize = 20
)

func (c *client) List(ctx context.Context, since time.Time) ([]platform.Existing, error) {
	return platform.Listed(c.list(ctx, since))
}

// list is complete once it reaches since, or the account's first status. A server
// that ignores max_id gives the same page again, and what lies behind it is unknown.
func (c *client) list(ctx context.Context, since time.Time) (platform.Listing, error) {
	l, seen := platform.Listing{Since: since}, map[string]bool{}
	query := url.Values{"limit": {strconv.Itoa(pageSize)}, "exclude_reblogs": {"true"}}
	for range platform.MostListed / pageSize {
		statuses, next, err := c.page(ctx, query)
		if err != nil {
			return l, err
		}
		known := len(seen)
		for _, s := range statuses {
			if seen[s.ID] {
				continue
			}
			seen[s.ID], l.Reaches = true, s.CreatedAt
			if s.Reblog == nil {
				l.Posts = append(l.Posts, s.existing())
			}
		}
		if len(statuses) > 0 && len(seen) == known {
			break
		}
		l.Complete = next == "" || !l.Reaches.IsZero() && l.Reaches.Before(since)
		if l.Complete || next == query.Get("max_id") {
			break
		}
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
	links := strings.Join(header.Values("Link"), ",")
	if match := nextLink.FindStringSubmatch(links); match != nil {
		return statuses, match[1], nil
	}
	// A proxy may have dropped the header, or the server may never send one.
	if len(statuses) >= pageSize || links == "" && len(statuses) >= defaultPageSize {
		next = statuses[len(statuses)-1].ID
	}
	return statuses, next, nil
}
