package plan

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// reader rises when files are read in a way that could edit or release old articles.
const reader = 1

// upgrade keeps what this version reads differently from being taken for the author's doing.
// A file that is as it was keeps its posts, and one that no earlier version read is backlog.
func (p *Plan) upgrade(files []*file) {
	meta := p.Tx.Meta()
	if meta.Reader >= reader {
		return
	}
	for _, f := range files {
		item, _ := p.Tx.Item(f.id)
		if meta.Site == p.settings() && !f.changed && !f.unknown {
			for job := range p.Tx.JobsOf(f.id) {
				if want := job.Want(); want.Revision != "" && job.UpToDate() {
					job.Revise(p.revision(f.Entry, want.Images, want.Uses))
					p.Tx.PutJob(job)
				}
			}
		}
		if meta.Site != "" && f.NewlyRead && isOut(item, p.Now) && !posted(p.Tx.State, item) {
			item.BacklogOn = slices.Compact(slices.Sorted(slices.Values(slices.Concat(item.BacklogOn, p.backlogKeepers()))))
			if p.Tx.PutItem(item); !f.Options.Backfill && !p.Config.Since.Covers(f.Date) {
				p.NewlyRead = append(p.NewlyRead, f.Path)
			}
		}
	}
	if meta.Site == "" || p.View.Complete() { // No earlier version has read a new ledger's files.
		p.Tx.EditMeta(func(m *ledger.Meta) { m.Reader = reader })
	}
}
