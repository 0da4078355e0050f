package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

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
