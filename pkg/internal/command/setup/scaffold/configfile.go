package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

const (
	// SchemaURL is where editors find the config file's JSON Schema.
	SchemaURL    = "https://raw.githubusercontent.com/org/omni-publish/v1/omni-publish.schema.json"
	referenceURL = "https://github.com/org/omni-publish/blob/v1/docs/configuration.md"
)

// worthSaving returns the flags that belong in the config file: not those that
// steer init itself, or that would spoil every later run.
func worthSaving(settings config.Settings, given map[string]string) map[string]string {
	saved := map[string]string{}
	for name, value := range given {
		s, known := settings.Named(name)
		if known && value != "" && !s.Secret && !slices.Contains([]string{"config", "dry-run", "only", "text"}, name) {
			saved[name] = value
		}
	}
	return saved
}

// blanks are the comments on the settings that detection cannot find.
var blanks = map[string]string{
	"site-url":  "Fill in: https://example.com, or none if there is no site.",
	"permalink": "Fill in: the rest of an article's address, such as /blog/:slug/.",
}

// suggestions are the settings that a new user most often wants.
var suggestions = []struct{ name, example, why string }{
	{"since", "all", "Also publish the articles that are already out, or those from a date on."},
	{"daily-limit", "1", "New posts per account per day; the rest wait."},
	{"timezone", "Europe/Paris", "Where a day begins."},
}

// configFile states what the user chose, and only remarks on what was detected:
// a fixed glob would leave out, in silence, the blog's next folder or file type.
func (p *project) configFile() []byte {
	var b strings.Builder
	fmt.Fprintf(&b, "# yaml-language-server: $schema=%s\n# Every setting: %s\n\n", SchemaURL, referenceURL)
	for _, s := range p.config.Settings {
		if value, ok := p.saved[s.Name]; ok {
			fmt.Fprintf(&b, "%s: %s\n", s.Name, yamlValue(s, value))
		}
	}
	switch blogs := p.site.Blogs(); {
	case !p.hasBlog() && p.saved["articles"] == "":
		b.WriteString("articles: none # No blog was found. Remove this line if you start one.\n")
	case len(blogs) > 1 && len(p.missing()) > 0 && p.saved["articles"] == "":
		writeSources(&b, blogs)
	default:
		for _, name := range p.missing() {
			fmt.Fprintf(&b, "%s: # %s\n", name, blanks[name])
		}
		for _, blog := range blogs {
			p.writeDetected(&b, blog)
		}
	}
	for _, s := range suggestions {
		if p.saved[s.name] == "" && (p.hasBlog() || s.name != "since") {
			fmt.Fprintf(&b, "\n# %s\n# %s: %s\n", s.why, s.name, s.example)
		}
	}
	return []byte(strings.ReplaceAll(b.String(), "\n\n\n", "\n\n"))
}

// writeSources gives each blog settings of its own, so that one's do not reach another.
func writeSources(b *strings.Builder, blogs []site.Blog) {
	b.WriteString("sources:\n")
	for _, blog := range blogs {
		fmt.Fprintf(b, "  - articles: %s\n", yamlList(blog.Articles))
		for _, name := range blog.Missing {
			fmt.Fprintf(b, "    %s: # %s\n", name, blanks[name])
		}
	}
}

func (p *project) writeDetected(b *strings.Builder, blog site.Blog) {
	b.WriteString("\n# Detected on each run. Set one only to overrule it.\n")
	if p.saved["articles"] == "" {
		fmt.Fprintf(b, "# articles: %s\n", yamlList(blog.Articles))
	}
	if p.saved["generator"] == "" {
		fmt.Fprintf(b, "# generator: %s\n", blog.Generator)
	}
	if p.saved["site-url"] == "" && blog.SiteURL != "" {
		fmt.Fprintf(b, "# site-url: %s\n", quote(blog.SiteURL))
	}
	if p.saved["site-url"] == "" && blog.SiteURL == "" && len(blog.Missing) == 0 {
		b.WriteString("\n# If the articles have a site of their own, each copy should point to it.\n# site-url: https://example.com\n# permalink: /blog/:slug/\n")
	}
}

func yamlValue(s config.Setting, value string) string {
	switch {
	case s.Type == config.Number:
		return value
	case s.Name == "articles" && strings.Contains(value, "\n"):
		return yamlList(strings.Split(strings.TrimSpace(value), "\n"))
	}
	return quote(value)
}

func yamlList(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = quote(value)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
