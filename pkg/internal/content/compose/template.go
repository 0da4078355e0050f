package compose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
)

// DefaultTemplate is the wording of an account that has none of its own.
const DefaultTemplate = "{title}\n\n{description}\n\n{url}\n\n{hashtags}"

var (
	placeholders = []string{"{title}", "{description}", "{url}", "{hashtags}"}
	braced       = regexp.MustCompile(`\$?\{+ *\.?\w[\w.-]* *\}+`)
	// A query or a fragment typed straight after {url} is meant as part of it.
	linkSuffix = regexp.MustCompile(`^[?&#]\w([\w=&#%.+-]*\w)?`)
)

// Check reports a placeholder that would be posted as it is written.
func Check(template string) error {
	for _, name := range braced.FindAllString(template, -1) {
		if !slices.Contains(placeholders, name) {
			return fmt.Errorf("the template has the unknown placeholder %s; use %s", name, strings.Join(placeholders, ", "))
		}
	}
	return nil
}

// A draft is a template and the values for its placeholders.
type draft struct {
	template                 string
	title, description, link string
	hashtags                 []string
}

func newDraft(template string, p post.Post, tags []string, maxHashtags int) draft {
	d := draft{template: template, title: disarm(p.Title), description: disarm(p.Description), link: wholeLink(p.Link)}
	if strings.EqualFold(d.description, d.title) && strings.Contains(template, "{title}") {
		d.description = ""
	}
	d.hashtags = hashtags(tags, d.String(), maxHashtags)
	return d
}

// String fills in the template, in one pass so that a value's braces stay text.
func (d draft) String() string {
	template := d.template
	var pairs []string
	for i, value := range []string{d.title, d.description, d.link, strings.Join(d.hashtags, " ")} {
		if value == "" {
			template = without(template, placeholders[i])
		}
		pairs = append(pairs, placeholders[i], value)
	}
	fill := strings.NewReplacer(pairs...).Replace
	parts := strings.Split(template, "{url}")
	text := fill(parts[0])
	if len(parts) == 1 {
		return withLink(strings.TrimSpace(text), d.link)
	}
	for _, part := range parts[1:] {
		suffix := linkSuffix.FindString(part)
		text = apart(text, d.link+suffix, fill(part[len(suffix):]))
	}
	return strings.TrimSpace(text)
}

// apart joins a link to the text around it, with a space wherever that text
// would run into it, as it does in a language that is written without spaces.
func apart(before, link, after string) string {
	isLink := func(text string, start int) bool {
		return slices.ContainsFunc(richtext.Scan(text), func(s richtext.Span) bool { return s.Start == start && s.Text == link })
	}
	if before == strings.TrimRight(before, " \n") && !isLink(before+link, len(before)) {
		before += " "
	}
	if after == strings.TrimLeft(after, " \n") && !isLink(link+after, 0) {
		after = " " + after
	}
	return before + link + after
}

// withLink ends text with link, unless it holds the link already.
func withLink(text, link string) string {
	if richtext.HasLink(richtext.Links(text), link) {
		return text
	}
	return strings.TrimSpace(text + "\n\n" + link)
}

// without takes a placeholder out of a template, along with the brackets and
// the separator that were there for its sake.
func without(template, placeholder string) string {
	const separators = " \t\n:,|·•-–—"
	for _, pair := range [][2]string{{"(", ")"}, {"[", "]"}, {`"`, `"`}, {"“", "”"}} {
		template = strings.ReplaceAll(template, pair[0]+placeholder+pair[1], placeholder)
	}
	for {
		before, after, found := strings.Cut(template, placeholder)
		if !found {
			return template
		}
		left, right := strings.TrimRight(before, separators), strings.TrimLeft(after, separators)
		gap, other := after[:len(after)-len(right)], before[len(left):]
		switch {
		case left == "" || right == "":
			gap = ""
		case gap == "" || strings.Count(other, "\n") > strings.Count(gap, "\n"):
			gap = other
		}
		template = left + gap + right
	}
}
