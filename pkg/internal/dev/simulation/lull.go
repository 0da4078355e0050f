package simulation

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// These happen in a lull, when no request is under way. No program could read a post
// and write it in one step, or keep its promises while its record vanishes beneath it.

func (s *stage) awaitLull() {
	s.clock.Advance(latest(git) + time.Minute)
	s.origin.now()
	s.watchAll()
}

// editByHand adds a paragraph to one of our articles on its platform, and at times to the file too.
func (s *stage) editByHand() {
	s.awaitLull()
	posts := slices.DeleteFunc(slices.Clone(s.sightings), func(p *sighting) bool { return p.announcement || p.byHand || p.work.lost || p.deleted || !s.inView(p) })
	if len(posts) == 0 {
		return
	}
	p, fix := pick(s, posts...), fmt.Sprintf("Fixed by hand, number %d.", s.next())
	s.world.Platform(sandbox.Service(p.account)).Edit(p.ID, func(post *sandbox.Post) { post.Body += "\n\n" + fix })
	p.fix = fix
	s.say("author", "adds %q at %s", fix, p.URL)
	if w := p.work; w.shelved == nil && s.chance(3) {
		w.fixes += "\n" + fix + "\n"
		s.edit(w)
	}
	s.clock.Advance(time.Minute)
}

// loseLedger deletes the ledger's ref. What was owed is forgiven, but nothing may go twice.
func (s *stage) loseLedger() {
	s.run(s.publishJob(), machine{fate: fair})
	s.awaitLull()
	s.say("author", "PUSHES WITH --mirror")
	s.origin.lose()
	for _, w := range s.works {
		w.lost = true
		w.released = w.released || w.backlog && (w.draft || w.spoiled || w.shelved != nil) // It will be new when it comes out.
		for _, a := range s.accounts {
			w.waived[a.Name] = true
		}
	}
	for _, p := range s.sightings {
		p.fix, p.named = "", true // Only the ledger knew which text was ours.
		if away := p.work.shelved; away != nil && accountOn(sandbox.Service(p.account)).SendOnly() && !bytes.Contains(away, []byte(p.account)) {
			p.traceless = true
		}
	}
	// Nor does anything remember which comments have been obeyed, or what has gone out today.
	s.jobs = slices.DeleteFunc(s.jobs, func(j job) bool { return j.event.Comment.ID != 0 })
	s.clock.Advance(pick(s, day, day, 100*day))
	s.run(s.publishJob(), machine{fate: fair})
	if !strings.Contains(s.watchdog(), "git push --mirror") {
		s.breach(Silent, "the ledger was lost")
	}
}

// beyondRecall reports that nothing but the lost ledger tied the post to its work as that now is.
func (s *stage) beyondRecall(p *sighting) bool {
	w := p.work.root()
	first := s.sighting(p.account, w)
	gone := p.deleted || (p.announcement || p.account == string(standardSite)) && !s.inView(p) || p.work != w && first != nil && first.Published.After(p.Published)
	hidden := p.account == string(sandbox.Hashnode) && !s.inView(p) // It is found by its slug alone.
	return w.lost && (gone || p.traceless || w.disguised && hidden || w.disguised && (p.announcement || w.short() || p.byHand || len(w.rewrites) > 0))
}
