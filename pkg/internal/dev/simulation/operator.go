package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/command/triage"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakethreads"
)

// maxCalmDays is enough for the longest history's works at one a day.
const maxCalmDays = 30

// recover stops the faults, and runs daily until nothing is owed. The operator
// acts on what the watchdog has shown for two runs in a row, and on nothing
// else. It returns the commands that were needed.
func (s *stage) recover() (needed []string) {
	s.say("operator", "THE FAULTS STOP")
	s.world.Threads.Set(func(w *fakethreads.Switches) { w.NotFoundFor = 0 })
	s.clock.Advance(time.Hour)
	var debts []string
	var before []ledger.JobID
	for range maxCalmDays {
		s.publishCalmly()
		state, issue := s.origin.state(), s.watchdog()
		s.judgeHolds(state)
		s.judgeDoubts(state)
		var commands []string
		var stuck []ledger.JobID
		for item, job := range state.Jobs() {
			if !job.Held() && job.State() != ledger.Rejected {
				continue
			}
			if !shows(issue, job) {
				s.breach(Silent, "%s is %s: %s%s", job.ID, job.State(), job.Turn().Held.Detail, job.Standing().Reason.Detail)
			}
			if w := s.workOf(item); job.Held() || w != nil && (w.offered() || job.Retracted()) && !w.waived[job.ID.Account] {
				if stuck = append(stuck, job.ID); w != nil && w.stray != "" && job.Held() && !job.InDoubt() && !job.Exists() {
					s.push("deletes "+w.stray, func(files map[string][]byte) { delete(files, w.stray) })
					w.stray = ""
				} else if slices.Contains(before, job.ID) {
					commands = append(commands, s.answer(item, job))
				}
			}
		}
		if debts, before = s.owed(state), stuck; len(debts) == 0 || len(s.verdict) > 0 {
			s.judgeLedger(state)
			return needed
		}
		s.say("operator", "waits, because %s", strings.Join(debts, "; "))
		for _, a := range s.accounts {
			if strings.Contains(issue, "resume "+a.Name+"\n") {
				s.replaceSecret(a)
				needed = append(needed, "a new secret for "+a.Name)
			}
		}
		if needed = append(needed, commands...); len(commands) > 0 {
			s.run(s.triageJob(commands...), machine{fate: fair})
		}
		s.clock.Advance(day)
	}
	s.breach(Stuck, "%s", strings.Join(debts, "; "))
	return needed
}

// answer is what a truthful person says about a job, having looked at the account.
func (s *stage) answer(item ledger.Item, job ledger.Job) string {
	s.watchAll()
	w := s.workOf(item)
	if command := s.missingAddress(item, job); command != "" {
		return command + "\n" + triage.Prefix + " retry " + job.ID.String()
	}
	if w.root().backlog {
		return "skip " + job.ID.String()
	}
	if p := s.sighting(job.ID.Account, w); p != nil && !job.Exists() {
		p.named = true
		return s.confirm(item, job, p)
	} else if a := accountOn(sandbox.Service(job.ID.Account)); p != nil && job.State() == ledger.Rejected && (s.beyondReach(a, p) || job.Retracted() && s.leftBehind(item)) {
		if w.waived[a.Name] = true; job.Retracted() {
			s.deleteByHand(p)
		}
		return "skip " + job.ID.String()
	}
	// To retry a file in doubt is to say that it is a new article, on every account.
	for _, a := range s.accounts {
		if p := s.sighting(a.Name, w); p != nil && !p.byHand && len(item.Resembles) > 0 {
			if own, known := s.origin.ledger.State().Job(ledger.JobID{Account: a.Name, Item: item.ID}); known {
				job = own
			}
			return s.confirm(item, job, p)
		}
	}
	if len(item.Resembles) > 0 && s.leftBehind(item) {
		return "skip " + job.ID.String()
	}
	w.retried[job.ID.Account] = true
	if job.InDoubt() && !accountOn(sandbox.Service(job.ID.Account)).SendOnly() && s.clock.Now().Sub(job.Claim().Settles) > 2*maxSkew {
		return fmt.Sprintf("retry %s --force", job.ID)
	}
	return fmt.Sprintf("retry %s", job.ID)
}

// leftBehind reports an item whose file is not its work's, as when its folder has been copied.
func (s *stage) leftBehind(item ledger.Item) bool {
	origin := s.origin.ledger.State().Origin(item)
	return origin.Kind == ledger.Article && origin.Source != s.workOf(origin).path
}

// confirm says where the job's post is, and first where those are that it may be, if the platform has withheld that.
func (s *stage) confirm(item ledger.Item, job ledger.Job, p *sighting) (commands string) {
	state := s.origin.ledger.State()
	for _, id := range item.Resembles {
		older, _ := state.Item(id)
		known, _ := state.Job(ledger.JobID{Account: p.account, Item: id})
		if own := s.sighting(p.account, s.workOf(older)); own != nil && (known.Exists() || known.InDoubt()) && known.Post().Remote.URL == "" {
			own.named = true
			commands += fmt.Sprintf("published %s %s\n%s ", known.ID, own.URL, triage.Prefix)
		}
	}
	return commands + fmt.Sprintf("published %s %s", job.ID, p.URL)
}

// missingAddress gives the address of a post that the job needs, if the platform has withheld it.
func (s *stage) missingAddress(item ledger.Item, job ledger.Job) string {
	state := s.origin.ledger.State()
	for _, part := range state.Thread(state.Origin(item)) {
		known, _ := state.Job(ledger.JobID{Account: job.ID.Account, Item: part.ID})
		if p := s.sighting(job.ID.Account, s.workOf(part)); job.State() == ledger.Rejected && p != nil && known.Exists() && known.Post().Remote == (ledger.Remote{}) {
			return fmt.Sprintf("published %s %s", known.ID, p.URL)
		}
	}
	return ""
}

// meddle gives a command about any job that is not done, whatever is under way.
func (s *stage) meddle() {
	state := s.origin.state()
	var open []ledger.Job
	for item, job := range state.Jobs() {
		if w := s.workOf(item); len(item.Resembles) == 0 && w != nil && (!w.lost || !job.Held()) && (job.State() != ledger.Published || job.Waiting()) {
			open = append(open, job)
		}
	}
	if len(open) == 0 {
		return
	}
	job := pick(s, open...)
	item, _ := state.Item(job.ID.Item)
	command := "retry " + job.ID.String()
	// Some retries are believed, so the operator looks first.
	believed := accountOn(sandbox.Service(job.ID.Account)).SendOnly() || job.Turn().Held.Code == ledger.Lookalike
	switch n := s.dice.IntN(4); {
	case n == 0:
		s.workOf(item).waived[job.ID.Account] = true
		command = "skip " + job.ID.String()
	case n < 3, believed:
		command = s.answer(item, job)
	default:
		s.workOf(item).retried[job.ID.Account] = true
	}
	s.start(s.triageJob(command))
}

// overruled reports that the operator, without looking, has retried a job whose post the author had made
// by hand, and that a run held it before the command was heard. That passes for an answer to the hold.
func (s *stage) overruled(p *sighting) bool {
	if !p.byHand || !p.work.retried[p.account] {
		return false
	}
	for item, job := range s.origin.state().Jobs() {
		if job.ID.Account == p.account && s.workOf(item) == p.work && job.Cleared() {
			return slices.ContainsFunc(job.History(), func(e ledger.Event) bool { return strings.HasPrefix(e.What, "held") })
		}
	}
	return false
}

func (s *stage) triageJob(commands ...string) job {
	j := job{title: "triage: " + strings.Join(commands, "; "), command: (*app.App).Triage, checkout: s.origin.tip()}
	j.event.Issue.Number = 1
	comment := &j.event.Comment
	comment.ID, comment.User.Login = int64(s.next()), sandbox.DefaultUser
	comment.Body = triage.Prefix + " " + strings.Join(commands, "\n"+triage.Prefix+" ")
	for _, command := range commands {
		if id, retries := strings.CutPrefix(command, "retry "); retries {
			job := ledger.ParseJobID(id)
			item, _ := s.origin.state().Item(job.Item)
			j.orders = append(j.orders, &order{target: target{job.Account, s.workOf(item)}})
		}
	}
	s.orders = append(s.orders, j.orders...)
	return j
}

func (s *stage) replaceSecret(a account) {
	s.say("operator", "replaces the secret of %s", a.Name)
	s.inputs[a.host().SecretInput()], s.replaced[a.service] = s.world.Platform(a.service).Replace(""), s.clock.Now()
}

// deletePost deletes a post that the ledger has recorded, and that must not come back.
func (s *stage) deletePost() {
	for item, job := range s.origin.state().Jobs() {
		if p := s.sighting(job.ID.Account, s.workOf(item)); p != nil && job.Exists() && s.chance(3) {
			s.deleteByHand(p)
			return
		}
	}
}

func (s *stage) deleteByHand(p *sighting) {
	s.say("operator", "deletes %s", p.URL)
	s.world.Platform(sandbox.Service(p.account)).Delete(p.ID)
	p.work.waived[p.account], p.deleted = true, true
}
