package convert

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// templates does what the generator does before it reads any Markdown.
func (c *converter) templates() {
	found := tags.Templates(c.doc.Source, c.Dialect.Templates, c.doc.Code)
	rawInCode := c.consumesRaw(found)
	var branches []tags.Tag // the conditions that are open
	for i, t := range found {
		for len(branches) > 0 && branches[len(branches)-1].Closing.Start < t.Start {
			branches = branches[:len(branches)-1]
		}
		switch {
		case t.Start < c.covered:
		case t.Kind == tags.Escaped:
			c.replace(t.Span, t.Text)
		case c.doc.Code.Has(t.Start):
			c.templateInCode(t, rawInCode)
		case t.Kind == tags.Comment:
			c.remove(t.Span)
		case t.Kind == tags.Output:
			c.output(t)
		case t.Kind == tags.Shortcode:
			c.shortcode(t)
		case t.Paired() && (t.Name == "if" && t.Text == "false" || t.Name == "unless" && t.Text == "true"):
			c.skipBranch(t, found[i+1:])
		case conditions[t.Name] && t.Paired():
			branches = append(branches, t)
			c.warn(t.Start, "%s cannot be evaluated outside the site, so its first branch is kept; take the condition out of the article", c.excerpt(t.Span))
			c.unwrap(t)
		case alternatives[t.Name] && len(branches) > 0:
			c.covered = branches[len(branches)-1].Closing.Start
			c.remove(span{Start: t.Start, End: c.covered})
		default:
			c.statement(t)
		}
	}
}

func set(names string) map[string]bool {
	s := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		s[name] = true
	}
	return s
}

var (
	conditions   = set("if unless case")
	alternatives = set("else elsif elif elseif")
	loops        = set("for tablerow macro asyncEach")
	includes     = set("include include_cached include_relative render partial")
)

// skipBranch removes the text that an author has switched off with a condition.
func (c *converter) skipBranch(t tags.Tag, rest []tags.Tag) {
	nested := 0 // the end of the last tag inside t
	for _, inner := range rest {
		if inner.Start > t.Closing.Start {
			break
		}
		if inner.Name == "else" && inner.Start >= nested {
			c.covered = inner.End
			c.remove(span{Start: t.Start, End: inner.End})
			c.remove(t.Closing)
			return
		}
		nested = max(nested, inner.Whole().End)
	}
	c.remove(c.whole(t))
}

// consumesRaw reports whether the generator takes raw tags out of code. Zola does
// from version 0.23, which only that version's tags outside code give away.
func (c *converter) consumesRaw(found []tags.Tag) bool {
	if !c.Dialect.Templates.Zola {
		return !c.Dialect.DevToTags
	}
	return slices.ContainsFunc(found, func(t tags.Tag) bool {
		return !c.doc.Code.Has(t.Start) && (t.Name == "raw" || strings.HasPrefix(strings.TrimLeft(c.text(t.Span), "{%- "), "<"))
	})
}

// quotedBraces is how Liquid is shown without raw tags: {{ "{{" }} x }}.
var quotedBraces = regexp.MustCompile(`^(?:"\{[^"]*"|'\{[^']*')$`)

// templateInCode leaves code as it is, less the markers that only shield it.
func (c *converter) templateInCode(t tags.Tag, consumesRaw bool) {
	switch {
	case t.Name == "raw" && t.Paired() && consumesRaw:
		c.raw(t)
	case t.Kind == tags.Output && consumesRaw && quotedBraces.MatchString(t.Text):
		c.replace(t.Span, t.Text[1:len(t.Text)-1])
	case t.Kind == tags.Shortcode && !t.Stray:
		c.warn(t.Start, "%s is inside code, which is sent as written; put its value there instead", c.excerpt(t.Span))
	}
}

// raw removes a pair of raw tags, and their lines if they have them alone.
func (c *converter) raw(t tags.Tag) {
	for _, s := range []span{t.Span, t.Closing} {
		if lead, _ := markdown.Lead(c.doc.Source, s.Start); c.doc.Alone(s) && strings.Trim(lead, " \t>") == "" {
			line, _, _ := strings.Cut(c.doc.Source[s.End:], "\n")
			s = span{Start: s.Start - len(lead), End: min(s.End+len(line)+1, len(c.doc.Source))}
		}
		c.replace(s, "")
	}
}

func (c *converter) output(t tags.Tag) {
	// Without a generator, only what is plainly Jekyll's is a variable.
	if c.Dialect.DevToTags && !strings.Contains(t.Text, "site.") && !strings.Contains(t.Text, "_url") || c.Dialect.Native != "" {
		return
	}
	if c.doc.Literal.Has(t.Start) { // TeX's own braces
		return
	}
	c.replace(t.Span, c.valueOf(t.Span, t.Text))
}

func (c *converter) statement(t tags.Tag) {
	if c.Dialect.DevToTags && c.devToTag(t) {
		return
	}
	switch {
	case t.Stray:
		c.stray(t)
	case (t.Name == "raw" || t.Name == "verbatim") && t.Paired():
		c.raw(t)
	case t.Name == "comment":
		c.remove(c.whole(t))
	case t.Name == "highlight" && t.Paired():
		c.code(t)
	case t.Name == "link" || t.Name == "post_url":
		ref, _ := tags.Unquote(t.Text)
		if t.Name == "post_url" { // Its root is _posts, wherever that is.
			ref = strings.TrimPrefix(ref, "/")
		}
		c.pageAddress(t, ref)
	case (t.Name == "capture" || t.Name == "set") && t.Paired():
		c.capture(t)
	case t.Name == "assign" || t.Name == "set":
		c.assign(t.Text)
		c.remove(t.Span)
	case loops[t.Name]:
		c.warn(t.Start, "%s needs the site's data, so the loop is left out; write its result into the article", c.excerpt(t.Span))
		c.remove(c.whole(t))
	case includes[t.Name] && len(t.Args) > 0:
		file := t.Args[0].Value
		t.Name, t.Args = strings.TrimSuffix(path.Base(file), path.Ext(file)), t.Args[1:]
		c.component(c.withValues(t))
	default:
		c.component(c.withValues(t))
	}
}

func (c *converter) stray(t tags.Tag) {
	c.warn(t.Start, "%s closes nothing and is left out; remove it", c.excerpt(t.Span))
	c.remove(t.Span)
}

func (c *converter) shortcode(t tags.Tag) {
	if t.Stray {
		c.stray(t)
		return
	}
	if _, mapped := c.mapping(t.Name); mapped {
		c.component(t)
		return
	}
	if strings.HasSuffix(t.Name, ".inline") {
		c.warn(t.Start, "%s is a template, which only the site can run, so it is left out; write its result into the article", c.excerpt(t.Span))
		c.remove(c.whole(t))
		return
	}
	switch strings.ToLower(t.Name) {
	case "ref", "relref":
		c.pageAddress(t, cmp.Or(t.Args.Get("path"), t.Args.At(0)))
	case "param":
		c.replace(t.Span, c.valueOf(t.Span, t.Args.At(0)))
	case "baseurl", "siteurl":
		c.replace(t.Span, c.valueOf(t.Span, "site.url | append: site.baseurl | append: '/'"))
	case "comment":
		c.remove(c.whole(t))
	default:
		c.component(t)
	}
}

// pageAddress replaces a tag with the address of the page that it names.
func (c *converter) pageAddress(t tags.Tag, ref string) {
	name, fragment := cutFragment(ref)
	url, ok := "", name == ""
	if !ok {
		url, ok = c.Site.Page(name)
	}
	switch {
	case ok:
		c.replace(c.withSitePrefix(t.Span), url+fragment)
	case t.Name == "link" && isFile(name):
		c.replace(t.Span, "/"+strings.TrimPrefix(ref, "/"))
	default:
		c.warn(t.Start, "%q is not a published page, so the link to it is left out; publish that page, or link to its address", name)
		c.replace(t.Span, unknown)
	}
}

var sitePrefix = regexp.MustCompile(`(?:https?://[\w.-]+|\{\{-? *site\.[\w.]*url *-?\}\})+/?$|\(/$`)

// withSitePrefix extends a page's tag over the site's address before it, as in
// "{{ site.baseurl }}{% link … %}". The page's address is whole without that.
func (c *converter) withSitePrefix(s span) span {
	prefix := sitePrefix.FindString(c.doc.Source[max(0, s.Start-100):s.Start])
	s.Start -= len(strings.TrimPrefix(prefix, "("))
	for len(c.edits) > 0 && c.edits[len(c.edits)-1].Start >= s.Start && c.edits[len(c.edits)-1].End <= s.End {
		c.edits = c.edits[:len(c.edits)-1]
	}
	return s
}

var pageExtensions = set(".md .markdown .mdx .html .htm")

// isFile tells the name of an attachment from that of a page.
func isFile(name string) bool { return path.Ext(name) != "" && !pageExtensions[path.Ext(name)] }

func cutFragment(ref string) (name, fragment string) {
	if i := strings.IndexByte(ref, '#'); i >= 0 {
		return ref[:i], ref[i:]
	}
	return ref, ""
}
