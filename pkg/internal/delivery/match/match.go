// Package match recognises posts that are already on an account, so that they
// are adopted and not made again.
package match

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/content/sketch"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// Clues are what is known about the post that a job would make.
type Clues struct {
	// Recorded is the account's address in published_urls: proof of a post.
	Recorded string
	// Sharer is another file that has the same there. It is given where the account cannot be read.
	Sharer string
	// IDs, URLs and Slugs are what other tools wrote in the file.
	IDs, URLs, Slugs []string
	// Claims are those of IDs and URLs that can only be meant for this platform.
	Claims           []string
	Canonical, Title string
	// Slug is the one that the post would get, if the platform's posts are known by that.
	Slug string
	// Words are the article's. A post that the file names has to resemble them.
	Words *sketch.Sketch
	// Record reports that the post is a record of the page at Canonical.
	Record bool
	// Doubted reports an article that may be a copy of one whose post has been adopted.
	Doubted bool
	// An announcement has a Link, or else only a Text. One from before After is another.
	Link, Text string
	After      time.Time
	// Parent is the id of the post that a reply has to answer.
	Parent string
	// MayBeOld reports that it could have gone out under a ledger that was lost, and
	// Copies are the other links that it may then have had.
	MayBeOld bool
	Copies   []string
	// Marks are what an article's announcement says under any link. They are given after a ledger was lost.
	Marks []string
}

// Names reports whether the file names a post, so that matching needs the posts' bodies.
func (c Clues) Names() bool {
	return c.Recorded != "" || slices.ContainsFunc(slices.Concat(c.IDs, c.URLs, c.Slugs), func(s string) bool { return s != "" })
}

// A Match is the verdict on one job. With neither Post nor Lookalike, nothing on
// the account resembles it.
type Match struct {
	Post *platform.Existing
	// Named reports that the file itself names Post.
	Named bool
	// Lookalike is the evidence, when a person has to decide.
	Lookalike string
	// Missing reports that the evidence is an address in the file which the listing lacks.
	Missing bool
}

// All matches each set of clues against an account's posts. Posts in taken
// belong to other jobs, and match nothing.
func All(clues []Clues, posts []platform.Existing, taken []platform.Remote) []Match {
	x := newIndex(posts, taken)
	matches := make([]Match, len(clues))
	suitors := map[*platform.Existing]int{}
	for i, c := range clues {
		matches[i] = x.match(c)
		suitors[matches[i].Post]++
	}
	for i, m := range matches {
		if m.Post != nil && suitors[m.Post] > 1 {
			matches[i] = Match{Lookalike: fmt.Sprintf("%d files each point to %s", suitors[m.Post], describe(m.Post))}
		}
	}
	return matches
}

// match goes from the strongest evidence to the weakest.
func (x index) match(c Clues) Match {
	if c.Link != "" || c.Text != "" || c.Parent != "" {
		return x.announcement(c)
	} else if c.Record {
		return x.record(c)
	}
	named, missing := x.named(c)
	own, doubtful := verify(named, c)
	canonical := x.findAt("canonical", c.Canonical)
	similar := union(x.find("title", Words(c.Title)), x.find("slug", append(c.Slugs, c.Slug)...))
	same := c.namesakes(similar)
	switch {
	case len(own) > 0:
		return pick(own, true, "are named in the file")
	case len(doubtful) > 0:
		return Match{Lookalike: "the file names " + describe(doubtful...) + ", whose text is not like its own"}
	case slices.ContainsFunc(canonical, func(p *platform.Existing) bool {
		return Words(p.Post.Title) != Words(c.Title) && sketch.Unrelated(Sketch(p.Post), c.Words)
	}):
		return Match{Lookalike: describe(canonical...) + " has its canonical URL, but another title and text; if the file was made from that one's, correct its canonical URL"}
	case slices.ContainsFunc(canonical, isPublic):
		return pick(canonical, false, "have its canonical URL")
	case len(same) > 0:
		return pick(same, false, "have its text")
	case missing != "":
		return Match{Missing: true, Lookalike: "the file says that it is published at " + missing + ", but the account lists no such post: it may have been deleted or moved, or be someone else's"}
	}
	// A post that the file names and is plainly not was its template.
	similar = slices.DeleteFunc(slices.Clone(similar), func(p *platform.Existing) bool { return slices.Contains(named, p) })
	if ours := x.leftover(c, canonical, similar); ours != nil && !slices.ContainsFunc(similar, isPublic) {
		return Match{Post: ours}
	}
	if len(canonical) == 0 && len(similar) > 0 {
		return Match{Lookalike: "the account already has " + describe(similar...) + " with the same title or slug, and nothing else links the two"}
	}
	if twins := x.twins(c); len(canonical) == 0 && len(twins) > 0 {
		return Match{Lookalike: "the account already has " + describe(twins...) + " with much the same text, and nothing else links the two"}
	}
	return pick(canonical, false, "have its canonical URL")
}

func (x index) announcement(c Clues) Match {
	recent := func(posts []*platform.Existing) []*platform.Existing {
		return slices.DeleteFunc(posts, func(p *platform.Existing) bool {
			return !p.Published.IsZero() && p.Published.Before(c.After) || c.Parent != "" && p.Parent != c.Parent
		})
	}
	same := recent(union(x.findAt("link", append(c.Copies, c.Link)...), x.find("text", richtext.Essence(c.Text))))
	named, missing := x.named(c)
	if len(named) == 1 && slices.Contains(same, named[0]) {
		return Match{Post: named[0], Named: true}
	}
	// A reply may have its thread's link too.
	if heads := slices.DeleteFunc(slices.Clone(same), func(p *platform.Existing) bool { return p.Parent != "" }); len(heads) > 0 {
		same = heads
	}
	if len(same) == 0 && missing != "" {
		return Match{Missing: true, Lookalike: "the file says that it is announced at " + missing + ", but the account lists no such post: it may have been deleted, or be someone else's"}
	}
	if len(same) > 0 || c.Text == "" && len(c.Marks) == 0 || !c.MayBeOld {
		return pick(same, false, "say the same")
	}
	// A server may have rewritten it, or the author. An article may have had another address.
	alike := x.withMarks(c.Marks)
	if c.Text != "" {
		alike = slices.AppendSeq(alike, x.wordings().Edits(richtext.WordingOf(c.Text)))
	}
	slices.Sort(alike)
	var near []*platform.Existing
	for _, i := range slices.Compact(alike) {
		if p := x.bodied[i]; !x.isTaken(p) {
			near = append(near, p)
		}
	}
	if near = recent(near); len(near) > 0 {
		return Match{Lookalike: "the account already has " + describe(near...) + " in much the same words"}
	}
	return Match{}
}

// withMarks returns the positions in bodied of the posts that have all the marks, if there are any.
func (x index) withMarks(marks []string) (found []int) {
	if len(marks) == 0 {
		return nil
	}
	var phrases []string
	for _, mark := range marks {
		phrases = append(phrases, " "+Words(mark)+" ")
	}
	for i, text := range x.words() {
		if !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text, phrase) }) {
			found = append(found, i)
		}
	}
	return found
}

// twins returns the posts whose body is like the article's. Planning holds the copy
// of an article that has a job, unless one of the two files names a post.
func (x index) twins(c Clues) (twins []*platform.Existing) {
	for i, likeness := range x.bodies().Related(c.Words) {
		p := x.bodied[i]
		copied := isPublic(p) && (c.Names() || c.Doubted) && (likeness >= sketch.Twin || Words(p.Post.Title) == Words(c.Title))
		if copied || likeness >= sketch.Same && !x.isTaken(p) {
			twins = append(twins, p)
		}
	}
	return twins
}

// named returns the posts that the file names, or else a name that the account lacks.
func (x index) named(c Clues) (named []*platform.Existing, missing string) {
	if c.Recorded != "" && !x.taken[key{"url", Address(c.Recorded)}] {
		if named = x.findAt("url", c.Recorded); len(named) == 0 {
			missing = c.Recorded
		}
		return named, missing
	}
	named = union(x.find("id", c.IDs...), x.findAt("url", c.URLs...))
	// A slug is also a generator's own key, so it names a post only with the title.
	for _, p := range x.find("slug", c.Slugs...) {
		if slices.Contains(x.find("title", Words(c.Title)), p) {
			named = union(named, []*platform.Existing{p})
		}
	}
	for _, claim := range c.Claims {
		if len(named) == 0 && !x.taken[key{"id", claim}] && !x.taken[key{"url", Address(claim)}] {
			missing = claim
		}
	}
	return named, missing
}

// leftover returns a draft that an earlier attempt at this article made, or nil.
func (x index) leftover(c Clues, canonical, similar []*platform.Existing) *platform.Existing {
	for _, p := range x.marked {
		words := Sketch(p.Post)
		if slices.Contains(canonical, p) || slices.Contains(similar, p) && !sketch.Unrelated(words, c.Words) || sketch.Likeness(words, c.Words) >= sketch.Twin {
			return p
		}
	}
	return nil
}

func isPublic(p *platform.Existing) bool { return p.Draft == nil }

// pick chooses among equally good matches, of which a public one beats drafts.
func pick(found []*platform.Existing, named bool, how string) Match {
	if public := slices.DeleteFunc(slices.Clone(found), func(p *platform.Existing) bool { return p.Draft != nil }); len(public) > 0 {
		found = public
	}
	switch {
	case len(found) == 0:
		return Match{}
	case len(found) > 1:
		return Match{Lookalike: fmt.Sprintf("several posts %s: %s", how, describe(found...))}
	case found[0].Draft != nil && !named:
		return Match{Lookalike: "the account has " + describe(found...) + " with the same canonical URL, which this file does not name"}
	}
	return Match{Post: found[0], Named: named}
}

func describe(posts ...*platform.Existing) string {
	const most = 5
	var names []string
	for _, p := range posts[:min(most, len(posts))] {
		switch {
		case p.Draft != nil && p.Withheld:
			names = append(names, fmt.Sprintf("the trashed or private post %q", p.Post.Title))
		case p.Draft != nil:
			names = append(names, fmt.Sprintf("the draft %q", p.Post.Title))
		default:
			names = append(names, p.URL)
		}
	}
	return strings.Join(names, " and ")
}

func union(a, b []*platform.Existing) []*platform.Existing {
	for _, p := range b {
		if !slices.Contains(a, p) {
			a = append(slices.Clip(a), p)
		}
	}
	return a
}
