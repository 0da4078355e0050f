// Package sketch tells how alike two texts are, from a few hundred bytes of each.
//
// A sketch is a MinHash of the text's runs of three words: each run falls into
// one of 128 bins, and a bin keeps 16 bits of its least run. Ledgers hold sketches,
// so a change to the recipe makes every recorded article look less like itself.
package sketch

import (
	"encoding/base64"
	"encoding/binary"
)

const (
	bins = 128
	// minWords is how many it takes to tell anything.
	minWords = 30
)

// A Sketch stands for a text's words. Nil stands for words that are not known.
type Sketch struct {
	words int
	// bins has 0 where no run fell.
	bins [bins]uint16
}

// Of returns the sketch of an article's Markdown.
func Of(text string) *Sketch {
	s := new(Sketch)
	var least [bins]uint64
	for run := range runs(text, &s.words) {
		if bin := run >> 16 % bins; least[bin] == 0 || run < least[bin] {
			least[bin], s.bins[bin] = run, max(1, uint16(run))
		}
	}
	if s.words /= 2; s.Short() {
		return &Sketch{}
	}
	return s
}

// mix is the finalizer of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Short reports a text that is known to have too few words to go by.
func (s *Sketch) Short() bool { return s != nil && s.words < minWords }

// Telling reports a text that has enough words to go by.
func (s *Sketch) Telling() bool { return s != nil && s.words >= minWords }

const short = "short"

// String returns the stored form, which is at most 348 bytes.
func (s *Sketch) String() string {
	switch {
	case s == nil:
		return ""
	case s.Short():
		return short
	}
	data := binary.BigEndian.AppendUint32(make([]byte, 0, storedSize), uint32(s.words))
	for _, value := range s.bins {
		data = binary.BigEndian.AppendUint16(data, value)
	}
	return base64.RawStdEncoding.EncodeToString(data)
}

const storedSize = 4 + 2*bins

// Parse reads the stored form. Anything else gives nil.
func Parse(stored string) *Sketch {
	if stored == short {
		return &Sketch{}
	}
	data, err := base64.RawStdEncoding.DecodeString(stored)
	if err != nil || len(data) != storedSize {
		return nil
	}
	s := &Sketch{words: int(binary.BigEndian.Uint32(data))}
	for i := range s.bins {
		s.bins[i] = binary.BigEndian.Uint16(data[4+2*i:])
	}
	return s
}

// Degrees of likeness. Changing one word in ten leaves about 0.55.
const (
	// Unrelated texts are nearly always below Related.
	Related = 0.25
	// Same is enough to take a text for a later version of another.
	Same = 0.45
	// Twin is more than posts that were written to one pattern usually share.
	Twin = 0.7
)

const (
	// partWorth is the likeness of a text to a much longer one that holds all of it.
	partWorth = 0.4
	// minShared bins are needed to say so, since a common phrase can fill a few.
	minShared = 6
)

// Likeness estimates the share of all their runs that two texts have in common
// (Jaccard's index), from 0 to 1. It is 0 unless both are Telling.
func Likeness(a, b *Sketch) float64 {
	if !a.Telling() || !b.Telling() {
		return 0
	}
	shared, used := 0, 0
	for i, value := range a.bins {
		if value|b.bins[i] != 0 {
			used++
			if value == b.bins[i] {
				shared++
			}
		}
	}
	whole := float64(shared) / float64(max(used, 1))
	if shared < minShared {
		return whole
	}
	common := whole / (1 + whole) * float64(a.words+b.words)
	return max(whole, partWorth*min(1, common/float64(min(a.words, b.words))))
}

// Unrelated reports that both texts have enough words to show that they are not one.
func Unrelated(a, b *Sketch) bool { return a.Telling() && b.Telling() && Likeness(a, b) < Related }
