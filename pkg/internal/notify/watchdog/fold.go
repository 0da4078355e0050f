package watchdog

import (
	"fmt"

	"github.com/org/omni-publish/pkg/internal/secret"
	"github.com/org/omni-publish/pkg/internal/wording/gfm"
)

const (
	// maxAlike is how many problems with one cause each get an entry.
	maxAlike = 10
	// maxAside bounds the evidence of a problem that is listed under another.
	maxAside = 200
	// MaxCommands is how many one comment may hold.
	MaxCommands = 50
)

// Fold returns the problems for a reader. Where many have one cause, the first stands for the rest.
func Fold(problems []Problem) []Problem {
	cause := func(p Problem) string { return fmt.Sprintf("%s %s %d %s", p.Sort, p.Code, len(p.Commands), p.Fix) }
	alike := map[string][]Problem{}
	for _, p := range problems {
		if p.Code != "" {
			alike[cause(p)] = append(alike[cause(p)], p)
		}
	}
	var folded []Problem
	for _, p := range problems {
		if group := alike[cause(p)]; len(group) > maxAlike {
			if p.Key() != group[0].Key() {
				continue
			}
			p.Title, p.Others = fmt.Sprintf("%s, and %d more like it", p.Title, len(group)-1), group[1:]
		}
		folded = append(folded, p)
	}
	return folded
}

// others lists the problems that p stands for, folded away, with a block for each way to settle them.
func others(p Problem) string {
	if len(p.Others) == 0 {
		return ""
	}
	text := "\n<details><summary>The others</summary>\n\n"
	for _, other := range p.Others[:min(len(p.Others), maxListed)] {
		text += "- " + gfm.Text(other.Title) + ": " + gfm.Code(secret.Shorten(other.Evidence, maxAside)) + "\n"
	}
	if more := len(p.Others) - maxListed; more > 0 {
		text += fmt.Sprintf("- and %d more; `omni-publish status --json` lists them all\n", more)
	}
	for i := range p.Commands {
		commands := ""
		for _, other := range p.Others[:min(len(p.Others), MaxCommands)] {
			commands += CommandPrefix + " " + other.Commands[i] + "\n"
		}
		text += "\n" + gfm.Block(commands)
	}
	return text + "\n</details>\n"
}
