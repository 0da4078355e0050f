// Package plain defines plain Markdown: what package normalize makes of a
// generator's dialect, and package flavor makes a platform's from.
//
// Plain Markdown is CommonMark with GitHub's tables, strikethrough and footnotes,
// as package markdown reads it, and with these rules:
//
//   - It has no template, component, import or attribute list. What looks like
//     one is text.
//   - Every address is absolute, or a fragment. A fragment names a heading by
//     GitHub's id for it (see [Slug] and [Numbered]), or an element by its own.
//   - A formula is TeX between $, $$, \( \) or \[ \], or in a "math" fence.
//   - A fence's info string gives a language and a title, as [markdown.ReadInfo]
//     reads them.
//   - Markdown inside HTML counts as Markdown. An element with a markdown
//     attribute is there only to frame it. A part that folds away is a details
//     element. No element runs code, or shows a frame or a player.
//   - An admonition is a block quote that opens with a label in bold. One that a
//     tag made stands between the lines [QuoteOpen] and [QuoteClose], and has no
//     ">" yet, since a flavor may still change what it holds.
//   - What Markdown has no syntax for is an [Object], whose place in the text
//     holds a marker: an [Embed], a [Video], a [Formula], an [Image]'s address or
//     [Verbatim] text.
//   - Two more markers show nothing: [Fold] and [Unknown].
//
// A text without objects is a document too, so [New] is enough to use a flavor.
package plain

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/post"
)

// A Document is an article's body.
type Document struct {
	*markdown.Doc
	Traits
	// Problems are what the author should know of its making. If one of them
	// stopped that, the text is empty.
	Problems []post.Problem

	objects []Object
}

// Traits say how a document is meant to be read.
type Traits struct {
	// Titles are the article's. A first heading that repeats one is not shown.
	Titles []string
	// LineBreaks means that every newline in a paragraph is meant as a break.
	LineBreaks bool
	// NoFormulas means that dollars and brackets are only text.
	NoFormulas bool
	// LooseHTML means that wrappers, figures and paragraphs only frame Markdown,
	// as if each had a markdown attribute.
	LooseHTML bool
	// Native means that it was written for the platform that gets it, so that
	// whatever works there needs no repair.
	Native bool
}

// New returns the document for a text that begins at firstLine of its file.
func New(text string, firstLine int, traits Traits) Document {
	return Document{Doc: markdown.NewText(WithoutMarkers(text), firstLine).Unparsed(), Traits: traits}
}

// An Object is a part of a document that each flavor spells in its own way.
type Object interface {
	// Size is about how many bytes it takes to spell.
	Size() int
}

// An Embed shows what is at an address. It is a block of its own.
type Embed struct{ URL string }

// A Video is a file to play.
type Video struct {
	// URL is "" if the file has no address. Name then stands for it.
	URL, Name string
	// Link is the Markdown for a platform that plays nothing.
	Link string
}

// A Formula is TeX that a tag held, and that may not fit between delimiters.
type Formula struct {
	TeX string
	// Display means a block of its own, and Multiline that it was written on several lines.
	Display, Multiline bool
}

// An Image is where an image loads from. It has a Path if the repository has the file.
type Image post.Image

// Verbatim is text that reaches the platform as it is.
type Verbatim string

// Size implements Object.
func (e Embed) Size() int { return len(e.URL) }

// Size implements Object.
func (v Video) Size() int { return len(v.URL) + len(v.Name) }

// Size implements Object.
func (f Formula) Size() int { return len(f.TeX) }

// Size implements Object.
func (i Image) Size() int { return len(i.URL) }

// Size implements Object.
func (v Verbatim) Size() int { return len(v) }

var texComment = regexp.MustCompile(`(?m)(^|[^\\])%.*$`)

// OneLine returns the TeX without line ends, and so without comments.
func (f Formula) OneLine() string {
	if !strings.Contains(f.TeX, "\n") {
		return f.TeX
	}
	return OneLine(texComment.ReplaceAllString(f.TeX, "$1"))
}

// DetailsLabel returns the label of a part that folds away, given its summary.
func DetailsLabel(summary string) string { return cmp.Or(OneLine(summary), "Details") }

// OneLine returns text with single spaces between its words.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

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
)

// marker matches one, with its object's number. A message may have cut that short.
var marker = regexp.MustCompile(ObjectOpen + `(\d*)` + objectClose + "?|[" + objectClose + "-" + Fold + "]")

// IsMarker reports a character of a marker, other than a digit.
func IsMarker(r rune) bool { return '\uFDD0' <= r && r <= '\uFDD5' }

// WithoutMarkers makes outside text safe to put in a document.
func WithoutMarkers(text string) string {
	return strings.Map(func(r rune) rune {
		if IsMarker(r) {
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
			at := strings.IndexFunc(text[s.End:], IsMarker)
			if at < 0 {
				return
			}
			m := marker.FindStringSubmatch(text[s.End+at:])
			s = markdown.Span{Start: s.End + at, End: s.End + at + len(m[0])}
			var o Object
			if n, err := strconv.Atoi(m[1]); err == nil && n < len(d.objects) {
				o = d.objects[n]
			}
			if !yield(s, o) {
				return
			}
		}
	}
}

// Visible returns text without its markers, and so without its objects.
func Visible(text string) string {
	if !strings.ContainsFunc(text, IsMarker) { // The regexp is slow.
		return text
	}
	return marker.ReplaceAllString(text, "")
}

// OnlyObjects reports a line that has objects and no words.
func OnlyObjects(line string) bool {
	return strings.Trim(line, " 0123456789"+ObjectOpen+objectClose) == "" && strings.Contains(line, ObjectOpen)
}

// EmptyComment parts two blocks that would otherwise be read as one.
const EmptyComment = "<!-- -->"
