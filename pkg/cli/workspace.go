package cli

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/omni-publish/pkg/internal/source/checkout"
)

// enterCheckout moves from the workspace to the job's checkout, which actions/checkout may have put
// under a path. People then write an input's paths from either, so both are taken.
func (in *invocation) enterCheckout() {
	workspace := in.dir
	sub := checkout.Within(workspace, in.Job.Repository, in.Job.Commit)
	if sub == "." {
		return
	}
	in.dir = filepath.Join(workspace, sub)
	in.Runner.Logf("The repository is checked out in %s.", sub)
	for _, input := range []string{"articles", "config", "queue-file"} {
		lines := strings.Split(in.given[input], "\n")
		for i, line := range lines {
			glob := path.Clean(strings.TrimLeft(strings.TrimSpace(line), "!/"))
			base, _ := doublestar.SplitPattern(glob + "/")
			if rest, ok := strings.CutPrefix(glob, sub+"/"); ok && !exists(in.dir, base) {
				lines[i] = rest
				if strings.HasPrefix(strings.TrimSpace(line), "!") {
					lines[i] = "!" + rest
				}
			}
		}
		if in.given[input] != "" {
			in.given[input] = strings.Join(lines, "\n")
		}
	}
	if dir := in.given["site-dir"]; dir != "" && !filepath.IsAbs(dir) && !exists(in.dir, dir) && exists(workspace, dir) {
		in.given["site-dir"], _ = filepath.Rel(in.dir, filepath.Join(workspace, dir)) // Both are from the workspace.
	}
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
