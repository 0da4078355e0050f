// Package writeback puts what the ledger knows into the author's files, in one
// commit on the tip of the branch or, where that is refused, one pull request.
package writeback

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"strings"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
)

const (
	// PullBranch is ours: each run remakes it from the tip.
	PullBranch = "omni-publish/urls"
	maxRaces   = 10
	pullBody   = "omni-publish has published these files, and this records where. It changes nothing but `published_urls` and `posted_at`.\n\n" +
		"Each run keeps it up to date. Nothing is posted twice if you leave it open; to have no such pull request, set `write-back: off`.\n"
)

// An Edit changes one file. It is applied to the tip's text, as often as the tip moves.
type Edit struct {
	Path  string
	Apply func(text []byte) ([]byte, error)
}

// ErrReplaced is what an Edit returns for a file that is no longer the one it was meant for.
var ErrReplaced = errors.New("another file has taken its place")

// A Writer commits to one branch.
type Writer struct {
	Store store.Store
	// Files is the checkout, which spares fetching a file that it has as the tip does.
	Files fs.FS
	// Forge is nil where there is no API to open a pull request on.
	Forge   *forge.Client
	Clock   clock.Clock
	Branch  string
	Author  store.Author
	Message string
	// AlwaysPull reports that the branch is not to be pushed to.
	AlwaysPull bool
}

// A Result says where each edit ended up.
type Result struct {
	// Landed holds the files that are as they should be on the branch.
	Landed map[string]bool
	// Files are those that this run changed there, in going from Base to Tip.
	Files     map[string][]byte
	Base, Tip *store.Tree
	// Pull holds the rest, if it has a Number.
	Pull forge.Pull
	// Failed says why a file could not be edited.
	Failed map[string]error
}

// Write applies the edits. The result is valid even with an error.
func (w Writer) Write(ctx context.Context, edits []Edit) (result Result, err error) {
	for range maxRaces {
		if result, err = w.attempt(ctx, edits); !errors.Is(err, store.ErrMoved) {
			break
		}
	}
	return result, err
}

func (w Writer) attempt(ctx context.Context, edits []Edit) (Result, error) {
	result := Result{Landed: map[string]bool{}, Failed: map[string]error{}}
	change, err := w.prepare(ctx, edits, result)
	if result.Base = change.Parent; err != nil || len(change.Files) == 0 {
		return result, err
	}
	var refusal error
	if !w.AlwaysPull {
		if result.Tip, refusal = w.Store.Swap(ctx, change); refusal == nil {
			for path := range change.Files {
				result.Landed[path] = true
			}
			result.Files = change.Files
		}
		if !w.stands(ctx, refusal, change.Parent.Ref) {
			return result, refusal
		}
	}
	if result.Pull, err = w.propose(ctx, change); err != nil && refusal != nil {
		err = fmt.Errorf("%w; and then %w", refusal, err)
	}
	return result, err
}

// stands reports whether the branch has refused a push for good.
func (w Writer) stands(ctx context.Context, refusal error, ref string) bool {
	if errors.Is(refusal, store.ErrUnexplained) && w.Forge != nil {
		protected, _ := w.Forge.Protected(ctx, checkout.ShortName(ref)) // If that is not known, the next run tries again.
		return protected
	}
	return errors.Is(refusal, store.ErrRefused) || errors.Is(refusal, store.ErrDenied)
}

// prepare edits the tip's files, and notes in result those that need no commit.
func (w Writer) prepare(ctx context.Context, edits []Edit, result Result) (store.Change, error) {
	tip, err := w.Store.Read(ctx, w.Branch)
	if err != nil {
		return store.Change{}, err
	}
	blobs, err := w.texts(ctx, tip, edits)
	if err != nil {
		return store.Change{}, err
	}
	change := store.Change{Old: tip, Parent: tip, Files: map[string][]byte{}, Message: w.Message, Author: w.Author, When: w.Clock.Now()}
	for _, edit := range edits {
		id := tip.Files[edit.Path]
		if id == "" {
			continue // It has been moved, and a run with a newer checkout will know where.
		}
		switch text, err := edit.Apply(blobs[id]); {
		case errors.Is(err, ErrReplaced): // The next plan finds out where it went.
		case err != nil:
			result.Failed[edit.Path] = err
		case bytes.Equal(text, blobs[id]):
			result.Landed[edit.Path] = true
		default:
			change.Files[edit.Path] = text
		}
	}
	return change, nil
}

// texts returns, by id, the tip's files that are to be edited.
func (w Writer) texts(ctx context.Context, tip *store.Tree, edits []Edit) (map[string][]byte, error) {
	blobs := map[string][]byte{}
	var missing []string
	for _, edit := range edits {
		id := tip.Files[edit.Path]
		if text, err := fs.ReadFile(w.Files, edit.Path); err == nil && store.BlobID(text) == id {
			blobs[id] = text
		} else if id != "" {
			missing = append(missing, id)
		}
	}
	fetched, err := w.Store.Blobs(ctx, missing)
	maps.Copy(blobs, fetched)
	return blobs, err
}

// propose puts the change on our own branch, and makes sure of its pull request.
func (w Writer) propose(ctx context.Context, change store.Change) (forge.Pull, error) {
	if w.Forge == nil {
		return forge.Pull{}, errors.New("no pull request can be opened, since no API is known for this host: let the token push to the branch, or set write-back: off")
	}
	var err error
	if change.Old, err = w.Store.Read(ctx, "refs/heads/"+PullBranch); err != nil {
		return forge.Pull{}, err
	}
	if !maps.Equal(change.Old.Files, change.Result("").Files) {
		if _, err := w.Store.Swap(ctx, change); err != nil {
			return forge.Pull{}, fmt.Errorf("the branch %s could not be pushed: %w", PullBranch, err)
		}
	}
	pull, err := w.Forge.FindPull(ctx, PullBranch)
	if err != nil || pull.Number != 0 {
		return pull, explain(err)
	}
	title, _, _ := strings.Cut(w.Message, "\n")
	pull, err = w.Forge.OpenPull(ctx, forge.Pull{Head: PullBranch, Base: checkout.ShortName(change.Parent.Ref), Title: title, Body: pullBody})
	if forge.HasStatus(err, http.StatusUnprocessableEntity, http.StatusConflict) {
		if other, _ := w.Forge.FindPull(ctx, PullBranch); other.Number != 0 {
			return other, nil // Another run opened it meanwhile.
		}
	}
	return pull, explain(err)
}

func explain(err error) error {
	switch {
	case forge.Status(err) == http.StatusForbidden:
		return fmt.Errorf("no pull request could be opened: turn on \"Allow GitHub Actions to create and approve pull requests\" in Settings > Actions > General, and give the workflow pull-requests: write (%w)", err)
	case forge.Status(err) == http.StatusNotFound: // Gitea's answer to a job's own token.
		return fmt.Errorf("no pull request could be opened: see that the repository has them turned on, and pass a collaborator's token as github-token (%w)", err)
	case err != nil:
		return fmt.Errorf("no pull request could be opened: %w", err)
	}
	return nil
}
