package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// Articles plans every article's posts and announcements.
func (p *Plan) Articles() {
	p.sendable, p.copies = map[ledger.JobID]*site.Entry{}, map[string]bool{}
	p.noticeLoss()
	files := p.identify()
	fresh := map[string]bool{}
	for _, f := range files {
		fresh[f.id] = p.observe(f)
	}
	p.upgrade(files)
	p.firstRuns()
	p.sketchNotes()
	p.distant = p.distantJobs()

	outlets, audience := p.accounts(ledger.Articles), p.accounts(ledger.Announcements)
	for _, f := range files {
		if p.View.Outside(f.Path) {
			continue
		}
		p.retractArticle(f.Entry, f.id)
		p.keepInStep(f.Entry, f.id, audience)
		item, _ := p.Tx.Item(f.id)
		wanted := false
		for _, account := range outlets {
			wanted = p.post(f.Entry, item, account) && account.TakesCopies() || wanted
		}
		p.announce(f.Entry, item, audience, wanted)
		p.awaitPage(f.Entry, item, audience)
		p.holdLookalike(item)
		if fresh[f.id] && !p.ignores(f.Entry) {
			p.findInFile(f.Entry, item)
		}
	}
	p.withdrawMissing()
}

// Announcements is Articles for a run that has no business with the articles' copies.
func (p *Plan) Announcements() {
	p.Accounts = slices.DeleteFunc(p.Accounts, func(name string) bool {
		account, _ := p.Tx.Account(name)
		return !account.Social()
	})
	// With other settings than publish has, the articles would have other addresses.
	if site := p.Tx.Meta().Site; site == "" || site == p.settings() {
		p.Articles()
	} else {
		p.firstRuns()
	}
}

// NoteSettings records the settings with which the articles were found, for Announcements.
func (p *Plan) NoteSettings() { p.Tx.EditMeta(func(m *ledger.Meta) { m.Site = p.settings() }) }

func (p *Plan) settings() string {
	c := p.Config
	var sources []string // As ledgers have them, which is without what only bodies depend on.
	for _, s := range c.Site.Sources {
		sources = append(sources, fmt.Sprintf("{%v %v %v %v %v %v}", s.Articles, s.Generator, s.SiteURL, s.Permalink, s.Keys, s.Accounts))
		if s.Note {
			sources = append(sources, "note")
		}
	}
	return hash(fmt.Sprint(c.Site.Articles, c.Site.Generator, c.Site.SiteURL, c.Site.Permalink, sources, c.Location, c.Since))
}

// observe updates the item from its file, and reports whether the file has changed.
func (p *Plan) observe(f *file) bool {
	item, _ := p.Tx.Item(f.id)
	changed, before := item.Digest != f.Digest, item
	if len(item.Resembles) > 0 {
		p.copies[f.Path] = true
	}
	item.Source, item.Digest, item.Gone, item.Displaced, item.Unreadable = f.Path, f.Digest, false, false, ""
	if problem, ok := first(p.problems(f.Entry), post.Problem.Rejects); ok && !p.ignores(f.Entry) {
		item.Unreadable = problem.Message
	}
	if f.Title != "" || item.Unreadable == "" {
		if item.Sketch == "" || item.BodyHash != f.BodyHash {
			item.Sketch = p.wordsOf(f).String()
		}
		item.Title, item.BodyHash = f.Title, f.BodyHash
		if !f.Draft && (changed || f.Note == (item.Opening == "")) {
			item.Opening = p.openingOf(f)
		}
	}
	switch {
	case f.Draft:
		if !item.Date.IsZero() && !f.Options.Social("", "").Retract {
			p.noteLeftover(item, ledger.Reason{Code: ledger.IsDraft, Detail: f.DraftReason})
		}
		item.Date = time.Time{}
	case !f.Date.IsZero():
		item.Date = keep(item.Date, f.Date)
	case !isOut(item, p.Now):
		item.Date = ledger.Stamp(p.Now)
	}
	if before.Digest != "" && !isOut(before, p.Now) && isOut(item, p.Now) {
		item.Revealed = ledger.Stamp(p.Now)
	}
	item.Named = p.namedBy(f.Entry, item)
	p.Tx.PutItem(p.asCheckedOut(item))
	return changed
}

// namedBy returns what item.Named is to be. What write-back adds to the file is no change to it.
func (p *Plan) namedBy(e *site.Entry, item ledger.Item) (named map[string]string) {
	for name, mark := range e.PublishedURLs {
		account, _ := p.Tx.Account(name)
		job, _ := p.job(name, item)
		if profile, known := p.Config.Platforms.Named(account.Platform); known && profile.SendOnly() && (!job.Exists() || item.Named[name] == mark) {
			if named == nil {
				named = map[string]string{}
			}
			named[name] = mark
		}
	}
	return named
}

// keep returns old if it says what date does, so that the record is not rewritten.
func keep(old, date time.Time) time.Time {
	if old.Format(time.RFC3339Nano) == date.Format(time.RFC3339Nano) {
		return old
	}
	return date
}

// problems returns what is wrong with the file, whichever account it is for.
func (p *Plan) problems(e *site.Entry) []post.Problem {
	return append(p.NameProblems(e), e.Problems...)
}

// ignores reports a file that goes nowhere, so that its errors do not matter.
func (p *Plan) ignores(e *site.Entry) bool { return e.Draft && !p.Config.UploadDrafts || e.OptOut }

func isError(p post.Problem) bool { return p.Severity == post.Error }
func waits(p post.Problem) bool   { return isError(p) && p.Waits }

func first(problems []post.Problem, is func(post.Problem) bool) (post.Problem, bool) {
	if i := slices.IndexFunc(problems, is); i >= 0 {
		return problems[i], true
	}
	return post.Problem{}, false
}

// findInFile reports a changed file's problems. In the backlog, which is going
// nowhere, an error is only a warning.
func (p *Plan) findInFile(e *site.Entry, item ledger.Item) {
	live := slices.ContainsFunc(p.backlogKeepers(), func(name string) bool {
		job, _ := p.job(name, item)
		return job.Exists() || p.isNew(e, item, name)
	})
	for _, problem := range p.problems(e) {
		if waits(problem) || !live && !problem.Rejects() {
			continue
		}
		if !live {
			problem.Severity = post.Warning
		}
		p.find(e.Path, problem)
	}
	p.find(e.Path, e.Options.Faults...)
	// An announcement that is out has no job left to reject, and its fault would stop a correction unseen.
	for _, account := range p.accounts(ledger.Announcements) {
		job, _ := p.job(account.Name, item)
		if fault := e.Options.Social(account.Name, account.Platform).Fault; fault != nil && job.Live() && !job.Retracted() {
			p.find(e.Path, *fault)
		}
	}
}

// maxAge is how old an article may be when it is first seen, and when it is announced.
const maxAge = 60 * 24 * time.Hour

// Withheld says why an article goes nowhere for now, if it does not.
func Withheld(e *site.Entry, now time.Time) (ledger.Reason, bool) {
	switch {
	case e.OptOut:
		return ledger.Reason{Code: ledger.OptedOut}, true
	case e.Draft:
		return ledger.Reason{Code: ledger.IsDraft, Detail: e.DraftReason}, true
	case e.Date.After(now):
		return ledger.Reason{Code: ledger.Future, Detail: e.Date.Format(time.RFC3339)}, true
	}
	return ledger.Reason{}, false
}

// Addressed reports whether the article's source, its author and its own options let it go
// to the account.
func Addressed(e *site.Entry, account, platform string) bool {
	profile, known := e.Platforms.Named(platform)
	if e.Note && known && profile.TakesArticles() || e.ByOthers(account) {
		return false
	}
	if known && profile.Companion != nil {
		return accompanies(e, account, profile)
	}
	return (e.Accounts == nil || slices.Contains(e.Accounts, account)) && !e.Options.Override(account, platform).Off
}

// TooOld reports whether the time has passed for announcing something of that date.
func TooOld(date, now time.Time) bool { return !date.IsZero() && now.Sub(date) > maxAge }

// isOut reports whether readers could see the item by now.
func isOut(item ledger.Item, now time.Time) bool { return !item.Date.IsZero() && !item.Date.After(now) }
