package fakedevto

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

var (
	frontMatterBlock = standin.Pattern(`(?s)\A\s*---[ \t]*\r?\n(.*?\n)??---[ \t]*(?:\r?\n|\z)`)
	// Forem too finds code with a regular expression, which knows nothing
	// of nested fences or indented blocks.
	protected = standin.Pattern("(?s)\\{%-?\\s*raw\\s*-?%\\}.*?\\{%-?\\s*endraw\\s*-?%\\}|~~~.*?~~~|```.*?```|``.+?``|`.+?`")
	liquidTag = standin.Pattern(`(?s)\{%-?\s*(\w*)(.*?)(%\}|\z)`)
	mention   = standin.Pattern(`(?:^|[\s(])@\w`)
	// Forem looks for mentions in the page, outside its links.
	link = standin.Pattern(`\[[^\[\]]*\]\(|(?s:<a\s.*?</a>)`)

	blockTags = []string{"details", "collapsible", "spoiler", "katex", "card", "cta", "runkit"}
	embedTags = []string{
		"embed", "link", "post", "user", "tag", "comment", "youtube", "vimeo", "twitter", "tweet", "github", "gist",
		"codepen", "codesandbox", "stackblitz", "jsfiddle", "replit", "glitch", "spotify", "soundcloud", "instagram",
		"speakerdeck", "slideshare", "asciinema", "stackoverflow", "reddit", "medium", "wikipedia",
	}
)

type frontMatter struct {
	Title       *string `yaml:"title"`
	Description *string `yaml:"description"`
	Canonical   *string `yaml:"canonical_url"`
	Series      *string `yaml:"series"`
	Cover       *string `yaml:"cover_image"`
	Published   *bool   `yaml:"published"`
	PublishedAt string  `yaml:"published_at"`
	Date        string  `yaml:"date"`
	Tags        any     `yaml:"tags"` // a list, or names between commas
}

func (a *article) applyFrontMatter() error {
	match := frontMatterBlock().FindStringSubmatch(a.body)
	if match == nil {
		return nil
	}
	var front frontMatter
	if err := yaml.Unmarshal([]byte(match[1]), &front); err != nil {
		return fmt.Errorf("(<unknown>): %w", err)
	}
	if front.Title != nil {
		a.title, a.series, a.description = *front.Title, "", ""
	}
	if a.coverInFrontMatter = a.coverInFrontMatter || front.Cover != nil; a.coverInFrontMatter {
		a.cover = ""
	}
	overrule(&a.cover, front.Cover)
	overrule(&a.description, front.Description)
	overrule(&a.canonical, front.Canonical)
	overrule(&a.series, front.Series)
	overrule(&a.published, front.Published)
	a.setDate(front.Date)
	a.setDate(front.PublishedAt)
	switch tags := front.Tags.(type) {
	case string:
		a.tags = []string{tags}
	case []any:
		a.tags = standin.Map(tags, func(tag any) string { return fmt.Sprint(tag) })
	}
	return nil
}

func overrule[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func content(body string) string { return body[len(frontMatterBlock().FindString(body)):] }

// prose is the body less the code and raw blocks that Liquid leaves alone.
func prose(body string) string { return protected().ReplaceAllString(content(body), " ") }

func (s *Server) checkMarkdown(body string) problems {
	if !strings.ContainsAny(body, "{@") && !strings.Contains(body, "data:") {
		return nil
	}
	var p problems
	body = prose(body)
	p.when(strings.Contains(body, `src="data:`) || strings.Contains(body, "data:text/html"), "Invalid markdown detected!")
	p.when(s.Switches.RejectVariables && strings.Contains(body, "{{"), "Liquid variables are disabled")
	p.when(len(mention().FindAllString(link().ReplaceAllString(body, ""), 8)) > 7, "You cannot mention more than 7 users in a post!")
	for _, tag := range liquidTag().FindAllStringSubmatch(body, -1) {
		name, argument := tag[1], strings.Fields(tag[2])
		bad := len(argument) == 0 || name == "embed" && !standin.IsWebURL(argument[0])
		p.when(bad && slices.Contains(embedTags, name), "Invalid URL or id in the "+name+" tag")
	}
	return p
}

// render keeps what a client can act on: line breaks, and Liquid's errors,
// which take the place of the whole article.
func render(body string) string {
	if problem := liquidError(body); problem != "" {
		return "Liquid syntax error: " + problem
	}
	paragraphs := strings.Split(html.EscapeString(strings.TrimSpace(content(body))), "\n\n")
	return "<p>" + strings.ReplaceAll(strings.Join(paragraphs, "</p><p>"), "\n", "<br>\n") + "</p>\n"
}

func liquidError(body string) string {
	if !strings.Contains(body, "{%") {
		return ""
	}
	var open []string
	for _, tag := range liquidTag().FindAllStringSubmatch(prose(body), -1) {
		switch name := tag[1]; {
		case tag[3] == "":
			return "Tag '{%' was not properly terminated"
		case name == "raw" || slices.Contains(blockTags, name):
			open = append(open, name)
		case len(open) > 0 && name == "end"+open[len(open)-1]:
			open = open[:len(open)-1]
		case !slices.Contains(embedTags, name):
			return "Unknown tag '" + name + "'"
		}
	}
	if len(open) > 0 {
		return "'" + open[0] + "' tag was never closed"
	}
	return ""
}
