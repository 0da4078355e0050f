package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// maxAge is how old an article may be when it is first seen, and when it is announced.
const maxAge = 60 * 24 * time.Hour

// Why a job is skipped. Withheld has the reasons that name a key or a date.
const (
	ReasonBacklog  = "backlog: it was already out at this account's first run"
	ReasonOld      = "backlog: it is dated over 60 days before it was first seen"
	ReasonLeftOut  = "this account is not among the article's accounts"
	reasonStale    = "it is dated over 60 days ago, so it is not announced"
	reasonQuiet    = "the article asks not to be announced"
	reasonRemoved  = "it is no longer on the branch"
	reasonUnlisted = "it is no longer among the articles"
	reasonInvalid  = "the article has an error"
)

// Withheld says why an article goes nowhere for now, or returns "".
func Withheld(e *site.Entry, now time.Time) string {
	switch {
	case e.OptOut:
		return "it opts out of publishing"
	case e.Draft:
		return fmt.Sprintf("it is a draft (%s)", e.DraftReason)
	case e.Date.After(now):
		return "it is dated in the future: " + e.Date.Format(time.RFC3339)
	}
	return ""
}

// Addressed reports whether the article's source and its own options let it go
// to the account.
func Addressed(e *site.Entry, account, platform string) bool {
	listed := e.Accounts == nil || slices.Contains(e.Accounts, account)
	return listed && !e.Options.Override(account, platform).Off
}

// Backlog says why the article is the account's backlog, or returns "".
func Backlog(e *site.Entry, item ledger.Item, account string, since config.Since) string {
	switch {
	case e.Options.Backfill || since.Covers(item.Date):
		return ""
	case slices.Contains(item.Predates, account):
		return ReasonBacklog
	case !item.Date.IsZero() && item.Seen.Sub(item.Date) > maxAge:
		return ReasonOld
	}
	return ""
}

// TooOld reports whether the item's time for announcements has passed.
func TooOld(item ledger.Item, now time.Time) bool {
	return !item.Date.IsZero() && now.Sub(item.Date) > maxAge
}

// isOut reports whether readers could see the item by now.
func isOut(item ledger.Item, now time.Time) bool { return !item.Date.IsZero() && !item.Date.After(now) }
