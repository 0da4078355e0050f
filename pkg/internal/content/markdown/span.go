package markdown

import (
	"cmp"
	"slices"
	"sort"
)

// A Span is a half-open range of bytes in a source.
type Span struct{ Start, End int }

// Of returns the text that the span covers.
func (s Span) Of(source string) string { return source[s.Start:s.End] }

// Spans are in order and do not overlap.
type Spans []Span

func (s Span) place() Span { return s }

// SpansOf returns the Span that each of items embeds.
func SpansOf[T interface{ place() Span }](items []T) Spans {
	spans := make(Spans, len(items))
	for i, item := range items {
		spans[i] = item.place()
	}
	return spans
}

// Merge sorts spans and joins those that overlap.
func Merge(lists ...[]Span) Spans {
	all := slices.Concat(lists...)
	slices.SortFunc(all, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var merged Spans
	for _, s := range all {
		if n := len(merged); n > 0 && s.Start < merged[n-1].End {
			merged[n-1].End = max(merged[n-1].End, s.End)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// extend adds a span after the others, joined to the last if they meet.
func (s *Spans) extend(next Span) {
	if n := len(*s); n > 0 && (*s)[n-1].End == next.Start {
		(*s)[n-1].End = next.End
	} else if next.Start < next.End {
		*s = append(*s, next)
	}
}

// Has reports whether a span holds the byte at offset.
func (s Spans) Has(offset int) bool { return s.Touch(Span{offset, offset + 1}) }

// Touch reports whether a span shares a byte with other.
func (s Spans) Touch(other Span) bool {
	i := sort.Search(len(s), func(i int) bool { return s[i].End > other.Start })
	return i < len(s) && s[i].Start < other.End
}
