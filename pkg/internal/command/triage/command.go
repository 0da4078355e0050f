// Package triage carries out what a person decides about a job or an account.
// It obeys the rules that the engine does, and sends nothing.
package triage

import (
	"errors"
	"fmt"
	"maps"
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
	Resume    = "resume"
)

// Usage gives each verb's arguments.
var Usage = map[string]string{Published: "JOB URL", Retry: "JOB", Skip: "JOB|ACCOUNT", Resume: "ACCOUNT"}

// maxCommands bounds the work of one comment.
const maxCommands = 50

// A Command is one decision.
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
		if len(words) > 0 && strings.EqualFold(words[0], Prefix) && len(commands) < maxCommands {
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
	verbs := slices.Sorted(maps.Keys(Usage))
	if len(args) == 0 {
		c.Err = errors.New("give one of the verbs " + strings.Join(verbs, ", "))
		return c
	}
	c.Verb = strings.ToLower(args[0])
	switch usage, known := Usage[c.Verb]; {
	case !known:
		c.Err = suggest.Unknown("verb", c.Verb, verbs)
	case len(args) != 1+len(strings.Fields(usage)):
		c.Err = fmt.Errorf("write it as: %s %s", c.Verb, usage)
	case c.Verb == Published && !article.IsWebURL(args[2]):
		c.Err = errors.New("put the post's whole address in the place of URL")
	case c.Verb == Published:
		c.Target, c.URL = strings.ToLower(args[1]), args[2]
	default:
		c.Target = strings.ToLower(args[1])
	}
	return c
}
