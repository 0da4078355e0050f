package normalize

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

const unknownValue = "has a value only when the site is built, so it is left out; write out the value"

// maxValue keeps variables that are built from one another from exploding.
const maxValue = 2048

// valueOf evaluates a Liquid expression that stands at s, or reports it.
func (n *normalizer) valueOf(s span, expression string) string {
	value, skipped, ok := n.evaluate(expression)
	switch {
	case !ok:
		n.needsBuild(s, unknownValue)
		return plain.Unknown
	case skipped != "":
		n.needsBuild(s, "is sent without the filter "+strconv.Quote(skipped)+", which only the site can run; write out the result")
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

var shownAtOnce = regexp.MustCompile(`^\s*(?:<div[^<>]*>\s*)?\{\{-? *([\w-]+) *(?:\| *markdownify *)?-?\}\}`)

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
	if m := shownAtOnce.FindStringSubmatch(n.Source[t.Closing.End:min(t.Closing.End+200, len(n.Source))]); m != nil && m[1] == t.Text {
		n.variables[t.Text] = ""
		n.unwrap(t)
		return
	}
	n.needsBuild(t.Span, "has its text shown here, not where the site puts it; write it where it belongs")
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
