package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A file is an article that is as at the tip, and the id of its item.
type file struct {
	*site.Entry
	id string
}

// identify gives every current article its item: the one recorded at its path,
// else one whose own file has vanished, else a new one.
func (p *Plan) identify() []file {
	byPath := map[string]string{}
	var vanished []ledger.Item
	for item := range p.Tx.Items() {
		if item.Kind != ledger.Article || item.Source == "" {
			continue
		}
		byPath[item.Source] = item.ID
		if !p.View.OnBranch(item.Source) {
			vanished = append(vanished, item)
		}
	}
	var files []file
	var unknown []*site.Entry
	for _, e := range p.View.Site.Entries {
		if !p.View.Current(e) {
			p.Outdated = append(p.Outdated, e.Path)
		} else if id, ok := byPath[e.Path]; ok {
			files = append(files, file{e, id})
		} else {
			unknown = append(unknown, e)
		}
	}
	// A checkout that is behind may lack the renamed file, and have a copy that resembles it.
	if len(unknown) > 0 && slices.ContainsFunc(vanished, func(item ledger.Item) bool { return !item.Gone }) && !p.View.Complete() {
		for _, e := range unknown {
			p.Outdated = append(p.Outdated, e.Path)
		}
		return files
	}
	return append(files, p.recognise(unknown, vanished)...)
}

// A trait is one way to tell that a file is a vanished item under a new name.
type trait struct {
	ofEntry func(*site.Entry) []string
	ofItem  func(ledger.Item) []string
}

// traits go from the strongest to the weakest.
func (p *Plan) traits() []trait {
	return []trait{
		{recordedURLs, func(item ledger.Item) (urls []string) {
			for _, url := range p.Tx.URLs(item.ID) {
				urls = append(urls, match.Address(url))
			}
			return urls
		}},
		{func(e *site.Entry) []string { return []string{e.BodyHash} }, func(i ledger.Item) []string { return []string{i.BodyHash} }},
		{func(e *site.Entry) []string { return []string{e.Title} }, func(i ledger.Item) []string { return []string{i.Title} }},
	}
}

func recordedURLs(e *site.Entry) (urls []string) {
	for _, url := range e.PublishedURLs {
		urls = append(urls, match.Address(url))
	}
	return urls
}

func (p *Plan) recognise(unknown []*site.Entry, vanished []ledger.Item) (files []file) {
	lookalikes := map[*site.Entry][]string{}
	for _, t := range p.traits() {
		if len(unknown) == 0 || len(vanished) == 0 {
			break
		}
		matches, suitors := t.match(unknown, vanished)
		renamed := map[string]bool{}
		unknown = slices.DeleteFunc(unknown, func(e *site.Entry) bool {
			ids := matches[e]
			if len(ids) == 1 && suitors[ids[0]] == 1 {
				files, renamed[ids[0]] = append(files, file{e, ids[0]}), true
				return true
			}
			lookalikes[e] = append(lookalikes[e], ids...) // A weaker trait may yet settle it.
			return false
		})
		vanished = slices.DeleteFunc(vanished, func(item ledger.Item) bool { return renamed[item.ID] })
	}
	for _, e := range unknown {
		files = append(files, file{e, p.add(e, lookalikes[e], vanished).ID})
	}
	return files
}

// match returns the items that each entry resembles, and how many resemble each item.
func (t trait) match(entries []*site.Entry, items []ledger.Item) (map[*site.Entry][]string, map[string]int) {
	index := map[string][]string{}
	for _, item := range items {
		for _, value := range t.ofItem(item) {
			index[value] = append(index[value], item.ID)
		}
	}
	delete(index, "")
	matches, suitors := map[*site.Entry][]string{}, map[string]int{}
	for _, e := range entries {
		var ids []string
		for _, value := range t.ofEntry(e) {
			ids = append(ids, index[value]...)
		}
		slices.Sort(ids)
		matches[e] = slices.Compact(ids)
		for _, id := range matches[e] {
			suitors[id]++
		}
	}
	return matches, suitors
}

// maxLookalikes bounds the evidence when many files are replaced at once.
const maxLookalikes = 5

// suspect adds to lookalikes the posts that something in old's place may be: old's
// own, and those that old was itself held for.
func suspect(s *ledger.State, lookalikes []string, old ledger.Item) []string {
	ids := old.Resembles
	if posted(s, old) {
		ids = append([]string{old.ID}, ids...)
	}
	for _, id := range ids {
		if len(lookalikes) < maxLookalikes && !slices.Contains(lookalikes, id) {
			lookalikes = append(lookalikes, id)
		}
	}
	return lookalikes
}

// add makes the item of a new file. It is a lookalike if it resembles a vanished
// post, or if one has just vanished that a rewrite would have left no trace of.
func (p *Plan) add(e *site.Entry, resembles []string, vanished []ledger.Item) ledger.Item {
	item := ledger.Item{ID: newID(fileName(e.Path)), Kind: ledger.Article, Source: e.Path, Seen: ledger.Stamp(p.Now)}
	var inherited []string
	for _, old := range vanished {
		similar := slices.Contains(resembles, old.ID)
		if similar {
			inherited = append(inherited, old.BacklogOn...)
		}
		if similar || !old.Gone && !p.traceable(old) {
			item.Resembles = suspect(p.Tx.State, item.Resembles, old)
		}
	}
	for _, name := range p.backlogKeepers() {
		if slices.Contains(inherited, name) || p.Tx.InBaseline(name, e.Path) && !e.Draft && !e.Date.After(p.Now) {
			item.BacklogOn = append(item.BacklogOn, name)
		}
	}
	return p.Tx.AddItem(item)
}

// traceable reports whether the item's file carried its URLs.
func (p *Plan) traceable(item ledger.Item) bool {
	return item.Written != "" && len(p.Tx.URLs(item.ID)) > 0
}

// fileName returns the name of the file, or of its bundle.
func fileName(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if dir := path.Dir(file); dir != "." && strings.EqualFold(name, "index") {
		return path.Base(dir)
	}
	return name
}
