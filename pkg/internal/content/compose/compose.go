// Package compose writes the text of an announcement and fits it to a platform.
package compose

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
)

// An Announcement is a post, and what its author may want to know of its making.
type Announcement struct {
	post.Post
	Cuts []Cut
	// Warnings are about the author's own wording, which goes out as it is.
	Warnings []string
}

// Post returns the post of Announce.
func Post(t post.Teaser, template string, m post.Measure) (post.Post, error) {
	a, err := Announce(t, template, m)
	return a.Post, err
}

// Announce returns the announcement for t, within m's limits. An empty template
// means DefaultTemplate.
func Announce(t post.Teaser, template string, m post.Measure) (Announcement, error) {
	if t.Fault != "" {
		return Announcement{}, errors.New(t.Fault)
	}
	p := Announcement{Post: post.Post{
		Title:       oneLine(t.Title),
		Description: oneLine(t.Description),
		Link:        t.Link,
		Cover:       t.CoverURL,
		Language:    t.Language,
		Pictures:    t.Pictures,
		Warning:     oneLine(t.Warning),
	}}
	if p.Warning != "" {
		if m.Limit -= m.Count(p.Warning); m.Limit <= 0 {
			return Announcement{}, errors.New("the content warning leaves no room for the post; shorten it")
		}
	}
	if t.Part > 1 && !strings.Contains(t.Text, "{url}") {
		p.Link = ""
	}
	if t.CoverPath != "" {
		p.Images = []post.Image{{Path: t.CoverPath}}
	}
	if own := typed(t.Text); t.Verbatim {
		p.Body, p.Link = own, ""
		if links := richtext.Links(own); len(links) > 0 {
			p.Link = links[0]
		}
	} else {
		template = cmp.Or(own, templateFor(t, typed(template)), DefaultTemplate)
		d := draft{template: template, title: p.Title, description: p.Description, link: wholeLink(p.Link), tag: oneLine(t.Tag), changes: oneLine(t.Changes)}
		if strings.EqualFold(d.description, d.title) && strings.Contains(template, "{title}") || d.description == d.changes && strings.Contains(template, "{changes}") && d.tag != "" {
			d.description = ""
		}
		d.title, d.description, d.changes = clip(d.title, m), clip(d.description, m), clip(d.changes, m)
		if t.Part == 0 { // A thread's words are never cut.
			d.template = clip(d.template, m)
		}
		if m.FirstLinkCard && d.link != "" {
			d = d.linkFirst()
		}
		d.title, d.description, d.changes = disarm(d.title), disarm(d.description), disarm(d.changes)
		d.hashtags = hashtags(t.Tags, d.String(), m)
		if p.Body, p.Cuts = fit(d, m); t.Part > 0 && slices.ContainsFunc(p.Cuts, func(c Cut) bool { return c.Part == "text" }) {
			p.Body = d.String()
		}
	}
	if err := measure(p.Body, m); err != nil {
		return Announcement{}, inThread(err, t.Part, p.Warning)
	}
	if t.Part > 1 && p.Link == "" {
		p.Title, p.Description, p.Cover, p.Images = "", "", "", nil // The card is the first part's.
	}
	p.Warnings = warnings(p.Post, m)
	if err := Check(t.Text); err != nil && t.Tag != "" {
		p.Warnings = append(p.Warnings, "the text goes as it is typed, although "+err.Error())
	}
	return p, nil
}

// inThread says which part an error is about, and what else counts towards its length.
func inThread(err error, part int, warning string) error {
	if warning != "" {
		err = fmt.Errorf("beside its content warning, %w", err)
	}
	if part > 0 {
		err = fmt.Errorf("in part %d, %w", part, err)
	}
	return err
}

func warnings(p post.Post, m post.Measure) (all []string) {
	if m.SafeBytes > 0 && len(p.Body) > m.SafeBytes {
		all = append(all, fmt.Sprintf("the post is %d bytes long, and one of over %d may be refused; shorten it", len(p.Body), m.SafeBytes))
	}
	if links := richtext.Links(p.Body); m.FirstLinkCard && len(links) > 0 && len(p.Pictures) == 0 && !strings.HasPrefix(links[0], wholeLink(p.Link)) && !richtext.HasLink(links[:1], p.Link) {
		all = append(all, fmt.Sprintf("the card will be that of the first link, %.200s; to have the post's own, put {url} before it", links[0]))
	}
	return all
}

// typed returns text less what an editor or a YAML block adds to it, and with
// spaces for the control characters that a server would drop or refuse.
func typed(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r\n", "\n")))
}

// measure says why text cannot be posted, if it cannot.
func measure(text string, m post.Measure) error {
	switch length := m.Count(text); {
	case text == "":
		return errors.New("the post has no text")
	case length > m.Limit:
		return fmt.Errorf("the post is %d characters long and the limit is %d; shorten it", length, m.Limit)
	case m.MaxBytes > 0 && len(text) > m.MaxBytes:
		return fmt.Errorf("the post is %d bytes long and the limit is %d; shorten it", len(text), m.MaxBytes)
	}
	return nil
}

// DefaultTemplate is the wording of an account that has none of its own.
const DefaultTemplate = "{title}\n\n{description}\n\n{url}\n\n{hashtags}"

var (
	placeholders = append([]string{"{title}", "{description}", "{url}", "{hashtags}"}, ofRelease...)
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
	// tag is empty unless it is a release's.
	tag, changes string
}

var scheme = regexp.MustCompile(`(?i:https?://)+([\pL\pN\[])`)

// linkFirst keeps a link in the title or the description from coming before ours.
// Our own wording makes way. In the author's, that link is left as a bare address.
func (d draft) linkFirst() draft {
	if d.template == DefaultTemplate && scheme.MatchString(d.description) {
		d.template = "{title}\n\n{url}\n\n{description}\n\n{hashtags}"
	}
	before, _, _ := strings.Cut(d.template, "{url}")
	if strings.Contains(before, "{title}") {
		d.title = scheme.ReplaceAllString(d.title, "$1")
	}
	if strings.Contains(before, "{description}") {
		d.description = scheme.ReplaceAllString(d.description, "$1")
	}
	if strings.Contains(before, "{changes}") {
		d.changes = scheme.ReplaceAllString(d.changes, "$1")
	}
	return d
}

// String fills in the template, in one pass so that a value's braces stay text.
func (d draft) String() string {
	template := d.template
	var pairs []string
	values := []string{d.title, d.description, d.link, strings.Join(d.hashtags, " ")}
	if d.tag != "" {
		values = append(values, disarm(d.tag), disarm(version(d.tag)), d.changes)
	}
	for i, value := range values {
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
	if link == "" || richtext.HasLink(richtext.Links(text), link) {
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

// oneLine returns text with single spaces and no control characters.
func oneLine(text string) string { return plain.OneLine(typed(text)) }

// disarm puts a zero-width space after each @ that could begin a mention, so
// that a title about @media or @Override notifies no stranger.
func disarm(text string) string {
	var out strings.Builder
	copied := 0
	for _, span := range richtext.Scan(text) {
		if span.Kind == richtext.Link {
			out.WriteString(disarmWords(text[copied:span.Start]))
			out.WriteString(wholeLink(span.Text))
			copied = span.End
		}
	}
	return out.String() + disarmWords(text[copied:])
}

func disarmWords(text string) string {
	var out strings.Builder
	var before rune
	for i, r := range text {
		out.WriteRune(r)
		if (r == '@' || r == '＠') && !richtext.IsWordByte(before) {
			if next, size := utf8.DecodeRuneInString(text[i+utf8.RuneLen(r):]); size > 0 && next != ' ' {
				out.WriteRune('\u200B')
			}
		}
		before = r
	}
	return out.String()
}

// Some servers read a mention even inside an address, except after these characters.
var mentionInLink = regexp.MustCompile(`[^\w/=]@+`)

// wholeLink escapes whatever would make a platform end link early, or see a
// mention in it.
func wholeLink(link string) string {
	link = mentionInLink.ReplaceAllStringFunc(link, func(s string) string { return strings.ReplaceAll(s, "@", "%40") })
	for end := 0; ; {
		spans := richtext.Scan(link)
		if len(spans) == 0 || spans[0].Kind != richtext.Link || spans[0].Start > 0 || spans[0].End == len(link) || spans[0].End <= end {
			return link
		}
		end = spans[0].End
		_, size := utf8.DecodeRuneInString(link[end:])
		escaped := link[:end]
		for _, b := range []byte(link[end : end+size]) {
			escaped += fmt.Sprintf("%%%02X", b)
		}
		link = escaped + link[end+size:]
	}
}
