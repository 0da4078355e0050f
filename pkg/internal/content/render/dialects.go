package render

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/tags"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/generator"
)

const pandocExtensions = normalize.Math | normalize.Superscripts | normalize.Subscripts | normalize.Definitions | normalize.InlineNotes

var nunjucks = tags.Syntax{Liquid: true, Nunjucks: true}

var dialects = map[generator.Name]normalize.Dialect{
	generator.Hugo:       {Templates: tags.Syntax{Hugo: true}, Extensions: normalize.Definitions},
	generator.Zola:       {Templates: tags.Syntax{Zola: true}},
	generator.Jekyll:     {Templates: tags.Syntax{Liquid: true}, NestedHTML: true, Kramdown: true, Extensions: normalize.Definitions},
	generator.Eleventy:   {Templates: nunjucks, NestedHTML: true},
	generator.Hexo:       {Templates: nunjucks, NestedHTML: true, Hexo: true, LineBreaks: true},
	generator.MkDocs:     {NestedHTML: true, MkDocs: true},
	generator.Quarto:     {Templates: tags.Syntax{Hugo: true, Quarto: true}, NestedHTML: true, Pandoc: true, Extensions: pandocExtensions},
	generator.Docusaurus: {JSX: true, NestedHTML: true},
	generator.Next:       {JSX: true, NestedHTML: true},
	generator.Gatsby:     {Gatsby: true},
	generator.Obsidian:   {Obsidian: true, LineBreaks: true, Extensions: normalize.Highlights | normalize.InlineNotes},
	// Whatever a repository without a generator holds, it is not meant as text.
	generator.Plain: {Templates: tags.Syntax{Hugo: true, Liquid: true}, PlatformTags: true},
	generator.Other: {Templates: tags.Syntax{Hugo: true, Liquid: true}, NestedHTML: true},
}

// plugins are the names that turn each extension on, in a site's settings.
var plugins = map[normalize.Extension][]string{
	normalize.Math:         {"katex", "mathjax", "arithmatex", "remark-math", "math:true", "passthrough.delimiters", "passthrough:\n"},
	normalize.Highlights:   {"pymdownx.mark", "markdown-it-mark", "extras.mark", "flexible-markers"},
	normalize.Insertions:   {"pymdownx.caret"},
	normalize.Superscripts: {"pymdownx.caret", "markdown-it-sup", "extras.superscript", "supersub"},
	normalize.Subscripts:   {"pymdownx.tilde", "markdown-it-sub", "extras.subscript", "supersub"},
	normalize.Keys:         {"pymdownx.keys"},
	normalize.Critic:       {"pymdownx.critic"},
	normalize.Definitions:  {"def_list", "-extra\n", ".extra\n", "deflist", "definition-list"},
	normalize.InlineNotes:  {"markdown-it-footnote", "inlinenotes:true"},
	normalize.Citations:    {"bibliography:", "rehype-citation", "bibtex"},
	normalize.Snippets:     {"pymdownx.snippets"},
}

// dialect returns the Markdown that the article's generator reads, as the site and
// the article have set it up.
func (r *resolver) dialect() normalize.Dialect {
	e, settings := r.entry, r.settings()
	mentions := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(settings, name) })
	}
	d := dialects[e.Generator]
	if e.Native != nil {
		d = syntaxOf(e.Native).Dialect
	}
	switch strings.ToLower(path.Ext(e.Path)) {
	case ".mdx":
		d = normalize.Dialect{JSX: true, MDX: true, NestedHTML: true, Gatsby: d.Gatsby}
	case ".qmd", ".rmd", ".rmarkdown":
		d.Pandoc, d.Kramdown, d.Templates.Quarto, d.Extensions = true, false, d.Templates.Hugo, d.Extensions|pandocExtensions
	}
	d.Generated = true

	for extension, names := range plugins {
		if mentions(names...) {
			d.Extensions |= extension
		}
	}
	d.Extensions |= ownExtensions(r.metadata())
	switch {
	case d.Hexo && mentions("breaks:false", "hexo-renderer-pandoc"):
		d.LineBreaks = false
	case mentions("breaks:true", "hardwraps:true", "hard_wrap:true", "remark-breaks", "nl2br", "+hard_line_breaks"):
		d.LineBreaks = true
	}
	d.Kramdown = d.Kramdown && !mentions("markdown:commonmark")
	if d.MkDocs && mentions("-macros") {
		d.Templates = nunjucks
	}
	if d.Templates.Liquid && optsOutOfTemplates(r.front()) {
		d.Templates = tags.Syntax{}
	}
	return d
}

var mathKey = regexp.MustCompile(`^(?:use|enable|has|show|include)?(?:maths?|katex|mathjax|latex)(?:enabled?|support)?$`)

// ownExtensions returns those that an article's front matter turns on.
func ownExtensions(metadata []*tree.Node) (on normalize.Extension) {
	var fields []*tree.Node
	for _, layer := range metadata {
		fields = slices.Concat(fields, layer.Fields(), layer.Get("params").Fields(), layer.Get("extra").Fields())
	}
	for _, field := range fields {
		switch key := tree.Fold(field.Key); {
		case field.Empty() || field.False() || field.Get("enable").False():
		case mathKey.MatchString(key):
			on |= normalize.Math
		case key == "bibliography":
			on |= normalize.Citations
		}
	}
	return on
}

func optsOutOfTemplates(front *tree.Node) bool {
	engine := front.Get("templateEngineOverride")
	return engine.False() || engine.String() == "md" || front.Get("render_with_liquid").False() ||
		front.Get("disableNunjucks").True() || front.Get("render_macros").False()
}

var unpunctuated = strings.NewReplacer(" ", "", "\t", "", "\r", "", `"`, "", "'", "", "=", ":")

// settings returns the text of the site's configuration, which may be code, so
// that a setting reads "name:value" in every format. Comments are left out.
func (r *resolver) settings() string {
	var text strings.Builder
	for _, name := range r.site.ConfigFiles() {
		if dir := path.Dir(name); dir != path.Clean(r.entry.Root) && dir != path.Join(r.entry.Root, "config/_default") {
			continue
		}
		for line := range strings.Lines(unpunctuated.Replace(strings.ToLower(string(r.read(name))))) {
			if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//") {
				text.WriteString(line)
			}
		}
	}
	return text.String()
}
