package hashnode

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/rewrite"
	"github.com/org/omni-publish/pkg/internal/content/tags"
	"github.com/org/omni-publish/pkg/internal/platform"
)

var articles = &platform.Articles{
	Retracted: "delisted",
	Flavor:    ownFlavor,
	Syntax:    syntax,
	Subtitle:  true,
	Slug:      true,
	MaxSize:   100_000,
	Size:      requestSize,
	Tags:      platform.TagRules{Max: 15, Join: func(words []string) string { return strings.Join(words, "-") }},
	Images:    platform.ImageRules{MaxUpload: maxImage},
	Look:      platform.Look{CoverRatio: "1600 / 840", Centered: true, Draw: drawMarks},
}

// Room, in bytes, for what the client adds to a post.
const (
	roomForQuery = 1000
	// roomForUpload is the length of an uploaded image's address.
	roomForUpload = 150
)

// requestSize is the size of the request that carries p.
func requestSize(p post.Post) int {
	size := platform.RoomForMarker + roomForQuery
	for _, image := range p.Images {
		size += (len(image.Offsets) + 1) * max(0, roomForUpload-len(image.URL))
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	p.Images, p.Tags = nil, slices.Concat(p.Tags, p.Tags) // A tag is sent as a slug and a name.
	_ = encoder.Encode(p)                                 // Strings cannot fail.
	return size + encoded.Len()
}

var ownFlavor = flavor.Flavor{
	Embed:       func(url string) string { return "%[" + url + "]" },
	Formula:     formula,
	HeadingID:   headingID,
	NoFootnotes: true,
}

func formula(f plain.Formula) string {
	if f.Display {
		return flavor.Dollars(f)
	}
	return `\\(` + f.OneLine() + `\\)`
}

func headingID(text string) string {
	words := strings.Fields(plain.Lower(plain.Unaccented(strings.ReplaceAll(text, "-", " ")), " "))
	return "heading-" + norm.NFC.String(strings.Join(words, "-"))
}

var syntax = normalize.Syntax{
	Marks:     readMarks,
	IsCallout: func(t tags.Tag) bool { return t.Args.Get("data-node-type") == "callout" },
}

var (
	// embedMark has a second percent sign for a widget.
	embedMark   = regexp.MustCompile(`%(%?)\[([^\]\s]+)\]`)
	alignMark   = regexp.MustCompile(` align="\w+"\)`)
	mentionMark = regexp.MustCompile(`@\[([^\[\]\n]+)\]\(@([\w-]+)\)`)
)

// readMarks translates Hashnode's own markup, or keeps it.
func readMarks(e *rewrite.Editor, keep bool) {
	for _, m := range e.Matches("%[", embedMark) {
		switch isWidget, target := m.Groups[0] != "", m.Groups[1]; {
		case !e.Alone(m.Span) && !plain.IsAbsolute(target):
		case keep:
			e.Keep(m.Span)
		case isWidget || !plain.IsAbsolute(target):
			e.Warn(m.Start, "%s works only on Hashnode, so it is left out; put its content into the article", e.Excerpt(m.Span))
			e.Remove(m.Span)
		default:
			e.Embed(m.Span, target)
		}
	}
	// Markdown allows nothing but a title after an address, so the alignment
	// travels on as the address's last part.
	for _, m := range e.Matches(` align="`, alignMark) {
		if m.End -= len(")"); keep {
			e.Replace(m.Span, e.Hide(e.Slice(m.Span)))
		} else {
			e.Replace(m.Span, "")
		}
	}
	for _, m := range e.Matches("](@", mentionMark) {
		if keep {
			e.Keep(m.Span)
		} else {
			e.Replace(m.Span, plain.Link(m.Groups[0], "https://hashnode.com/@"+m.Groups[1]))
		}
	}
}

// anyMark is one of the marks above, or a formula in a line.
var anyMark = regexp.MustCompile(embedMark.String() + "|(" + alignMark.String() + ")|" + mentionMark.String() + `|\\\\\((.+?)\\\\\)`)

// drawMarks returns the edits that turn Hashnode's own markup into HTML.
func drawMarks(doc *markdown.Doc) []markdown.Edit {
	var edits []markdown.Edit
	for _, f := range doc.Formulas {
		if strings.HasPrefix(doc.Source[f.Start:], "$$") {
			edits = append(edits, markdown.Edit{Span: f.Span, Text: flavor.DrawFormula(f.TeX, true)})
		}
	}
	displayed := markdown.SpansOf(edits)
	for _, m := range anyMark.FindAllStringSubmatchIndex(doc.Source, -1) {
		edit := markdown.Edit{Span: markdown.Span{Start: m[0], End: m[1]}}
		group := func(i int) string { return doc.Source[max(m[2*i], 0):max(m[2*i+1], 0)] }
		switch target, alignment, name := group(2), group(3), group(4); {
		case doc.Code.Has(edit.Start), displayed.Touch(edit.Span), target != "" && !doc.Alone(edit.Span):
			continue
		case target != "":
			edit.Text = flavor.DrawEmbed(target)
		case alignment != "":
			edit.Text = ")"
		case name != "":
			edit.Text = "<b>@" + flavor.DrawText(name) + "</b>"
		default:
			edit.Text = flavor.DrawFormula(group(6), false)
		}
		edits = append(edits, edit)
	}
	return edits
}
