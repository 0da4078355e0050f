package simulation

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// A move is one thing that can happen in a history.
type move func(*stage)

// acts are what people and schedules do, each with the run that it starts.
// Every history has the first, as it has the first of the changes.
var acts = []move{
	(*stage).pushAndPublish,
	(*stage).pushAndPublish,
	(*stage).pushAndPublish,
	func(s *stage) { s.start(s.publishJob()) },
	(*stage).publishToOne,
	(*stage).rerun,
	(*stage).rerun,
	(*stage).meddle,
	(*stage).meddle,
	func(s *stage) { s.start(job{title: "queue", command: (*app.App).Queue, checkout: s.origin.tip()}) },
	func(s *stage) { s.start(job{title: "finish", command: (*app.App).Finish, checkout: s.origin.tip()}) },
	func(s *stage) { s.start(pick(s, s.releaseJob, s.textJob)()) },
	(*stage).upset,
}

// changes are the author's commits.
var changes = []move{
	onArticle((*stage).edit, nil),
	(*stage).writeNew,
	(*stage).writeNew,
	(*stage).writeDraft,
	(*stage).writeDated,
	onArticle((*stage).revert, nil),
	onArticle((*stage).revert, nil),
	(*stage).writePosted,
	(*stage).tendQueue,
	onArticle((*stage).toggleDraft, nil),
	onArticle((*stage).toggleDraft, nil),
	onArticle((*stage).spoil, nil),
	onArticle((*stage).rename, func(w *work) bool { return w.rooted }),
	onArticle((*stage).rename, func(w *work) bool { return w.rooted }),
	onArticle((*stage).retitle, func(w *work) bool { return w.rooted }),
	onArticle((*stage).copy, func(w *work) bool { return w.byHand }),
	onArticle((*stage).remove, func(w *work) bool { return w.kin }),
	onArticle((*stage).rewrite, func(w *work) bool { return w.short() || w.backlog || w.disguised }),
	onArticle((*stage).migrate, isFixed),
	onArticle((*stage).amend, isFixed),
	onArticle((*stage).supplant, isFixed),
	onArticle((*stage).swap, isFixed),
	onArticle((*stage).stray, func(w *work) bool {
		return w.short() || w.byHand || w.disguised || len(w.rewrites) > 0 || w.everRetracted()
	}),
}

// isFixed reports a work that could not be known by its words after a move.
func isFixed(w *work) bool { return w.short() || w.rooted }

// onArticle changes any article that is not exempt, or restores it if it is off the branch.
func onArticle(change func(*stage, *work), exempt func(*work) bool) move {
	return func(s *stage) {
		switch w := pick(s, s.worksOf(ledger.Article)...); {
		case w.shelved != nil:
			s.restore(w)
		case w == s.note:
			s.note, w.wasNote = nil, true
			s.migrate(w)
		case exempt == nil || !exempt(w):
			change(s, w)
		}
	}
}

func (s *stage) worksOf(kind ledger.Kind) []*work {
	return slices.DeleteFunc(slices.Clone(s.works), func(w *work) bool { return w.kind != kind })
}

func (s *stage) writeNew() { s.write() }

func (s *stage) tendQueue() {
	if lines := s.worksOf(ledger.Line); len(lines) > 0 && s.chance(2) {
		s.fixTypo(pick(s, lines...))
	} else {
		s.addLine()
	}
}

func (s *stage) pushAndPublish() {
	for range pick(s, 1, 1, 2) {
		pick(s, s.habits...)(s)
	}
	s.start(s.publishJob())
}

func (s *stage) publishToOne() {
	j := s.publishJob()
	j.only = pick(s, s.accounts...).Name
	j.title += " only to " + j.only
	s.start(j)
}

// rerun runs an earlier job again, on its old commit.
func (s *stage) rerun() {
	if len(s.jobs) > 0 {
		again := pick(s, s.jobs...)
		again.title += ", again"
		s.start(again)
	}
}

// upset does something to an account behind the program's back.
func (s *stage) upset() {
	switch a, n := pick(s, s.accounts...), s.dice.IntN(4); {
	case n == 0:
		s.deletePost()
	case n == 1:
		s.replaceSecret(a)
	case n == 2 && a.host().service == sandbox.Bluesky:
		s.say(a.Name, "ends its sessions")
		s.world.Bluesky.ExpireAccess("")
		s.world.Bluesky.ExpireRefresh("")
	default:
		s.say(a.Name, "lets the secret expire")
		s.world.Platform(a.service).Expire("")
	}
}
