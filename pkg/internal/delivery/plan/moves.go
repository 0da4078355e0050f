package plan

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/sketch"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
)

// A comparison sets the files whose identity is open beside every record.
type comparison struct {
	*Plan
	open    []*file
	index   *sketch.Index // of open
	records []*record
	byID    map[string]*record
	// pairs are the files and records whose words are related, by either.
	byFile   map[*file][]*pair
	byRecord map[*record][]*pair
	moved    map[*file]bool
	// suspects are the records that a file shares a trait with, where that settled nothing.
	suspects map[*file][]*record
}

// A pair is a file and a record that it may be.
type pair struct {
	*file
	record    *record
	likeness  float64
	sameTitle bool
	// rank orders the pairs that compete for a file or a record.
	rank float64
}

func (p *Plan) compare(open []*file, records []*record) *comparison {
	c := &comparison{
		Plan: p, open: open, records: records, byID: map[string]*record{},
		byFile: map[*file][]*pair{}, byRecord: map[*record][]*pair{}, moved: map[*file]bool{}, suspects: map[*file][]*record{},
	}
	sketches := make([]*sketch.Sketch, len(open))
	for i, f := range open {
		sketches[i] = p.wordsOf(f)
	}
	c.index = sketch.NewIndex(sketches)
	for _, r := range records {
		c.byID[r.ID] = r
		for i, likeness := range c.index.Related(r.words) {
			if f := open[i]; f.id != r.ID {
				pr := c.pair(f, r, likeness)
				c.byFile[f], c.byRecord[r] = append(c.byFile[f], pr), append(c.byRecord[r], pr)
			}
		}
	}
	return c
}

// What else than words tells the likeliest of several pairs, and the lead that it needs.
const (
	titleWorth = 0.25
	hintWorth  = 0.15
	clearLead  = 0.1
)

func (c *comparison) pair(f *file, r *record, likeness float64) *pair {
	pr := &pair{file: f, record: r, likeness: likeness, sameTitle: sameTitle(f.Title, r.Title)}
	pr.rank = likeness + score(pr.sameTitle, titleWorth)
	for _, hint := range []bool{f.unknown, f.BodyHash == r.BodyHash, fileName(f.Path) == fileName(r.Source), c.names(f, r), c.wasOut(r.Item)} {
		pr.rank += score(hint, hintWorth)
	}
	return pr
}

func score(holds bool, worth float64) float64 {
	if holds {
		return worth
	}
	return 0
}

func sameTitle(a, b string) bool { return match.Words(a) != "" && match.Words(a) == match.Words(b) }

// names reports whether the file carries the address of one of the record's posts.
func (c *comparison) names(f *file, r *record) bool {
	return slices.ContainsFunc(c.addresses(r), func(address string) bool { return slices.Contains(addresses(f.PublishedURLs), address) })
}

func (c *comparison) addresses(r *record) []string { return addresses(c.Tx.URLs(r.ID, ledger.InView)) }

func addresses(urls map[string]string) (reduced []string) {
	for _, account := range slices.Sorted(maps.Keys(urls)) {
		reduced = append(reduced, match.Address(urls[account]))
	}
	return reduced
}

// wasOut reports an article that must not go out again under another name.
func (c *comparison) wasOut(item ledger.Item) bool {
	return posted(c.Tx.State, item) || len(item.BacklogOn) > 0
}

// redated reports that the author dates the file after the record, as they would the
// next post that is written to a pattern. Under one title it takes more than a day.
func (pr *pair) redated() bool {
	later := pr.Date.Sub(pr.record.Date)
	return !pr.record.Date.IsZero() && (later > 48*time.Hour || later > MinRecurrence && !pr.sameTitle)
}

// The likeness that makes a file a later text of a record: the less there is to suggest a move,
// the more it takes. The same title takes titleDiscount off.
const (
	barJustGone   = sketch.Same
	barLongGone   = 0.6
	barUnlikely   = 0.8
	titleDiscount = 0.2
)

// sure reports whether the file is a later text of the record, unless another pair rivals this one.
func (pr *pair) sure() bool {
	bar := barJustGone
	switch {
	case !pr.sameTitle && (pr.Draft || pr.record.place == unlisted && pr.record.posted):
		return false // A draft may be a template, and an unlisted file another workflow's article.
	case !pr.unknown || pr.redated():
		bar = barUnlikely
	case pr.record.place != justGone:
		bar = barLongGone
	}
	return pr.likeness >= bar-score(pr.sameTitle, titleDiscount)
}

// moveByWords gives a record that has lost its file to the file that is clearly the most like it.
func (c *comparison) moveByWords() {
	var pairs []*pair
	for _, f := range c.open {
		pairs = append(pairs, c.byFile[f]...)
	}
	slices.SortStableFunc(pairs, func(a, b *pair) int { return cmp.Compare(b.rank, a.rank) })
	taken := map[*record]bool{}
	for _, pr := range pairs {
		rivals := func(other *pair) bool {
			heldCopy := other.record.place == present && len(other.record.Resembles) > 0
			return other != pr && !c.moved[other.file] && !taken[other.record] && !heldCopy && other.rank > pr.rank-clearLead
		}
		if pr.record.place != present && !c.moved[pr.file] && pr.sure() &&
			!slices.ContainsFunc(c.byFile[pr.file], rivals) && !slices.ContainsFunc(c.byRecord[pr.record], rivals) {
			c.move(pr.file, pr.record)
			taken[pr.record] = true
		}
	}
}

func (c *comparison) move(f *file, r *record) {
	if double, had := c.Tx.Item(f.id); had {
		c.Tx.Merge(double, r.ID)
		delete(c.byID, double.ID)
	}
	f.id, c.moved[f], r.place = r.ID, true, present
}

// addNew makes an item for each file that has none. One that was out before, as
// whichever article or note, is backlog still.
func (c *comparison) addNew() {
	notes := c.notes()
	files := slices.DeleteFunc(slices.Clone(c.open), func(f *file) bool { return f.id != "" })
	slices.SortFunc(files, func(a, b *file) int { return cmp.Compare(a.Path, b.Path) })
	for _, f := range files {
		inherited := notes.backlogOf(f)
		for _, r := range c.suspects[f] {
			if r.place != present && !r.posted { // For one that is, the file is held.
				inherited = append(inherited, r.BacklogOn...)
			}
		}
		for _, pr := range c.byFile[f] {
			if pr.record.place != present && pr.sure() {
				inherited = append(inherited, pr.record.BacklogOn...)
			}
		}
		backlogOn := slices.DeleteFunc(c.backlogKeepers(), func(name string) bool { return !slices.Contains(inherited, name) })
		item := ledger.Item{ID: newID(fileName(f.Path)), Kind: ledger.Article, Source: f.Path, Seen: ledger.Stamp(c.Now), BacklogOn: slices.Concat(backlogOn)}
		f.id = c.Tx.AddItem(item).ID
	}
}
