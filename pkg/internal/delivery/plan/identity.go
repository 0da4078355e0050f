package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/org/omni-publish/pkg/internal/content/sketch"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A file is an article that is as at the tip.
type file struct {
	*site.Entry
	// id is that of its item, or "" until it has one.
	id string
	// unknown reports a path that the ledger did not have; changed, a text that it did not.
	unknown, changed bool
	words            *sketch.Sketch
	opening          string
}

// A record is an article as the ledger had it before this pass.
type record struct {
	ledger.Item
	words *sketch.Sketch
	place place
	// posted reports that it is, or may be, on a platform.
	posted bool
}

// A place is where a record's file is now.
type place int

const (
	present place = iota
	// justGone has left the branch since the last pass, and longGone before it.
	justGone
	longGone
	// unlisted is on the branch, and no longer among the articles.
	unlisted
)

// identify gives every current article its item. A file at a recorded path is that
// item. Any other is the item that it resembles, if that has no file any more; held,
// if it has; and otherwise new.
func (p *Plan) identify() []*file {
	files := p.vacateNotes(p.vacate(p.byPath()))
	open := p.open(files)
	if len(open) == 0 {
		return files
	}
	records := p.records()
	// A checkout that is behind may lack the renamed file, and have a copy that resembles it.
	if slices.ContainsFunc(records, func(r *record) bool { return r.place == justGone }) && !p.View.Complete() {
		return p.leaveOut(files, open)
	}
	c := p.compare(open, records)
	c.moveByWords()
	c.moveByTraits()
	c.addNew()
	c.flagLookalikes(files)
	return files
}

// leaveOut leaves some of the files to a checkout of the tip, and returns the rest.
func (p *Plan) leaveOut(files, some []*file) []*file {
	left := map[*file]bool{}
	for _, f := range some {
		p.Outdated, left[f] = append(p.Outdated, f.Path), true
	}
	return slices.DeleteFunc(files, func(f *file) bool { return left[f] })
}

// byPath returns the current articles.
func (p *Plan) byPath() (files []*file) {
	ids := map[string]string{}
	for item := range p.Tx.Items() {
		if item.Kind == ledger.Article {
			ids[item.Source] = item.ID
		}
	}
	for _, e := range p.View.Site.Entries {
		if !p.View.Current(e) {
			p.Outdated = append(p.Outdated, e.Path)
			continue
		}
		item, known := p.Tx.Item(ids[e.Path])
		files = append(files, &file{Entry: e, id: item.ID, unknown: !known, changed: item.Digest != e.Digest})
	}
	return files
}

// open returns the files whose identity is open, with the first claim to a text foremost.
func (p *Plan) open(files []*file) (open []*file) {
	for _, f := range files {
		if item, _ := p.Tx.Item(f.id); f.unknown || (f.changed || len(item.Resembles) > 0) && p.provisional(item) {
			open = append(open, f)
		}
	}
	// Of "post.md" and "post copy.md", the first is the original.
	slices.SortStableFunc(open, func(a, b *file) int {
		return cmp.Or(cmp.Compare(score(a.unknown, 1), score(b.unknown, 1)), a.Date.Compare(b.Date), len(a.Path)-len(b.Path))
	})
	return open
}

// provisional reports an item that could yet turn out to be another: nothing is
// public of it, and neither a person nor the backlog has settled what it is.
func (p *Plan) provisional(item ledger.Item) bool {
	return !posted(p.Tx.State, item) && !item.Distinct && (len(item.BacklogOn) == 0 || len(item.Resembles) > 0)
}

func (p *Plan) records() (records []*record) {
	complete := sync.OnceValue(p.View.Complete)
	for item := range p.Tx.Items() {
		if item.Kind != ledger.Article || item.Source == "" {
			continue
		}
		r := &record{Item: item, words: sketch.Parse(item.Sketch), posted: posted(p.Tx.State, item)}
		switch onBranch := p.View.OnBranch(item.Source); {
		case !onBranch && item.Gone:
			r.place = longGone
		case !onBranch:
			r.place = justGone
		case p.View.Site.ByPath(item.Source) == nil && complete():
			r.place = unlisted
		}
		if r.words == nil && r.place != longGone && r.place != justGone {
			r.words, _ = p.sketchFile(item.Source)
		}
		records = append(records, r)
	}
	return records
}

// wordsOf returns the file's sketch, or nil if it cannot be read.
func (p *Plan) wordsOf(f *file) *sketch.Sketch {
	if item, _ := p.Tx.Item(f.id); f.words == nil && item.BodyHash == f.BodyHash {
		f.words = sketch.Parse(item.Sketch)
	}
	if f.words == nil {
		if body, _, err := p.View.Site.Body(f.Entry); err == nil {
			f.words = sketch.Of(body)
		}
	}
	return f.words
}

// fileName returns the name of the file, or of its bundle.
func fileName(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if dir := path.Dir(file); dir != "." && strings.EqualFold(name, "index") {
		return path.Base(dir)
	}
	return name
}
