package normalize

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// maxInclusions is how deeply files may include one another.
const maxInclusions = 8

// includeFiles puts in the text of the files that an article includes, which is
// then read like its own.
func (n *normalizer) includeFiles() {
	for depth, more := 1, true; more; depth++ {
		more = false
		n.Run(func() {
			for _, in := range slices.Concat(n.snippets(), n.includeTags()) {
				if more = depth <= maxInclusions; !more {
					n.Warn(in.Start, "files include one another more than %d deep here, so the rest is left out; check for one that includes itself", maxInclusions)
					in.refs = nil
				}
				var parts []string
				for _, ref := range in.refs {
					parts = append(parts, strings.Trim(n.excerpt(in.Start, ref), "\n"))
				}
				text := strings.Join(parts, "\n")
				lead, first := markdown.Lead(n.Source, in.Start)
				if !first && strings.Contains(text, "\n") && !n.Code.Has(in.Start) {
					text = "\n\n" + text + "\n\n" // Its blocks are no part of the line.
				}
				n.Replace(in.Span, strings.ReplaceAll(text, "\n", "\n"+markdown.Continuation(lead)))
			}
		})
	}
}

// An inclusion is a place that asks for files.
type inclusion struct {
	markdown.Span
	refs []string
}

var snippet = regexp.MustCompile(`(?m)-+8<-+(?: +["'](.+)["']| *((?:\n.*)*?)\n[ \t]*-+8<-+) *$`)

// snippets finds those of MkDocs, which count in code too.
func (n *normalizer) snippets() (found []inclusion) {
	if !n.has(Snippets) || !strings.Contains(n.Source, "8<") {
		return nil
	}
	for _, m := range snippet.FindAllStringSubmatchIndex(n.Source, -1) {
		in := inclusion{Span: span{Start: m[0], End: m[1]}}
		for line := range strings.Lines(n.Source[max(m[2], m[4]):max(m[3], m[5])]) {
			if ref := strings.Trim(line, " \t\n\"'"); ref != "" && ref[0] != ';' {
				in.refs = append(in.refs, ref)
			}
		}
		if n.Alone(in.Span) {
			found = append(found, in)
		}
	}
	return found
}

// includeTags finds Quarto's {{< include >}}, and Liquid's where it takes no
// arguments and names a text. Any other is a component.
func (n *normalizer) includeTags() (found []inclusion) {
	if n.Dialect.PlatformTags || !strings.Contains(n.Source, "include") {
		return nil
	}
	for _, t := range n.templateTags() {
		ref := t.Args.At(0)
		switch _, mapped := n.mapping(strings.TrimSuffix(path.Base(ref), path.Ext(ref))); {
		case mapped || len(t.Args) != 1:
		case t.Name == "include" && t.Kind == tags.Shortcode && n.Dialect.Pandoc, t.Name == "include_relative":
			found = append(found, inclusion{t.Span, []string{ref}})
		case t.Name == "include" && t.Kind == tags.Statement && !n.Code.Has(t.Start) && (extension(ref) == ".md" || extension(ref) == ".markdown"):
			if _, problem := n.Site.File("/_includes/" + ref); problem == nil {
				found = append(found, inclusion{t.Span, []string{"/_includes/" + ref}})
			}
		}
	}
	return found
}

var (
	sectionMark = regexp.MustCompile(`-+8<-+ +\[ *(start|end) *: *([\w-]+) *\]`)
	lineRange   = regexp.MustCompile(`^(\d*)(?::(\d*))?$`)
	frontMatter = regexp.MustCompile(`(?s)\A---\n\w+:.*?\n---\n`)
)

// excerpt returns the text of "file", "file:section" or "file:3:5,9:12".
func (n *normalizer) excerpt(offset int, ref string) string {
	name, part, _ := strings.Cut(ref, ":")
	if strings.HasPrefix(part, "//") {
		n.needsBuild(span{Start: offset, End: n.LineEnd(offset)}, "is fetched when the site is built, so it is left out; write out its text")
		return ""
	}
	text, ok := n.file(offset, name)
	if pageExtensions[extension(name)] && part == "" {
		text = frontMatter.ReplaceAllString(text, "")
	}
	lines := strings.Split(text, "\n")
	var chosen []string
	for choice := range strings.SplitSeq(part, ",") {
		if m := lineRange.FindStringSubmatch(choice); m != nil {
			chosen = append(chosen, between(lines, m[1], m[2])...)
		} else {
			chosen = append(chosen, section(lines, choice)...)
		}
		if n.included += len(text); n.included > 2*maxIncluded { // The next file is refused.
			break
		}
	}
	n.included -= len(text) // file has counted it once.
	if ok && len(chosen) == 0 {
		n.Warn(offset, "the file %s has no part %q, so it is left out; check the name or the line numbers", name, part)
	}
	return strings.Join(slices.DeleteFunc(chosen, sectionMark.MatchString), "\n")
}

// between returns the lines from one number to another. Either may be "".
func between(lines []string, from, to string) []string {
	first, _ := strconv.Atoi(from)
	last, _ := strconv.Atoi(to)
	last = min(cmp.Or(last, len(lines)), len(lines))
	return lines[min(max(first-1, 0), max(last, 0)):max(last, 0)]
}

func section(lines []string, name string) []string {
	marks := func(edge string) func(string) bool {
		return func(line string) bool {
			m := sectionMark.FindStringSubmatch(line)
			return m != nil && m[1] == edge && m[2] == name
		}
	}
	start := slices.IndexFunc(lines, marks("start"))
	if start < 0 {
		return nil
	}
	if length := slices.IndexFunc(lines[start:], marks("end")); length >= 0 {
		return lines[start : start+length]
	}
	return lines[start:]
}
