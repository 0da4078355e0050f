// Package phrase puts words together in English.
package phrase

import "strings"

// List returns "a, b and c", with the given word in the place of "and".
func List(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}
