package normalize

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// templateTags returns the body's, or refuses it for having too many.
func (n *normalizer) templateTags() []tags.Tag {
	found := tags.Templates(n.Source, n.Dialect.Templates, n.Code)
	if len(found) > tags.MaxTemplates {
		n.Refuse(&markdown.Error{Offset: found[tags.MaxTemplates].Start, Message: fmt.Sprintf("the article has more than %d shortcodes and template tags; split it", tags.MaxTemplates)})
		return nil
	}
	return found
}

// templates does what the generator does before it reads any Markdown.
func (n *normalizer) templates() {
	found := n.templateTags()
	rawInCode := n.consumesRaw(found)
	var branches []tags.Tag // the conditions that are open
	for i, t := range found {
		for len(branches) > 0 && branches[len(branches)-1].Closing.Start < t.Start {
			branches = branches[:len(branches)-1]
		}
		switch {
		case t.Start < n.Covered:
		case t.Kind == tags.Escaped:
			n.Replace(t.Span, t.Text)
		case n.Code.Has(t.Start):
			n.templateInCode(t, rawInCode)
		case t.Kind == tags.Comment:
			n.Remove(t.Span)
		case t.Kind == tags.Output:
			n.output(t)
		case t.Kind == tags.Shortcode:
			n.shortcode(t)
		case t.Paired() && (t.Name == "if" && t.Text == "false" || t.Name == "unless" && t.Text == "true"):
			n.skipBranch(t, found[i+1:])
		case conditions[t.Name] && t.Paired():
			branches = append(branches, t)
			n.needsBuild(t.Span, "cannot be evaluated outside the site, so its first branch is kept; take the condition out")
			n.unwrap(t)
		case alternatives[t.Name] && len(branches) > 0:
			n.Covered = branches[len(branches)-1].Closing.Start
			n.Remove(span{Start: t.Start, End: n.Covered})
		default:
			n.statement(t)
		}
	}
}

var (
	conditions   = tags.Names("if unless case")
	alternatives = tags.Names("else elsif elif elseif")
	loops        = tags.Names("for tablerow macro asyncEach")
	includes     = tags.Names("include include_cached include_relative render partial")
)

// skipBranch removes the text that an author has switched off with a condition.
func (n *normalizer) skipBranch(t tags.Tag, rest []tags.Tag) {
	nested := 0 // the end of the last tag inside t
	for _, inner := range rest {
		if inner.Start > t.Closing.Start {
			break
		}
		if inner.Name == "else" && inner.Start >= nested {
			n.Covered = inner.End
			n.Remove(span{Start: t.Start, End: inner.End})
			n.Remove(t.Closing)
			return
		}
		nested = max(nested, inner.Whole().End)
	}
	n.Remove(n.Whole(t))
}

// consumesRaw reports whether the generator takes raw tags out of code. Zola does
// from version 0.23, which only that version's tags outside code give away.
func (n *normalizer) consumesRaw(found []tags.Tag) bool {
	if !n.Dialect.Templates.Zola {
		return !n.Dialect.PlatformTags
	}
	return slices.ContainsFunc(found, func(t tags.Tag) bool {
		return !n.Code.Has(t.Start) && (t.Name == "raw" || strings.HasPrefix(strings.TrimLeft(n.Slice(t.Span), "{%- "), "<"))
	})
}

// quotedBraces is how Liquid is shown without raw tags: {{ "{{" }} x }}.
var quotedBraces = regexp.MustCompile(`^(?:"\{[^"]*"|'\{[^']*')$`)

// templateInCode leaves code as it is, less the markers that only shield it.
func (n *normalizer) templateInCode(t tags.Tag, consumesRaw bool) {
	switch {
	case n.Dialect.Hexo && !n.CodeSpans.Has(t.Start): // It takes code blocks out first.
	case t.Name == "raw" && t.Paired() && consumesRaw:
		n.raw(t)
	case t.Kind == tags.Output && consumesRaw && quotedBraces.MatchString(t.Text):
		n.Replace(t.Span, t.Text[1:len(t.Text)-1])
	case t.Kind == tags.Shortcode && !t.Stray:
		n.needsBuild(t.Span, "is inside code, which is sent as written; put its value there")
	}
}

// raw removes a pair of raw tags, and their lines if they have them alone.
func (n *normalizer) raw(t tags.Tag) {
	for _, s := range []span{t.Span, t.Closing} {
		if lead, _ := markdown.Lead(n.Source, s.Start); n.Alone(s) && strings.Trim(lead, " \t>") == "" {
			s = span{Start: s.Start - len(lead), End: min(n.LineEnd(s.End)+1, len(n.Source))}
		}
		n.Replace(s, "")
	}
}

func (n *normalizer) output(t tags.Tag) {
	// Without a generator, only what is plainly Jekyll's is a variable.
	isVariable := !n.Dialect.PlatformTags || strings.Contains(t.Text, "site.") || strings.Contains(t.Text, "_url")
	if isVariable && !n.Dialect.NoVariables && !n.Literal.Has(t.Start) { // TeX has braces of its own.
		n.Replace(t.Span, n.valueOf(t.Span, t.Text))
	}
}

const closesNothing = "closes nothing and is left out; remove it"

func (n *normalizer) statement(t tags.Tag) {
	switch {
	case n.Dialect.PlatformTags && n.platformTag(t):
	case n.Dialect.Hexo && n.hexoTag(t):
	case t.Stray:
		n.omit(t, closesNothing)
	case (t.Name == "raw" || t.Name == "verbatim") && t.Paired():
		n.raw(t)
	case t.Name == "comment":
		n.Remove(n.Whole(t))
	case t.Name == "highlight" && t.Paired() && len(t.Args) > 0: // With no language, it is the site's own.
		n.code(t)
	case t.Name == "link" || t.Name == "post_url":
		ref, _ := tags.Unquote(t.Text)
		if t.Name == "post_url" { // Its root is _posts, wherever that is.
			ref = strings.TrimPrefix(ref, "/")
		}
		n.pageAddress(t, ref)
	case (t.Name == "capture" || t.Name == "set") && t.Paired():
		n.capture(t)
	case t.Name == "assign" || t.Name == "set":
		n.assign(t.Text)
		n.Remove(t.Span)
	case loops[t.Name]:
		n.omitUnbuilt(t, "needs the site's data, so the loop is left out; write out its result")
	case includes[t.Name] && len(t.Args) > 0:
		file := t.Args[0].Value
		t.Name, t.Args = strings.TrimSuffix(path.Base(file), path.Ext(file)), t.Args[1:]
		n.component(n.withValues(t))
	default:
		n.component(n.withValues(t))
	}
}

func (n *normalizer) shortcode(t tags.Tag) {
	_, mapped := n.mapping(t.Name)
	switch name := strings.ToLower(t.Name); {
	case t.Stray:
		n.omit(t, closesNothing)
	case mapped:
		n.component(t)
	case strings.HasSuffix(t.Name, ".inline"):
		n.omitUnbuilt(t, "is a template, which only the site can run, so it is left out; write out its result")
	case name == "ref" || name == "relref":
		n.pageAddress(t, cmp.Or(t.Args.Get("path"), t.Args.At(0)))
	case n.Dialect.Pandoc && n.quartoShortcode(t):
	case name == "katex" && !t.Paired() && len(t.Args) == 0: // Themes load KaTeX for it.
		n.Dialect.Extensions |= Math
		n.Remove(t.Span)
	case name == "param":
		n.Replace(t.Span, n.valueOf(t.Span, t.Args.At(0)))
	case name == "baseurl" || name == "siteurl":
		n.Replace(t.Span, n.valueOf(t.Span, "site.url | append: site.baseurl | append: '/'"))
	case name == "comment":
		n.Remove(n.Whole(t))
	default:
		n.component(t)
	}
}

// pageAddress replaces a tag with the address of the page that it names.
func (n *normalizer) pageAddress(t tags.Tag, ref string) {
	name, _, _ := strings.Cut(ref, "#")
	url, ok := "", name == ""
	if lang := t.Args.Get("lang"); !ok && lang != "" {
		url, ok = n.Site.Page(name + "?lang=" + lang)
	} else if !ok {
		url, ok = n.Site.Page(name)
	}
	switch {
	case ok:
		prefix := strings.TrimPrefix(sitePrefix.FindString(n.Source[max(0, t.Start-100):t.Start]), "(")
		n.Supersede(span{Start: t.Start - len(prefix), End: t.End}, url+ref[len(name):])
	case t.Name == "link" && path.Ext(name) != "" && !pageExtensions[path.Ext(name)]: // an attachment
		n.Replace(t.Span, "/"+strings.TrimPrefix(ref, "/"))
	default:
		n.Warn(t.Start, unpublished, name)
		n.Replace(t.Span, plain.Unknown)
	}
}

const unpublished = "%q is not a published page, so the link to it is left out; publish that page, or link to its address"

// sitePrefix is the site's address before a page's tag, as in
// "{{ site.baseurl }}{% link … %}". The page's address is whole without that.
var sitePrefix = regexp.MustCompile(`(?:https?://[\w.-]+|\{\{-? *site\.[\w.]*url *-?\}\})+/?$|\(/$`)

var pageExtensions = tags.Names(".md .markdown .mdx .qmd .rmd .html .htm")
