// Package suggest finds what a mistyped name was meant to be.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the known name that word is a likely slip for, or "".
func Closest(word string, known []string) string {
	best, least := "", 1+min(3, (len(word)+2)/3)
	for _, name := range known {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name)); d < least {
			best, least = name, d
		}
	}
	return best
}

// Unknown returns an error for a word that is not a known name of that sort.
func Unknown(sort, word string, known []string) error {
	const listable = 14
	switch closest := Closest(word, known); {
	case closest != "":
		return fmt.Errorf("unknown %s %q; did you mean %q?", sort, word, closest)
	case len(known) > 0 && len(known) <= listable:
		return fmt.Errorf("unknown %s %q; use one of: %s", sort, word, strings.Join(known, ", "))
	}
	return fmt.Errorf("unknown %s %q", sort, word)
}
