// Package normalize turns a generator's Markdown into plain Markdown, which
// package plain defines. It knows no platform.
package normalize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/rewrite"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// A Site answers for everything outside the body.
type Site interface {
	// URL is the article's own address, or "".
	URL() string
	// Page returns the address of the page that a source reference names.
	Page(ref string) (url string, ok bool)
	// Title returns the title of that page, or "".
	Title(ref string) string
	// Link returns the absolute form of a relative link, or "". Either may come
	// with a problem.
	Link(ref string) (url string, problem *post.Problem)
	// Image returns where an image loads from; its URL is "" if nowhere.
	Image(ref string) (post.Image, *post.Problem)
	// File returns the text of a file in the repository.
	File(ref string) (text string, problem *post.Problem)
	// Variable returns the value of a template's variable, such as "site.url".
	Variable(name string) (value string, ok bool)
}

// An Input is a body and what is needed to read it.
type Input struct {
	Body      string
	FirstLine int
	Dialect   Dialect
	// Components says of which Kind each of the site's own components is.
	Components map[string]string
	Site       Site
	Syntaxes   []Reading
	// Titles and Native are as in plain.Traits.
	Titles []string
	Native bool
}

type span = markdown.Span

type normalizer struct {
	*rewrite.Editor
	Input
	variables map[string]string // set by the body itself
	labels    map[string]string // what a cross reference calls each
	notes     int               // how many inline notes have a label
	included  int               // bytes added by files and variables
}

// Document returns the input's body in plain Markdown.
func Document(in Input) plain.Document {
	doc := plain.New(in.Body, in.FirstLine, plain.Traits{
		Titles: in.Titles, Native: in.Native,
		LineBreaks: in.Dialect.LineBreaks, NoFormulas: in.Dialect.NoFormulas, LooseHTML: in.Dialect.JSX || in.Dialect.Pandoc,
	})
	n := &normalizer{Editor: rewrite.NewEditor(doc), Input: in, variables: map[string]string{}, labels: map[string]string{}}

	if in.Dialect.Generated {
		n.expand()
	} else {
		n.Run(n.plainEscapes)
	}
	n.Run(n.formulas, n.obsidianComments)
	n.RunTogether(n.elements, n.jsxFragments)
	if in.Dialect.Generated {
		n.extensions()
	}
	n.RunTogether(n.callouts, n.playedImages, n.platformMarks, n.nestedFootnotes)
	n.RunTogether(n.addresses, n.spacedAddresses)
	return n.Document
}

// expand does what a generator does before it reads Markdown, and undoes what
// hides Markdown from a parser.
func (n *normalizer) expand() {
	n.repeat(n.nestedTags)
	n.includeFiles()
	n.Run(n.captions, n.crossReferences, n.chunks, n.joinTagEnds, n.partTags, n.templates, n.mdxBlocks, n.unindentElements)
	n.repeat(n.indentedBlocks)
	n.Run(n.tightHeadings, n.definitionLists)
	n.repeat(n.mdxIndentation)
}

// extensions converts what generators add to Markdown itself. Each comes before
// those that it can hold.
func (n *normalizer) extensions() {
	n.RunTogether(
		n.admonitions, n.slashBlocks, n.textDirectives, n.pluginSpans, n.wikiLinks, n.obsidianMarks, n.critic, n.marks, n.tightBold, n.keys,
		n.materialMarks, n.hiddenText, n.kramdownLines, n.pandocLines, n.contentsMarkers, n.attributeLists, n.citations,
	)
	n.repeat(n.inlineNotes)
	n.Run(n.contentsHeadings)
}

// maxReread is how many bytes repeat may have parsed again, where a line costs as much as perLine.
const maxReread, perLine = 16 << 20, 16

// repeat runs a pass that converts one level of nesting until none is left.
func (n *normalizer) repeat(pass func()) {
	reread := 0
	for range markdown.MaxNesting + 1 {
		before := n.Source
		if n.Run(pass); n.Source == before {
			return
		}
		if reread += len(n.Source) + perLine*strings.Count(n.Source, "\n"); reread > maxReread {
			n.Run(func() {
				n.Refuse(&markdown.Error{Message: "the article is too long for how deeply its blocks are nested; split it, or flatten them"})
			})
			return
		}
	}
	n.Run(func() { n.Refuse(markdown.TooDeep(0)) })
}

// matchesOfAny is Matches for a pattern that has one of several hints.
func (n *normalizer) matchesOfAny(pattern *regexp.Regexp, hints ...string) []rewrite.Match {
	var found []rewrite.Match
	for _, hint := range hints {
		found = append(found, n.Matches(hint, pattern)...)
	}
	slices.SortFunc(found, func(a, b rewrite.Match) int { return a.Start - b.Start })
	return slices.CompactFunc(found, func(a, b rewrite.Match) bool { return a.Span == b.Span })
}

// A Syntax is the markup that a platform has taught its authors, who then use it
// in their files. Every part is optional.
type Syntax struct {
	// Dialect is that of a file written for the platform, and Origin is where a
	// link from the root leads in one.
	Dialect Dialect
	Origin  string
	// Tag returns the kind of one of its Liquid tags, with the arguments that a
	// component of that kind has. For any other tag the kind is "".
	Tag func(tags.Tag) (Kind, tags.Args)
	// Marks is a pass that translates its markup within a line, or else keeps it.
	Marks func(e *rewrite.Editor, keep bool)
	// IsCallout recognises the HTML in which it writes an admonition.
	IsCallout func(tags.Tag) bool
}

// A Reading says what becomes of a Syntax: plain Markdown, or plain.Verbatim if it
// is Kept for a reader that knows it.
type Reading struct {
	Syntax
	Kept bool
}

// platformTag converts the tag of a Syntax, and reports whether t was one.
func (n *normalizer) platformTag(t tags.Tag) bool {
	for _, s := range n.Syntaxes {
		if s.Tag == nil {
			continue
		}
		switch kind, args := s.Tag(t); {
		case kind == "":
			continue
		case !s.Kept:
			t.Args = args
			n.convert(t, kind)
		case kind == InlineFormula || kind == DisplayFormula:
			n.Keep(n.Whole(t))
		default:
			if n.Keep(t.Span); t.Paired() {
				n.Keep(t.Closing)
			}
		}
		return true
	}
	return false
}

func (n *normalizer) platformMarks() {
	for _, s := range n.Syntaxes {
		if s.Marks != nil {
			s.Marks(n.Editor, s.Kept)
		}
	}
}
