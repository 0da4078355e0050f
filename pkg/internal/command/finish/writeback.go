package finish

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/delivery/writeback"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// A debt is what one item's file is owed.
type debt struct {
	item, path string
	// stamp identifies what is to be written.
	stamp string
}

// writeBackGrace is the first part of the time that a stopped run has, so that a
// slow push cannot take the watchdog's share.
const writeBackGrace = 4 * time.Second

// writeBack puts URLs and times into the files that lack them. It returns nil if some still do.
func writeBack(r *run.Run, s *site.Site, writer writeback.Writer) *writeback.Result {
	if r.Ledger == nil || s == nil {
		return nil
	}
	debts, edits := owed(r.Ledger.State(), s, r.Config)
	var result writeback.Result
	var err error
	if len(edits) > 0 {
		// Half of what is left stays for the watchdog.
		ctx, cancel := r.Outlast(writeBackGrace, (r.Ends.Sub(r.Clock.Now())+run.Overtime)/2)
		defer cancel()
		result, err = writer.Write(ctx, edits)
	}
	noteWriteBack(r, writer.Forge, debts, result, logWriteBack(r.Log, result, err, writer.AlwaysPull))
	if !allLanded(debts, result) {
		return nil
	}
	return &result
}

func allLanded(debts []debt, result writeback.Result) bool {
	return !slices.ContainsFunc(debts, func(d debt) bool { return !result.Landed[d.path] })
}

// Owes reports whether a file lacks something that the ledger has.
func Owes(r *run.Run, s *site.Site) bool {
	debts, _ := owed(r.Ledger.State(), s, r.Config)
	return len(debts) > 0
}

func owed(s *ledger.State, articles *site.Site, c *config.Config) (debts []debt, edits []writeback.Edit) {
	if c.WriteBack == config.WriteBackOff {
		return nil, nil
	}
	lines := false
	for item := range s.Items() {
		if stamp := plan.LineStamp(s, item, c.QueueFile); stamp != "" && stamp != item.Written {
			debts, lines = append(debts, debt{item.ID, c.QueueFile, stamp}), true
		}
		e := articles.ByPath(item.Source)
		if item.Kind != ledger.Article || e == nil || item.Gone || item.Unreadable != "" {
			continue
		}
		urls, retracted := s.URLs(item.ID, ledger.InView), s.URLs(item.ID, ledger.TakenDown)
		forgetNamed(e, urls)
		stamp := store.BlobID(fmt.Append(nil, urls))[:16]
		if len(urls)+len(retracted) > 0 && (stamp != item.Written || shared(e.PublishedURLs, urls) < len(urls) || shared(e.PublishedURLs, retracted) > 0) {
			debts = append(debts, debt{item.ID, e.Path, stamp})
			edits = append(edits, writeback.Edit{Path: e.Path, Apply: rewrite(s, item, e, urls, retracted)})
		}
	}
	if lines {
		edits = append(edits, writeback.Edit{Path: c.QueueFile, Apply: func(text []byte) ([]byte, error) {
			return plan.MarkLines(s, text, c.Location), nil
		}})
	}
	return debts, edits
}

// shared counts the accounts for which both have the same URL.
func shared(a, b map[string]string) (n int) {
	for account, url := range b {
		if a[account] == url {
			n++
		}
	}
	return n
}

// logWriteBack reports how it went, and returns why it failed, if it did.
func logWriteBack(log *run.Log, result writeback.Result, err error, alwaysPull bool) string {
	if len(result.Files) > 0 {
		log.Logf("committed the URLs to %s", phrase.Count(len(result.Files), "file"))
	}
	if result.Pull.Number != 0 {
		message := "The URLs wait in the pull request " + result.Pull.URL
		if alwaysPull {
			log.Noticef("%s", message)
		} else {
			log.Remark(runner.Annotation{Level: runner.Warning, Message: message + ", because the push to the branch was refused. To go straight there, set write-back: pull-request."})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(result.Failed)) {
		err = errors.Join(err, fmt.Errorf("%s: %w", path, result.Failed[path]))
	}
	if err == nil {
		return ""
	}
	log.Warnf("%s", watchdog.Unwritten(err.Error()))
	return log.Brief(err.Error())
}

// noteWriteBack notes what has been written, and closes a pull request that is no longer needed.
func noteWriteBack(r *run.Run, repository *forge.Client, debts []debt, result writeback.Result, failure string) {
	pull, paid := r.Ledger.State().Meta().Pull, failure == "" && allLanded(debts, result) && (len(debts) > 0 || r.Command == run.Publish)
	if paid && pull != 0 && repository != nil {
		// It may have been merged or closed already, and a stray one does no harm.
		if open, _ := repository.FindPull(r.Recording, writeback.PullBranch); open.Number != 0 {
			_ = repository.ClosePull(r.Recording, open.Number)
		}
	}
	r.Ledger.Later("written back", func(tx *ledger.Tx) {
		for _, d := range debts {
			if item, _ := tx.Item(d.item); result.Landed[d.path] {
				item.Written = d.stamp
				tx.PutItem(item)
			}
		}
		tx.EditMeta(func(m *ledger.Meta) {
			if paid || len(debts) > 0 {
				m.Unwritten = failure
			}
			if paid || result.Pull.Number != 0 {
				m.Pull = result.Pull.Number
			}
		})
	})
}
