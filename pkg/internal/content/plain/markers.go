package plain

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
)

// Markers are noncharacters, which Unicode reserves for such use. None comes
// from an author, and none reaches a platform.
const (
	// ObjectOpen and objectClose enclose the number of an Object.
	ObjectOpen  = "\uFDD0"
	objectClose = "\uFDD1"
	// QuoteOpen and QuoteClose are the lines between which everything is quoted.
	QuoteOpen  = "\uFDD2"
	QuoteClose = "\uFDD3"
	// Unknown stands for a value that only the site's build knows. An address
	// that holds one leads nowhere.
	Unknown = "\uFDD4"
	// Fold ends the article's excerpt.
	Fold = "\uFDD5"

	// markerLead is the bytes with which each of them begins.
	markerLead = "\xef\xb7"
)

func isMarker(r rune) bool { return '\uFDD0' <= r && r <= '\uFDD5' }

// WithoutMarkers makes outside text safe to put in a document.
func WithoutMarkers(text string) string {
	return strings.Map(func(r rune) rune {
		if isMarker(r) {
			return '\uFFFD'
		}
		return r
	}, text)
}

// Add returns the marker that stands for o in the text.
func (d *Document) Add(o Object) string {
	d.objects = append(d.objects, o)
	return ObjectOpen + strconv.Itoa(len(d.objects)-1) + objectClose
}

// Clone returns a document that can change without d.
func (d *Document) Clone() Document {
	return Document{d.Doc, d.Traits, slices.Clone(d.Problems), slices.Clone(d.objects)}
}

// Markers yields the place of each marker in a piece of the document's text,
// with its object if it has one.
func (d *Document) Markers(text string) iter.Seq2[markdown.Span, Object] {
	return func(yield func(markdown.Span, Object) bool) {
		for s := (markdown.Span{}); ; {
			at := strings.Index(text[s.End:], markerLead)
			if at < 0 {
				return
			}
			at += s.End
			r, size := utf8.DecodeRuneInString(text[at:])
			s = markdown.Span{Start: at, End: at + size}
			var o Object
			if s.Of(text) == ObjectOpen {
				o, s.End = d.objectAt(text, s.End)
			}
			if isMarker(r) && !yield(s, o) {
				return
			}
		}
	}
}

// objectAt reads an object's number. A message may have cut it short.
func (d *Document) objectAt(text string, start int) (o Object, end int) {
	rest := strings.TrimLeft(text[start:], "0123456789")
	if n, err := strconv.Atoi(text[start : len(text)-len(rest)]); err == nil && n < len(d.objects) {
		o = d.objects[n]
	}
	return o, len(text) - len(strings.TrimPrefix(rest, objectClose))
}

// Visible returns text without its markers, and so without its objects.
func Visible(text string) string {
	var out strings.Builder
	copied := 0
	for s := range new(Document).Markers(text) {
		out.WriteString(text[copied:s.Start])
		copied = s.End
	}
	return out.String() + text[copied:]
}

// OnlyObjects reports a line that has objects and no words.
func OnlyObjects(line string) bool {
	return strings.Trim(line, " 0123456789"+ObjectOpen+objectClose) == "" && strings.Contains(line, ObjectOpen)
}
