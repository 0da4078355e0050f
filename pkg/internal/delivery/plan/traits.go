package plan

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/delivery/match"
)

// byWords reports whether the two have enough words to be judged by them alone.
func byWords(f *file, r *record) bool { return f.words.Telling() && r.words.Telling() }

// A trait is a way to tell that a file is a record under a new name, where words cannot.
type trait struct {
	ofFile   func(*file) []string
	ofRecord func(*record) []string
	// settles reports whether it is enough for these two. Otherwise it is cause for a hold.
	settles func(*file, *record) bool
}

// traits go from the strongest to the weakest.
func (c *comparison) traits() []trait {
	disputed := map[string]bool{}
	for _, r := range c.records {
		for _, id := range r.Resembles {
			disputed[id] = true
		}
	}
	return []trait{{
		ofFile: func(f *file) []string { return addresses(f.PublishedURLs) }, ofRecord: c.addresses,
		// A file that was made from another has its URLs too.
		settles: func(f *file, r *record) bool {
			return r.place == justGone && !disputed[r.ID] && !f.words.Telling() && !r.words.Telling() && c.kinship(f, r.Item) != reworded
		},
	}, {
		ofFile: func(f *file) []string { return []string{f.BodyHash} }, ofRecord: func(r *record) []string { return []string{r.BodyHash} },
		settles: func(*file, *record) bool { return true },
	}, {
		ofFile: func(f *file) []string { return []string{match.Words(f.Title)} }, ofRecord: func(r *record) []string { return []string{match.Words(r.Title)} },
		settles: func(f *file, r *record) bool { return r.place != longGone || r.words != nil || !f.words.Telling() },
	}, c.noteTrait()}
}

// moveByTraits is moveByWords for texts that are too short, or records from before sketches.
func (c *comparison) moveByTraits() {
	for _, t := range c.traits() {
		matches, suitors := c.matchTrait(t)
		for _, f := range c.open {
			if found := matches[f]; len(found) == 1 && suitors[found[0]] == 1 && t.settles(f, found[0]) {
				c.move(f, found[0])
			} else {
				c.suspects[f] = append(c.suspects[f], found...) // A weaker trait may yet settle it.
			}
		}
	}
}

// matchTrait returns the records that share the trait with each file, and how many share it with each record.
func (c *comparison) matchTrait(t trait) (map[*file][]*record, map[*record]int) {
	index := map[string][]*record{}
	for _, r := range c.records {
		if r.place != present {
			for _, value := range t.ofRecord(r) {
				index[value] = append(index[value], r)
			}
		}
	}
	delete(index, "")
	matches, suitors := map[*file][]*record{}, map[*record]int{}
	for _, f := range c.open {
		if f.id != "" {
			continue
		}
		for _, value := range t.ofFile(f) {
			for _, r := range index[value] {
				// An unlisted file may be another workflow's, so it takes a whole copy.
				copied := sameTitle(f.Title, r.Title) && (f.BodyHash == r.BodyHash || fileName(f.Path) == fileName(r.Source))
				if !byWords(f, r) && (r.place != unlisted || copied) && !slices.Contains(matches[f], r) && c.kinship(f, r.Item) != unrelated {
					matches[f] = append(matches[f], r)
					suitors[r]++
				}
			}
		}
	}
	return matches, suitors
}
