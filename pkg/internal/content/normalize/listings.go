package normalize

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// code turns a tag's content, or the file that it names, into a fenced block.
func (n *normalizer) code(t tags.Tag) {
	if n.wrapsFence(t) {
		n.keepText(t)
		return
	}
	title := t.Args.Get("title", "header", "name")
	if code, file := n.listed(t); code != "" {
		n.listing(t, codeLanguage(t), title, code)
	} else if file == "" {
		n.omitUnbuilt(t, "holds no code and names no file, so it is left out; write out the code")
	} else if code, ok := n.file(t.Start, file); ok {
		n.listing(t, cmp.Or(t.Args.Get("lang", "language"), strings.TrimPrefix(path.Ext(file), ".")), cmp.Or(title, path.Base(file)), code)
	} else {
		n.Remove(n.Whole(t))
	}
}

// wrapsFence reports a tag that only frames a code block. The generators' own
// highlight would show the fence.
func (n *normalizer) wrapsFence(t tags.Tag) bool {
	if !t.Paired() || t.Name == "highlight" {
		return false
	}
	inner := strings.TrimLeft(n.Slice(t.Inner()), " \t\n")
	return strings.HasPrefix(inner, "```") && n.Code.Has(t.Closing.Start-len(inner))
}

var (
	// rawImport is how webpack and Vite import a file's text.
	rawImport   = regexp.MustCompile(`^!*raw-loader!(\S+)$|^(\S+)\?raw$`)
	jsxVariable = regexp.MustCompile(`^\{\s*([\w$.]+)\s*\}$`)
)

// listed returns the code that a tag holds, or else the file that it names.
func (n *normalizer) listed(t tags.Tag) (code, file string) {
	if code = t.Args.Get("code"); code == "" && t.Paired() {
		code = n.innerCode(t)
		if m := jsxVariable.FindStringSubmatch(strings.TrimSpace(code)); m != nil && n.Dialect.JSX {
			code, _ = n.script(m[1])
		}
	}
	if m := rawImport.FindStringSubmatch(code); m != nil && n.Dialect.JSX {
		return "", cmp.Or(m[1:]...)
	}
	return code, source(t)
}

func (n *normalizer) listing(t tags.Tag, language, title, code string) {
	code = strings.TrimRight(strings.TrimLeft(code, "\n"), " \t\n")
	switch {
	// Above a line of dashes, a tag only seems to be in a heading.
	case n.OneLine(t.Start) && !n.Alone(t.Span) || !strings.Contains(n.Slice(t.Whole())+code, "\n") && !n.Alone(t.Whole()):
		n.Replace(n.Whole(t), plain.CodeSpan(code))
	case title != "":
		n.Edit(n.Whole(t), plain.Bold(plain.CodeSpan(title))+"\n\n"+plain.Fenced(language, code+"\n"), markdown.Block)
	default:
		n.Edit(n.Whole(t), plain.Fenced(language, code+"\n"), markdown.Block)
	}
}

// maxIncluded is how many bytes files and variables may add to an article.
const maxIncluded = 2 << 20

func (n *normalizer) file(offset int, ref string) (text string, ok bool) {
	if n.included > maxIncluded {
		n.Refuse(&markdown.Error{Offset: offset, Message: "files and variables add more than 2 MiB to the article; link to some of the files instead"})
		return "", false
	}
	text, problem := n.Site.File(ref)
	n.Report(offset, problem)
	n.included += len(text)
	return plain.WithoutMarkers(text), problem == nil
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
func (n *normalizer) innerCode(t tags.Tag) string {
	lead, _ := markdown.Lead(n.Source, t.Start)
	lead = markdown.Continuation(lead)
	code := n.Slice(t.Inner())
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
