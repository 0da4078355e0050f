package plan

import (
	"maps"
	"regexp"
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/sketch"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

// A note is a Markdown file that was on the branch at an account's first run, and
// was no article. Wherever it turns up among them later, it is backlog.

const (
	// maxNotes bounds the sketches that every run loads. The rest are known by their blob ids.
	maxNotes = 2000
	// unfinished stands for the sketch of a note that is a draft: moving that in publishes it.
	unfinished = "draft"
)

var draftFolder = regexp.MustCompile(`(?i)(^|/)[_.]?(drafts?|wip|unpublished|templates?|archetypes)/`)

// sketchFile returns the sketch of any file in the checkout, and whether it says that it is a draft.
func (p *Plan) sketchFile(path string) (words *sketch.Sketch, draft bool) {
	text, err := p.View.Site.Read(path)
	if err != nil {
		return nil, false
	}
	body, _, err := article.Body(text)
	if err != nil {
		return nil, false
	}
	return sketch.Of(body), article.Parse(text, article.Context{}).Draft
}

// sketchNotes records the words of the notes that have none recorded.
func (p *Plan) sketchNotes() {
	known, added := p.Tx.Notes(), map[string]string{}
	for _, name := range p.backlogKeepers() {
		var lacking []string
		for path, blob := range p.Tx.Baseline(name) {
			// One that has changed since is being worked on.
			if _, done := known[path]; !done && len(known) < maxNotes && p.View.Tip.Files[path] == blob && !p.View.Outside(path) {
				lacking = append(lacking, path)
			}
		}
		for _, path := range slices.Sorted(slices.Values(lacking)) {
			if _, done := added[path]; done || len(known)+len(added) >= maxNotes {
				continue
			}
			words, draft := p.sketchFile(path)
			if added[path] = words.String(); draft {
				added[path] = unfinished
			}
		}
	}
	if len(added) > 0 {
		p.Tx.PutNotes(added)
	}
}

// notes holds, for each open file, the paths of the notes that it may have been.
type notes struct {
	*Plan
	origins map[*file][]string
}

func (c *comparison) notes() notes {
	n := notes{c.Plan, map[*file][]string{}}
	byBlob, byName, blobs := map[string][]*file{}, map[string][]*file{}, map[string]string{}
	for _, f := range c.open {
		byBlob[f.Blob], byName[fileName(f.Path)] = append(byBlob[f.Blob], f), append(byName[fileName(f.Path)], f)
	}
	for _, name := range c.backlogKeepers() {
		maps.Copy(blobs, c.Tx.Baseline(name))
	}
	for path, blob := range blobs {
		stored := c.Tx.Notes()[path]
		if stored == unfinished || draftFolder.MatchString(path) {
			continue
		}
		words, gone, heirs := sketch.Parse(stored), !c.View.OnBranch(path), slices.Clone(byBlob[blob])
		for i, likeness := range c.index.Related(words) {
			if likeness >= sketch.Twin || gone && likeness >= sketch.Same {
				heirs = append(heirs, c.open[i])
			}
		}
		for _, f := range byName[fileName(path)] {
			if gone && words.Short() && f.words.Short() {
				heirs = append(heirs, f)
			}
		}
		for _, f := range heirs {
			n.origins[f] = append(n.origins[f], path)
		}
	}
	return n
}

// backlogOf names the accounts to which the file is an old note. A draft, or a date
// after the first run, says that the author means it as new.
func (n notes) backlogOf(f *file) (names []string) {
	if f.Draft || f.Date.After(n.Now) {
		return nil
	}
	moved := false
	for _, name := range n.backlogKeepers() {
		account, _ := n.Tx.Account(name)
		listed := func(path string) bool { return n.Tx.Baseline(name)[path] != "" }
		if listed(f.Path) {
			names = append(names, name)
		} else if slices.ContainsFunc(n.origins[f], listed) && !f.Date.After(account.Since) {
			names, moved = append(names, name), true
		}
	}
	if moved && !f.Options.Backfill && !n.Config.Since.Covers(f.Date) {
		n.OldNotes = append(n.OldNotes, f.Path)
	}
	return names
}
