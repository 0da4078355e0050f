package plan

import "github.com/org/omni-publish/pkg/internal/delivery/ledger"

// asCheckedOut returns what is to be recorded of an item just observed. An article outside
// the checkout is known to be there, but what it now says is left to a run that can send it.
func (p *Plan) asCheckedOut(item ledger.Item) ledger.Item {
	switch old, _ := p.Tx.Item(item.ID); {
	case p.View.Outside(item.Source):
		item.Digest, item.Unreadable = old.Digest, old.Unreadable
	case old.Digest == "" && !p.hasJobs(item):
		// Its age is judged now, or a wider checkout would release all that had waited outside.
		item.Seen = ledger.Stamp(p.Now)
	}
	return item
}

func (p *Plan) hasJobs(item ledger.Item) bool {
	for range p.Tx.JobsOf(item.ID) {
		return true
	}
	return false
}
