package preview

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/wording/plural"
)

// maxNamed is how many articles that are left for the same reason the table
// names. More are counted.
const maxNamed = 5

// Table returns the preview for a terminal.
func (p Preview) Table() string {
	ranked := p.Ranked()
	alike := map[string]int{}
	for _, a := range ranked {
		if a.Action() == plan.Leave {
			alike[a.rows("")]++
		}
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	if len(ranked) > 0 {
		fmt.Fprintln(table, "ARTICLE\tACTION\tACCOUNTS\tWHY")
	}
	counted := map[string]bool{}
	for _, a := range ranked {
		switch fate := a.rows(""); {
		case alike[fate] <= maxNamed:
			fmt.Fprint(table, a.rows(a.Path))
		case !counted[fate]:
			counted[fate] = true
			fmt.Fprint(table, a.rows("("+plural.Count(alike[fate], "article")+")"))
		}
	}
	_ = table.Flush() // A builder cannot fail.
	lines := append([]string{out.String(), p.Tally() + "."}, p.Notes()...)
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// rows returns the article's lines of the table, under the name given.
func (a Article) rows(name string) string {
	var rows strings.Builder
	for _, o := range a.Outcomes() {
		fmt.Fprintf(&rows, "%s\t%s\t%s\t%s\n", cell(name), o.Action, o.Audience(), cell(o.Why))
		name = ""
	}
	return rows.String()
}

func cell(text string) string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(text, "\uFFFD")), " ")
}
