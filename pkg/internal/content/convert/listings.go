package convert

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// code turns a tag's content, or the file that it names, into a fenced block.
func (c *converter) code(t tags.Tag) {
	if c.wrapsFence(t) {
		c.keepText(t)
		return
	}
	language, title := codeLanguage(t), t.Args.Get("title", "header", "name")
	switch code, file := c.listed(t); {
	case code != "":
		c.listing(t, language, title, code)
	case file == "":
		c.warn(t.Start, "%s holds no code and names no file, so it is left out; write the code into the article", c.excerpt(t.Span))
		c.remove(c.whole(t))
	default:
		code, ok := c.file(t.Start, file)
		if !ok {
			c.remove(c.whole(t))
			return
		}
		c.listing(t, cmp.Or(t.Args.Get("lang", "language"), strings.TrimPrefix(path.Ext(file), ".")), cmp.Or(title, path.Base(file)), code)
	}
}

// wrapsFence reports a tag that only frames a code block. The generators' own
// highlight would show the fence.
func (c *converter) wrapsFence(t tags.Tag) bool {
	if !t.Paired() || t.Name == "highlight" {
		return false
	}
	inner := strings.TrimLeft(c.text(t.Inner()), " \t\n")
	return strings.HasPrefix(inner, "```") && c.doc.Code.Has(t.Closing.Start-len(inner))
}

var (
	// rawImport is how webpack and Vite import a file's text.
	rawImport   = regexp.MustCompile(`^!*raw-loader!(\S+)$|^(\S+)\?raw$`)
	jsxVariable = regexp.MustCompile(`^\{\s*([\w$.]+)\s*\}$`)
)

// listed returns the code that a tag holds, or else the file that it names.
func (c *converter) listed(t tags.Tag) (code, file string) {
	if code = t.Args.Get("code"); code == "" && t.Paired() {
		code = c.innerCode(t)
		if m := jsxVariable.FindStringSubmatch(strings.TrimSpace(code)); m != nil && c.Dialect.JSX {
			code, _ = c.script(m[1])
		}
	}
	if m := rawImport.FindStringSubmatch(code); m != nil && c.Dialect.JSX {
		return "", cmp.Or(m[1:]...)
	}
	return code, source(t)
}

func (c *converter) listing(t tags.Tag, language, title, code string) {
	code = strings.TrimRight(strings.TrimLeft(code, "\n"), " \t\n")
	switch {
	case c.doc.OneLine(t.Start) || !strings.Contains(c.text(t.Whole())+code, "\n") && !c.doc.Alone(t.Whole()):
		c.replace(c.whole(t), codeSpan(code))
	case title != "":
		c.block(c.whole(t), bold(codeSpan(title))+"\n\n"+fenced(language, code+"\n"))
	default:
		c.block(c.whole(t), fenced(language, code+"\n"))
	}
}

// maxIncluded is how many bytes files and variables may add to an article.
const maxIncluded = 2 << 20

func (c *converter) file(offset int, ref string) (text string, ok bool) {
	if c.included > maxIncluded {
		c.refusal = &markdown.LimitError{Offset: offset, Message: "files and variables add more than 2 MiB to the article; link to some of the files instead"}
		return "", false
	}
	text, problem := c.Site.File(ref)
	c.report(offset, problem)
	c.included += len(text)
	return withoutMarkers(text), problem == nil
}

var namedLanguage = regexp.MustCompile(`(?:^| )lang:([\w+#-]+)`)

func codeLanguage(t tags.Tag) string {
	if m := namedLanguage.FindStringSubmatch(t.Text); m != nil {
		return m[1]
	}
	switch strings.ToLower(t.Name) {
	case "mermaid":
		return "mermaid"
	case "codeblock": // What comes first is a title.
		return t.Args.Get("lang", "language")
	}
	return cmp.Or(t.Args.Get("lang", "language", "codelang"), t.Args.At(0))
}

// innerCode returns a tag's content without the marks of the containers around it.
func (c *converter) innerCode(t tags.Tag) string {
	lead, _ := markdown.Lead(c.doc.Source, t.Start)
	lead = continuation(lead)
	code := c.text(t.Inner())
	switch literal, quoted := tags.Unquote(strings.Trim(strings.TrimSpace(code), "{}")); {
	case t.Kind == tags.Statement:
		code = withoutRaw(code)
	case t.Kind == tags.Shortcode:
		code = shownShortcodes.Replace(code)
	case quoted:
		code = literal
	}
	lines := strings.Split(code, "\n")
	for i, line := range lines {
		if lines[i] = strings.TrimPrefix(line, lead); line == strings.TrimRight(lead, " ") {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

var (
	shownShortcodes = strings.NewReplacer("{{</*", "{{<", "*/>}}", ">}}", "{{%/*", "{{%", "*/%}}", "%}}")
	rawMarker       = regexp.MustCompile(`\{%-?\s*(?:end)?raw\s*-?%\}\n?`)
)

// withoutRaw removes the outermost pairs of raw tags.
func withoutRaw(code string) string {
	inside := false
	return rawMarker.ReplaceAllStringFunc(code, func(marker string) string {
		if strings.Contains(marker, "end") != inside {
			return marker
		}
		inside = !inside
		return ""
	})
}
