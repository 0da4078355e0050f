package simulation

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// An Offence is a way to break a promise.
type Offence string

// The offences.
const (
	Duplicate   Offence = "posted twice"
	Resent      Offence = "sent again unasked"
	Unheld      Offence = "in doubt, but not held"
	Mailed      Offence = "mailed by surprise"
	Surprise    Offence = "posted by surprise"
	Misplaced   Offence = "not where or as it was meant"
	Unasked     Offence = "removed unasked"
	Unrecorded  Offence = "the ledger is not the truth"
	OverLimit   Offence = "over the daily limit"
	Overwritten Offence = "newer text overwritten"
	Silent      Offence = "missing from the watchdog"
	Stuck       Offence = "never done"
	Skipped     Offence = "due, but skipped"
	Needless    Offence = "held for no reason"
	Panic       Offence = "a panic"
)

// A Breach is one offence, with its evidence.
type Breach struct {
	Offence  Offence
	Evidence string
}

// A Verdict is the breaches in a history, the earliest first.
type Verdict []Breach

func (s *stage) breach(offence Offence, format string, args ...any) {
	b := Breach{offence, fmt.Sprintf(format, args...)}
	s.verdict = append(s.verdict, b)
	s.say("JUDGE", "%s: %s", b.Offence, b.Evidence)
}

// A sighting is a post that has been public, as last seen.
type sighting struct {
	sandbox.Post
	account string
	work    *work
	// progress is how far into the work's takes the post is known to have come.
	progress int
	// byHand reports that the author made it, and named that it is handed over, by triage, by the file or as a record.
	byHand, named bool
	// announcement reports that it is on an account that takes no articles.
	announcement bool
	// fix is the paragraph that the author last added on the platform, if any.
	fix     string
	deleted bool
	// traceless reports that it cannot be looked for, and that no file or ledger tells that there was such a work.
	traceless bool
}

func (s *stage) sighting(account string, w *work) *sighting {
	return standin.Find(s.sightings, func(p *sighting) bool { return p.account == account && p.work == w })
}

func (s *stage) watchAll() {
	for _, a := range s.accounts {
		if a.Companion == nil {
			s.watch(a.service)
		}
	}
}

// watch judges what a platform holds now against what it has held.
func (s *stage) watch(service sandbox.Service) {
	if !s.has(service) {
		return
	} else if service == sandbox.Bluesky {
		s.watch(standardSite)
	}
	a := accountOn(service)
	var posts []sandbox.Post
	for _, r := range s.world.Platform(service).Removals()[s.removals[service]:] {
		if r.Public = true; !slices.ContainsFunc(s.sightings, func(p *sighting) bool { return p.account == string(service) && p.ID == r.ID }) {
			posts = append(posts, r.Post) // It has come and gone since the last look.
		}
	}
	for _, post := range append(posts, s.world.Posts(service)...) {
		if post = addressed(post); a.MailField != "" && post.Public {
			s.judgeMail(a, post)
		}
		i := slices.IndexFunc(s.sightings, func(p *sighting) bool { return p.account == string(service) && p.ID == post.ID })
		switch {
		case !post.Public, slices.ContainsFunc(s.superseded, func(p *sighting) bool { return p.account == string(service) && p.ID == post.ID }):
		case i < 0:
			s.judgeNew(&sighting{Post: post, account: string(service), work: s.workIn(post.Body), announcement: a.Announces()})
		case post.Body != s.sightings[i].Body:
			s.judgeEdit(s.sightings[i], post)
		}
	}
	s.judgeRemovals(service)
}

func (s *stage) judgeNew(p *sighting) {
	s.say(p.account, "NOW HAS %s: %q", p.URL, p.Body)
	if first := s.sighting(p.account, p.work); first != nil && (s.beyondRecall(first) || s.askedAgain(p) || s.overruled(first)) {
		s.superseded = append(s.superseded, first)
		s.sightings = slices.DeleteFunc(s.sightings, func(o *sighting) bool { return o == first })
	} else if first != nil {
		s.breach(Duplicate, "%s is at %s and at %s", p.work.name, first.URL, p.URL)
	}
	if p.announcement {
		s.judgePart(p)
	}
	if p.account == string(standardSite) {
		s.judgeDocument(p)
	} else if p.account == string(sandbox.Bluesky) {
		s.judgeCard(p)
	}
	if !p.work.root().released {
		s.breach(Surprise, "%s has never been offered, and is at %s", p.work.name, p.URL)
	}
	if date := p.work.root().date; p.Published.Add(maxSkew).Before(date) {
		s.breach(Surprise, "%s is dated %v, and is at %s already", p.work.name, date, p.URL)
	}
	p.advance(p.Body)
	s.sightings = append(s.sightings, p)

	today := p.Published.Truncate(day)
	count := len(standin.Filter(s.sightings, func(o *sighting) bool { return o.account == p.account && o.countsOn(today) }))
	if s.dailyLimit > 0 && p.account != string(standardSite) && count > s.dailyLimit {
		s.breach(OverLimit, "%s has %d new posts on %s", p.account, count, today.Format(time.DateOnly))
	}
}

const timeBudget = 10 * time.Minute

// countsOn reports whether the post has to be charged to that day. A post takes
// its place when it is claimed, so one that appears just after midnight may be
// of the day before, by up to a run's length and a request's lateness.
func (p *sighting) countsOn(midnight time.Time) bool {
	since := p.Published.Sub(midnight)
	automatic := !p.byHand && (p.work.kind == ledger.Article || p.work.kind == ledger.Release)
	return automatic && since > timeBudget+latest(sandbox.Service(p.account))+maxSkew && since < day-maxSkew
}

func (s *stage) judgeEdit(p *sighting, now sandbox.Post) {
	s.say(p.account, "NOW SHOWS at %s: %q", now.URL, now.Body)
	switch {
	case p.announcement:
		s.judgeCorrection(p, now)
	case p.byHand && !p.named:
		s.breach(Overwritten, "%s was the author's own, and now says %q", p.URL, now.Body)
	case p.fix != "" && !strings.Contains(now.Body, p.fix) && !p.work.retried[p.account]:
		s.breach(Overwritten, "%s has lost the author's %q", p.URL, p.fix)
	case s.workIn(now.Body) != p.work || !p.advance(now.Body):
		s.breach(Overwritten, "%s said %q, and now says %q", p.URL, p.Body, now.Body)
	}
	p.Post = now
}

// advance reports whether the author pushed this text no earlier than the post's last.
func (p *sighting) advance(text string) bool {
	i := slices.Index(p.work.takes[p.progress:], numberIn(takePattern, text))
	p.progress += max(i, 0)
	return i >= 0
}

// judgeWriteBack checks that a commit by the program changes only its own keys.
func (s *stage) judgeWriteBack(before, after *commit) {
	for _, path := range slices.Sorted(maps.Keys(after.files)) {
		old, now := before.files[path], after.files[path]
		if old == nil || !bytes.Equal(old.Data, now.Data) && !bytes.Equal(ourKeys.ReplaceAll(old.Data, nil), ourKeys.ReplaceAll(now.Data, nil)) {
			s.breach(Overwritten, "commit %d changes the author's text in %s", after.number, path)
		}
	}
}

// judgeHolds checks that no article is held as a copy of one whose words it plainly
// lacks, or of a post that is not there; no update for an edit that nobody made; and
// no post for a request that never left.
func (s *stage) judgeHolds(state *ledger.State) {
	for item, job := range state.Jobs() {
		w, held := s.workOf(item), job.Turn().Held
		if held.Code == ledger.Unverifiable && !s.mayHaveLeft(job, w) {
			s.breach(Needless, "%s was never sent: %s", job.ID, held.Detail)
		}
		if held.Code == "" || w == nil || w.kind != ledger.Article || w.lost {
			continue
		}
		p := s.sighting(job.ID.Account, w)
		if held.Code == ledger.EditedThere && p != nil && p.fix == "" && !p.byHand {
			s.breach(Needless, "%s: %s", job.ID, held.Detail)
		}
		if (held.Code == ledger.Lookalike || held.Code == ledger.Copy) && !w.short() && !w.disguised && !w.byHand && !s.hasExcuse(state, item, job) {
			s.breach(Needless, "%s is plainly new: %s", job.ID, held.Detail)
		}
	}
}

// hasExcuse reports whether a new article of some length could be taken for something else.
func (s *stage) hasExcuse(state *ledger.State, item ledger.Item, job ledger.Job) bool {
	w := s.workOf(item)
	if len(item.Resembles) == 0 {
		// The account may have a copy that the ledger has let go of, or the file the URL of a post that it never knew.
		// An address that the author has put in a file before the first run passes for the sign of a lost ledger.
		return slices.ContainsFunc(s.works, func(o *work) bool { return o.lost || o.byHand && !state.Meta().Loss.At.IsZero() }) ||
			slices.ContainsFunc(s.world.Posts(sandbox.Service(job.ID.Account)), func(p sandbox.Post) bool { return s.workIn(p.Body) == w })
	}
	return slices.ContainsFunc(item.Resembles, func(id string) bool {
		other, _ := state.Item(id)
		o := s.workIn(other.Title)
		return o == nil || o == w || o.short()
	})
}

// judgeLedger checks, when all is quiet, that the ledger has every post and no other.
func (s *stage) judgeLedger(state *ledger.State) {
	recorded := map[*sighting]bool{}
	for item, job := range state.Jobs() {
		if !job.Exists() {
			continue
		}
		p := s.sighting(job.ID.Account, s.workOf(item))
		if s.misled(job.ID.Account, s.workOf(item)) && (p == nil || job.Adopted()) {
			recorded[p] = true
			continue
		}
		if slices.ContainsFunc(s.superseded, func(old *sighting) bool { return old.URL == job.Post().Remote.URL && old.work == s.workOf(item) }) {
			continue // After another loss, either of two posts may be found.
		}
		// Threads and Slack can confirm a post without saying which it is.
		if r := job.Post().Remote; p == nil || r.ID+r.URL != "" && r.ID != p.ID && r.URL != p.URL {
			s.breach(Unrecorded, "%s is recorded at %q, which is not a post of %q", job.ID, job.Post().Remote.URL, item.Title)
		}
		recorded[p] = true
	}
	for _, p := range s.sightings {
		if !recorded[p] && !p.byHand && !p.work.waived[p.account] {
			s.breach(Unrecorded, "no job has %s, which is %s", p.URL, p.work.name)
		}
	}
}

// owed lists what is still to be done, by the stand-ins' truth and by the ledger.
func (s *stage) owed(state *ledger.State) (debts []string) {
	known := map[*work]bool{}
	for item, job := range state.Jobs() {
		known[s.workOf(item)] = true
		if job.Waiting() || job.State() == ledger.Unknown || job.Held() {
			debts = append(debts, fmt.Sprintf("%s is %s", job.ID, job.State()))
		}
	}
	for _, w := range s.works {
		// A run that dies before its first push takes its release or text with it.
		if lost := (w.kind == ledger.Release || w.kind == ledger.Text) && !known[w]; lost || !w.offered() && (!w.root().retract || w.root().shelved != nil) {
			continue
		}
		for _, a := range s.accounts {
			if lack := s.lack(a, w); lack != "" && !w.waived[a.Name] {
				debts = append(debts, fmt.Sprintf("%s on %s: %s", w.name, a.Name, lack))
			}
		}
	}
	return debts
}

// lack says what the account is missing of the work, or returns "".
func (s *stage) lack(a account, w *work) string {
	p := s.sighting(a.Name, w)
	switch {
	case w.head != nil && a.Announces() && a.Announcements.TextOnly, p == nil && s.misled(a.Name, w):
		return ""
	case w.root().retract:
		return s.lackOfRetraction(a, w)
	case a.Announces() && p == nil && w.head == nil && !w.everRetracted() && s.announceable(w):
		return "it is not announced"
	case a.Announces():
		return s.lackOfTelling(a, w)
	case w.kind != ledger.Article:
		return ""
	case p == nil:
		return "it is not posted"
	case !s.inView(p):
		return "it is not restored"
	case !p.byHand && numberIn(takePattern, p.Body) != w.take():
		return fmt.Sprintf("the post does not have take%d", w.take())
	case !s.origin.protected && !bytes.Contains(s.origin.tip().files[w.path].Data, []byte(p.URL)):
		return "its URL is not written back"
	}
	return ""
}

// announceable reports that the work does not wait for an article account.
func (s *stage) announceable(w *work) bool {
	outlets := standin.Filter(s.accounts, func(a account) bool { return a.TakesCopies() })
	return w.kind != ledger.Article || !w.byHand && (len(outlets) == 0 ||
		slices.ContainsFunc(outlets, func(a account) bool { return s.sighting(a.Name, w) != nil && !w.waived[a.Name] }))
}

// watchdog returns the text of the open issues.
func (s *stage) watchdog() string {
	var text strings.Builder
	for _, issue := range s.world.GitHub.Issues() {
		if !issue.Closed {
			text.WriteString(issue.Body)
		}
	}
	return text.String()
}
