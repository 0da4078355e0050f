package watchdog

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// maxAlerts keeps one bad run from flooding a chat. The rest go in later runs.
const maxAlerts = 10

// Alert sends each problem that is worth it once, through send, which is nil if
// this run has no Telegram. One whose message may not have arrived is sent
// again by a later run, marked as a possible repeat.
func (k Keeper) Alert(ctx context.Context, heading, issueURL string, send func(context.Context, string) error) error {
	if k.Ledger == nil {
		return nil
	}
	var claimed []Problem
	var before map[string]ledger.Alert
	err := k.Ledger.Update(ctx, "alerts", func(tx *ledger.Tx) {
		claimed, before = nil, tx.Meta().Alerts
		alerts := map[string]ledger.Alert{}
		for _, p := range k.Problems(tx.State) {
			alert, known := before[p.Key()]
			if p.Alert && send != nil && len(claimed) < maxAlerts && !alert.Arrived && !k.Now.Before(alert.Lease) {
				claimed, alert.Lease, known = append(claimed, p), ledger.Stamp(k.Now.Add(leaseLife)), true
			}
			if known {
				alerts[p.Key()] = alert
			}
		}
		if !maps.Equal(alerts, before) {
			tx.EditMeta(func(m *ledger.Meta) { m.Alerts = alerts })
		}
	})
	if err != nil || len(claimed) == 0 {
		return err
	}

	arrived, unsure := 0, ""
	for _, p := range claimed {
		_, repeat := before[p.Key()]
		if err = send(ctx, message(heading, p, issueURL, repeat)); err != nil {
			if repeat || platform.AsError(err).Class == platform.Unknown {
				unsure = p.Key()
			}
			break
		}
		arrived++
	}
	return cmp.Or(err, k.recordAlerts(ctx, claimed, arrived, unsure))
}

func (k Keeper) recordAlerts(ctx context.Context, claimed []Problem, arrived int, unsure string) error {
	return k.Ledger.Update(ctx, "alerted", func(tx *ledger.Tx) {
		alerts := map[string]ledger.Alert{}
		maps.Copy(alerts, tx.Meta().Alerts)
		for i, p := range claimed {
			if delete(alerts, p.Key()); i < arrived || p.Key() == unsure {
				alerts[p.Key()] = ledger.Alert{Arrived: i < arrived, Extra: tx.Meta().Alerts[p.Key()].Extra}
			}
		}
		tx.EditMeta(func(m *ledger.Meta) { m.Alerts = alerts })
	})
}

func message(heading string, p Problem, issueURL string, repeat bool) string {
	if p.Sort == Held {
		p.Fix = "Look at the account, then settle it in the watchdog issue."
	}
	lines := []string{heading, unlinked(p.Title), unlinked(p.Evidence), p.Fix, issueURL}
	if repeat {
		lines[0] += " (this may be a repeat)"
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n\n")
}

// mention matches what Telegram takes for one even in plain text. After a slash it is part of an address.
var mention = regexp.MustCompile(`(^|[^\w/])@`)

// unlinked puts a word joiner in each mention.
func unlinked(text string) string { return mention.ReplaceAllString(text, "${1}@\u2060") }
