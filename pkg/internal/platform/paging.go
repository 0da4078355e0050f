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

// MostListed bounds a Listing, since an account may have any number of posts.
const MostListed = 10_000

// A Listing is an account's recent announcements. What was read before a page
// failed is kept, since it may hold an attempt's post.
type Listing struct {
	Posts []Existing
	// Complete reports that it goes back as far as Since.
	Since    time.Time
	Complete bool
	// Reaches is how far back it does go; zero if the order of posts is not known.
	Reaches time.Time
}

// CutShort is the cause of an error that comes with part of a listing. The part
// shows what is there, and proves no absence before Reaches.
type CutShort struct{ Reaches time.Time }

func (c CutShort) Error() string {
	if c.Reaches.IsZero() {
		return "the account's posts could be read only in part"
	}
	return "the account's posts could be read only back to " + c.Reaches.UTC().Format(time.DateOnly)
}

// Covers reports whether a post made after t would have been seen.
func (c CutShort) Covers(t time.Time) bool { return !c.Reaches.IsZero() && t.After(c.Reaches) }

// Listed makes a listing and its error into the answer to Client.List.
func Listed(l Listing, err error) ([]Existing, error) {
	switch {
	case err != nil:
		return nil, err
	case !l.Complete:
		cut := CutShort{l.Reaches}
		return l.Posts, Errorf(Down, "%v", cut).WithCause(cut)
	}
	return l.Posts, nil
}

// Candidates returns the posts that could be an attempt's: not those from before
// Since, nor those that belong to other jobs.
func (l Listing) Candidates(a Attempt) []Existing {
	return slices.DeleteFunc(slices.Clone(l.Posts), func(e Existing) bool {
		return !e.Published.IsZero() && e.Published.Before(l.Since) || a.Taken != nil && a.Taken(e.ID)
	})
}

// Match picks out an attempt's post where no key names it: the one with its text
// or, since its author may have reworded it, its link.
func (l Listing) Match(a Attempt) (Remote, bool) {
	posts := l.Candidates(a)
	i := slices.IndexFunc(posts, func(e Existing) bool { return e.Post.Body != "" && richtext.SameText(e.Post.Body, a.Post.Body) })
	if i < 0 {
		i = slices.IndexFunc(posts, func(e Existing) bool { return richtext.HasLink(e.Links, a.Post.Link) })
	}
	if i < 0 {
		return Remote{}, false
	}
	return posts[i].Remote, true
}
