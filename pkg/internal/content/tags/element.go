package tags

import (
	"html"
	"regexp"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/util"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
)

// Elements returns the HTML and JSX tags and comments that begin outside skip.
// With mdx it returns expressions, imports and exports too. Its only error is
// a *markdown.Error.
func Elements(source string, mdx bool, skip markdown.Spans) ([]Tag, error) {
	s := elementScanner{source: source, find: NewFinder(source), patience: min(16*len(source)+1<<16, 8<<20)}
	found := list{open: map[string][]int{}}
	for at := 0; at < len(source); at++ {
		var read func(int) (Tag, bool)
		switch c := source[at]; {
		case c == '\\':
			if !skip.Has(at) {
				at++
			}
		case c == '<':
			read = s.markup
		case c == '{' && mdx:
			read = s.expression
		case (c == 'i' || c == 'e') && mdx && (at == 0 || source[at-1] == '\n'):
			read = s.module
		}
		if read == nil || skip.Has(at) {
			continue
		}
		s.at = at
		if t, ok := read(at); ok {
			t.Start, t.End = at, s.at
			t.Closing = s.rawTextEnd(t)
			if found.add(t, strings.ToLower(t.Name)); len(found.tags) > markdown.MaxPieces {
				return nil, markdown.TooMany(at)
			}
			at = t.Whole().End - 1
		} else if s.patience -= s.at - at; s.patience < 0 {
			return nil, &markdown.Error{Offset: at, Message: "too many tags, quotes or braces are left open from here on; close them, or put them in a code block"}
		}
	}
	return found.tags, nil
}

type elementScanner struct {
	source string
	at     int
	find   Finder
	// patience is how many more bytes may be read in attempts that fail.
	patience int
}

func (s *elementScanner) skip(text string) bool {
	ok := strings.HasPrefix(s.source[s.at:], text)
	if ok {
		s.at += len(text)
	}
	return ok
}

func (s *elementScanner) take(accept func(byte) bool) string {
	start := s.at
	for s.at < len(s.source) && accept(s.source[s.at]) {
		s.at++
	}
	return s.source[start:s.at]
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }
func isName(c byte) bool  { return util.IsAlphaNumeric(c) || c == '-' || c == '.' || c == '_' }

func (s *elementScanner) markup(start int) (Tag, bool) {
	if s.skip("<!--") {
		end := s.find.Next("-->", s.at)
		if end < 0 {
			return Tag{}, false
		}
		s.at = end + len("-->")
		return Tag{Kind: Comment, Text: strings.TrimSpace(s.source[start+len("<!--") : end])}, true
	}
	s.at++
	t := Tag{Kind: Element, Stray: s.skip("/")}
	if t.Name = s.take(isName); t.Name == "" || !unicode.IsLetter(rune(t.Name[0])) {
		return t, false
	}
	for {
		space := s.take(isSpace)
		if t.Empty = s.skip("/>"); t.Empty || s.skip(">") {
			return t, true
		}
		if space == "" && len(t.Args) == 0 || strings.Count(space, "\n") > 1 && t.Name[0] >= 'a' { // Only a component may hold a blank line.
			return t, false
		}
		arg, ok := s.attribute()
		if !ok {
			return t, false
		}
		t.Args = append(t.Args, arg)
	}
}

func (s *elementScanner) attribute() (Arg, bool) {
	if strings.HasPrefix(s.source[s.at:], "{") { // {...props}
		code, ok := s.braces()
		return Arg{Name: "...", Value: code, Computed: true}, ok
	}
	arg := Arg{Name: s.take(func(c byte) bool { return isName(c) || c == ':' || c == '@' })}
	afterName := s.at
	if s.take(isSpace); !s.skip("=") {
		s.at = afterName
		return arg, arg.Name != ""
	}
	if s.take(isSpace); s.at == len(s.source) {
		return arg, false
	}
	ok := true
	switch quote := s.source[s.at]; quote {
	case '{':
		arg.Value, ok = s.braces()
		arg.Computed = true
	case '"', '\'':
		s.at++
		arg.Value = html.UnescapeString(s.take(func(c byte) bool { return c != quote }))
		ok = s.skip(string(quote))
	default:
		arg.Value = html.UnescapeString(s.take(func(c byte) bool { return !isSpace(c) && c != '>' && c != '<' }))
	}
	return arg, ok
}

// rawTextEnd finds the end of an element whose content is not markup.
func (s *elementScanner) rawTextEnd(t Tag) markdown.Span {
	if !t.Stray && !t.Empty && (t.Name == "script" || t.Name == "style" || t.Name == "textarea") {
		closing := "</" + t.Name + ">"
		if at := s.find.Next(closing, t.End); at >= 0 {
			return markdown.Span{Start: at, End: at + len(closing)}
		}
	}
	return markdown.Span{}
}

func (s *elementScanner) expression(int) (Tag, bool) {
	code, ok := s.braces()
	if strings.HasPrefix(code, "/*") && strings.HasSuffix(code, "*/") && len(code) > 3 {
		return Tag{Kind: Comment, Text: strings.TrimSpace(code[2 : len(code)-2])}, ok
	}
	return Tag{Kind: Expression, Text: code}, ok
}

// braces reads JavaScript in braces, and returns what is inside.
func (s *elementScanner) braces() (string, bool) {
	start := s.at
	for depth := 0; s.at < len(s.source); {
		if depth += s.token("{", "}"); depth == 0 {
			return strings.TrimSpace(s.source[start+1 : s.at-1]), true
		}
	}
	return "", false
}

var moduleStart = regexp.MustCompile(`^(?:import\s+(?:["'{*]|[\w$]+\s*(?:,\s*[{*]|from\s*["'])|type\s+\{)|export\s+(?:[{*]|default\s|(?:const|let|var)\s+[\w${]|(?:async\s+)?function[\s*]|class\s))`)

func startsModule(text string) bool { return moduleStart.MatchString(text[:min(200, len(text))]) }

// module reads an import or export, through a line end outside all brackets
// that the statement does not go on after.
func (s *elementScanner) module(start int) (Tag, bool) {
	if !startsModule(s.source[start:]) {
		return Tag{}, false
	}
	depth := 0
	for s.at < len(s.source) {
		rest := s.source[s.at:]
		if depth <= 0 && rest[0] == '\n' && (s.source[start] == 'i' || strings.HasPrefix(strings.TrimLeft(rest[1:], " \t"), "\n") || startsModule(rest[1:])) {
			break
		}
		depth += s.token("{([", "})]")
	}
	return Tag{Kind: Module, Text: s.source[start:s.at]}, depth <= 0
}

// token reads one piece of JavaScript, and returns how it changes the depth.
func (s *elementScanner) token(opening, closing string) int {
	rest := s.source[s.at:]
	switch c := rest[0]; {
	case strings.IndexByte(opening, c) >= 0:
		s.at++
		return 1
	case strings.IndexByte(closing, c) >= 0:
		s.at++
		return -1
	case s.skip("/*"):
		for s.at < len(s.source) && !s.skip("*/") {
			s.at++
		}
	case s.skip(" //"):
		s.take(func(c byte) bool { return c != '\n' })
	case c == '`' || c == '"' || c == '\'':
		s.quoted(c)
	default:
		s.at++
	}
	return 0
}

// quoted reads a string. A quote that its line does not close is an apostrophe
// in JSX text.
func (s *elementScanner) quoted(quote byte) {
	s.at++
	for i := s.at; i < len(s.source) && (quote == '`' || s.source[i] != '\n'); i++ {
		switch s.source[i] {
		case quote:
			s.at = i + 1
			return
		case '\\':
			i++
		}
		if s.patience--; s.patience < 0 {
			s.at = len(s.source)
			return
		}
	}
}
