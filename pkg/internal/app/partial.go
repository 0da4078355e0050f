package app

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/org/omni-publish/pkg/internal/command/publish"
	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// CompleteSettings loads the settings again if a partial checkout has left the config file
// out. That comes before all else, since the file may name the ledger and the branch.
// mistake is what load made of the checkout alone, and stands unless it is called again.
func (a *App) CompleteSettings(ctx context.Context, load func(fs.FS) error, mistake error) error {
	a.partial = checkout.MayBePartial(a.Files)
	file := a.Config.File
	if _, err := fs.Stat(a.Files, file); !a.partial || !errors.Is(err, fs.ErrNotExist) {
		return mistake
	}
	// A schedule always runs on the default branch, whichever it checks out.
	ref := a.Job.Ref
	if !strings.HasPrefix(ref, "refs/heads/") || a.Job.EventName == "schedule" {
		ref = a.branch()
	}
	for range 2 { // The second is the branch that the first one's file names.
		tip, err := a.retrying().Read(ctx, ref)
		if err != nil {
			return errors.Join(checkout.Unfetched(file, err), mistake)
		}
		fill := checkout.NewFill(ctx, a.Files, nil, a.retrying(), tip)
		if fill.Lacks(file) || fill != nil && a.settingsBlob == "" {
			a.settingsBlob, mistake = tip.Files[file], load(fill)
		}
		if err := fill.Err(); err != nil {
			return err
		}
		if ref = a.Config.Branch; ref == "" || ref == tip.Ref {
			break
		}
	}
	return mistake
}

// fillIn returns the checkout, whose own files made s, with what it lacks of the
// tip filled in. A whole one is returned as it is, without a request.
func (a *App) fillIn(r *run.Run, s *site.Site, branch *publish.Branch) (checkout.Checkout, error) {
	here := checkout.Checkout{Files: a.Files, Commit: a.Job.Commit, Site: s, SettingsBlob: a.settingsBlob}
	tip := branch.Tip()
	if tip == nil || publish.OffBranch(r, tip) {
		return here, nil // Planning says why nothing is sent.
	}
	fill := checkout.NewFill(r.Recording, a.Files, s.Lists, branch.Store, tip)
	if fill == nil {
		return here, nil
	}
	here.Files, here.Fill, r.Files = fill, fill, fill
	var siteErr error
	err := fill.Gather(func(string) bool { return true }, func() {
		here.Site, siteErr = site.Open(fill, a.Config.Site.At(r.Started))
		workflow.ReadAll(fill) // They tell of schedules, and of who holds which secret.
	})
	if err = errors.Join(err, siteErr); err != nil {
		return checkout.Checkout{}, err
	}
	a.Files = fill
	return here, nil
}

// siteToWriteBack is for a command that plans nothing from files: where an article's
// URLs go depends on its generator, whose configuration the checkout may lack.
func (a *App) siteToWriteBack(r *run.Run, s *site.Site) *site.Site {
	if !a.partial || len(s.Entries) == 0 {
		return s
	}
	branch := &publish.Branch{Store: a.retrying(), Name: a.branch()}
	branch.ReadAhead(r.Recording)
	here, err := a.fillIn(r, s, branch)
	if err != nil || branch.Tip() == nil {
		r.Warnf("No URL is written back by this run, because its checkout is partial and the branch cannot be read.")
		return nil
	}
	return here.Site
}
