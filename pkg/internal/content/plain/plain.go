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
	"fmt"
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/text/unicode/norm"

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

var scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z\d+-]*:`)

// IsAbsolute reports whether ref begins with a scheme.
func IsAbsolute(ref string) bool { return scheme.MatchString(ref[:min(len(ref), 40)]) }

// WithScheme completes an address that begins with "//".
func WithScheme(ref string) string {
	if strings.HasPrefix(ref, "//") {
		return "https:" + ref
	}
	return ref
}

// CutQuery parts a reference before its query or fragment.
func CutQuery(ref string) (name, rest string) {
	end := strings.IndexAny(ref+"#", "?#")
	return ref[:end], ref[end:]
}

// UnescapeURL undoes percent-encoding, unless that is broken.
func UnescapeURL(ref string) string {
	if decoded, err := url.PathUnescape(ref); err == nil {
		return decoded
	}
	return ref
}

// EscapeLabel makes text fit between a link's brackets.
var EscapeLabel = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "<", "&lt;", "\n", " ").Replace

// EscapeHTML makes text fit in an element or an attribute.
var EscapeHTML = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;").Replace

// EscapeURL percent-encodes what would end an address in Markdown, HTML or a
// Liquid tag.
func EscapeURL(ref string) string {
	return Escape(ref, "%%%02X", func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'()<>[]\\`{|}", r) })
}

// Escape writes each unsafe character of text as its number, in the given format.
func Escape(text, format string, unsafe func(rune) bool) string {
	var out strings.Builder
	for _, r := range text {
		if unsafe(r) {
			fmt.Fprintf(&out, format, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Destination makes ref fit between a link's parentheses.
func Destination(ref string) string { return EscapeURL(strings.TrimSpace(ref)) }

// Link returns a link.
func Link(text, ref string) string { return "[" + EscapeLabel(text) + "](" + Destination(ref) + ")" }

var inlineLink = regexp.MustCompile(`!?\[([^\[\]]*)\]\([^()]*\)`)

// WithoutLinks keeps the text of each link, for a place that takes only text.
func WithoutLinks(text string) string { return inlineLink.ReplaceAllString(text, "$1") }

// Bold returns text in bold, on one line.
func Bold(text string) string {
	return "**" + OneLine(strings.ReplaceAll(text, "**", "")) + "**"
}

// ticks returns a run of at least n backticks that code does not hold.
func ticks(code string, n int) string {
	run := 0
	for i := range len(code) {
		if code[i] != '`' {
			run = 0
		} else if run++; run >= n {
			n = run + 1
		}
	}
	return strings.Repeat("`", n)
}

// CodeSpan returns code within a line.
func CodeSpan(code string) string {
	code = strings.ReplaceAll(code, "\n", " ")
	delimiter := ticks(code, 1)
	if len(delimiter) > 1 {
		code = " " + code + " "
	}
	return delimiter + code + delimiter
}

// Fenced returns a code block; code is empty or ends with a newline.
func Fenced(language, code string) string {
	fence := ticks(code, 3)
	return fence + strings.ReplaceAll(language, "`", "") + "\n" + code + fence
}

// Indent puts spaces before each line of text that is not empty.
func Indent(text string, width int) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString(strings.Repeat(" ", width))
		}
		out.WriteString(line)
	}
	return out.String()
}

// Shorten returns text on one line, in at most limit characters. It cuts after
// a word where it can, and then adds an ellipsis.
func Shorten(text string, limit int) string {
	text = OneLine(text)
	end, state := 0, -1
	rest := text
	for count := 0; rest != ""; count++ {
		if count == limit {
			if space := strings.LastIndexByte(text[:end+1], ' '); space > end/2 {
				end = space
			}
			return strings.TrimRight(text[:end], " ,;:") + "…"
		}
		end = len(text) - len(rest)
		_, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
	}
	return text
}

// RepeatsTitle reports whether the first heading, which says text, opens the
// document and only repeats a title.
func (d *Document) RepeatsTitle(text string) bool {
	return strings.TrimSpace(Visible(d.Source[:d.Headings[0].Start])) == "" &&
		slices.ContainsFunc(d.Titles, func(title string) bool {
			return title == text || Letters(text) != "" && Letters(title) == Letters(text)
		})
}

// Slug is GitHub's id for a heading, which most generators follow.
func Slug(text string) string {
	return strings.ReplaceAll(Lower(text, " -_"), " ", "-")
}

// Numbered returns a function that gives each heading in turn its slug, and tells
// equal ones apart: "tea", "tea-1".
func Numbered(slug func(text string) string) func(text string) string {
	seen := map[string]int{}
	return func(text string) string {
		id := slug(text)
		if seen[id]++; seen[id] > 1 {
			return id + "-" + strconv.Itoa(seen[id]-1)
		}
		return id
	}
}

// Lower returns, in lower case, text's letters, accents and digits, and its
// characters that are in also.
func Lower(text, also string) string {
	return Without(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !isMark(r) && !strings.ContainsRune(also, r)
	})
}

// Without returns text less the characters that drop reports.
func Without(text string, drop func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if drop(r) {
			return -1
		}
		return r
	}, text)
}

// Unaccented returns text without its accents and other combining marks.
func Unaccented(text string) string { return Without(norm.NFD.String(text), isMark) }

// isMark spares ASCII the search of a table.
func isMark(r rune) bool { return r > unicode.MaxASCII && unicode.IsMark(r) }

// Letters returns text's letters and digits, in lower case and without accents.
func Letters(text string) string { return Lower(Unaccented(text), "") }

// EntityNames returns text as it reads to what makes an id of a heading's HTML.
var EntityNames = strings.NewReplacer("&", "amp", "<", "lt", ">", "gt").Replace
