package standin

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// Find returns the first match, or nil.
func Find[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

// Filter returns a new list of the items that match.
func Filter[T any](items []T, match func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !match(item) })
}

// Map converts each item. The result is never nil, and so never null in JSON.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Window returns up to size items from the given index on.
func Window[T any](items []T, from, size int) []T {
	return items[min(from, len(items)):min(from+size, len(items))]
}

// A Page is one of a list's numbered pages.
type Page struct{ Number, Size int }

// Page reads the parameters page and per_page.
func (r *Request) Page(fallback, most int) Page {
	return Page{r.Size("page", 1, math.MaxInt16), r.Size("per_page", fallback, most)}
}

// OnPage returns the items that fall on p.
func OnPage[T any](items []T, p Page) []T { return Window(items, (p.Number-1)*p.Size, p.Size) }

// Link is the entry of a Link header that repeats r with one parameter set and
// others dropped. It needs the lock.
func (c *Core[S, A]) Link(r *Request, rel, name, value string, drop ...string) string {
	query := maps.Clone(r.Query)
	for _, name := range drop {
		query.Del(name)
	}
	query.Set(name, value)
	return fmt.Sprintf("<%s%s?%s>; rel=%q", c.Base, r.Path, query.Encode(), rel)
}
