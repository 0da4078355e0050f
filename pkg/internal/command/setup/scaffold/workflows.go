package scaffold

import (
	"bytes"
	_ "embed"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"text/template"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
)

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

func (r role) path() string { return workflow.Dir + "/" + r.file }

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
	Branch, Config   string
	Timeout          int
	WritesBack, LFS  bool
	Needs, Variables []need
}

func (p *project) workflow(r role) ([]byte, error) {
	c := p.config
	attributes, _ := fs.ReadFile(p.files, ".gitattributes") // Most repositories have none.
	data := workflowData{
		Branch:     p.branch,
		Timeout:    workflow.TimeoutFor(c.TimeBudget),
		WritesBack: c.WriteBack != config.WriteBackOff && (p.hasBlog() || c.QueueFile != ""),
		LFS:        p.hasBlog() && bytes.Contains(attributes, []byte("filter=lfs")),
		Needs:      needs(c, p.accounts),
	}
	if r == queueRole {
		// The queue sends to social accounts alone, so it is trusted with no others.
		data.Needs = needs(c, slices.DeleteFunc(slices.Clone(p.accounts), func(a config.Account) bool { return !announces(a) }))
		data.Timeout = workflow.TimeoutFor(c.MaxDelay)
	}
	if c.File != config.DefaultFile {
		data.Config = c.File
	}
	data.Variables = slices.DeleteFunc(slices.Clone(data.Needs), func(n need) bool { return n.Input != "" })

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
		if a.TakesInput() {
			list = append(list, needOf(c, a.Platform.SecretInput()))
		} else if !slices.ContainsFunc(list, func(n need) bool { return n.Name == a.SecretName }) {
			list = append(list, need{Name: a.SecretName, secret: true, help: "For " + a.Name + ". " + a.Platform.Secret.Help})
		}
		for _, f := range a.Platform.Fields {
			if f.Required && a.Fields[f.Name] == "" && a.Name == a.Platform.Name {
				list = append(list, needOf(c, a.Name+"-"+f.Name))
			}
		}
	}
	if slices.ContainsFunc(accounts, func(a config.Account) bool { return a.Platform.Renews }) {
		list = append(list, needOf(c, stateKey))
	}
	list = append(list, needOf(c, "telegram-bot-token"))
	if c.Telegram.ChatID == "" {
		list = append(list, needOf(c, "telegram-chat-id"))
	}
	return list
}

func needOf(c *config.Config, input string) need {
	s, _ := c.Settings.Named(input)
	return need{Input: input, Name: s.Env[0], secret: s.Secret, help: s.Help}
}
