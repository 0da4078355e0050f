package plan

import (
	"maps"
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/sketch"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// vacate takes a path from its record where another article has plainly been put there, as when
// files are renumbered. The file has neither the record's title nor its words. Beyond that, the
// record had been deleted, or its words are in another file, or the file has another record's.
// A file that is merely rewritten stays what it was.
func (p *Plan) vacate(files []*file) []*file {
	former := map[*file]*sketch.Sketch{}
	var strangers []*file
	for _, f := range files {
		if item, _ := p.Tx.Item(f.id); f.changed && !f.unknown && !sameTitle(f.Title, item.Title) {
			if words := sketch.Parse(item.Sketch); sketch.Unrelated(p.wordsOf(f), words) {
				strangers, former[f] = append(strangers, f), words
			}
		}
	}
	if len(strangers) == 0 {
		return files
	}
	if !p.View.Complete() {
		return p.leaveOut(files, strangers)
	}
	// arrived are the texts that are at a new path, and recorded all that the ledger knows.
	arrived, recorded := p.shelved(), []*sketch.Sketch(nil)
	for _, f := range files {
		if item, _ := p.Tx.Item(f.id); f.unknown || former[f] != nil || len(item.Resembles) > 0 {
			arrived = append(arrived, p.wordsOf(f))
		}
	}
	for _, r := range p.records() {
		recorded = append(recorded, r.words)
	}
	hasArrived, isRecorded := hasVersion(arrived), hasVersion(recorded)
	for _, f := range strangers {
		if item, _ := p.Tx.Item(f.id); item.Gone || hasArrived(former[f]) || isRecorded(f.words) {
			p.dispossess(f, item)
		}
	}
	return files
}

// dispossess leaves the item without a file, and the file without an item.
func (p *Plan) dispossess(f *file, item ledger.Item) {
	item.Source += " (replaced)"
	p.Tx.PutItem(item)
	f.id, f.unknown = "", true
}

// shelved returns the texts of the Markdown files that have never been articles, as in an archive.
func (p *Plan) shelved() (texts []*sketch.Sketch) {
	recorded := map[string]bool{}
	for item := range p.Tx.Items() {
		recorded[item.Source] = true
	}
	for _, path := range slices.Sorted(maps.Keys(p.View.Tip.Files)) {
		if listing.IsMarkdown(path) && !recorded[path] && p.View.Site.ByPath(path) == nil && !p.View.Outside(path) && len(texts) < maxNotes {
			words, _ := p.sketchFile(path)
			texts = append(texts, words)
		}
	}
	return texts
}

// hasVersion returns a function that reports whether a text, in some version, is among these.
func hasVersion(texts []*sketch.Sketch) func(*sketch.Sketch) bool {
	index := sketch.NewIndex(texts)
	return func(of *sketch.Sketch) bool {
		for _, likeness := range index.Related(of) {
			if likeness >= sketch.Same {
				return true
			}
		}
		return false
	}
}
