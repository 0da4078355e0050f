package plan

import (
	"slices"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/org/omni-publish/pkg/internal/content/sketch"
)

// How much of a text, in percent, may change in the fixing of a typo, and in an
// edit that leaves it recognisable.
const (
	typoShare = 10
	editShare = 40
	// minTypo lets a short text have two letters swapped.
	minTypo = 2
	// maxMeasured bounds the texts that are compared by their letters, which takes the square of their length.
	maxMeasured = 1000
)

// leeway returns how many letters may differ between two texts, and whether their lengths allow that.
func leeway(a, b string, share int) (allowed int, possible bool) {
	m, n := utf8.RuneCountInString(a), utf8.RuneCountInString(b)
	allowed = max(minTypo, max(m, n)*share/100)
	return allowed, max(m-n, n-m) <= allowed
}

func near(a, b string, share int) bool {
	allowed, possible := leeway(a, b, share)
	if !possible {
		return false
	}
	if min(utf8.RuneCountInString(a), utf8.RuneCountInString(b)) > maxMeasured {
		// A changed word spoils several of a sketch's runs.
		if x, y := sketch.Of(a), sketch.Of(b); x.Telling() && y.Telling() {
			return sketch.Likeness(x, y) >= max(sketch.Related, 1-2*float64(share)/100)
		}
	}
	return levenshtein.ComputeDistance(a, b) <= allowed
}

// A textIndex finds the few texts that may be near another, so that not every pair is measured.
// It holds, for each run of letters, the positions of the texts that have it.
type textIndex map[gram][]int

type gram [4]rune

const (
	// shortlist is how many texts are measured against one.
	shortlist = 8
	// enoughVotes ends a search. The rarest runs vote first, and the common ones say little.
	enoughVotes = 2048
)

// gramsOf returns the runs of text, each once. All texts share the first, which is empty.
func gramsOf(text string) []gram {
	var g gram
	grams, seen := []gram{g}, map[gram]bool{}
	for _, r := range text + "\x00\x00" {
		if g = (gram{g[1], g[2], g[3], r}); !seen[g] {
			grams, seen[g] = append(grams, g), true
		}
	}
	return grams
}

func (x textIndex) add(position int, text string) {
	for _, g := range gramsOf(text) {
		x[g] = append(x[g], position)
	}
}

// closest returns, in order, the positions of the eligible texts that share most with text.
// It forgets those that are taken.
func (x textIndex) closest(text string, taken, eligible func(int) bool) []int {
	grams := gramsOf(text)
	slices.SortStableFunc(grams, func(a, b gram) int { return len(x[a]) - len(x[b]) })
	votes, cast := map[int]int{}, 0
	for _, g := range grams {
		if cast >= enoughVotes {
			break
		}
		x[g] = slices.DeleteFunc(x[g], taken)
		for _, i := range x[g] {
			votes[i]++
		}
		cast += len(x[g])
	}
	byVotes := make([][]int, len(grams)+1)
	for i, n := range votes {
		byVotes[n] = append(byVotes[n], i)
	}
	var found []int
	for n := len(grams); n > 0 && len(found) < shortlist; n-- {
		slices.Sort(byVotes[n])
		for _, i := range byVotes[n] {
			if len(found) < shortlist && eligible(i) {
				found = append(found, i)
			}
		}
	}
	slices.Sort(found)
	return found
}
