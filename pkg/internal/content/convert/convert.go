// Package convert turns a generator's Markdown into a platform's.
//
// A conversion is a series of passes. Each finds one family of constructs in
// the parsed text and edits the source there, so everything else stays as it
// was written. The first passes reduce the generator's dialect to plain
// Markdown; the last ones fit that to the platform.
package convert

import (
	"errors"
	"fmt"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// Platform is where a body is going.
type Platform string

// The platforms that take articles.
const (
	DevTo    Platform = "devto"
	Hashnode Platform = "hashnode"
)

// A Dialect is the kind of Markdown that a source is written in.
type Dialect struct {
	Templates tags.Syntax
	// DevToTags means that Liquid tags such as {% embed %} are dev.to's own.
	DevToTags bool
	// JSX allows components, imports and exports. MDX adds {expressions}.
	JSX, MDX bool
	// NestedHTML means that indentation inside an HTML element is never code.
	NestedHTML bool
	// Obsidian adds %%comments%%, ==highlights== and links to missing notes.
	Obsidian bool
	// LineBreaks means that every newline in a paragraph is meant as a break.
	LineBreaks bool
	// Native is the platform that the source was written for, if any.
	Native Platform
}

// A Site answers for everything outside the body.
type Site interface {
	// URL is the article's own address, or "".
	URL() string
	// Page returns the address of the page that a source reference names.
	Page(ref string) (url string, ok bool)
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

// A Source is a body and what is needed to read it.
type Source struct {
	Body      string
	FirstLine int
	// Titles are not repeated as the body's first heading.
	Titles     []string
	Dialect    Dialect
	Components map[string]string
	Site       Site
}

// A Result is a converted body.
type Result struct {
	Body string
	// Summary is the body's opening, as plain text.
	Summary string
	// Images are the repository's files that Body shows.
	Images   []post.Image
	Problems []post.Problem

	final markdown.Text
}

// Line returns the line of the author's file that the given share of the body,
// from 0 to 1, reaches.
func (r Result) Line(share float64) int {
	return r.final.Line(int(share * float64(len(r.final.Source))))
}

type (
	span = markdown.Span
	pass func(*converter)
)

var (
	dialectPasses = []pass{
		(*converter).joinTagEnds,
		(*converter).templates,
		(*converter).mdxBlocks,
		(*converter).unindentElements,
		(*converter).indentedAdmonitions,
		(*converter).obsidianComments,
		(*converter).elements,
		(*converter).extensions,
		(*converter).contentsHeadings,
		(*converter).quotes,
		(*converter).addresses,
	}
	platformPasses = map[Platform][]pass{
		DevTo: {
			(*converter).formulas,
			(*converter).paragraphs,
			(*converter).continuedLists,
			(*converter).references,
			(*converter).inlineMarks,
			(*converter).codeBlocks,
			(*converter).shield,
			(*converter).mixedLists,
			(*converter).lists,
		},
		Hashnode: {
			(*converter).formulas,
			(*converter).paragraphs,
			(*converter).codeBlocks,
			(*converter).footnotes,
		},
	}
)

// Convert returns the source's body as the platform should get it.
func Convert(source Source, to Platform) Result {
	c := newConverter(source, to)
	if !c.run(dialectPasses) {
		return Result{Problems: c.problems}
	}
	summary := c.summary()
	if !c.run(platformPasses[to]) {
		return Result{Problems: c.problems}
	}
	body, images := c.release(c.trimmed())
	return Result{Body: body, Summary: summary, Images: images, Problems: c.problems, final: c.doc.Text}
}

// Summary returns what Convert would give as Result.Summary.
func Summary(source Source) string {
	c := newConverter(source, Hashnode)
	if !c.run(dialectPasses) {
		return ""
	}
	return c.summary()
}

type converter struct {
	Source
	to  Platform
	doc *markdown.Doc

	// What the current pass has asked for.
	edits   []markdown.Edit
	covered int // the end of the last span that was dealt with as a whole
	refusal error

	held      []post.Image
	variables map[string]string // set by the body itself
	included  int               // bytes added by files and variables
	problems  []post.Problem
	reported  map[post.Problem]bool
}

func newConverter(source Source, to Platform) *converter {
	c := &converter{Source: source, to: to, variables: map[string]string{}, reported: map[post.Problem]bool{}}
	c.parse(markdown.NewText(withoutMarkers(source.Body), source.FirstLine))
	return c
}

func (c *converter) parse(text markdown.Text) {
	if c.doc, c.refusal = markdown.Parse(text); c.refusal != nil {
		c.doc = &markdown.Doc{Text: text}
	}
}

// run makes the passes, and reports whether the text stayed within the limits.
func (c *converter) run(passes []pass) bool {
	for _, pass := range passes {
		if c.refusal != nil {
			break
		}
		c.edits, c.covered = nil, 0
		if pass(c); c.refusal == nil && len(c.edits) > 0 {
			c.parse(c.doc.Apply(c.edits))
		}
	}
	if limit, ok := errors.AsType[*markdown.LimitError](c.refusal); ok {
		c.report(limit.Offset, &post.Problem{Severity: post.Error, Message: limit.Message})
	}
	return c.refusal == nil
}

// trimmed returns the finished text without blank lines at either end.
func (c *converter) trimmed() string {
	body := strings.TrimRight(c.doc.Source, " \t\n")
	indent := len(body) - len(strings.TrimLeft(body, " \t\n"))
	body = body[strings.LastIndexByte(body[:indent], '\n')+1:]
	if c.to != DevTo || !strings.HasPrefix(strings.TrimSpace(body), "---") {
		return body
	}
	// dev.to would read what follows as front matter.
	if first, _, _ := strings.Cut(body, "\n"); strings.Trim(first, "- \t") == "" {
		return "***" + body[len(first):]
	}
	return `\` + strings.TrimSpace(body)
}

func (c *converter) text(s span) string { return s.Of(c.doc.Source) }

func (c *converter) edit(s span, text string, fit markdown.Fit) {
	c.edits = append(c.edits, markdown.Edit{Span: s, Text: text, Fit: fit})
}

func (c *converter) replace(s span, text string) { c.edit(s, text, markdown.Exact) }

func (c *converter) insert(offset int, text string) {
	c.replace(span{Start: offset, End: offset}, text)
}

func (c *converter) remove(s span) { c.edit(s, "", markdown.Inline) }

// block puts text in a block of its own, where there can be one.
func (c *converter) block(s span, text string) {
	if c.doc.OneLine(s.Start) {
		c.replace(s, strings.Join(strings.Fields(text), " "))
	} else {
		c.edit(s, text, markdown.Block)
	}
}

// put is block for a span that stands alone, and otherwise stays in the line.
func (c *converter) put(s span, text string) {
	if c.doc.Alone(s) {
		c.block(s, text)
	} else {
		c.edit(s, text, markdown.Inline)
	}
}

// whole returns all of a tag, and has the pass skip what is inside it.
func (c *converter) whole(t tags.Tag) span {
	c.covered = max(c.covered, t.Whole().End)
	return t.Whole()
}

// maxWarnings keeps one broken file from flooding a report.
const maxWarnings = 500

func (c *converter) report(offset int, problem *post.Problem) {
	if problem == nil {
		return
	}
	p := *problem
	p.Line, p.Message = c.doc.Line(offset), c.visible(p.Message)
	switch {
	case c.reported[p], len(c.problems) > maxWarnings && p.Severity == post.Warning:
		return
	case len(c.problems) == maxWarnings && p.Severity == post.Warning:
		p.Message = fmt.Sprintf("there are more than %d warnings; the rest are not listed", maxWarnings)
	}
	c.reported[p] = true
	c.problems = append(c.problems, p)
}

func (c *converter) warn(offset int, format string, args ...any) {
	c.report(offset, &post.Problem{Severity: post.Warning, Message: fmt.Sprintf(format, args...)})
}

// excerpt returns the beginning of a span, on one line, for a message.
func (c *converter) excerpt(s span) string {
	s.End = min(s.End, s.Start+400)
	return Shorten(strings.ToValidUTF8(c.text(s), ""), 60)
}
