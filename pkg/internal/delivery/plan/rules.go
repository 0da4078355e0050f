package plan

import (
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// maxAge is how old an article may be when it is first seen, and when it is announced.
const maxAge = 60 * 24 * time.Hour

// Withheld says why an article goes nowhere for now, if it does not.
func Withheld(e *site.Entry, now time.Time) (ledger.Reason, bool) {
	switch {
	case e.OptOut:
		return ledger.Reason{Code: ledger.OptedOut}, true
	case e.Draft:
		return ledger.Reason{Code: ledger.IsDraft, Detail: e.DraftReason}, true
	case e.Date.After(now):
		return ledger.Reason{Code: ledger.Future, Detail: e.Date.Format(time.RFC3339)}, true
	}
	return ledger.Reason{}, false
}

// Addressed reports whether the article's source and its own options let it go
// to the account.
func Addressed(e *site.Entry, account, platform string) bool {
	listed := e.Accounts == nil || slices.Contains(e.Accounts, account)
	return listed && !e.Options.Override(account, platform).Off
}

// TooOld reports whether the time has passed for announcing something of that date.
func TooOld(date, now time.Time) bool { return !date.IsZero() && now.Sub(date) > maxAge }

// isOut reports whether readers could see the item by now.
func isOut(item ledger.Item, now time.Time) bool { return !item.Date.IsZero() && !item.Date.After(now) }
