package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/source/queuefile"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// Queued is a line of the queue file, and its item's id if it has one.
type Queued struct {
	queuefile.Line
	Item string
}

// QueueFile plans the queue file's posts, from the file as it is at the tip.
func (p *Plan) QueueFile() (planned []Queued) {
	path := p.Config.QueueFile
	if path == "" {
		return nil
	}
	lines, err := queuefile.Parse(p.View.Text(path), p.Config.Location, p.Config.AccountNames()...)
	// An error in the file as a whole stands in for a line, with a text that tells the two sorts apart.
	switch {
	case slices.ContainsFunc(p.View.Tip.Pointers, func(link store.Pointer) bool { return link.Covers(path) }):
		lines = []queuefile.Line{{Number: 1, Text: "linked", Err: errors.New("the queue file is behind a symbolic link or in a submodule; give queue-file the path of a file of this repository")}}
	case !p.View.OnBranch(path):
		lines = []queuefile.Line{{Number: 1, Text: "missing", Err: errors.New("the queue file is not on the branch; commit it, or correct queue-file")}}
	case err != nil:
		lines = []queuefile.Line{{Number: 1, Text: "unreadable", Err: err}}
	}
	p.check(lines)

	pairs := pairLines(p.Tx.State, lines)
	whole := true
	p.lines = map[string]string{}
	for _, line := range lines {
		item, known := pairs.items[line.Number]
		if line.Posted && pairs.repeats[line.Number] {
			line.Err = errors.New("it has a new at, and still the posted_at of its last time; remove posted_at to post it again")
		}
		switch {
		case line.Err != nil:
			item, whole = p.badLine(line), false
		case known || !line.Posted || p.asksMore(line):
			item = p.line(line, item, known, pairs.lookalikes[line.Number])
		}
		p.lines[item.ID], planned = lineDigest(line), append(planned, Queued{line, item.ID})
	}
	for item := range p.Tx.Items() {
		if _, present := p.lines[item.ID]; inFile(item, path) && !present {
			// While a line cannot be read, it may be this one.
			item.Gone = item.Gone || whole || item.Unreadable != ""
			item.Unreadable = ""
			p.setAnnouncement(item, ledger.Announcement{}, ledger.Reason{Code: ledger.LineRemoved})
			p.mute(item, ledger.Reason{Code: ledger.LineRemoved})
		}
	}
	return planned
}

// check marks the lines that repeat another, or name an account that cannot be.
func (p *Plan) check(lines []queuefile.Line) {
	var known []string
	for _, profile := range p.Config.Platforms {
		if profile.Announces() {
			known = append(known, profile.Name)
		}
	}
	for _, account := range p.Tx.Accounts() {
		if account.Role == ledger.Announcements && !slices.Contains(known, account.Name) {
			known = append(known, account.Name)
		}
	}
	for _, account := range p.Config.Accounts {
		if account.Platform.Announces() && !slices.Contains(known, account.Name) {
			known = append(known, account.Name)
		}
	}
	seen := map[string]int{}
	for i, line := range lines {
		key := cmp.Or(line.ID, "\x00"+lineDigest(line))
		earlier, repeated := seen[key]
		if !repeated {
			seen[key] = line.Number
		}
		unknown := slices.IndexFunc(line.Accounts, func(name string) bool { return !slices.Contains(known, name) })
		switch {
		case line.Err != nil || line.Posted:
		case repeated:
			lines[i].Err = fmt.Errorf("it repeats line %d; remove it or, to post it again, give it an id of its own", earlier)
		case unknown >= 0:
			lines[i].Err = suggest.Unknown("social account", line.Accounts[unknown], known)
		}
	}
}

// badLine records a line that cannot be used, so that it is an error only once.
func (p *Plan) badLine(line queuefile.Line) ledger.Item {
	key := hash(line.Text, line.ID)
	item := p.keyed(ledger.Line, p.Config.QueueFile+"#!"+key, "bad-line-"+key[:8])
	if item.Unreadable == "" {
		p.find(p.Config.QueueFile, post.Problem{Line: line.Number, Severity: post.Error, Message: line.Err.Error()})
	}
	item.Unreadable, item.Gone = fmt.Sprintf("line %d: %v", line.Number, line.Err), false
	p.Tx.PutItem(item)
	return item
}

// asksMore reports a line that asks to be posted again, or taken back.
func (p *Plan) asksMore(line queuefile.Line) bool {
	return slices.ContainsFunc(p.accounts(ledger.Announcements), func(a ledger.Account) bool {
		social := line.For(a.Name, a.Platform)
		return len(social.Reshare) > 0 || social.Retract
	})
}

func (p *Plan) line(line queuefile.Line, item ledger.Item, known bool, lookalikes []string) ledger.Item {
	if !known {
		item = ledger.Item{ID: newID("line-" + cmp.Or(line.ID, lineDigest(line)[:8])), Kind: ledger.Line, Seen: ledger.Stamp(p.Now), Resembles: lookalikes}
		item = p.Tx.AddItem(item)
	}
	before := item
	item.Source, item.Gone = p.Config.QueueFile+"#"+line.ID, false
	item.Title, item.Digest, item.Date = line.Text, lineDigest(line), keep(item.Date, line.At)
	v := LineVoice(p.View.Site, p.Config.QueueFile, line, p.Config.Platforms, p.listen())
	warnings, retracts := slices.Clone(line.Warnings), false
	for _, account := range p.Tx.Accounts() {
		switch {
		case account.Role != ledger.Announcements:
		case v.social(account).Retract:
			warnings, retracts = append(warnings, p.retract(item, account, "")...), true
		case !account.Retired:
			p.relent(item, account, false)
		}
	}
	if line.Social.Retract || retracts && line.Posted {
		warnings = append(warnings, p.nothingToRetract(item)...)
	}
	var mute ledger.Reason
	switch {
	case line.Posted:
		mute.Code = ledger.LinePosted
	case TooOld(item.Date, p.Now):
		mute.Code = ledger.TooOldToAnnounce
	}
	if mute.Code != "" {
		p.setAnnouncement(item, ledger.Announcement{}, mute)
	} else {
		p.queueLine(v, item, line)
	}
	p.replies(v, item.ID, mute)
	p.reshares(v, item.ID)
	// A line that is like one which had left the file is no reason to edit that one's posts.
	p.corrections(v, item.ID, before.Gone)
	p.warnOfVoice(v, before)
	p.warnOnce(item.ID, Place{v.path, line.Number}, warnings)
	return item
}

// queueLine gives the line a job on each account that it is for. Once it has gone
// out anywhere, an account that is added later does not get it.
func (p *Plan) queueLine(v *Voice, item ledger.Item, line queuefile.Line) {
	begun, whyNot := posted(p.Tx.State, item), ledger.Reason{Code: ledger.LeftOut}
	audience := slices.DeleteFunc(p.accounts(ledger.Announcements), func(account ledger.Account) bool {
		job, queued := p.job(account.Name, item)
		return job.Exists() || job.Dismissed() || !v.reaches(account) || v.social(account).Retract || line.Accounts == nil && begun && !queued
	})
	if line.Social.Retract {
		whyNot.Code = ledger.Retracted
	}
	announcement := v.Announcement(audience, 0)
	item.Announced = true
	p.Tx.PutItem(item)
	p.Tx.EnqueueAudience(p.Now, item.ID, announcement)
	p.script(v, item, 0, audience, announcement, whyNot)
	p.holdLookalike(item)
}

func inFile(item ledger.Item, path string) bool {
	return item.Kind == ledger.Line && strings.HasPrefix(item.Source, path+"#")
}

func lineDigest(line queuefile.Line) string {
	return hash(line.Text, line.At.UTC().Format(time.RFC3339), strings.Join(line.Accounts, ","))
}

// MarkLines returns the queue file with posted_at on each line that has gone
// to all of its accounts.
func MarkLines(s *ledger.State, file []byte, location *time.Location) []byte {
	lines, _ := queuefile.Parse(file, location) // Planning has reported any error.
	pairs, times := pairLines(s, lines), map[int]time.Time{}
	for _, line := range lines {
		item, known := pairs.items[line.Number]
		if at := finished(s, item, line); known && !line.Posted && !at.IsZero() {
			times[line.Number] = at
		}
	}
	return queuefile.MarkPosted(file, times)
}

// finished returns when the last of the line's posts was made, if none is to come.
func finished(s *ledger.State, item ledger.Item, line queuefile.Line) (at time.Time) {
	for _, name := range line.Accounts {
		if _, ok := s.Job(ledger.JobID{Account: name, Item: item.ID}); !ok {
			return time.Time{}
		}
	}
	for _, part := range s.Thread(item) {
		for job := range s.JobsOf(part.ID) {
			if !job.Exists() && job.State() != ledger.Skipped {
				return time.Time{}
			}
			if job.Post().Public.After(at) {
				at = job.Post().Public
			}
		}
	}
	return at
}

// LineStamp identifies the posted_at that the item's line in the queue file at
// path is owed. It is empty if there is none.
func LineStamp(s *ledger.State, item ledger.Item, path string) string {
	if !inFile(item, path) || item.Gone {
		return ""
	}
	if at := finished(s, item, queuefile.Line{}); !at.IsZero() {
		return at.Format(time.RFC3339)
	}
	return ""
}
