// Package runner speaks the GitHub Actions runner's protocol: inputs, state,
// outputs, the job summary and workflow commands. Nothing else in the program
// does, so a library can replace its inside.
package runner

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/secret"
)

// A Runner is the program's connection to whoever started it: a workflow job
// or, when Actions is false, a person at a terminal. Everything that passes
// through it is scrubbed of secrets. It is safe for concurrent use.
type Runner struct {
	// Actions reports that the log is read by a runner.
	Actions bool
	// Colour reports that a person's terminal shows the log.
	Colour   bool
	Scrubber *secret.Scrubber

	env map[string]string
	log *log.Logger
}

// New returns a Runner for the environment, which logs to w.
func New(environ []string, w io.Writer) *Runner {
	r := &Runner{Scrubber: new(secret.Scrubber), env: map[string]string{}, log: log.New(w, "", 0)}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		r.env[name] = value
	}
	r.Actions = r.env["GITHUB_ACTIONS"] == "true"
	return r
}

// Getenv returns an environment variable.
func (r *Runner) Getenv(name string) string { return r.env[name] }

// Inputs returns the step's inputs by name.
func (r *Runner) Inputs() map[string]string {
	inputs := map[string]string{}
	for variable, value := range r.env {
		if name, ok := strings.CutPrefix(variable, "INPUT_"); ok {
			inputs[strings.ToLower(name)] = strings.TrimSpace(value)
		}
	}
	return inputs
}

// State returns what the main step saved, to the post step.
func (r *Runner) State(name string) string { return r.env["STATE_"+name] }

// SaveState leaves a value for the post step.
func (r *Runner) SaveState(name, value string) error {
	return r.appendTo("GITHUB_STATE", record(name, value))
}

// SetOutput sets one of the step's outputs.
func (r *Runner) SetOutput(name, value string) error {
	return r.appendTo("GITHUB_OUTPUT", record(name, value))
}

// AddSummary adds Markdown to the job summary.
func (r *Runner) AddSummary(markdown string) error {
	return r.appendTo("GITHUB_STEP_SUMMARY", markdown)
}

func record(name, value string) string {
	if !strings.ContainsAny(value, "\r\n") && !strings.Contains(value, "<<") {
		return name + "=" + value + "\n"
	}
	delimiter := "end-" + rand.Text() // Random, so that no value can contain it.
	return fmt.Sprintf("%s<<%s\n%s\n%s\n", name, delimiter, value, delimiter)
}

// appendTo adds to the file that a variable names. Outside a job there is none.
func (r *Runner) appendTo(variable, text string) error {
	if r.env[variable] == "" {
		return nil
	}
	file, err := os.OpenFile(r.env[variable], os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(r.Scrubber.Scrub(text))
	return cmp.Or(err, file.Close())
}

// Level is how much an annotation matters.
type Level string

// The levels.
const (
	Notice  Level = "notice"
	Warning Level = "warning"
	Error   Level = "error"
)

// An Annotation is a message that the run's page shows, at a line if it has one.
type Annotation struct {
	Level   Level
	Message string
	File    string
	Line    int
}

var (
	messageEscapes  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	colours         = map[Level]string{Notice: "36", Warning: "33", Error: "31"}
)

// Annotate writes a workflow command or, for a person, a compiler's line.
func (r *Runner) Annotate(a Annotation) {
	message, file := Inert(r.Scrubber.Scrub(a.Message)), Inert(r.Scrubber.Scrub(a.File))
	if r.Actions {
		place := ""
		if file != "" {
			place = fmt.Sprintf(" file=%s,line=%d", propertyEscapes.Replace(file), max(a.Line, 1))
		}
		r.log.Printf("::%s%s::%s", a.Level, place, messageEscapes.Replace(message))
		return
	}
	label := string(a.Level)
	if r.Colour {
		label = "\x1b[1;" + colours[a.Level] + "m" + label + "\x1b[0m"
	}
	if file != "" {
		label = fmt.Sprintf("%s:%d: %s", file, max(a.Line, 1), label)
	}
	r.log.Println(label + ": " + message)
}

// Logf writes plain lines to the log.
func (r *Runner) Logf(format string, args ...any) {
	r.log.Println(Inert(r.Scrubber.Scrub(fmt.Sprintf(format, args...))))
}

// Inert returns text that neither a runner nor a terminal takes for a command.
// A runner obeys a line that starts with "::", and "##[" anywhere.
func Inert(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "##[", "## ["))
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			lines[i] = "| " + line
		}
	}
	return strings.Join(lines, "\n")
}

// A Job is the workflow job that the program runs in. Outside one it is mostly empty.
type Job struct {
	// ID is the job's key in the file Workflow, a path in the repository.
	ID, Workflow string
	// WorkflowName is all that a runner other than GitHub's says of that file: its name, or its title.
	WorkflowName string
	// Ref and Commit are what triggered the run. A re-run keeps both.
	Ref, Commit string
	// Repository is "owner/name".
	Repository        string
	ServerURL, APIURL string
	RunURL            string
	EventName         string
	Event             Event
}

// Event holds the parts of the event's payload that the program uses.
type Event struct {
	Action     string     `json:"action"`
	Repository Repository `json:"repository"`
	Release    Release    `json:"release"`
	Issue      struct {
		Number int  `json:"number"`
		Locked bool `json:"locked"`
	} `json:"issue"`
	Comment struct {
		ID   int64  `json:"id"`
		Body string `json:"body"`
		User struct {
			Login string `json:"login"`
		} `json:"user"`
	} `json:"comment"`
	PullRequest struct {
		Number int `json:"number"`
	} `json:"pull_request"`
}

// A Repository is as an event and the API both describe it.
type Repository struct {
	DefaultBranch string `json:"default_branch"`
	Private       *bool  `json:"private"`
	Owner         struct {
		Visibility string `json:"visibility"`
	} `json:"owner"`
}

// Hidden reports whether the repository is known not to be public. On Gitea, its owner can hide it.
func (r Repository) Hidden() bool {
	return r.Private != nil && *r.Private || r.Owner.Visibility == "limited" || r.Owner.Visibility == "private"
}

// A Release is as an event and the API both describe it.
type Release struct {
	Tag        string    `json:"tag_name"`
	Name       string    `json:"name"`
	Body       string    `json:"body"`
	URL        string    `json:"html_url"`
	Draft      bool      `json:"draft"`
	Published  time.Time `json:"published_at"`
	Prerelease bool      `json:"prerelease"`
}

// Job reads the job's context and its event file.
func (r *Runner) Job() (Job, error) {
	job := Job{
		ID: r.env["GITHUB_JOB"], WorkflowName: r.env["GITHUB_WORKFLOW"], Ref: r.env["GITHUB_REF"], Commit: r.env["GITHUB_SHA"],
		Repository: r.env["GITHUB_REPOSITORY"], EventName: r.env["GITHUB_EVENT_NAME"],
		ServerURL: strings.TrimRight(cmp.Or(r.env["GITHUB_SERVER_URL"], "https://github.com"), "/"),
		APIURL:    strings.TrimRight(r.env["GITHUB_API_URL"], "/"),
	}
	// The variable reads "owner/name/.github/workflows/file.yml@ref".
	workflow, _, _ := strings.Cut(r.env["GITHUB_WORKFLOW_REF"], "@")
	if parts := strings.SplitN(workflow, "/", 3); len(parts) == 3 && strings.Contains(parts[2], "/workflows/") {
		job.Workflow = parts[2]
	}
	if id := r.env["GITHUB_RUN_ID"]; id != "" {
		job.RunURL = job.ServerURL + "/" + job.Repository + "/actions/runs/" + id
	}
	path := r.env["GITHUB_EVENT_PATH"]
	if path == "" {
		return job, nil
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &job.Event)
	}
	if err != nil {
		return job, fmt.Errorf("reading the event: %w", err)
	}
	if job.Event.Repository.Hidden() {
		job.Event.Repository.Private = new(true)
	}
	return job, nil
}

// PullRequest reports whether the run is about changes that are not merged yet.
func (j Job) PullRequest() bool {
	return strings.HasPrefix(j.EventName, "pull_request") || j.EventName == "merge_group"
}
