package plan

import (
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// A file that is marked as a note has no title, and often too few words for a
// sketch. So two of them are compared by their characters, as lines of the queue file are.

// maxOpening is more characters than most platforms take.
const maxOpening = 600

// openingOf returns how a note begins, and "" for any other file.
func (p *Plan) openingOf(f *file) string {
	if f.Note && f.opening == "" {
		body, _, _ := p.View.Site.Body(f.Entry)
		f.opening = plain.Shorten(body, maxOpening)
	}
	return f.opening
}

// A kinship says how a note's text stands to a recorded one.
type kinship int

const (
	notNotes kinship = iota
	// retyped is the same, but for any slips.
	retyped
	reworded
	unrelated
)

func (p *Plan) kinship(f *file, item ledger.Item) kinship {
	if item.Opening == "" || p.openingOf(f) == "" {
		return notNotes
	}
	switch {
	case digits(f.opening) == digits(item.Opening) && near(f.opening, item.Opening, typoShare):
		return retyped
	case near(f.opening, item.Opening, editShare):
		return reworded
	}
	return unrelated
}

// closestNotes returns a function that gives the ids of the few notes, among the records that
// have yet to be moved, that a file is worth measuring against.
func (c *comparison) closestNotes(records []*record) func(*file) []string {
	index := textIndex{}
	for i, r := range records {
		if r.Opening != "" {
			index.add(i, r.Opening)
		}
	}
	return func(f *file) (ids []string) {
		if len(index) == 0 || c.openingOf(f) == "" {
			return nil
		}
		moved := func(i int) bool { return records[i].place == present }
		for _, i := range index.closest(f.opening, moved, func(int) bool { return true }) {
			ids = append(ids, records[i].ID)
		}
		return ids
	}
}

// noteTrait sets each new note beside those that have just gone. A likeness alone is only cause for a hold.
func (c *comparison) noteTrait() trait {
	closest := c.closestNotes(c.vanished())
	return trait{
		ofFile: closest, ofRecord: func(r *record) []string { return []string{r.ID} },
		settles: func(f *file, r *record) bool {
			return c.kinship(f, r.Item) == retyped && (fileName(f.Path) == fileName(r.Source) || !f.Date.IsZero() && f.Date.Equal(r.Date))
		},
	}
}

// addNoteTwins pairs each open note with the earlier ones that have its very text. Under a later date, that is said anew.
func (c *comparison) addNoteTwins(twins map[*file][]*pair, files []*file) {
	order, byText := map[*file]int{}, map[string][]*file{}
	for i, f := range c.open {
		order[f] = i + 1
	}
	for _, f := range files {
		if f.Note && f.BodyHash != "" {
			byText[f.BodyHash] = append(byText[f.BodyHash], f)
		}
	}
	for _, f := range c.open {
		for _, other := range byText[f.BodyHash] {
			item, _ := c.Tx.Item(other.id)
			if item.Source = other.Path; !other.Date.IsZero() {
				item.Date = other.Date
			}
			earlier := order[other] < order[f] || other != f && c.moved[other]
			if pr := c.pair(f, &record{Item: item}, 1); f.Note && earlier && !pr.redated() {
				twins[f] = append(twins[f], pr)
			}
		}
	}
}

// isReopenedNote is isReopened for two notes.
func (c *comparison) isReopenedNote(f *file, r *record) bool {
	kin := c.kinship(f, r.Item)
	return kin == unrelated || kin != notNotes && r.place == present
}

// vacateNotes is vacate for notes.
func (p *Plan) vacateNotes(files []*file) []*file {
	var strangers []*file
	arrived := map[string]bool{}
	for _, f := range files {
		item, _ := p.Tx.Item(f.id)
		if !f.Note || f.BodyHash == item.BodyHash {
			continue
		}
		if arrived[f.BodyHash] = true; p.kinship(f, item) >= reworded {
			strangers = append(strangers, f)
		}
	}
	if len(strangers) == 0 {
		return files
	}
	if !p.View.Complete() {
		return p.leaveOut(files, strangers)
	}
	// displaced are the recorded texts that are no longer at their paths.
	displaced := map[string]bool{}
	for item := range p.Tx.Items() {
		if e := p.View.Site.ByPath(item.Source); item.Opening != "" && (e == nil || e.BodyHash != item.BodyHash) {
			displaced[item.BodyHash] = true
		}
	}
	for _, f := range strangers {
		if item, _ := p.Tx.Item(f.id); item.Gone && p.kinship(f, item) == unrelated || arrived[item.BodyHash] || displaced[f.BodyHash] {
			p.dispossess(f, item)
		}
	}
	return files
}
