package tags

import (
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
)

// Syntax says which template languages a source is written in.
type Syntax struct {
	Hugo, Zola, Liquid bool
	// Nunjucks adds {# comments #} to Liquid.
	Nunjucks bool
	// Quarto adds {{{< shown >}}} to Hugo.
	Quarto bool
}

// MaxTemplates is how many template tags an article may have.
const MaxTemplates = 20_000

// Templates returns the template tags in source, up to one more than MaxTemplates.
// A generator runs its templates before it reads Markdown, so tags in code are listed
// too; there, only raw tags are paired. Nothing is listed inside raw, highlight and comment.
func Templates(source string, syntax Syntax, code markdown.Spans) []Tag {
	s := templateScanner{source: source, syntax: syntax, find: NewFinder(source), unclosed: map[*regexp.Regexp]bool{}}
	found := list{open: map[string][]int{}}
	for at := s.find.Next("{", 0); at >= 0 && len(found.tags) <= MaxTemplates; at = s.find.Next("{", at+1) {
		t, key, ok := s.tagAt(at)
		switch {
		case !ok:
			continue
		case code.Has(at) && t.Name != "raw":
			key = ""
		case !t.Stray && !t.Empty:
			t.Closing = s.verbatimEnd(t)
		}
		found.add(t, key)
		at = t.Whole().End - 1
	}
	return found.tags
}

type templateScanner struct {
	source   string
	syntax   Syntax
	find     Finder
	unclosed map[*regexp.Regexp]bool
}

// tagAt reads the tag at start. Tags with the same key can pair.
func (s *templateScanner) tagAt(start int) (t Tag, key string, ok bool) {
	for _, form := range forms {
		if !form.in(s.syntax) || !strings.HasPrefix(s.source[start:], form.open) {
			continue
		}
		from := start + len(form.open)
		end := s.find.Next(form.close, from)
		if again := s.find.Next(form.open, from); end < 0 || again >= 0 && again < end && (end-from >= 80 || !quotedOpener.MatchString(s.source[from:end])) {
			continue
		}
		if t, key, ok = form.read(strings.TrimSpace(s.source[from:end])); !ok {
			continue
		}
		t.Span = markdown.Span{Start: start, End: end + len(form.close)}
		if t.Kind == Escaped {
			t.Text = unshielded.Replace(form.open) + s.source[from:end] + unshielded.Replace(form.close)
		}
		return t, key, true
	}
	return Tag{}, "", false
}

var unshielded = strings.NewReplacer("/*", "", "*/", "", "{{{", "{{", "}}}", "}}")

// quotedOpener is the inside of {{ "{{" }}.
var quotedOpener = regexp.MustCompile(`^ *(?:"\{\{[^"\n]*"|'\{\{[^'\n]*') *$`)

func hugo(s Syntax) bool     { return s.Hugo }
func quarto(s Syntax) bool   { return s.Quarto }
func zola(s Syntax) bool     { return s.Zola }
func liquid(s Syntax) bool   { return s.Liquid }
func nunjucks(s Syntax) bool { return s.Nunjucks }

var forms = []struct {
	open, close string
	in          func(Syntax) bool
	read        func(inside string) (t Tag, key string, ok bool)
}{
	{"{{{<", ">}}}", quarto, readEscaped},
	{"{{</*", "*/>}}", hugo, readEscaped},
	{"{{%/*", "*/%}}", hugo, readEscaped},
	{"{{<", ">}}", hugo, readHugo},
	{"{{%", "%}}", hugo, readHugo},
	{"{{/*", "*/}}", zola, readEscaped},
	{"{%/*", "*/%}", zola, readEscaped},
	{"{{", "}}", zola, readTera},
	{"{%", "%}", zola, readTera},
	{"{{", "}}", zola, readZola},
	{"{%", "%}", zola, readZolaBody},
	{"{%", "%}", liquid, readStatement},
	{"{{", "}}", liquid, readOutput},
	{"{# ", "#}", nunjucks, readComment},
	{"{#-", "#}", nunjucks, readComment},
	{"{#\n", "#}", nunjucks, readComment},
}

var (
	leadingName = regexp.MustCompile(`^[\pL_][\pL\d_./-]*`)
	zolaCall    = regexp.MustCompile(`(?s)^(\w+)\((.*)\)$`)
)

func readEscaped(string) (Tag, string, bool) { return Tag{Kind: Escaped}, "", true }
func readComment(string) (Tag, string, bool) { return Tag{Kind: Comment}, "", true }

func named(kind Kind, inside string) Tag {
	name := leadingName.FindString(inside)
	text := strings.TrimSpace(inside[len(name):])
	return Tag{Kind: kind, Name: name, Text: text, Args: ParseArgs(text)}
}

func readHugo(inside string) (Tag, string, bool) {
	inside, stray := strings.CutPrefix(inside, "/")
	// A bare address may end in a slash too.
	empty := strings.HasSuffix(inside, " /") || strings.HasSuffix(inside, `"/`) || !strings.Contains(inside, " ") && strings.HasSuffix(inside, "/")
	if empty {
		inside = strings.TrimSuffix(inside, "/")
	}
	t := named(Shortcode, strings.TrimSpace(inside))
	t.Stray, t.Empty = stray, empty
	return t, "<" + t.Name, t.Name != ""
}

func readZola(inside string) (Tag, string, bool) {
	m := zolaCall.FindStringSubmatch(inside)
	if m == nil {
		return Tag{}, "", false
	}
	return Tag{Kind: Shortcode, Name: m[1], Text: m[2], Args: ParseArgs(m[2])}, "", true
}

func readZolaBody(inside string) (Tag, string, bool) {
	if inside == "end" {
		return Tag{Kind: Shortcode, Name: inside, Stray: true}, "end", true
	}
	t, _, ok := readZola(inside)
	return t, "end", ok
}

// readTera reads what Zola has from version 0.23: {{ <name /> }}, {% <name> %}
// with {% </name> %}, and raw.
func readTera(inside string) (Tag, string, bool) {
	if inside = trimControls(inside); inside == "raw" || inside == "endraw" {
		return readStatement(inside)
	}
	if !strings.HasPrefix(inside, "<") || !strings.HasSuffix(inside, ">") {
		return Tag{}, "", false
	}
	return readHugo(strings.TrimSpace(inside[len("<") : len(inside)-len(">")]))
}

// trimControls removes the dashes with which Liquid trims white space.
func trimControls(inside string) string {
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(inside, "-"), "-"))
}

func readStatement(inside string) (Tag, string, bool) {
	inside = trimControls(inside)
	if strings.HasPrefix(inside, "#") {
		return readComment(inside)
	}
	t := named(Statement, inside)
	name, stray := strings.CutPrefix(t.Name, "end")
	t.Stray = stray
	return t, "%" + strings.TrimPrefix(name, "_"), t.Name != ""
}

func readOutput(inside string) (Tag, string, bool) {
	return Tag{Kind: Output, Text: trimControls(inside)}, "", !strings.Contains(inside, "\n\n")
}

func liquidEnd(name string) *regexp.Regexp {
	return regexp.MustCompile(`\{%-?\s*end` + name + `\s*-?%\}`)
}

var (
	verbatimEnds = map[string]*regexp.Regexp{
		"raw": liquidEnd("raw"), "verbatim": liquidEnd("verbatim"), "highlight": liquidEnd("highlight"),
		"comment": liquidEnd("comment"), "katex": liquidEnd("katex"), "codeblock": liquidEnd("codeblock"),
	}
	hugoHighlightEnd = regexp.MustCompile(`\{\{[<%]\s*/\s*highlight\s*[>%]\}\}`)
)

// IsVerbatim reports a tag whose content is not a template.
func IsVerbatim(name string) bool { return verbatimEnds[name] != nil }

// verbatimEnd finds the closing tag of a tag whose content is not a template.
func (s *templateScanner) verbatimEnd(t Tag) markdown.Span {
	var end *regexp.Regexp
	if t.Kind == Statement {
		end = verbatimEnds[t.Name]
	} else if t.Name == "highlight" {
		end = hugoHighlightEnd
	}
	if end == nil || s.unclosed[end] {
		return markdown.Span{}
	}
	m := end.FindStringIndex(s.source[t.End:])
	if m == nil {
		s.unclosed[end] = true
		return markdown.Span{}
	}
	return markdown.Span{Start: t.End + m[0], End: t.End + m[1]}
}
