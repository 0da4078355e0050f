package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/command/triage"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

func (in *invocation) runCommandLine(ctx context.Context, args []string) (err error) {
	if len(args) == 0 {
		_, _ = io.WriteString(in.stderr, in.usage())
		return errors.Join(errReported, config.Usagef("no command"))
	}
	if len(args) > 1 && args[0] == run.Triage && (args[1] == triage.Status || args[1] == triage.Help) {
		if args = args[1:]; args[0] == triage.Help {
			args = []string{run.Triage, "--help"}
		}
	}
	switch {
	case in.isVerb(args[0]):
		args = append([]string{run.Triage}, args...)
	case args[0] == "--version" || args[0] == "version":
		return in.print("omni-publish " + currentVersion() + "\n")
	case args[0] == "help" && len(args) > 1:
		if args = []string{args[1], "--help"}; in.isVerb(args[0]) {
			args[0] = run.Triage
		}
	case args[0] == "--help" || args[0] == "-h" || args[0] == "help":
		return in.print(in.usage())
	case strings.HasPrefix(args[0], "-"):
		return config.Usagef("the command comes first, and then its flags; omni-publish --help lists the commands")
	}
	c, err := in.commandNamed(args[0])
	if err != nil {
		return err
	}
	if err := in.parse(c, args[1:]); errors.Is(err, pflag.ErrHelp) {
		return in.print(help(c, config.SettingsFor(in.platforms)))
	} else if err != nil {
		return err
	}
	if in.Job, err = in.Runner.Job(); err != nil {
		return err
	}
	return in.start(ctx, c)
}

// isVerb reports whether a word is, or is a slip for, one of triage's verbs rather than a command.
func (s system) isVerb(word string) bool {
	names := []string{triage.Help, "version"}
	for _, c := range s.commands() {
		names = append(names, c.name)
	}
	meant := suggest.Closest(word, append(names, triage.Verbs()...))
	return meant != "" && !slices.Contains(names, meant)
}

func (in *invocation) parse(c command, args []string) error {
	settings := config.SettingsFor(in.platforms)
	flags := settingFlags(settings)
	if c.flags != nil {
		c.flags(flags, &in.options)
	}
	if err := flags.Parse(args); err != nil {
		return flagError(c, settings, flags, err)
	}
	in.given, in.args = map[string]string{}, flags.Args()
	for _, s := range settings {
		if f := flags.Lookup(s.Name); f != nil && f.Changed {
			in.given[s.Name] = f.Value.String()
			if list, ok := f.Value.(pflag.SliceValue); ok {
				in.given[s.Name] = strings.Join(list.GetSlice(), "\n")
			}
		}
	}
	if c.take != nil {
		if err := c.take(in); err != nil {
			return err
		}
	}
	if len(in.args) > 1 {
		return config.Usagef("%s takes one folder, but was given %q and %q; a glob or a text needs quotes", c.name, in.args[0], in.args[1])
	}
	if in.dir, in.dirGiven = ".", len(in.args) == 1; in.dirGiven {
		in.dir = in.args[0]
	}
	return nil
}

// settingFlags returns a flag for each setting that is not a secret.
func settingFlags(settings config.Settings) *pflag.FlagSet {
	flags := newFlagSet()
	for _, s := range settings {
		help := s.Help
		if s.Choices != nil {
			help += " Values: " + strings.Join(s.Choices, ", ") + "."
		}
		if s.Default != "" {
			help += " Default: " + s.Default
		}
		switch {
		case s.Secret:
		case s.Type == config.List:
			flags.StringArray(s.Name, nil, help)
		case s.Type == config.Switch:
			flags.Bool(s.Name, false, help)
		default:
			flags.String(s.Name, "", help)
		}
	}
	return flags
}

func newFlagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags, flags.Usage = false, func() {}
	flags.SetOutput(io.Discard)
	return flags
}

func flagError(c command, settings config.Settings, flags *pflag.FlagSet, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return config.UsageError{Err: err}
	}
	name := unknown.GetSpecifiedName()
	if short := unknown.GetSpecifiedShortnames(); short != "" {
		name, _, _ = strings.Cut(short, "=")
	}
	for _, s := range settings {
		if s.Name == name && s.Secret {
			return config.Usagef("%s is a secret, and other programs can see a flag; set %s in the environment", name, s.Env[0])
		}
	}
	var names []string
	flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	if meant := suggest.Closest(name, names); meant != "" {
		return config.Usagef("unknown flag %q; did you mean --%s?", name, meant)
	}
	return config.Usagef("unknown flag %q; omni-publish %s --help lists the flags", name, c.name)
}

func (s system) usage() string {
	var b strings.Builder
	titles := func(has func(*platform.Profile) bool) string {
		return phrase.List(s.platforms.Where(has).Titles(), "and")
	}
	fmt.Fprintf(&b, "omni-publish publishes Markdown to %s, and announces it on\n%s, once.\n\n", titles((*platform.Profile).TakesArticles), titles((*platform.Profile).Announces))
	b.WriteString("Usage: omni-publish COMMAND [DIR] [flags]\n\nCommands:\n")
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, c := range s.commands() {
		fmt.Fprintf(table, "  %s\t%s\n", c.name, c.summary)
	}
	_ = table.Flush() // A builder cannot fail.
	b.WriteString("\nExamples:\n")
	for _, c := range s.commands() {
		if len(c.examples) > 0 {
			b.WriteString("  omni-publish " + c.examples[0] + "\n")
		}
	}
	b.WriteString("\nomni-publish COMMAND --help lists the flags, and --version gives the version.\n")
	return b.String()
}

const helpWidth = 100

func help(c command, settings config.Settings) string {
	text := fmt.Sprintf("%s.\n\nUsage: omni-publish %s [DIR] [flags]\n", c.summary, strings.TrimSpace(c.name+" "+c.args))
	if len(c.examples) > 0 {
		text += "\nExamples:\n  omni-publish " + strings.Join(c.examples, "\n  omni-publish ") + "\n"
	}
	if own := newFlagSet(); c.flags != nil {
		c.flags(own, new(options))
		text += "\nFlags:\n" + own.FlagUsagesWrapped(helpWidth)
	}
	text += "\nSettings:\n" + settingFlags(settings).FlagUsagesWrapped(helpWidth) + "\nSecrets, from the environment:\n"
	for _, s := range settings {
		if s.Secret {
			text += "  " + strings.Join(s.Env, " or ") + "\n"
		}
	}
	return text
}
