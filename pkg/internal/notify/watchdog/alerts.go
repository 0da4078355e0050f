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

// Alert sends, once, each problem that is worth it or that the issue has missed, through send,
// which is nil if this run has no Telegram. One whose message may not have arrived is sent again
// by a later run, marked as a possible repeat. It returns the problems that have reached nobody.
func (k Keeper) Alert(ctx context.Context, repository string, issue Outcome, send func(context.Context, string) error) (untold []Problem, err error) {
	claimed, before, err := k.claimAlerts(ctx, issue.Missed, send != nil)
	recorded := k.Ledger != nil && err == nil
	if !recorded {
		// Each run would repeat what no ledger remembers, so this one speaks only of its own failure.
		claimed, before = slices.DeleteFunc(slices.Clone(issue.Missed), func(p Problem) bool { return send == nil || !k.owns(p) }), nil
	}
	told, unsure := map[string]bool{}, ""
	for _, p := range claimed {
		_, repeat := before[p.Key()]
		if err = send(ctx, message(repository, p, issue.URL, repeat)); err != nil {
			if repeat || platform.AsError(err).Class == platform.Unknown {
				unsure = p.Key()
			}
			break
		}
		told[p.Key()] = true
	}
	if recorded && len(claimed) > 0 {
		err = cmp.Or(err, k.recordAlerts(ctx, claimed, len(told), unsure))
	}
	return slices.DeleteFunc(slices.Clone(issue.Missed), func(p Problem) bool {
		return told[p.Key()] || k.Ledger != nil && k.state().Meta().Alerts[p.Key()].Arrived
	}), err
}

// claimAlerts forgets the problems that are over and, if it can send, leases those that are due.
func (k Keeper) claimAlerts(ctx context.Context, missed []Problem, canSend bool) (claimed []Problem, before map[string]ledger.Alert, err error) {
	if k.Ledger == nil {
		return nil, nil, nil
	}
	k.await(ctx, func(m ledger.Meta) bool {
		return slices.ContainsFunc(missed, func(p Problem) bool { return k.live(m.Alerts[p.Key()].Lease) })
	})
	isMissed := map[string]bool{}
	for _, p := range missed {
		isMissed[p.Key()] = true
	}
	err = k.Ledger.Update(ctx, "alerts", func(tx *ledger.Tx) {
		claimed, before = nil, tx.Meta().Alerts
		alerts := map[string]ledger.Alert{}
		for _, p := range k.problemsIn(tx.State) {
			alert, known := before[p.Key()]
			if (p.Alert || isMissed[p.Key()]) && canSend && len(claimed) < maxAlerts && !alert.Arrived && !k.live(alert.Lease) {
				claimed, alert.Lease, known = append(claimed, p), k.lease(), true
			}
			if known {
				alerts[p.Key()] = alert
			}
		}
		if !maps.Equal(alerts, before) {
			tx.EditMeta(func(m *ledger.Meta) { m.Alerts = alerts })
		}
	})
	return claimed, before, err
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

func message(repository string, p Problem, issueURL string, repeat bool) string {
	heading := "omni-publish needs you"
	if p.Alert {
		heading = "omni-publish: post failed"
	}
	if repository != "" {
		heading += " in " + repository
	}
	if issueURL == "" && p.Sort != Fault {
		for _, command := range p.Commands {
			p.Fix += "\nomni-publish " + command
		}
	} else if p.Sort == Held {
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
