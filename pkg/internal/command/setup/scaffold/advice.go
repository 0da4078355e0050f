package scaffold

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/secret"
)

// advise lists what only the user can do.
func (p *project) advise(out io.Writer) {
	fmt.Fprintln(out, "\nSecrets and variables")
	fmt.Fprintln(out, "  Add those of the accounts that you want, under Settings > Secrets and variables > Actions.")
	for _, n := range needs(p.config, p.accounts) {
		sort, help := "variable", n.help
		if n.secret {
			sort = "secret"
		}
		if n.Input == stateKey {
			help = "Seals renewed tokens. Unless you have one already, use this fresh key: " + secret.NewKey()
		}
		fmt.Fprintf(out, "  %s (%s)\n    %s\n", n.Name, sort, help)
	}

	var steps []string
	if missing := p.missing(); len(missing) > 0 {
		steps = append(steps, fmt.Sprintf("Fill in %s in %s. No article goes out until its own address is known.", strings.Join(missing, " and "), p.config.File))
	}
	main := "Announce releases"
	if p.hasBlog() {
		main = "Publish articles"
		steps = append(steps, "Try it against stand-ins, with no secret: omni-publish rehearse .")
	}
	if slices.Contains(p.roles(), queueRole) {
		steps = append(steps, "If you will use no social account, delete "+queueRole.path()+".")
	}
	steps = append(steps,
		"Add the secrets, commit these files and push.",
		fmt.Sprintf("Check it all: Actions > %s > Run workflow > doctor.", main))
	fmt.Fprintln(out, "\nNext")
	for i, step := range steps {
		fmt.Fprintf(out, "  %d. %s\n", i+1, step)
	}
}
