package normalize

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// templates does what the generator does before it reads any Markdown.
func (n *normalizer) templates() {
	found := tags.Templates(n.Source, n.Dialect.Templates, n.Code)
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
			n.omitTags(t, "cannot be evaluated outside the site, so its first branch is kept; take the condition out of the article")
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
	case t.Name == "raw" && t.Paired() && consumesRaw:
		n.raw(t)
	case t.Kind == tags.Output && consumesRaw && quotedBraces.MatchString(t.Text):
		n.Replace(t.Span, t.Text[1:len(t.Text)-1])
	case t.Kind == tags.Shortcode && !t.Stray:
		n.Warn(t.Start, "%s is inside code, which is sent as written; put its value there instead", n.Excerpt(t.Span))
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
	case t.Stray:
		n.omit(t, closesNothing)
	case (t.Name == "raw" || t.Name == "verbatim") && t.Paired():
		n.raw(t)
	case t.Name == "comment":
		n.Remove(n.Whole(t))
	case t.Name == "highlight" && t.Paired():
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
		n.omit(t, "needs the site's data, so the loop is left out; write its result into the article")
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
		n.omit(t, "is a template, which only the site can run, so it is left out; write its result into the article")
	case name == "ref" || name == "relref":
		n.pageAddress(t, cmp.Or(t.Args.Get("path"), t.Args.At(0)))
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
	if !ok {
		url, ok = n.Site.Page(name)
	}
	switch {
	case ok:
		prefix := strings.TrimPrefix(sitePrefix.FindString(n.Source[max(0, t.Start-100):t.Start]), "(")
		n.Supersede(span{Start: t.Start - len(prefix), End: t.End}, url+ref[len(name):])
	case t.Name == "link" && path.Ext(name) != "" && !pageExtensions[path.Ext(name)]: // an attachment
		n.Replace(t.Span, "/"+strings.TrimPrefix(ref, "/"))
	default:
		n.Warn(t.Start, "%q is not a published page, so the link to it is left out; publish that page, or link to its address", name)
		n.Replace(t.Span, plain.Unknown)
	}
}

// sitePrefix is the site's address before a page's tag, as in
// "{{ site.baseurl }}{% link … %}". The page's address is whole without that.
var sitePrefix = regexp.MustCompile(`(?:https?://[\w.-]+|\{\{-? *site\.[\w.]*url *-?\}\})+/?$|\(/$`)

var pageExtensions = tags.Names(".md .markdown .mdx .html .htm")

// maxValue keeps variables that are built from one another from exploding.
const maxValue = 2048

// valueOf evaluates a Liquid expression that stands at s, or reports it.
func (n *normalizer) valueOf(s span, expression string) string {
	value, skipped, ok := n.evaluate(expression)
	switch {
	case !ok:
		n.Warn(s.Start, "%s has a value only when the site is built, so it is left out; write the value into the article", n.Excerpt(s))
		return plain.Unknown
	case skipped != "":
		n.Warn(s.Start, "the filter %q runs only when the site is built, so the value is sent without it; write the result into the article", skipped)
	}
	return value
}

var filterStep = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^|])+`)

// evaluate works out "value | filter: argument". It skips, and names, a filter
// that it does not know.
func (n *normalizer) evaluate(expression string) (value, skipped string, ok bool) {
	steps := filterStep.FindAllString(expression, -1)
	if len(steps) == 0 {
		return "", "", false
	}
	value, ok = n.operand(steps[0])
	for _, step := range steps[1:] {
		name, argument, _ := strings.Cut(strings.TrimSpace(step), ":")
		operand, known := n.operand(argument)
		switch name {
		case "append":
			value, ok = value+operand, ok && known
		case "prepend":
			value, ok = operand+value, ok && known
		case "default":
			if value == "" {
				value, ok = operand, known
			}
		case "relative_url", "url", "htmlBaseUrl":
			value = n.siteAddress(value)
		case "absolute_url":
			if origin, _ := n.Site.Variable("site.url"); !plain.IsAbsolute(value) {
				value = origin + n.siteAddress(value)
			}
		case "url_encode", "urlencode", "cgi_escape":
			value = url.QueryEscape(value)
		case "downcase", "lower":
			value = strings.ToLower(value)
		case "upcase", "upper":
			value = strings.ToUpper(value)
		case "safe", "escape", "strip", "trim", "markdownify", "uri_escape":
		default:
			skipped = name
		}
		if len(value) > maxValue {
			return "", "", false
		}
	}
	return value, skipped, ok
}

func (n *normalizer) operand(text string) (string, bool) {
	text = strings.TrimSpace(text)
	if literal, ok := tags.Unquote(text); ok {
		return literal, true
	}
	return n.variable(text)
}

func (n *normalizer) variable(name string) (string, bool) {
	value, ok := n.variables[name]
	if !ok {
		value, ok = n.Site.Variable(name)
	}
	if len(value) > maxValue || n.included > maxIncluded {
		return "", false
	}
	n.included += len(value)
	return plain.WithoutMarkers(value), ok
}

// siteAddress puts the site's base path before a path.
func (n *normalizer) siteAddress(ref string) string {
	if plain.IsAbsolute(ref) {
		return ref
	}
	base, _ := n.Site.Variable("site.baseurl")
	return base + "/" + strings.TrimPrefix(ref, "/")
}

// assign records "name = expression", if it can be worked out. If not, each use
// of the name is reported.
func (n *normalizer) assign(text string) {
	name, expression, _ := strings.Cut(text, "=")
	name = strings.TrimSpace(name)
	if value, skipped, ok := n.evaluate(expression); ok && skipped == "" {
		n.variables[name] = value
	} else {
		delete(n.variables, name)
	}
}

var capturedAddress = regexp.MustCompile(`^(?:\{\{[^{}]*\}\}|[\w:/.%~-])+$`)

// capture records an address as a variable. Other text stays where it is written,
// since an include or a filter would have shown it.
func (n *normalizer) capture(t tags.Tag) {
	if text := strings.TrimSpace(n.Slice(t.Inner())); len(text) <= maxValue && capturedAddress.MatchString(text) {
		if value := n.withOutputs(t.Span, text); !strings.Contains(value, plain.Unknown) {
			n.variables[t.Text] = value
		}
		n.Remove(n.Whole(t))
		return
	}
	n.Warn(t.Start, "the text of %s is shown here, not where the site puts it; write it where it belongs", n.Excerpt(t.Span))
	n.unwrap(t)
}

// withOutputs fills in each {{ output }} in a text that belongs to the tag at s.
func (n *normalizer) withOutputs(s span, text string) string {
	return nestedOutput.ReplaceAllStringFunc(text, func(output string) string {
		return n.valueOf(s, strings.Trim(output, "{}"))
	})
}

var (
	nestedOutput = regexp.MustCompile(`\{\{(.*?)\}\}`)
	member       = regexp.MustCompile(`^(?:site|page|include)\.[\w.]+$`)
)

// withValues returns a Liquid tag with the variables in its arguments filled in.
func (n *normalizer) withValues(t tags.Tag) tags.Tag {
	t.Args = slices.Clone(t.Args)
	for i, arg := range t.Args {
		value, known := n.operand(arg.Value)
		switch {
		case !arg.Computed:
			t.Args[i].Value = n.withOutputs(t.Span, arg.Value)
		case known:
			t.Args[i].Value = value
		case member.MatchString(arg.Value):
			t.Args[i].Value = ""
		}
	}
	return t
}

var (
	defaultImport = regexp.MustCompile(`^import\s+([\w$]+)\s+from\s*["']([^"']+)["']`)
	constant      = regexp.MustCompile(`^export\s+const\s+([\w$]+)\s*=\s*(.*?);?$`)
	addressCall   = regexp.MustCompile(`^(?:require|import|useBaseUrl|withPrefix)\((.*)\)(?:\.default)?$`)
)

// declare records what an MDX import or export defines: a file or a string.
func (n *normalizer) declare(statement string) {
	if m := defaultImport.FindStringSubmatch(statement); m != nil {
		n.variables[m[1]] = m[2]
	} else if m := constant.FindStringSubmatch(statement); m != nil {
		if value, ok := n.script(m[2]); ok && len(value) <= maxValue {
			n.variables[m[1]] = value
		}
	}
}

// script evaluates the JavaScript that needs no running: a literal, an imported
// file, a field of the front matter.
func (n *normalizer) script(code string) (string, bool) {
	if m := addressCall.FindStringSubmatch(code); m != nil {
		code = m[1]
	}
	if code != "" && strings.Trim(code, "0123456789.") == "" {
		return code, true
	}
	if strings.HasPrefix(code, "`") && strings.Contains(code, "${") {
		return "", false
	}
	if literal, ok := tags.Unquote(code); ok {
		return literal, true
	}
	if _, field, ok := strings.Cut(strings.ToLower(code), "frontmatter."); ok {
		return n.operand("page." + field)
	}
	name := strings.TrimSuffix(code, ".src")
	if _, declared := n.variables[name]; !declared {
		return "", false
	}
	return n.variable(name)
}
