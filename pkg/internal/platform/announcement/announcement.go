// Package announcement lists an account's recent announcements, and picks an
// attempt's post out of them where no key names it.
package announcement

import (
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A Listing is an account's recent posts. An account may have any number of
// older ones, so only so many pages are read.
type Listing struct {
	Posts []platform.Existing
	// Complete reports that it goes back as far as was asked.
	Complete bool
}

// A Page is part of a Listing.
type Page struct {
	Posts []platform.Existing
	// Next is the cursor of the following page; empty if none is to be read.
	Next string
	// Cut reports that more posts follow, although there is no way to them.
	Cut bool
}

// List reads up to maxPages, from the one whose cursor is empty. It returns what
// it has read even when a page fails, since that may hold an attempt's post.
func List(maxPages int, read func(cursor string) (Page, error)) (l Listing, err error) {
	var page Page
	for range maxPages {
		if page, err = read(page.Next); err != nil {
			return l, err
		}
		if l.Posts = append(l.Posts, page.Posts...); page.Next == "" {
			l.Complete = !page.Cut
			break
		}
	}
	return l, nil
}

// Posts turns List's results into those of platform.Client's List, which gives
// nothing if a page has failed.
func Posts(l Listing, err error) ([]platform.Existing, error) {
	if err != nil {
		return nil, err
	}
	return l.Posts, nil
}

// Match returns the post that has the attempt's text or, since its author may
// have reworded it, its link. Posts from before since, and those that belong to
// other jobs, do not count.
func (l Listing) Match(a platform.Attempt, since time.Time) (platform.Remote, bool) {
	posts := slices.DeleteFunc(slices.Clone(l.Posts), func(e platform.Existing) bool {
		return !e.Published.IsZero() && e.Published.Before(since) || a.Taken != nil && a.Taken(e.ID)
	})
	i := slices.IndexFunc(posts, func(e platform.Existing) bool {
		return e.Post.Body != "" && richtext.SameText(e.Post.Body, a.Post.Body)
	})
	if i < 0 {
		i = slices.IndexFunc(posts, func(e platform.Existing) bool { return richtext.HasLink(e.Links, a.Post.Link) })
	}
	if i < 0 {
		return platform.Remote{}, false
	}
	return posts[i].Remote, true
}
