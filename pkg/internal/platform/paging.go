package platform

// A Page is part of a listing.
type Page[T any] struct {
	Items []T
	// Next is the cursor of the following page; empty if none is to be read.
	Next string
}

// ReadAll reads a listing from the page whose cursor is empty. An item that comes
// again, as when the list shifts between pages, is kept once. A page that brings
// nothing new and yet leads on could do so for ever, so that returns stuck.
func ReadAll[T any, K comparable](read func(cursor string) (Page[T], error), id func(T) K, stuck error) ([]T, error) {
	var all []T
	seen := map[K]bool{}
	for cursor := ""; ; {
		page, err := read(cursor)
		if err != nil {
			return nil, err
		}
		known := len(all)
		for _, item := range page.Items {
			if !seen[id(item)] {
				seen[id(item)] = true
				all = append(all, item)
			}
		}
		if cursor = page.Next; cursor == "" {
			return all, nil
		}
		if len(all) == known {
			return nil, stuck
		}
	}
}
