package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/org/omni-publish/pkg/internal/command/setup/doctor"
	"github.com/org/omni-publish/pkg/internal/command/setup/importer"
	"github.com/org/omni-publish/pkg/internal/command/setup/scaffold"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/wording/gfm"
)

func runInit(ctx context.Context, in *invocation) error {
	if err := in.load(); err != nil {
		return err
	}
	clone, _ := checkout.OpenClone(in.dir) // A blog need not be a clone yet.
	var out strings.Builder
	origin, err := in.Origin()
	if err != nil {
		in.remark(runner.Warning, "%v.", err)
	}
	state, start := in.past(ctx, "forecast")
	err = scaffold.Init{
		Root: in.root, Platforms: in.platforms, Given: in.given, Branch: clone.Default, Workflows: in.workflowDir(), Origin: origin, Ledger: state, Start: start, Now: in.Clock.Now(), Out: &out,
	}.Run(ctx)
	err = errors.Join(err, in.print(out.String()))
	if top := checkout.EnclosingClone(in.dir); top != "" {
		in.remark(runner.Warning, "This folder is inside the clone at %s, and GitHub runs only the workflows at the top of a repository. Run init there instead: it finds a blog in a subfolder.", top)
	}
	return err
}

func runDoctor(ctx context.Context, in *invocation) error {
	mistakes := in.load()
	if _, usage := errors.AsType[config.UsageError](mistakes); usage {
		return mistakes
	}
	d := doctor.Doctor{Config: in.Config, Mistakes: mistakes, Files: in.Files, Accounts: in.accounts(), HTTP: in.HTTP(), Origin: in.Origin}
	d.Connect = func() (doctor.Home, error) {
		err := in.wire()
		return doctor.Home{Store: in.Store, Forge: in.Forge, Workflows: in.workflowDir(), TokenFix: in.TokenFix}, err
	}
	var out strings.Builder
	counts := map[doctor.Verdict]int{}
	for _, check := range d.Run(ctx) {
		counts[check.Verdict]++
		fmt.Fprintln(&out, check)
	}
	fmt.Fprintf(&out, "\n%d ok, %d to look at, %d failed. Nothing was posted or recorded.\n", counts[doctor.OK], counts[doctor.Warning], counts[doctor.Failure])
	err := errors.Join(in.print(out.String()), in.Runner.AddSummary(gfm.Block(out.String())))
	return cmp.Or(err, green(counts[doctor.Failure] == 0))
}

func runImport(ctx context.Context, in *invocation) error {
	if err := in.load(); err != nil {
		return err
	}
	state, err := in.ledgerIfAny(ctx)
	if err != nil {
		return err
	}
	var out strings.Builder
	im := importer.Import{Root: in.root, Config: in.Config, Accounts: in.accounts(), Ledger: state, Into: in.options.into, Clock: in.Clock, Out: &out}
	err = im.Run(ctx)
	return errors.Join(in.print(out.String()), err)
}

// ledgerIfAny returns nil outside a clone, or if the ledger is out of reach. One
// that is there but unreadable is an error: it may name posts that no file does.
func (in *invocation) ledgerIfAny(ctx context.Context) (*ledger.State, error) {
	if err := in.wire(); err != nil {
		return nil, nil //nolint:nilerr // A folder that is no clone has no ledger.
	}
	l, err := ledger.Open(ctx, in.Store, in.Config.StateRef, in.Clock, in.Rand)
	switch {
	case errors.Is(err, ledger.ErrUnreadable):
		return nil, fmt.Errorf("nothing is imported, because %w", err)
	case err != nil:
		in.remark(runner.Warning, "The ledger cannot be read (%v), so only the files say which posts the repository has. If it has published before, %s.", err, in.TokenFix)
		return nil, nil
	}
	return l.State(), nil
}

// accounts returns a client for each account that is on, and makes no request.
func (in *invocation) accounts() []engine.Account {
	var accounts []engine.Account
	for _, account := range in.Config.Sending() {
		accounts = append(accounts, in.Connect(account))
	}
	return accounts
}
