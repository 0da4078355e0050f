package watchdog

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge"
)

const (
	// LedgerTarget is what triage resumes to say that a loss is known.
	LedgerTarget = "ledger"
	// lossShownFor is how long a loss is reported if nobody does.
	lossShownFor = 30 * 24 * time.Hour
	// witnessNote is a witness's description, up to the time.
	witnessNote = "Keep this: it shows that omni-publish has had a ledger since "
)

// witnessOf names the label that bears witness to the ledger on ref. No push can take a label away.
func witnessOf(ref string) string {
	return fmt.Sprintf("%s-ledger-%.3x", label, sha256.Sum256([]byte(ref)))
}

// Witness makes the ledger's label, once. One that is there already tells of an earlier
// ledger, and so of a loss.
func (k Keeper) Witness(ctx context.Context) {
	s := k.state()
	if s == nil || s.Meta().Witnessed == k.Ref || s.Began().IsZero() {
		return
	}
	description, exists, err := k.Forge.Label(ctx, witnessOf(k.Ref))
	if err == nil && !exists {
		err = k.Forge.CreateLabel(ctx, witnessOf(k.Ref), witnessNote+s.Began().Format(time.RFC3339))
	}
	if err != nil && !forge.HasStatus(err, http.StatusForbidden, http.StatusNotFound, http.StatusGone) {
		return // The next run tries again.
	}
	k.Ledger.Later("watchdog", func(tx *ledger.Tx) {
		began := tx.Began() // Another run, with a slower clock, may have made the label meanwhile.
		tx.EditMeta(func(m *ledger.Meta) {
			m.Witnessed = k.Ref
			if evidence := testimony(description, k.Ref, began); evidence != "" {
				m.NoteLoss(k.Now, evidence)
			}
		})
	})
}

// EarlierLedger returns the label's evidence that there has been a ledger on ref, for a run that
// finds none. If the label cannot be read now, Witness asks again.
func EarlierLedger(ctx context.Context, repository *forge.Client, ref string, now time.Time) string {
	description, _, _ := repository.Label(ctx, witnessOf(ref))
	return testimony(description, ref, now)
}

func testimony(description, ref string, before time.Time) string {
	since, err := time.Parse(time.RFC3339, strings.TrimPrefix(description, witnessNote))
	if err != nil || !since.Before(before) {
		return ""
	}
	return fmt.Sprintf("the label %s tells of a ledger from %s", witnessOf(ref), stamp(since))
}

// loss returns the entry for a lost ledger, while that is news.
func (w Watch) loss(s *ledger.State) []Problem {
	loss := s.Meta().Loss
	if loss.At.IsZero() || loss.Known || w.Now.Sub(loss.At) > lossShownFor {
		return nil
	}
	evidence := fmt.Sprintf("the run of %s found nothing on %s, although %s", stamp(s.Began()), w.Ref, loss.Evidence)
	if paths := unpostedBacklog(s); len(paths) > 0 {
		evidence += ". Taken for backlog, and not published: " + strings.Join(paths[:min(len(paths), maxNamed)], ", ")
		if len(paths) > maxNamed {
			evidence += fmt.Sprintf(" and %d older", len(paths)-maxNamed)
		}
	}
	return []Problem{{
		Sort: LostLedger, Subject: loss.At.Format(time.RFC3339), Title: "The ledger was lost, and a new one has begun", Evidence: evidence, Alert: true,
		Fix: "The usual cause is git push --mirror, which deletes every ref that the clone lacks: push with --all and --tags instead. " +
			"If a clone has the old ledger, push that ref back with --force. Otherwise add omni_publish: {backfill: true} to each new article that was taken for backlog; " +
			"each account is searched before anything is sent. Then, or if the files come from elsewhere and this is the first ledger, say:",
		Commands: []string{"resume " + LedgerTarget},
	}}
}

// unpostedBacklog returns the paths of the backlog's articles that have no post, the newest first.
func unpostedBacklog(s *ledger.State) (paths []string) {
	items := slices.DeleteFunc(slices.Collect(s.Items()), func(item ledger.Item) bool {
		return len(item.BacklogOn) == 0 || item.Gone ||
			slices.ContainsFunc(slices.Collect(s.JobsOf(item.ID)), func(job ledger.Job) bool { return job.State() != ledger.Skipped })
	})
	slices.SortStableFunc(items, func(a, b ledger.Item) int { return b.Date.Compare(a.Date) })
	for _, item := range items {
		paths = append(paths, item.Source)
	}
	return paths
}
