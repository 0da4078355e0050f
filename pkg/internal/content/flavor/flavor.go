// Package flavor turns plain Markdown, which package plain defines, into the
// Markdown that a platform reads. It knows no generator, and of a platform only
// the Flavor that it is given.
package flavor

import (
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/rewrite"
)

// A Flavor says how a platform's Markdown differs from GitHub's, which is what
// the zero value describes.
type Flavor struct {
	// Name is what a warning calls the platform.
	Name string

	// Embed spells an embed. Without it, an embed is a link.
	Embed func(url string) string
	// Formula spells a formula. Without it, formulas stay between their delimiters.
	Formula func(plain.Formula) string
	// Details spells the tags that take the place of a details element's.
	Details func(label string) (opening, closing string)
	// IsBlock reports whether a line in the platform's own markup is a block,
	// and no part of a sentence.
	IsBlock func(line string) bool
	// HeadingID gives a heading's id. Equal ids are numbered, unless IDsRepeat.
	HeadingID func(text string) string
	IDsRepeat bool

	// NewlineBreaks means that every newline in a paragraph is shown as a break.
	NewlineBreaks bool
	// NoFootnotes has the notes written as a closing list.
	NoFootnotes bool
	// PlaysVideo means that it keeps a video element. Otherwise a video is a link.
	PlaysVideo bool
	// OpaqueHTML means that it reads no Markdown inside a block of HTML, and
	// NoWrappers that it drops div and its like.
	OpaqueHTML, NoWrappers bool
	// StandIns name the element that takes the place of each that it drops.
	StandIns map[string]string

	// The rest is for a parser's own quirks. BeforeCode and AfterCode are passes
	// around the one that writes code blocks.
	BeforeCode, AfterCode []func(*rewrite.Editor)
	// CodeBlock writes the block with index i, less its title, and reports whether
	// that differs from how it is written.
	CodeBlock func(e *rewrite.Editor, i int) (block string, changed bool)
	// Finish has the last word on the body.
	Finish func(body string) string
}

// A Result is a body as a platform gets it.
type Result struct {
	Body string
	// Summary is the body's opening, as plain text.
	Summary string
	// Images are the repository's files that Body shows.
	Images []post.Image
	// Problems begin with those of the document.
	Problems []post.Problem

	final markdown.Text
}

// Line returns the line of the author's file that the given share of the body,
// from 0 to 1, reaches.
func (r Result) Line(share float64) int {
	return r.final.Line(int(share * float64(len(r.final.Source))))
}

type span = markdown.Span

type writer struct {
	*rewrite.Editor
	*Flavor
}

// Write returns doc in this flavor.
func (f *Flavor) Write(doc plain.Document) Result {
	w, summary := f.begin(doc)
	w.RunTogether(w.headings, w.formulas, w.emptyMarkers)
	w.Run(w.paragraphs)
	w.runQuirks(f.BeforeCode)
	w.Run(w.codeBlocks)
	w.runQuirks(f.AfterCode)
	if f.NoFootnotes {
		w.Run(w.footnotes)
	}

	text := trimBlankLines(w.Source)
	if f.Finish != nil {
		text = f.Finish(text)
	}
	if w.Refused {
		summary = ""
	}
	body, images := w.spell(text)
	return Result{Body: body, Summary: summary, Images: images, Problems: w.Problems, final: w.Text}
}

// Summary returns the opening of doc, as plain text.
func Summary(doc plain.Document) string {
	_, summary := new(Flavor).begin(doc)
	return summary
}

// begin makes the passes that decide which words a reader sees as prose.
func (f *Flavor) begin(doc plain.Document) (w *writer, summary string) {
	w = &writer{rewrite.NewEditor(doc), f}
	w.RunTogether(w.videos, w.elements)
	w.Run(w.quotes, func() { summary = w.summary() })
	return w, summary
}

func (w *writer) runQuirks(passes []func(*rewrite.Editor)) {
	for _, pass := range passes {
		w.Run(func() { pass(w.Editor) })
	}
}

// trimBlankLines leaves the first line its indentation, which may make it code.
func trimBlankLines(text string) string {
	text = strings.TrimRight(text, " \t\n")
	indent := len(text) - len(strings.TrimLeft(text, " \t\n"))
	return text[strings.LastIndexByte(text[:indent], '\n')+1:]
}
