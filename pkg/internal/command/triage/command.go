// Package triage carries out what a person decides about a job or an account.
// It obeys the rules that the engine does, and sends nothing.
package triage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// Prefix begins a command in a comment.
const Prefix = watchdog.CommandPrefix

// The verbs.
const (
	Published = "published"
	Retry     = "retry"
	Skip      = "skip"
	Pause     = "pause"
	Resume    = "resume"
	Status    = "status"
	Help      = "help"
)

// A verb is one thing that can be said. Its arguments in brackets may be left out.
type verb struct{ name, arguments, does string }

func (v verb) String() string { return strings.TrimSpace(v.name + " " + v.arguments) }

var verbs = []verb{
	{Published, "JOB URL", "Records that the post is there"},
	{Retry, "JOB", "Queues a held, rejected or skipped job again; with --force, without proof that the post is absent"},
	{Skip, "JOB|ACCOUNT", "Leaves a job unsent, or retires an account"},
	{Pause, "ACCOUNT", "Sends it nothing until resume; its posts wait"},
	{Resume, "ACCOUNT", "Ends a pause"},
	{Status, "[JOB]", "Shows the accounts and what waits, or one job's history"},
	{Help, "", "Shows this list"},
}

func verbNamed(name string) (verb, bool) {
	i := slices.IndexFunc(verbs, func(v verb) bool { return v.name == strings.ToLower(name) })
	if i < 0 {
		return verb{}, false
	}
	return verbs[i], true
}

// Verbs returns their names.
func Verbs() (names []string) {
	for _, v := range verbs {
		names = append(names, v.name)
	}
	return names
}

// Arguments returns how many a verb needs.
func Arguments(name string) int {
	v, _ := verbNamed(name)
	return len(strings.Fields(v.arguments)) - strings.Count(v.arguments, "[")
}

// synonyms are the words that are spelt like a verb which does something else.
var synonyms = map[string]string{"stop": Pause, "unpause": Resume}

// An unknownVerb is answered with the list.
type unknownVerb struct{ word string }

func (e unknownVerb) Error() string { return e.brief() + " The verbs: " + verbList() }

func (e unknownVerb) brief() string {
	if e.word == "" {
		return "give a verb."
	} else if meant := cmp.Or(synonyms[strings.ToLower(e.word)], suggest.Closest(e.word, Verbs())); meant != "" {
		return fmt.Sprintf("unknown verb %q; did you mean %q?", e.word, meant)
	}
	return fmt.Sprintf("unknown verb %q.", e.word)
}

// A Command is one decision, or a question.
type Command struct {
	Verb string
	// Target is a job's id or an account's name.
	Target string
	URL    string
	Force  bool
	// Err says why it cannot be understood.
	Err error
	// Text is the command as typed.
	Text string
}

// FromEvent returns the commands of the comment that an event is about, if that is new.
func FromEvent(event runner.Event) []Command {
	if event.Action != "created" && event.Action != "" {
		return nil
	}
	return FromComment(event.Comment.Body)
}

// FromComment returns the commands in a comment: one for each line that starts
// with Prefix. A comment that does not itself start with it has none.
func FromComment(body string) []Command {
	var commands []Command
	for line := range strings.Lines(strings.TrimSpace(body)) {
		words := strings.Fields(line)
		if len(words) > 0 && strings.EqualFold(words[0], Prefix) && len(commands) < watchdog.MaxCommands {
			commands = append(commands, Parse(words[1:]))
		} else if commands == nil {
			break
		}
	}
	return commands
}

// Parse reads a verb and its arguments.
func Parse(words []string) Command {
	c := Command{Text: strings.Join(words, " ")}
	var args []string
	for _, word := range words {
		// Phones turn two hyphens into a dash, and people paste the backticks too.
		if word = strings.Trim(word, "`<>"); word != "force" && strings.TrimLeft(word, "-–—") == "force" {
			c.Force = true
		} else {
			args = append(args, word)
		}
	}
	if len(args) == 0 {
		c.Err = unknownVerb{}
		return c
	}
	c.Verb = strings.ToLower(strings.TrimRight(args[0], ".?!"))
	switch v, known := verbNamed(c.Verb); {
	case !known:
		c.Err = unknownVerb{args[0]}
	case c.Verb == Help, c.Verb == Status && len(args) == 1:
	case len(args) != 1+len(strings.Fields(v.arguments)):
		c.Err = fmt.Errorf("write it as: %s", v)
	case c.Verb == Published && !article.IsWebURL(args[2]) && !article.IsRecordURI(args[2]):
		c.Err = errors.New("put the post's whole address in the place of URL")
	case c.Verb == Published:
		c.Target, c.URL = strings.ToLower(args[1]), args[2]
	default:
		c.Target = strings.ToLower(args[1])
	}
	return c
}
