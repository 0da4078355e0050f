package doctor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/wording/plural"
)

const tokenFix = "Give the workflow `contents: write` or, on your own machine, set GITHUB_TOKEN to a token that may push."

func (d *Doctor) examineRepository(ctx context.Context) *repository {
	r, f := &repository{branch: checkout.ShortName(d.Config.Branch)}, &findings{subject: "repository"}
	remote, api, err := d.Connect()
	if err != nil {
		f.add(Failure, "Run doctor in a clone of the repository on GitHub.", "%v", err)
	} else {
		d.checkLedger(ctx, f, remote, r)
		d.checkBranch(ctx, f, remote, api, r)
		checkIssues(ctx, f, api)
	}
	r.checks = f.checks
	return r
}

func (d *Doctor) checkLedger(ctx context.Context, f *findings, remote store.Store, r *repository) {
	f.subject = "ledger"
	ref := d.Config.StateRef
	l, err := ledger.Open(ctx, remote, ref, d.HTTP.Clock, rand.Reader)
	if errors.Is(err, ledger.ErrUnreadable) {
		f.add(Failure, "", "nothing is sent, because %v", err)
		return
	} else if err != nil {
		f.gitFault(err, "reading "+ref)
		return
	}
	r.state = l.State()
	if items := slices.Collect(r.state.Items()); len(items)+len(r.state.Accounts()) == 0 {
		f.ok("%s is empty; the first run starts it", ref)
	} else {
		f.ok("%s records %s and %s", ref, plural.Count(len(items), "item"), plural.Count(len(r.state.Accounts()), "account"))
	}
	if server, ok := remote.(interface{ CanPush(context.Context) error }); ok {
		if err := server.CanPush(ctx); err != nil {
			f.gitFault(err, "asking to push")
		} else {
			f.ok("this run's token may push")
		}
	}
}

func (f *findings) gitFault(err error, doing string) {
	fix := "Check the repository's address, or try again later."
	if errors.Is(err, store.ErrDenied) {
		fix = tokenFix
	}
	f.add(Failure, fix, "%s: %v", doing, err)
}

func (d *Doctor) checkBranch(ctx context.Context, f *findings, remote store.Store, api *forge.Client, r *repository) {
	f.subject = "branch"
	tip, err := remote.Read(ctx, cmp.Or(d.Config.Branch, store.DefaultBranch))
	if err != nil {
		f.gitFault(err, "reading it")
		return
	}
	if tip.Commit == "" {
		f.add(Failure, "Push it, or correct the branch setting.", "the repository has no %s", cmp.Or(r.branch, "default branch"))
		return
	}
	r.branch = checkout.ShortName(tip.Ref)
	if api != nil && d.Config.WriteBack == config.WriteBackCommit {
		r.protected, err = api.Protected(ctx, r.branch)
	}
	switch {
	case err != nil:
		f.add(Warning, "Try again later.", "%s publishes, but whether it is protected is not known: %v", r.branch, err)
	case r.protected:
		f.add(Warning, `Under Settings > Actions > General, turn on "Allow GitHub Actions to create and approve pull requests", and set write-back: pull-request.`,
			"%s publishes and is protected, so URLs may have to be written back in a pull request", r.branch)
	default:
		f.ok("%s publishes", r.branch)
	}
}

func checkIssues(ctx context.Context, f *findings, api *forge.Client) {
	f.subject = "issues"
	if api == nil {
		f.add(Warning, "Run doctor in a workflow.", "not checked: this run does not know the repository's name on GitHub")
		return
	}
	switch about, err := api.Repository(ctx); {
	case err != nil:
		f.add(Warning, "Check the token, or try again later.", "not checked: %v", err)
	case !about.HasIssues:
		f.add(Failure, "Turn them on under Settings > General > Features.", "they are turned off, so there can be no watchdog issue")
	default:
		f.ok("they are turned on, for the watchdog")
	}
}
