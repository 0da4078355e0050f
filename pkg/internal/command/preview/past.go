package preview

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A past is what a preview knows of earlier runs, on which the backlog depends.
type past int

const (
	// unknownPast leaves only dates to go by: to take the next run for the first could hide a post that goes out.
	unknownPast past = iota
	ledgerRead
	neverRun
	// startFound means that the files of the first run are known.
	startFound
)

func (in Input) past() past {
	// A file that import or another tool has written has the post's id too.
	sent := func(e *site.Entry) bool { return len(e.PublishedURLs) > 0 && len(e.Hints) == 0 }
	switch {
	case in.Ledger != nil:
		return ledgerRead
	case in.Start == nil || in.Start.Unknown:
		return unknownPast
	case !in.Start.At.IsZero():
		return startFound
	case slices.ContainsFunc(in.Site.Entries, sent):
		return unknownPast
	}
	return neverRun
}

// IsFirstRun reports whether the next run is known to be the first.
func (p Preview) IsFirstRun() bool {
	f := p.forecast
	return f.past() == neverRun || f.Ledger != nil && len(f.Ledger.Accounts()) == 0
}

// recall gives an account that no ledger speaks for what its first run has left it. An
// article that has changed since may have been a draft then, and so counts as new.
func (in Input) recall(tx *ledger.Tx, account *ledger.Account) {
	if past := in.past(); past == ledgerRead || past == neverRun {
		return
	}
	if account.Since = in.Now; in.past() != startFound {
		return
	}
	out, present := map[string]string{}, 0
	for _, e := range in.Site.Entries {
		if blob, ok := in.Start.Files[e.Path]; ok {
			if present++; blob == e.Blob && !e.Date.After(in.Start.At) {
				out[e.Path] = blob
			}
		}
	}
	if present > 1 { // A sole article is no backlog.
		tx.PutBaseline(account.Name, out)
	}
}

// pastNotes say what the backlog is judged from, if not from the ledger.
var pastNotes = map[past]string{
	unknownPast: "The ledger was not read, so this is judged from published_urls and dates. " +
		"An account's first run also leaves alone what is already out, unless there is only one article.",
	neverRun:   "The ledger was not read. No commit has the workflow yet, so this is taken for the first run.",
	startFound: "The ledger was not read, so this is judged from published_urls, dates, and the files as they were when the workflow was added.",
}
