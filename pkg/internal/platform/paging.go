package platform

import (
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/richtext"
)

// ReadAll reads a listing from the page whose cursor is empty to the one whose next
// is. An item that comes again, as when the list shifts between pages, is kept once.
// A page that brings nothing new and yet leads on could do so for ever, so that
// returns stuck.
func ReadAll[T any, K comparable](read func(cursor string) (page []T, next string, err error), id func(T) K, stuck error) ([]T, error) {
	var all []T
	seen := map[K]bool{}
	for cursor := ""; ; {
		page, next, err := read(cursor)
		if err != nil {
			return nil, err
		}
		known := len(all)
		for _, item := range page {
			if !seen[id(item)] {
				seen[id(item)] = true
				all = append(all, item)
			}
		}
		if cursor = next; cursor == "" {
			return all, nil
		}
		if len(all) == known {
			return nil, stuck
		}
	}
}

// A Listing is an account's recent announcements. An account may have any number
// of older ones, so only so many pages are read. What was read before a page
// failed is kept, since it may hold an attempt's post.
type Listing struct {
	Posts []Existing
	// Complete reports that it goes back as far as Since.
	Since    time.Time
	Complete bool
}

// Match picks out an attempt's post where no key names it: the one with its text
// or, since its author may have reworded it, its link. Posts from before Since,
// and those that belong to other jobs, do not count.
func (l Listing) Match(a Attempt) (Remote, bool) {
	posts := slices.DeleteFunc(slices.Clone(l.Posts), func(e Existing) bool {
		return !e.Published.IsZero() && e.Published.Before(l.Since) || a.Taken != nil && a.Taken(e.ID)
	})
	i := slices.IndexFunc(posts, func(e Existing) bool { return e.Post.Body != "" && richtext.SameText(e.Post.Body, a.Post.Body) })
	if i < 0 {
		i = slices.IndexFunc(posts, func(e Existing) bool { return richtext.HasLink(e.Links, a.Post.Link) })
	}
	if i < 0 {
		return Remote{}, false
	}
	return posts[i].Remote, true
}
