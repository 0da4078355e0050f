package scaffold

import (
	"bytes"
	_ "embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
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
	"permalink": "Fill in: the pattern of an article's address, or leave it for the site's sitemap or feed to tell.",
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
	switch blogs := p.blogs(); {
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
		b.WriteString("\n# If the articles have a site of their own, each copy should point to it.\n# site-url: https://example.com\n")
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

//go:embed workflows.tmpl
var workflowTemplates string

// A role is one of the workflows that a repository can have.
type role struct {
	template, file string
	// command is what it runs, by which one of the user's own is recognised.
	command string
}

var (
	publishRole = role{"publish", "omni-publish.yml", "publish"}
	releaseRole = role{"release", "omni-publish-release.yml", "announce"}
	queueRole   = role{"queue", "omni-publish-queue.yml", "queue"}
	previewRole = role{"preview", "omni-publish-preview.yml", "preview"}
	triageRole  = role{"triage", "omni-publish-triage.yml", "triage"}
)

func (p *project) path(r role) string { return p.workflows + "/" + r.file }

func (p *project) roles() []role {
	roles := []role{releaseRole, triageRole}
	if p.hasBlog() {
		roles = []role{publishRole, previewRole, triageRole}
	}
	if slices.ContainsFunc(p.accounts, announces) && (p.hasBlog() || p.config.QueueFile != "") {
		roles = slices.Insert(roles, 1, queueRole)
	}
	return roles
}

// workflowData is what the templates show.
type workflowData struct {
	// Action is in full for a forge that may look for actions on a server of its own.
	Action, Branch, Config string
	Timeout                int
	WritesBack, LFS        bool
	Needs, Variables       []need
}

func (p *project) workflow(r role) ([]byte, error) {
	c := p.config
	attributes, _ := fs.ReadFile(p.files, ".gitattributes") // Most repositories have none.
	data := workflowData{
		Action:     "org/omni-publish@v1",
		Branch:     p.branch,
		Timeout:    workflow.TimeoutFor(c.TimeBudget),
		WritesBack: c.WriteBack != config.WriteBackOff && (p.hasBlog() || c.QueueFile != ""),
		LFS:        p.hasBlog() && bytes.Contains(attributes, []byte("filter=lfs")),
		Needs:      p.needsOf(r),
	}
	if p.workflows != workflow.Dir {
		data.Action = "https://github.com/" + data.Action
	}
	if r == queueRole {
		data.Timeout = workflow.TimeoutFor(c.MaxDelay)
	}
	if c.File != config.DefaultFile {
		data.Config = c.File
	}
	data.Variables = slices.DeleteFunc(slices.Clone(data.Needs), func(n need) bool { return n.Input != "" })
	return fill(r, data)
}

// needsOf returns what the role's workflow is to be passed. The queue sends to social
// accounts alone, so it is trusted with no others, and a pull request's preview with none.
func (p *project) needsOf(r role) []need {
	if r == previewRole {
		return nil
	}
	return needs(p.config, slices.DeleteFunc(slices.Clone(p.accounts), func(a config.Account) bool { return r == queueRole && !announces(a) }))
}

func fill(r role, data any) ([]byte, error) {
	templates, err := template.New("").Delims("<%", "%>").Funcs(template.FuncMap{"quote": quote, "expression": need.expression}).Parse(workflowTemplates)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = templates.ExecuteTemplate(&text, r.template, data)
	return text.Bytes(), err
}

var plainWord = regexp.MustCompile(`^[A-Za-z][\w./-]*$`)

// quote writes text as a YAML scalar on one line.
func quote(text string) string {
	if plainWord.MatchString(text) && !slices.Contains([]string{"null", "Null", "NULL"}, text) {
		return text
	}
	return strconv.Quote(text) // Go's escapes are all YAML's too.
}

// A need is a value that the workflows take from the repository's settings.
type need struct {
	// Input is the Action's input; "" if Name is passed as a variable.
	Input, Name string
	secret      bool
	help        string
}

// expression is how a workflow refers to it.
func (n need) expression() string {
	if n.secret {
		return "${{ secrets." + n.Name + " }}"
	}
	return "${{ vars." + n.Name + " }}"
}

const stateKey = "state-key"

func announces(a config.Account) bool { return a.Platform.Announces() }

// needs returns what the accounts, and alerts, lack in the config file.
func needs(c *config.Config, accounts []config.Account) []need {
	var list []need
	for _, a := range accounts {
		if a.Host() != "" {
			continue // It has its host's.
		}
		if a.TakesInput() {
			list = append(list, needOf(c, a.Platform.SecretInput()))
		} else if !slices.ContainsFunc(list, func(n need) bool { return n.Name == a.SecretName }) {
			list = append(list, need{Name: a.SecretName, secret: true, help: "For " + a.Name + ". " + a.Platform.Secret.Help})
		}
		for _, f := range a.Platform.Fields {
			if (f.Required || f.Name == a.Platform.Switch) && a.Fields[f.Name] == "" && a.Name == a.Platform.Name {
				list = append(list, needOf(c, a.Name+"-"+f.Name))
			}
		}
	}
	if slices.ContainsFunc(accounts, func(a config.Account) bool { return a.Platform.Renews }) {
		list = append(list, needOf(c, stateKey))
	}
	if bot := needOf(c, "telegram-bot-token"); !slices.Contains(list, bot) {
		list = append(list, bot)
	}
	if c.Telegram.ChatID == "" {
		list = append(list, needOf(c, "telegram-chat-id"))
	}
	return list
}

func needOf(c *config.Config, input string) need {
	s, _ := c.Settings.Named(input)
	return need{Input: input, Name: s.Env[0], secret: s.Secret, help: s.Help}
}
