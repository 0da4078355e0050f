package plan

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/sketch"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// maxLookalikes bounds the evidence when many files are replaced at once.
const maxLookalikes = 5

// suspect adds to lookalikes the posts that something in old's place may be: old's
// own, and those that old was itself held for.
func suspect(s *ledger.State, lookalikes []string, old ledger.Item) []string {
	if posted(s, old) {
		lookalikes = addLookalikes(lookalikes, old.ID)
	}
	return addLookalikes(lookalikes, old.Resembles...)
}

func addLookalikes(lookalikes []string, ids ...string) []string {
	for _, id := range ids {
		if len(lookalikes) < maxLookalikes && !slices.Contains(lookalikes, id) {
			lookalikes = append(lookalikes, id)
		}
	}
	return lookalikes
}

// flagLookalikes notes, for each file whose identity is open, what it may be a copy of.
// That is worked out anew when the file changes, so a hold ends once it is rewritten.
func (c *comparison) flagLookalikes(files []*file) {
	twins := c.changedTwins(files)
	c.addNoteTwins(twins, files)
	forerunners := c.forerunners()
	for _, f := range c.open {
		item, _ := c.Tx.Item(f.id)
		if !c.provisional(item) && (c.moved[f] || !f.unknown) {
			continue
		}
		ids := slices.DeleteFunc(slices.Clone(item.Resembles), func(id string) bool {
			r := c.byID[id]
			return r == nil || r.place != present && !c.wasOut(r.Item) && !c.isAnnouncing(r) || f.changed && (isReopened(f, r) || c.isReopenedNote(f, r))
		})
		if f.unknown && !c.moved[f] {
			ids = c.suspectsByTraits(ids, f, forerunners(f))
		}
		if f.changed {
			for _, pr := range slices.Concat(c.byFile[f], twins[f]) {
				ids = c.suspectsByWords(ids, pr, item)
			}
		}
		c.Tx.SetResembles(f.id, slices.DeleteFunc(ids, func(id string) bool { return id == f.id }))
	}
}

// noise is about how far a small edit moves an estimate of likeness.
const noise = 0.05

// isReopened reports whether an edit to a held file has its likeness to the record judged
// afresh. Under the record's title, a hold does not end by a hair's breadth.
func isReopened(f *file, r *record) bool {
	return byWords(f, r) && (!sameTitle(f.Title, r.Title) || sketch.Likeness(f.words, r.words) < sketch.Related-noise)
}

// changedTwins pairs the open files with texts that the ledger has yet to hear of.
// Of two open files, the later is the copy.
func (c *comparison) changedTwins(files []*file) map[*file][]*pair {
	order := map[*file]int{}
	for i, f := range c.open {
		order[f] = i + 1
	}
	twins := map[*file][]*pair{}
	for _, other := range files {
		if !other.changed {
			continue
		}
		item, _ := c.Tx.Item(other.id)
		item.Source, item.Title, item.Date = other.Path, other.Title, other.Date
		for i, likeness := range c.index.Related(c.wordsOf(other)) {
			if f := c.open[i]; order[other] < order[f] || other != f && !c.provisional(item) && (c.moved[other] || !other.unknown) {
				twins[f] = append(twins[f], c.pair(f, &record{Item: item, words: other.words}, likeness))
			}
		}
	}
	return twins
}

// suspectsByTraits adds the records that a new file shares a trait with, and those
// that have just vanished and could have been rewritten into it.
func (c *comparison) suspectsByTraits(ids []string, f *file, forerunners iter.Seq[*record]) []string {
	for _, r := range c.suspects[f] {
		if r.place != present {
			ids = suspect(c.Tx.State, ids, r.Item)
		}
	}
	for r := range forerunners {
		if ids = suspect(c.Tx.State, ids, r.Item); len(ids) == maxLookalikes {
			break
		}
	}
	// What a held file was taken for is no reason to hold an unrelated one in its place.
	return slices.DeleteFunc(ids, func(id string) bool {
		r := c.byID[id]
		return r != nil && sketch.Unrelated(f.words, r.words) && !sameTitle(f.Title, r.Title)
	})
}

// vanished returns the records whose files have left the branch since the last pass.
func (c *comparison) vanished() []*record {
	return slices.DeleteFunc(slices.Clone(c.records), func(r *record) bool { return r.place != justGone })
}

// forerunners returns a function that yields the vanished records that could have been
// rewritten into a file. What does not depend on the file is worked out once.
func (c *comparison) forerunners() func(*file) iter.Seq[*record] {
	records := slices.DeleteFunc(c.vanished(), func(r *record) bool { return suspect(c.Tx.State, nil, r.Item) == nil })
	closestNotes := c.closestNotes(records)
	titles, unmarked := make([]string, len(records)), make([]bool, len(records))
	for i, r := range records {
		titles[i], unmarked[i] = match.Words(r.Title), r.Written == "" || len(c.addresses(r)) == 0
	}
	return func(f *file) iter.Seq[*record] {
		title, notes := match.Words(f.Title), closestNotes(f)
		mayBe := func(i int, r *record) bool {
			switch {
			case byWords(f, r):
				return title != "" && title == titles[i] && c.names(f, r)
			case r.Opening != "" && notes != nil && !slices.Contains(notes, r.ID):
				return false
			}
			// The file of a record from before sketches may have lost its URLs to a forced push.
			return (unmarked[i] || r.words == nil && f.words.Telling()) && c.kinship(f, r.Item) != unrelated
		}
		return func(yield func(*record) bool) {
			for i, r := range records {
				if mayBe(i, r) && !yield(r) {
					return
				}
			}
		}
	}
}

func (c *comparison) suspectsByWords(ids []string, pr *pair, item ledger.Item) []string {
	r := pr.record
	switch {
	case r.ID != item.ID && r.place == present && c.isCopy(pr):
		return addLookalikes(ids, r.ID)
	case r.place == present, r.place != justGone && pr.likeness < sketch.Same && !pr.sameTitle && !slices.Contains(item.Resembles, r.ID):
		return ids
	case len(r.BacklogOn) > 0 || c.isAnnouncing(r):
		ids = addLookalikes(ids, r.ID)
	}
	return suspect(c.Tx.State, ids, r.Item)
}

// isAnnouncing reports an article that has left the settings, and whose announcement may still go.
func (c *comparison) isAnnouncing(r *record) bool {
	return r.place == unlisted && r.Announced && slices.ContainsFunc(slices.Collect(c.Tx.JobsOf(r.ID)), ledger.Job.Waiting)
}

// isCopy reports whether posting both the file and the record's own would be one text twice.
func (c *comparison) isCopy(pr *pair) bool {
	original, known := c.Tx.Item(pr.record.ID)
	e := c.View.Site.ByPath(pr.record.Source)
	switch {
	case !known || original.Source == "" || slices.Contains(original.Resembles, pr.id) || original.Distinct && !pr.unknown:
		return false
	case e != nil && (e.Draft || e.OptOut) && !c.wasOut(original):
		return false // Should that go out later, it is the copy.
	case e != nil && (c.hasOwnPost(pr.Entry, e) && !c.names(pr.file, pr.record) || c.disjoint(pr.Entry, e)):
		return false
	case pr.sameTitle:
		return pr.likeness >= sketch.Related // It would be taken for a move, if the other had gone.
	case pr.redated():
		return pr.likeness >= sketch.Twin
	}
	return pr.likeness >= sketch.Same
}

// disjoint reports two files, such as one for each platform, of which no account gets both.
func (c *comparison) disjoint(a, b *site.Entry) bool {
	accounts := c.Tx.Accounts()
	return len(accounts) > 0 && !slices.ContainsFunc(accounts, func(to ledger.Account) bool {
		return Addressed(a, to.Name, to.Platform) && Addressed(b, to.Name, to.Platform)
	})
}

// hasOwnPost reports that the file names a post, and none that the other does. The
// look at the account checks that by its words, which it cannot do for an announcement or a record.
func (c *comparison) hasOwnPost(e, other *site.Entry) bool {
	named := func(e *site.Entry) []string {
		copies := maps.Clone(e.PublishedURLs)
		maps.DeleteFunc(copies, func(name, _ string) bool {
			account, _ := c.Tx.Account(name)
			return account.Social()
		})
		posts := addresses(copies)
		for _, hint := range e.Hints {
			posts = append(posts, hint.ID+match.Address(hint.URL))
		}
		return slices.DeleteFunc(posts, func(post string) bool { return post == "" })
	}
	own, others := named(e), named(other)
	return len(own) > 0 && !slices.ContainsFunc(own, func(post string) bool { return slices.Contains(others, post) })
}

// holdLookalike flags the waiting jobs of an item that may be another in disguise.
func (p *Plan) holdLookalike(item ledger.Item) {
	if len(item.Resembles) == 0 {
		return
	}
	var gone, present, evidence []string
	for _, id := range item.Resembles {
		if other, _ := p.Tx.Item(id); other.Kind == ledger.Article && p.View.OnBranch(other.Source) && p.View.Site.ByPath(other.Source) != nil {
			present = append(present, p.describe(other))
		} else {
			gone = append(gone, p.describe(other))
		}
	}
	code := ledger.Copy
	if len(gone) > 0 {
		code = ledger.Lookalike
		evidence = append(evidence, "it appeared in place of "+strings.Join(gone, " and ")+", and may be the same post")
	}
	if len(present) > 0 {
		evidence = append(evidence, "it resembles "+strings.Join(present, " and ")+", which is still there")
	}
	for job := range p.Tx.JobsOf(item.ID) {
		if job.Waiting() {
			job.Hold(p.Now, code, strings.Join(evidence, "; "))
			p.Tx.PutJob(job)
		}
	}
}

func (p *Plan) describe(item ledger.Item) string {
	for job := range p.Tx.JobsOf(item.ID) {
		if job.Post().Remote.URL != "" {
			return fmt.Sprintf("%s (%s)", item.Label(), job.Post().Remote.URL)
		}
	}
	return item.Label()
}
