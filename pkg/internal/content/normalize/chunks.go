package normalize

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

var (
	chunkHeader   = regexp.MustCompile(`^\{([A-Za-z]\w*)(?:[ ,](.*))?\}$`)
	optionLines   = regexp.MustCompile(`\A\n*(?: *(?:#|//|%%|--) ?\|.*\n)+`)
	optionLine    = regexp.MustCompile(`(?m)^[^|]*\| ?([\w.-]+) *[:=] *(.*?),? *$`)
	knitrDefaults = regexp.MustCompile(`opts_chunk\$set\(((?:[^()]|\([^()]*\))*)\)`)
	inlineChunk   = regexp.MustCompile("^`(?:r|\\{(?:r|python|julia|ojs)\\}) +\\S")
	// shownImage is a chunk whose output is known.
	shownImage = regexp.MustCompile(`^(?:knitr::)?include_graphics\((?:path *= *)?["']([^"']+)["'][^()]*\)\s*$`)
	rawFormat  = regexp.MustCompile(`^\{=(\w+)\}`)
)

// chunks converts the code that Quarto and R Markdown run, and Pandoc's raw text.
func (n *normalizer) chunks() {
	if !n.Dialect.Pandoc {
		return
	}
	var defaults tags.Args // the latest first
	for _, name := range []string{"echo", "eval", "include", "output"} {
		for _, group := range []string{"page.execute.", "page.knitr.opts_chunk."} {
			value, _ := n.Site.Variable(group + name)
			defaults = append(defaults, tags.Arg{Name: name, Value: value})
		}
	}
	for _, b := range n.CodeBlocks {
		info := strings.TrimSpace(n.Slice(b.Info))
		if m := chunkHeader.FindStringSubmatch(info); m != nil {
			n.chunk(b, strings.ToLower(m[1]), tags.ParseArgs(m[2]), defaults)
			if set := knitrDefaults.FindStringSubmatch(b.Code); set != nil {
				defaults = slices.Concat(tags.ParseArgs(set[1]), defaults[:min(len(defaults), 100)])
			}
		} else if m := rawFormat.FindStringSubmatch(info); m != nil {
			n.Block(b.Span, ifHTML(m[1], strings.TrimSpace(b.Code)))
		} else if strings.HasPrefix(info, "{{") { // a chunk that is only shown
			n.Replace(b.Info, strings.Trim(info, "{}"))
		}
	}
	for _, s := range n.CodeSpans {
		if m := rawFormat.FindStringSubmatch(n.Source[s.End:min(s.End+20, len(n.Source))]); m != nil {
			n.Replace(span{Start: s.Start, End: s.End + len(m[0])}, ifHTML(m[1], strings.Trim(n.Slice(s), "`")))
		} else if inlineChunk.MatchString(n.Slice(s)) {
			n.needsBuild(s, unknownValue)
			n.Replace(s, plain.Unknown)
		}
	}
}

// ifHTML returns raw text if it is for a web page.
func ifHTML(format, text string) string {
	if !strings.HasPrefix(format, "html") {
		return ""
	}
	return text
}

// chunk shows a chunk's code if the site does, and reports its output.
func (n *normalizer) chunk(b markdown.CodeBlock, language string, header, defaults tags.Args) {
	comments := optionLines.FindString(b.Code)
	var options tags.Args
	for _, m := range optionLine.FindAllStringSubmatch(comments, -1) {
		value, _ := tags.Unquote(m[2])
		options = append(options, tags.Arg{Name: m[1], Value: value})
	}
	options = slices.Concat(options, header, defaults)
	off := func(name string) bool {
		return slices.Contains([]string{"false", "f", "no"}, strings.ToLower(options.Get(name)))
	}
	code, isDiagram := strings.TrimLeft(b.Code[len(comments):], "\n"), language == "mermaid"

	var blocks []string
	if !off("include") && (!off("echo") || isDiagram) && strings.TrimSpace(code) != "" {
		if title := options.Get("filename"); title != "" {
			blocks = append(blocks, plain.Bold(plain.CodeSpan(title)))
		}
		blocks = append(blocks, plain.Fenced(language, code))
	}
	switch image := shownImage.FindStringSubmatch(code); {
	case off("include"), off("eval"), off("output"), isDiagram:
	case image != nil:
		caption := options.Get("fig-cap", "fig.cap")
		alt := cmp.Or(options.Get("fig-alt", "fig.alt"), plain.WithoutLinks(caption))
		blocks = append(blocks, "!"+plain.Link(alt, image[1]), n.caption(caption, "{#"+cmp.Or(options.Get("label"), header.At(0))))
	default:
		n.needsBuild(span{Start: b.Start, End: b.Info.End}, "runs when the site is built, so any output is left out; write that out")
	}
	n.Block(b.Span, strings.TrimSpace(strings.Join(blocks, "\n\n")))
}

// quartoShortcode converts one of Quarto's own, and reports whether t was one.
func (n *normalizer) quartoShortcode(t tags.Tag) bool {
	switch t.Name {
	case "meta":
		n.Replace(t.Span, n.valueOf(t.Span, "page."+t.Args.At(0)))
	case "var":
		n.Replace(t.Span, n.valueOf(t.Span, "var."+t.Args.At(0)))
	case "kbd":
		n.Replace(t.Span, keyboard(strings.Split(cmp.Or(t.Args.At(0), t.Args.Get("win", "linux", "mac")), "-")))
	case "pagebreak":
		n.Remove(t.Span)
	case "embed":
		n.omitUnbuilt(t, "shows a notebook's output, so it is left out; write that out")
	default:
		return false
	}
	return true
}
