// Package rewrite edits a document in passes. A pass finds one family of
// constructs in the parsed text and asks for edits there, so everything else
// stays as it was written. It knows no generator and no platform.
package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

type span = markdown.Span

// An Editor runs passes over a document. While one runs the document stands
// still, so every position refers to the text as the pass found it.
type Editor struct {
	plain.Document
	// Covered is the end of the last span that the pass has dealt with as a whole.
	Covered int
	// Refused means that the editor has given up.
	Refused bool

	// What the running pass has asked for.
	edits   []markdown.Edit
	pending []post.Problem
	// size is that of the text with those edits, and of the objects added with them.
	size int

	reported map[post.Problem]bool
}

// NewEditor returns an editor for a copy of doc.
func NewEditor(doc plain.Document) *Editor {
	e := &Editor{Document: doc.Clone(), reported: map[post.Problem]bool{}}
	for _, p := range doc.Problems {
		e.reported[p] = true
	}
	return e
}

// Run makes each pass on the result of the one before.
func (e *Editor) Run(passes ...func()) {
	for _, pass := range passes {
		e.RunTogether(pass)
	}
}

// RunTogether makes passes that do not depend on one another on a single parse.
// If their edits overlap, as when a title holds a link, it runs them one after
// another instead. A pass whose own edits overlap is the article's error.
func (e *Editor) RunTogether(passes ...func()) {
	if e.parse(); e.Refused {
		return
	}
	e.edits, e.Covered, e.size = nil, 0, len(e.Source)
	e.collect(passes)
	if len(e.edits) > 0 && !e.Refused {
		switch text, overlap := e.Apply(e.edits); {
		case overlap == nil:
			e.Doc = text.Unparsed()
		case len(passes) > 1:
			e.pending = nil
			e.Run(passes...)
		default:
			e.Refuse(overlap)
		}
	}
	e.settle()
}

// maxSize bounds a text that grows as it is converted, as when each link gains a long address.
const maxSize = 8 << 20

// collect runs the passes, and stops them once grow panics.
func (e *Editor) collect(passes []func()) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *markdown.Error:
			e.Refuse(r)
		default:
			panic(r)
		}
	}()
	for _, pass := range passes {
		pass()
	}
}

// grow counts bytes that a pass adds at offset. Whatever the pass, it cannot go on past a limit.
func (e *Editor) grow(offset, bytes int) {
	if e.size += bytes; e.size > maxSize {
		panic(&markdown.Error{Offset: offset, Message: fmt.Sprintf("the article grows past %d MiB as it is converted; split it, or shorten the addresses that it repeats", maxSize>>20)})
	}
	if len(e.edits) > markdown.MaxPieces {
		panic(markdown.TooMany(offset))
	}
}

// Add returns the marker that stands for o in the text.
func (e *Editor) Add(o plain.Object) string {
	e.grow(0, o.Size())
	return e.Document.Add(o)
}

// parse is the one place where a document is parsed, and only after a change.
func (e *Editor) parse() {
	if e.Parsed || e.Refused {
		return
	}
	if doc, err := markdown.Parse(e.Text); err == nil {
		e.Doc = doc
	} else {
		e.Refuse(err)
		e.settle()
	}
}

// Refuse gives up on the document, because of a *markdown.Error.
func (e *Editor) Refuse(err error) {
	if refusal, ok := errors.AsType[*markdown.Error](err); ok && !e.Refused {
		e.Report(refusal.Offset, &post.Problem{Severity: post.Error, Message: refusal.Message})
	}
	e.Refused = true
}

// maxWarnings keeps one broken file from flooding a report.
const maxWarnings = 500

// settle records the pass's problems, each once, and empties a refused document.
func (e *Editor) settle() {
	for _, p := range e.pending {
		switch {
		case e.reported[p], len(e.Problems) > maxWarnings && p.Severity == post.Warning:
			continue
		case len(e.Problems) == maxWarnings && p.Severity == post.Warning:
			p.Message = fmt.Sprintf("there are more than %d warnings; the rest are not listed", maxWarnings)
		}
		e.reported[p] = true
		e.Problems = append(e.Problems, p)
	}
	if e.pending = nil; e.Refused {
		e.Doc = markdown.NewText("", e.Line(0)).Unparsed()
	}
}

// Report notes a problem at offset, unless it is nil.
func (e *Editor) Report(offset int, problem *post.Problem) {
	if problem != nil {
		p := *problem
		p.Line, p.Message = e.Line(offset), plain.Visible(p.Message)
		e.pending = append(e.pending, p)
	}
}

// Warn reports a warning.
func (e *Editor) Warn(offset int, format string, args ...any) {
	e.Report(offset, post.Warningf(format, args...))
}

// Excerpt returns the beginning of a span, on one line, for a message.
func (e *Editor) Excerpt(s markdown.Span) string {
	s.End = min(s.End, s.Start+400)
	return plain.Shorten(strings.ToValidUTF8(e.Slice(s), ""), 60)
}

// Whole returns all of a tag, and has the pass skip what is inside it.
func (e *Editor) Whole(t tags.Tag) markdown.Span {
	e.Covered = max(e.Covered, t.Whole().End)
	return t.Whole()
}

// Edit asks for s to become text.
func (e *Editor) Edit(s markdown.Span, text string, fit markdown.Fit) {
	e.grow(s.Start, len(text)-(s.End-s.Start))
	e.edits = append(e.edits, markdown.Edit{Span: s, Text: text, Fit: fit})
}

// Replace changes s and nothing around it.
func (e *Editor) Replace(s markdown.Span, text string) { e.Edit(s, text, markdown.Exact) }

// Supersede is Replace that withdraws the latest edits, as far as they are inside s.
func (e *Editor) Supersede(s markdown.Span, text string) {
	for n := len(e.edits); n > 0 && e.edits[n-1].Start >= s.Start && e.edits[n-1].End <= s.End; n-- {
		e.edits = e.edits[:n-1]
	}
	e.Replace(s, text)
}

// Insert adds text before offset.
func (e *Editor) Insert(offset int, text string) { e.Replace(span{Start: offset, End: offset}, text) }

// Remove deletes s, and its line if that is left empty.
func (e *Editor) Remove(s markdown.Span) { e.Edit(s, "", markdown.Inline) }

// Block puts text in a block of its own, where there can be one.
func (e *Editor) Block(s markdown.Span, text string) {
	if e.OneLine(s.Start) {
		e.Replace(s, plain.OneLine(text))
	} else {
		e.Edit(s, text, markdown.Block)
	}
}

// Put is Block for a span that stands alone, and otherwise stays in the line.
func (e *Editor) Put(s markdown.Span, text string) {
	if e.Alone(s) {
		e.Block(s, text)
	} else {
		e.Edit(s, text, markdown.Inline)
	}
}

// Embed shows what is at url, or links to it where there is no room.
func (e *Editor) Embed(s markdown.Span, url string) {
	if url = plain.EscapeURL(url); e.OneLine(s.Start) {
		e.Replace(s, plain.Link(url, url))
	} else {
		e.Block(s, e.Add(plain.Embed{URL: url}))
	}
}

// Hide returns a marker that becomes text in the end, unseen by later passes.
func (e *Editor) Hide(text string) string { return e.Add(plain.Verbatim(text)) }

// Keep hides a span, so that it is sent as it is written.
func (e *Editor) Keep(s markdown.Span) {
	lines := strings.Split(e.Slice(s), "\n")
	for i, line := range lines {
		if content := strings.TrimLeft(line, " \t>"); content != "" {
			lines[i] = line[:len(line)-len(content)] + e.Hide(content)
		}
	}
	e.Replace(s, strings.Join(lines, "\n"))
}

// Quote turns a tag's content into a block quote, under a bold label if there is
// one.
func (e *Editor) Quote(t tags.Tag, label string) {
	opening, closing := plain.QuoteOpen, attribution(t)+plain.QuoteClose
	if label != "" {
		opening += "\n\n" + plain.Bold(label)
	}
	if t.Paired() {
		e.Block(t.Span, opening)
		e.Block(t.Closing, closing)
	} else {
		e.Block(t.Span, opening+"\n\n"+cmp.Or(t.Args.Get("content", "text", "message", "quote"), t.Args.At(0))+"\n\n"+closing)
	}
}

// attribution returns a quotation's last paragraph, which says whose it is.
func attribution(t tags.Tag) string {
	author := t.Args.Get("author", "by", "source")
	if work := t.Args.Get("source"); work != "" && work != author && !plain.IsAbsolute(work) {
		author += ", " + work
	}
	if t.Kind == tags.Statement && t.Name == "blockquote" && !strings.Contains(t.Text, "=") {
		author = t.Text
	}
	if author == "" {
		return ""
	}
	if url := t.Args.Get("link", "url", "href", "cite"); plain.IsAbsolute(url) {
		author = plain.Link(author, url)
	}
	return "— " + author + "\n\n"
}

// A Match is a pattern's place, and its groups.
type Match struct {
	markdown.Span
	Groups []string
}

// Matches finds a pattern within a line, outside code and formulas. hint is a
// text that every match holds, which is much quicker to look for.
func (e *Editor) Matches(hint string, pattern *regexp.Regexp) []Match {
	var found []Match
	find := tags.NewFinder(e.Source)
	for at := find.Next(hint, 0); at >= 0; at = find.Next(hint, e.LineEnd(at)) {
		found = append(found, e.matchesIn(span{Start: e.LineStart(at), End: e.LineEnd(at)}, pattern)...)
	}
	return found
}

// LongMatches is Matches for a pattern that may take several lines.
func (e *Editor) LongMatches(hint string, pattern *regexp.Regexp) []Match {
	if !strings.Contains(e.Source, hint) {
		return nil
	}
	return e.matchesIn(span{End: len(e.Source)}, pattern)
}

func (e *Editor) matchesIn(s span, pattern *regexp.Regexp) []Match {
	var found []Match
	text := e.Slice(s)
	all := pattern.FindAllStringSubmatchIndex(text, markdown.MaxPieces+1)
	if len(all) > markdown.MaxPieces {
		e.Refuse(markdown.TooMany(s.Start + all[markdown.MaxPieces][0]))
		return nil
	}
	for _, at := range all {
		m := Match{Span: span{Start: s.Start + at[0], End: s.Start + at[1]}}
		if escaped := m.Start > 0 && e.Source[m.Start-1] == '\\'; escaped || e.IsLiteral(m.Start) || e.IsLiteral(m.End-1) {
			continue
		}
		for i := 2; i < len(at); i += 2 {
			m.Groups = append(m.Groups, text[max(at[i], 0):max(at[i+1], 0)])
		}
		found = append(found, m)
	}
	return found
}

// Find is Matches for a fixed text.
func (e *Editor) Find(text string) []markdown.Span {
	return markdown.SpansOf(e.LongMatches(text, regexp.MustCompile(regexp.QuoteMeta(text))))
}

// Elements returns the tags of HTML, and with jsx those of JSX, outside code,
// formulas, addresses and the labels of references.
func (e *Editor) Elements(jsx bool) []tags.Tag {
	labels := markdown.SpansOf(e.Definitions)
	for _, l := range e.Links {
		if l.Reference != "" && l.End-l.Label.End <= len("][]") {
			labels = append(labels, l.Span)
		} else if l.Reference != "" {
			labels = append(labels, span{Start: l.Label.End, End: l.End})
		}
	}
	found, err := tags.Elements(e.Source, jsx, markdown.Merge(e.Literal, markdown.SpansOf(e.Destinations()), labels))
	if err != nil {
		e.Refuse(err)
	}
	return found
}

var hrefFragment = regexp.MustCompile(`href=["'](#[^"'\s]+)["']`)

// MoveHrefs points each href that is a fragment to what move returns, unless that is "".
func (e *Editor) MoveHrefs(move func(offset int, fragment string) string) {
	for _, m := range e.Matches("href=", hrefFragment) {
		if url := move(m.Start, m.Groups[0]); url != m.Groups[0] && url != "" {
			e.Replace(m.Span, `href="`+url+`"`)
		}
	}
}
