// Package tags finds the tags that generators lay over Markdown: shortcodes,
// Liquid, HTML and JSX. It says what and where they are, not what they mean.
package tags

import (
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
)

// Kind is the syntax of a Tag.
type Kind int

const (
	// Shortcode is Hugo's {{< name >}} or Zola's {{ name() }} and {{ <name /> }}.
	Shortcode Kind = iota
	// Escaped is a shortcode written to be shown: {{</* name */>}}.
	Escaped
	// Statement is Liquid's {% name %}.
	Statement
	// Output is Liquid's {{ value }}.
	Output
	// Comment is <!-- -->, {# #} or {/* */}.
	Comment
	// Element is an HTML or JSX tag.
	Element
	// Expression is MDX's {value}.
	Expression
	// Module is MDX's import or export.
	Module
)

// A Tag is one tag. Where there is a closing tag too, the opening one has its
// place, and it is not listed.
type Tag struct {
	markdown.Span
	Kind Kind
	Name string
	Args Args
	// Text is what follows the name, or all that is inside a tag without one.
	// For Escaped it is the shortcode to show.
	Text string
	// Closing is the closing tag; zero without one.
	Closing markdown.Span
	// Stray marks a closing tag that closes nothing.
	Stray bool
	// Empty marks a tag that closes itself.
	Empty bool
}

// Paired reports whether the tag has a closing tag.
func (t Tag) Paired() bool { return t.Closing.End > 0 }

// Whole covers the tag, its content and its closing tag.
func (t Tag) Whole() markdown.Span {
	return markdown.Span{Start: t.Start, End: max(t.End, t.Closing.End)}
}

// Inner covers the content, and is empty without a closing tag.
func (t Tag) Inner() markdown.Span {
	return markdown.Span{Start: t.End, End: max(t.End, t.Closing.Start)}
}

// Child returns the first element with a name among the first few inside t.
// rest are the tags that follow t.
func (t Tag) Child(name string, rest []Tag) Tag {
	for _, inner := range rest[:min(len(rest), 8)] {
		if inner.Start < t.Closing.Start && strings.EqualFold(inner.Name, name) {
			return inner
		}
	}
	return Tag{}
}

// An Arg is an argument or an attribute.
type Arg struct {
	// Name is "" for a positional argument.
	Name, Value string
	// Computed marks a value without quotes, or JavaScript in braces.
	Computed bool
}

// Args are in the order written.
type Args []Arg

// Get returns the value for the first of names that has one, in any case.
func (a Args) Get(names ...string) string {
	for _, name := range names {
		for _, arg := range a {
			if arg.Value != "" && strings.EqualFold(arg.Name, name) {
				return arg.Value
			}
		}
	}
	return ""
}

// At returns the positional argument with the given index, or "".
func (a Args) At(index int) string {
	for _, arg := range a {
		if arg.Name != "" {
			continue
		}
		if index--; index < 0 {
			return arg.Value
		}
	}
	return ""
}

// A list gathers tags and pairs each closing tag with the nearest open one.
type list struct {
	tags []Tag
	open map[string][]int
}

func (l *list) add(t Tag, key string) {
	stack := l.open[key]
	switch {
	case t.Stray && len(stack) > 0:
		l.tags[stack[len(stack)-1]].Closing = t.Span
		l.open[key] = stack[:len(stack)-1]
		return
	case !t.Stray && !t.Empty && !t.Paired() && key != "":
		l.open[key] = append(stack, len(l.tags))
	}
	l.tags = append(l.tags, t)
}

// A Finder searches a source from left to right. It remembers each answer, so
// that openers without a closer cannot make it read the source again and again.
type Finder struct {
	source string
	found  map[string]int
}

// NewFinder returns a Finder for source.
func NewFinder(source string) Finder { return Finder{source, map[string]int{}} }

// Next returns where text next begins, at or after from, or -1. For one text,
// from must never decrease.
func (f Finder) Next(text string, from int) int {
	if at, ok := f.found[text]; ok && (at < 0 || at >= from) {
		return at
	}
	at := strings.Index(f.source[from:], text)
	if at >= 0 {
		at += from
	}
	f.found[text] = at
	return at
}

var (
	argument = regexp.MustCompile(`(?s)(?:([\w-]+)(?:\s*=\s*|:\s+))?("(?:[^"\\]|\\.)*"|'[^']*'|\x60[^\x60]*\x60|[^\s,]+)`)
	unescape = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

// ParseArgs reads a template tag's arguments: positional or named, quoted or
// bare, parted by spaces or commas.
func ParseArgs(text string) Args {
	var args Args
	for _, m := range argument.FindAllStringSubmatch(text, -1) {
		value, quoted := Unquote(m[2])
		args = append(args, Arg{Name: m[1], Value: value, Computed: !quoted})
	}
	return args
}

// Unquote returns the value of a string literal, or else s itself.
func Unquote(s string) (value string, ok bool) {
	if len(s) < 2 || !strings.ContainsRune("\"'`", rune(s[0])) || stringEnd(s, 0) != len(s) {
		return s, false
	}
	if s[0] == '"' {
		return unescape.Replace(s[1 : len(s)-1]), true
	}
	return s[1 : len(s)-1], true
}

// stringEnd returns the offset after the quote that closes the one at start,
// or -1.
func stringEnd(s string, start int) int {
	for i := start + 1; i < len(s); i++ {
		switch s[i] {
		case s[start]:
			return i + 1
		case '\\':
			i++
		}
	}
	return -1
}

// Names returns the set of the names in a list, which spaces part.
func Names(list string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(list) {
		set[name] = true
	}
	return set
}

var (
	// Blocks are the HTML elements that cannot be part of a sentence.
	Blocks = Names(markdown.BlockElements)
	// Wrappers are the Blocks that only lay out a page.
	Wrappers = Names("article aside div footer header main nav section")
)

// StartsBlock reports whether text begins with a tag of one of the Blocks.
func StartsBlock(text string) bool {
	rest, isTag := strings.CutPrefix(text[:min(len(text), 16)], "<")
	rest = strings.TrimPrefix(rest, "/") + ">"
	return isTag && Blocks[rest[:strings.IndexAny(rest, " \t\n\f\r>/")]]
}

// HasLiquid reports whether text holds the opening of a Liquid tag or output.
func HasLiquid(text string) bool { return strings.Contains(text, "{{") || strings.Contains(text, "{%") }
