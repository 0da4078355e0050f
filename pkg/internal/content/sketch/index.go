package sketch

import (
	"iter"
	"slices"
)

// An Index finds the sketches that are related to another, without a look at each.
type Index struct {
	sketches []*Sketch
	// bins holds, for each bin, every sketch's value there above its position, sorted.
	bins [bins][]uint64
}

// NewIndex returns an index of the sketches.
func NewIndex(sketches []*Sketch) *Index {
	x := &Index{sketches: sketches}
	for bin := range x.bins {
		for i, s := range sketches {
			if s.Telling() && s.bins[bin] != 0 {
				x.bins[bin] = append(x.bins[bin], uint64(s.bins[bin])<<32|uint64(i))
			}
		}
		slices.Sort(x.bins[bin])
	}
	return x
}

// Related yields, in order, the position and likeness of each sketch that is at least Related to s.
func (x *Index) Related(s *Sketch) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		if !s.Telling() {
			return
		}
		shared, filled := make([]uint8, len(x.sketches)), 0
		for bin, entries := range x.bins {
			value := uint64(s.bins[bin])
			if value == 0 {
				continue
			}
			filled++
			at, _ := slices.BinarySearch(entries, value<<32)
			for ; at < len(entries) && entries[at]>>32 == value; at++ {
				shared[uint32(entries[at])]++
			}
		}
		// A stock phrase gives most texts a bin or two in common, which cannot make them related.
		least := uint8(max(1, min(minShared, Related*float64(filled))))
		for i, count := range shared {
			if count < least {
				continue
			}
			if likeness := Likeness(s, x.sketches[i]); likeness >= Related && !yield(i, likeness) {
				return
			}
		}
	}
}
