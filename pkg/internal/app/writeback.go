package app

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/delivery/writeback"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/wording/plural"
)

// A debt is what one item's file is owed.
type debt struct {
	item, path string
	// stamp identifies what is to be written.
	stamp string
}

// writeBack puts URLs and times into the files that lack them.
func (r *run) writeBack() error {
	if r.ledger == nil || r.site == nil {
		return nil
	}
	var debts []debt
	var edits []writeback.Edit
	if r.Config.WriteBack != config.WriteBackOff {
		debts, edits = r.owed()
	}
	var result writeback.Result
	var err error
	if len(edits) > 0 {
		// Half of what is left stays for the watchdog.
		ctx, cancel := r.outlast(writeBackGrace, (r.ends.Sub(r.Clock.Now())+overtime)/2)
		defer cancel()
		result, err = writeback.Writer{
			Store: r.retrying(), Forge: r.Forge, Clock: r.Clock, Branch: r.branch(),
			Author: r.Config.CommitAuthor, Message: r.Config.CommitMessage, AlwaysPull: r.Config.WriteBack == config.WriteBackPullRequest,
		}.Write(ctx, edits)
	}
	r.settle(debts, result, r.tellWriteBack(result, err))
	return nil
}

func (r *run) owed() (debts []debt, edits []writeback.Edit) {
	s, unrecorded := r.ledger.State(), r.unrecorded()
	lines := false
	for item := range s.Items() {
		if stamp := plan.LineStamp(s, item, r.Config.QueueFile); stamp != "" && stamp != item.Written {
			debts, lines = append(debts, debt{item.ID, r.Config.QueueFile, stamp}), true
		}
		e := r.site.ByPath(item.Source)
		if item.Kind != ledger.Article || e == nil || item.Gone || item.Unreadable != "" {
			continue
		}
		urls := s.URLs(item.ID)
		maps.Copy(urls, unrecorded[item.ID])
		if stamp := store.BlobID(fmt.Append(nil, urls))[:16]; len(urls) > 0 && (stamp != item.Written || !hasAll(e.PublishedURLs, urls)) {
			debts = append(debts, debt{item.ID, e.Path, stamp})
			edits = append(edits, writeback.Edit{Path: e.Path, Apply: func(text []byte) ([]byte, error) { return e.SetURLs(text, urls) }})
		}
	}
	if lines {
		edits = append(edits, writeback.Edit{Path: r.Config.QueueFile, Apply: func(text []byte) ([]byte, error) {
			return plan.MarkLines(s, text, r.Config.Location), nil
		}})
	}
	return debts, edits
}

func hasAll(have, want map[string]string) bool {
	for account, url := range want {
		if have[account] != url {
			return false
		}
	}
	return true
}

// unrecorded returns, by item and account, the URLs that this run learnt but
// could not put in the ledger. The file is then their only record.
func (r *run) unrecorded() map[string]map[string]string {
	urls := map[string]map[string]string{}
	for _, result := range r.report.Results {
		job, _ := r.ledger.State().Job(result.Job)
		account, _ := r.ledger.State().Account(result.Job.Account)
		if result.Action != engine.Published || result.URL == "" || account.Social || job.Exists() {
			continue
		}
		if urls[job.ID.Item] == nil {
			urls[job.ID.Item] = map[string]string{}
		}
		urls[job.ID.Item][account.Name] = result.URL
	}
	return urls
}

// tellWriteBack reports how it went, and returns why it failed, if it did.
func (r *run) tellWriteBack(result writeback.Result, err error) string {
	if result.Committed > 0 {
		r.Runner.Logf("committed the URLs to %s", plural.Count(result.Committed, "file"))
	}
	if result.Pull.Number != 0 {
		message := "The URLs wait in the pull request " + result.Pull.URL
		if r.Config.WriteBack == config.WriteBackPullRequest {
			r.noticef("%s", message)
		} else {
			r.remark(runner.Annotation{Level: runner.Warning, Message: message + ", because the push to the branch was refused. To go straight there, set write-back: pull-request."})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(result.Failed)) {
		err = errors.Join(err, fmt.Errorf("%s: %w", path, result.Failed[path]))
	}
	if err == nil {
		return ""
	}
	why := r.Runner.Scrubber.Brief(err.Error())
	r.warnf("%s", watchdog.Unwritten(err.Error()))
	return why
}

// settle notes what has been written, and closes a pull request that is no longer needed.
func (r *run) settle(debts []debt, result writeback.Result, failure string) {
	pull, paid := r.ledger.State().Meta().Pull, failure == "" && result.Pull.Number == 0 && (len(debts) > 0 || r.command == Publish)
	if paid && pull != 0 && r.Forge != nil {
		// It may have been merged or closed already, and a stray one does no harm.
		if open, _ := r.Forge.FindPull(r.recording, writeback.PullBranch); open.Number != 0 {
			_ = r.Forge.ClosePull(r.recording, open.Number)
		}
	}
	noted := r.note("written back", func(tx *ledger.Tx) {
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
	if !noted && failure != "" {
		r.own = append(r.own, watchdog.Unwritten(failure))
	}
}
