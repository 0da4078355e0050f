// Package rewrite edits a document in passes. A pass finds one family of
// constructs in the parsed text and asks for edits there, so everything else
// stays as it was written. It knows no generator and no platform.
package rewrite

import (
	"errors"
	"fmt"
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

	// What the running pass has asked for.
	edits   []markdown.Edit
	pending []post.Problem

	reported map[post.Problem]bool
	refused  bool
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
	if e.parse(); e.refused {
		return
	}
	e.edits, e.Covered = nil, 0
	for _, pass := range passes {
		pass()
	}
	if len(e.edits) > 0 && !e.refused {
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

// parse is the one place where a document is parsed, and only after a change.
func (e *Editor) parse() {
	if e.Parsed() || e.refused {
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
	if refusal, ok := errors.AsType[*markdown.Error](err); ok && !e.refused {
		e.Report(refusal.Offset, &post.Problem{Severity: post.Error, Message: refusal.Message})
	}
	e.refused = true
}

// Refused reports whether the editor has given up.
func (e *Editor) Refused() bool { return e.refused }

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
	if e.pending = nil; e.refused {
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
