package devto

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// maxPerPage is the most that Forem gives. Reads are scarce, so a listing asks
// for that, and for less only when a page is too large to take in.
const maxPerPage = 1000

// A listing is the account's articles: drafts, scheduled and published.
type listing []listed

func (c *client) List(ctx context.Context, _ time.Time) ([]platform.Existing, error) {
	l, err := c.list(ctx, none)
	return l.existing(), err
}

func (c *client) Export(ctx context.Context) ([]platform.Existing, error) {
	l, err := c.readPages(ctx, func(listing) bool { return true })
	return l.existing(), err
}

func (l listing) existing() []platform.Existing {
	existing := make([]platform.Existing, len(l))
	for i, a := range l {
		existing[i] = a.existing()
	}
	return existing
}

// lookUp returns the article with that id, or nil if it is not listed. Reading
// by id will not do: that is cached, and hides drafts.
func (c *client) lookUp(ctx context.Context, id int64) (*listed, error) {
	l, err := c.list(ctx, hasID(id))
	return l.first(hasID(id)), err
}

func none(listed) bool { return false }

func hasID(id int64) func(listed) bool { return func(a listed) bool { return a.ID == id } }

func (l listing) first(matches func(listed) bool) *listed {
	if i := slices.IndexFunc(l, matches); i >= 0 {
		return &l[i]
	}
	return nil
}

// list reads as far as a page with an article that is wanted. Only such articles
// keep their bodies: a large account's would take more memory than all else.
func (c *client) list(ctx context.Context, wanted func(listed) bool) (listing, error) {
	return c.readPages(ctx, func(page listing) bool {
		for i := range page {
			if !wanted(page[i]) {
				page[i].Body = ""
			}
		}
		return page.first(wanted) == nil
	})
}

// readPages reads until a page is empty, since the server may give fewer than were
// asked for, or until visit, which may edit the page, returns false.
func (c *client) readPages(ctx context.Context, visit func(page listing) (more bool)) (listing, error) {
	number := 0
	read := func(string) ([]listed, string, error) {
		number++
		page, err := c.page(ctx, number)
		if len(page) == 0 || !visit(page) {
			return page, "", err
		}
		return page, strconv.Itoa(number + 1), nil
	}
	stuck := platform.Harmless.Failure("%s repeated a page of the account's articles", c.site.Host)
	l, err := platform.ReadAll(read, func(a listed) int64 { return a.ID }, stuck)
	if errors.Is(err, platform.ErrTooLarge) && c.perPage > 10 {
		c.perPage /= 10
		return c.readPages(ctx, visit)
	}
	return l, err
}

func (c *client) page(ctx context.Context, number int) (page listing, err error) {
	if _, err := c.get(ctx, fmt.Sprintf("/articles/me/all?page=%d&per_page=%d", number, c.perPage), &page); err != nil {
		return nil, err
	}
	if page == nil || slices.ContainsFunc(page, hasID(0)) {
		return nil, platform.Harmless.Failure("%s answered with something other than a list of articles", c.site.Host)
	}
	return page, nil
}
