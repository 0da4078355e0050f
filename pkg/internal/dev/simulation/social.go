package simulation

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// These are the author's own announcements: threads, pictures, corrections and retractions.

// A telling is how a work is announced. Each of its wordings has a number, such as word7.
type telling struct {
	// wordings are in the order in which the author pushed them. With none, the template speaks.
	wordings []int
	// replies follow the announcement. Each is a work, whose head is this one.
	replies []*work
	head    *work
	// attached reports that the announcement has a picture.
	attached bool
	// retract reports that the branch asks for it to be taken back, and relented is when it last ceased to.
	retract  bool
	relented time.Time
	// vanished reports that its file has at some time been off the branch.
	vanished bool
}

var wordPattern = regexp.MustCompile(`word(\d+)`)

const snapshotPath = "pictures/snapshot.png"

var snapshot = sync.OnceValue(func() []byte {
	var b bytes.Buffer
	must(0, png.Encode(&b, image.NewGray(image.Rect(0, 0, 4, 3))))
	return b.Bytes()
})

// socialChanges are the commits of an author who words their own announcements.
var socialChanges = []move{
	onArticle((*stage).reword, func(w *work) bool { return len(w.wordings) == 0 }),
	onArticle((*stage).toggleRetract, func(w *work) bool { return w.stray != "" }),
	onArticle((*stage).toggleRetract, func(w *work) bool { return w.stray != "" }),
}

// tell gives a new work an announcement of its own, with that many replies.
func (s *stage) tell(w *work, replies int, attached bool) {
	w.wordings, w.attached = []int{s.next()}, attached
	for range replies {
		reply := s.newWork(ledger.Reply)
		reply.head, reply.waived, reply.retried = w, w.waived, w.retried
		w.replies = append(w.replies, reply)
	}
}

// root returns the work whose thread this one is part of, which may be itself.
func (w *work) root() *work {
	if w.head != nil {
		return w.head
	}
	return w
}

// before returns the part that a reply answers.
func (w *work) before() *work {
	thread := append([]*work{w.head}, w.head.replies...)
	return thread[slices.Index(thread, w)-1]
}

func (w *work) wording() int { return w.wordings[len(w.wordings)-1] }

// parts returns the announcement and its replies as a list that YAML, TOML and JSON all read.
func (w *work) parts(opening string) string {
	parts := []string{strconv.Quote(opening)}
	for _, reply := range w.replies {
		parts = append(parts, strconv.Quote(fmt.Sprintf("And %s, in word%d", reply.name, w.wording())))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// options returns the article's omni_publish, if it needs one. is stands between a key and its value.
func (w *work) options(is string) string {
	var options []string
	if len(w.wordings) > 0 {
		options = append(options, "announce"+is+w.parts(fmt.Sprintf("{title}, in word%d", w.wording())))
	}
	if w.attached {
		options = append(options, fmt.Sprintf(`images%s[{path%[1]s"../%s", alt%[1]s"A snapshot"}]`, is, snapshotPath))
	}
	if w.retract {
		options = append(options, "retract"+is+"true")
	}
	if options == nil {
		return ""
	}
	return "omni_publish" + is + "{" + strings.Join(options, ", ") + "}\n"
}

func (s *stage) reword(w *work) {
	w.wordings = append(w.wordings, s.next())
	s.save(fmt.Sprint("rewords to word", w.wording()), w, w.path)
}

func (s *stage) toggleRetract(w *work) {
	if w.retract = !w.retract; w.retract {
		s.save("retracts", w, w.path)
	} else {
		w.relented = s.clock.Now()
		s.save("no longer retracts", w, w.path)
	}
}

func (w *work) everRetracted() bool { return w.retract || !w.relented.IsZero() }

// workOf returns the work that an item stands for; nil if none.
func (s *stage) workOf(item ledger.Item) *work {
	part := 0
	for ; item.Kind == ledger.Reply; part++ {
		item, _ = s.origin.ledger.State().Item(item.Parent)
	}
	w := s.workIn(item.Title)
	switch {
	case part == 0:
		return w
	case w == nil || part > len(w.replies):
		return nil
	}
	return w.replies[part-1]
}

// judgePart checks that an announcement has its picture, and that a reply has its place.
func (s *stage) judgePart(p *sighting) {
	w := p.work
	if accountOn(sandbox.Service(p.account)).Announcements.TextOnly {
		if w.head != nil || slices.ContainsFunc(w.replies, func(reply *work) bool { return !strings.Contains(p.Body, reply.name+",") }) {
			s.breach(Misplaced, "%s is not the whole thread: %q", p.URL, p.Body)
		}
		return
	}
	if w.attached != (len(p.Pictures) == 1) {
		s.breach(Misplaced, "%s has %d pictures", p.URL, len(p.Pictures))
	}
	parent := ""
	if w.head != nil {
		parent = "the part before it"
		if before := s.sighting(p.account, w.before()); before != nil {
			parent = before.ID
		}
	}
	if p.Parent != parent {
		s.breach(Misplaced, "%s answers %q, and should answer %q", p.URL, p.Parent, parent)
	}
}

// judgeCorrection checks that an announcement changes only to a later wording of the author's.
func (s *stage) judgeCorrection(p *sighting, now sandbox.Post) {
	w := p.work.root()
	was, is := slices.Index(w.wordings, numberIn(wordPattern, p.Body)), slices.Index(w.wordings, numberIn(wordPattern, now.Body))
	reworded := len(w.wordings) > 1 && was >= 0 && is >= was
	if s.hasHeir(p.account, w) {
		return
	}
	if p.byHand || s.workIn(now.Body) != p.work || len(now.Pictures) != len(p.Pictures) || !reworded && (w.kind != ledger.Line || !w.disguised) {
		s.breach(Overwritten, "%s said %q, and now says %q", p.URL, p.Body, now.Body)
	}
}

// judgeRemovals checks that the author has asked for each post that has left public view.
func (s *stage) judgeRemovals(service sandbox.Service) {
	removals := s.world.Platform(service).Removals()
	for _, r := range removals[s.removals[service]:] {
		s.say(string(service), "NO LONGER SHOWS %s", r.URL)
		w := s.workIn(r.Body).root()
		// A run that has read the request may still be at work. If the file goes before another has read it, the request stands.
		asked := w.retract || w.everRetracted() && (r.At.Sub(w.relented) < timeBudget+latest(service)+time.Minute || w.vanished || w.disguised)
		p := s.sighting(string(service), s.workIn(r.Body))
		if p != nil && service == standardSite {
			p.fix = "" // A record cannot be hidden, so it goes with all that it had.
		}
		if !asked && !s.hasHeir(string(service), w) || p != nil && p.byHand && p.announcement && !p.named {
			s.breach(Unasked, "%s, which is %s", r.URL, w.name)
		}
	}
	s.removals[service] = len(removals)
}

// inView reports whether readers can see the post now.
func (s *stage) inView(p *sighting) bool {
	return slices.ContainsFunc(s.world.Posts(sandbox.Service(p.account)), func(now sandbox.Post) bool { return now.ID == p.ID && now.Public })
}

// lackOfRetraction says what is left on the account of a work that is retracted, or returns "".
func (s *stage) lackOfRetraction(a account, w *work) string {
	switch p := s.sighting(a.Name, w); {
	case p == nil || p.byHand || p.named && p.announcement:
	case w.root().disguised && !slices.ContainsFunc(s.accounts, func(a account) bool { return a.TakesCopies() }):
		// If it is in doubt which article this is, there is no job to hold, and the run only warns.
	case s.inView(p):
		return "it is not taken back"
	case !s.origin.protected && !w.root().spoiled && bytes.Contains(s.origin.tip().files[w.root().path].Data, []byte(p.URL+"\"")):
		return "its URL is still in the file"
	}
	return ""
}

// lackOfTelling says what the account is missing of a work's own announcement, or returns "".
func (s *stage) lackOfTelling(a account, w *work) string {
	p, root := s.sighting(a.Name, w), w.root()
	if first := s.sighting(a.Name, root); first == nil || first.byHand || first.named || root.everRetracted() {
		return ""
	}
	switch {
	case p == nil:
		return "the thread is not finished"
	case a.Announcements.Edits && root.kind == ledger.Article && len(root.wordings) > 0 && !p.named && numberIn(wordPattern, p.Body) != root.wording():
		return fmt.Sprintf("it is not corrected to word%d", root.wording())
	}
	return ""
}
