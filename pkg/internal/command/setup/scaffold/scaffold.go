// Package scaffold is the init command: it writes a repository's config file
// and workflows, and says what is left to do.
package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/setup"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/livesite"
)

// Init sets one repository up.
type Init struct {
	Root      *os.Root
	Platforms platform.List
	// Given holds the flags, by name. The environment does not count, since the
	// workflows will not have it.
	Given map[string]string
	// Branch is the repository's default branch, if that is known.
	Branch string
	// Workflows is the folder that the forge reads; by default, GitHub's.
	Workflows string
	// Origin is the author's site, or nil if it is not to be asked.
	Origin livesite.Origin
	// Ledger and Start are as for a preview.
	Ledger *ledger.State
	Start  checkout.Start
	Now    time.Time
	Out    io.Writer
}

// Run writes the files that the repository lacks.
func (i Init) Run(ctx context.Context) error {
	flags, err := i.load(i.Given)
	if err != nil {
		return err
	}
	// To name a companion is to turn it on, and to ask for its host.
	for _, name := range slices.Clone(flags.Only) {
		if p, _ := i.Platforms.Named(name); p != nil && p.Companion != nil {
			i.Given = maps.Clone(i.Given)
			i.Given[name], flags.Only = "true", append(flags.Only, p.Companion.Host.Name)
		}
	}
	p, err := i.examine(flags)
	if err != nil {
		return err
	}
	if err := i.infer(ctx, p); err != nil {
		return err
	}
	text := p.configFile()
	next, err := i.preview(p, text)
	if err != nil {
		return err
	}
	p.describe(i.Out, next)
	fmt.Fprintln(i.Out, "\nFiles")
	if _, err := i.write(flags.File, text, flags.DryRun); err != nil {
		return err
	}
	if p.saved == nil && len(worthSaving(flags.Settings, i.Given)) > 0 {
		fmt.Fprintf(i.Out, "  The settings that you gave as flags were not saved: add them to %s.\n", flags.File)
	}
	if err := i.writeWorkflows(p, flags.Only, flags.DryRun); err != nil {
		return err
	}
	p.forecast(i.Out, next, i.Now)
	p.advise(i.Out)
	return nil
}

func (i Init) writeWorkflows(p *project, only []string, dryRun bool) error {
	existing, _ := workflow.ReadAll(p.files) // GitHub does not run what cannot be read.
	existing = slices.DeleteFunc(existing, func(f workflow.File) bool { return !strings.HasPrefix(f.Path, p.workflows) })
	uses, all := workflow.Uses(existing), slices.Clone(existing)
	for _, r := range p.roles() {
		if at := slices.IndexFunc(uses, func(u workflow.Use) bool { return u.Runs(r.command) }); at >= 0 {
			fmt.Fprintf(i.Out, "  kept   %s, which runs %s\n", uses[at].File.Path, r.command)
			if len(only) > 0 {
				p.adviseOnKept(i.Out, r, uses[at])
			}
			continue
		}
		text, err := p.workflow(r)
		if err != nil {
			return err
		}
		if written, err := i.write(p.path(r), text, dryRun); err != nil {
			return err
		} else if f, err := workflow.Parse(p.path(r), text); written && err == nil {
			all = append(all, f)
		}
	}
	if err := i.writeSchedule(p, workflow.Uses(all), dryRun); err != nil {
		return err
	}
	for _, f := range existing {
		for _, rival := range f.Rivals(i.Platforms) {
			fmt.Fprintf(i.Out, "  Remove %s from %s before you push: with two tools, an article can be posted twice.\n", rival, f.Path)
		}
	}
	return nil
}

// write reports whether the file is new.
func (i Init) write(path string, text []byte, dryRun bool) (bool, error) {
	switch err := setup.Create(i.Root, path, text, dryRun); {
	case errors.Is(err, fs.ErrExist):
		fmt.Fprintf(i.Out, "  kept   %s, which exists\n", path)
		return false, nil
	case err != nil:
		return false, err
	case dryRun:
		fmt.Fprintf(i.Out, "  would write %s\n", path)
	default:
		fmt.Fprintf(i.Out, "  wrote  %s\n", path)
	}
	return true, nil
}
