package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/queuefile"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// queueFile plans the queue file's posts, from the file as it is at the tip.
func (p *Plan) queueFile() {
	path := p.Config.QueueFile
	if path == "" {
		return
	}
	lines, err := queuefile.Parse(p.View.Text(path), p.Config.Location, p.Config.AccountNames()...)
	// An error in the file as a whole stands in for a line, with a text that tells the two sorts apart.
	if !p.View.OnBranch(path) {
		lines = []queuefile.Line{{Number: 1, Text: "missing", Err: errors.New("the queue file is not on the branch; commit it, or correct queue-file")}}
	} else if err != nil {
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
		case known || !line.Posted:
			item = p.line(line, item, known, pairs.lookalikes[line.Number])
		}
		p.lines[item.ID] = lineDigest(line)
	}
	for item := range p.Tx.Items() {
		if _, present := p.lines[item.ID]; inFile(item, path) && !present {
			// While a line cannot be read, it may be this one.
			item.Gone = item.Gone || whole || item.Unreadable != ""
			item.Unreadable = ""
			p.setAnnouncement(item, ledger.Announcement{}, ledger.Reason{Code: ledger.LineRemoved})
		}
	}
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

func (p *Plan) line(line queuefile.Line, item ledger.Item, known bool, lookalikes []string) ledger.Item {
	if !known {
		item = ledger.Item{ID: newID("line-" + cmp.Or(line.ID, lineDigest(line)[:8])), Kind: ledger.Line, Seen: ledger.Stamp(p.Now), Resembles: lookalikes}
		item = p.Tx.AddItem(item)
	}
	item.Source, item.Gone = p.Config.QueueFile+"#"+line.ID, false
	item.Title, item.Digest, item.Date = line.Text, lineDigest(line), keep(item.Date, line.At)
	switch {
	case line.Posted:
		p.setAnnouncement(item, ledger.Announcement{}, ledger.Reason{Code: ledger.LinePosted})
	case TooOld(item.Date, p.Now):
		p.setAnnouncement(item, ledger.Announcement{}, ledger.Reason{Code: ledger.TooOldToAnnounce})
	default:
		p.queue(item, ledger.Teaser{Text: line.Text, Verbatim: true}, p.lineAudience(line, item))
		p.holdLookalike(item)
	}
	return item
}

// lineAudience returns the accounts that a line is for. Once it has gone out
// anywhere, an account that is added later does not get it.
func (p *Plan) lineAudience(line queuefile.Line, item ledger.Item) map[string]string {
	audience, begun := map[string]string{}, posted(p.Tx.State, item)
	for _, account := range p.accounts(ledger.Announcements) {
		_, queued := p.job(account.Name, item)
		if slices.Contains(line.Accounts, account.Name) || line.Accounts == nil && (queued || !begun) {
			audience[account.Name] = ""
		}
	}
	return audience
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
	for job := range s.JobsOf(item.ID) {
		if !job.Exists() && job.State() != ledger.Skipped {
			return time.Time{}
		}
		if job.Post().Public.After(at) {
			at = job.Post().Public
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

// A pairing says, by line number, which item each line of the queue file is,
// or the ids of those that it might be.
type pairing struct {
	items      map[int]ledger.Item
	lookalikes map[int][]string
	// repeats marks a sent line that has been given a new time.
	repeats map[int]bool
}

// How much of a text, in percent, may change in the fixing of a typo, and in an
// edit that leaves it recognisable.
const (
	typoShare = 10
	editShare = 40
	// minTypo lets a short text have two letters swapped.
	minTypo = 2
)

// pairLines matches by id, then by content, then by text, then by near text. The
// items of every queue file take part, so that the file can be renamed.
func pairLines(s *ledger.State, lines []queuefile.Line) pairing {
	pairs := pairing{map[int]ledger.Item{}, map[int][]string{}, map[int]bool{}}
	var free []ledger.Item
	for item := range s.Items() {
		if item.Kind == ledger.Line && item.Title != "" {
			free = append(free, item)
		}
	}
	lines = slices.DeleteFunc(slices.Clone(lines), func(l queuefile.Line) bool { return l.Err != nil })
	pair := func(same func(queuefile.Line, ledger.Item) bool) {
		lines = slices.DeleteFunc(lines, func(line queuefile.Line) bool {
			i := slices.IndexFunc(free, func(item ledger.Item) bool {
				// A line with posted_at is not one that went without being sent.
				return compatible(line, item) && same(line, item) && retimed(s, line, item) == 0 && (!line.Posted || !item.Gone || posted(s, item))
			})
			if i >= 0 {
				pairs.items[line.Number] = free[i]
				free = slices.Delete(free, i, i+1)
			}
			return i >= 0
		})
	}
	digests := map[int]string{}
	for _, line := range lines {
		digests[line.Number] = lineDigest(line)
	}
	pair(func(l queuefile.Line, i ledger.Item) bool { return l.ID != "" && l.ID == lineID(i) })
	pair(func(l queuefile.Line, i ledger.Item) bool { return digests[l.Number] == i.Digest })
	// "Part 2" is no typo for "Part 1".
	typo := func(l queuefile.Line, i ledger.Item) bool {
		return digits(l.Text) == digits(i.Title) && near(l.Text, i.Title, typoShare)
	}
	// In a series of one text, only the time tells the lines apart.
	pair(func(l queuefile.Line, i ledger.Item) bool { return !l.At.IsZero() && l.At.Equal(i.Date) && typo(l, i) })
	pair(func(l queuefile.Line, i ledger.Item) bool { return l.Text == i.Title })
	pair(typo)
	for _, line := range lines {
		for _, item := range free {
			switch {
			case item.Gone || !compatible(line, item) || len(pairs.lookalikes[line.Number]) == maxLookalikes || !near(line.Text, item.Title, editShare):
			case retimed(s, line, item) >= MinRecurrence:
				pairs.repeats[line.Number] = true
			default:
				pairs.lookalikes[line.Number] = suspect(s, pairs.lookalikes[line.Number], item)
			}
		}
	}
	return pairs
}

func lineID(item ledger.Item) string {
	_, id, _ := strings.Cut(item.Source, "#")
	return id
}

// compatible reports that no two ids say that these are different posts.
func compatible(line queuefile.Line, item ledger.Item) bool {
	return line.ID == "" || lineID(item) == "" || line.ID == lineID(item)
}

// MinRecurrence is less than a day, and more than a corrected hour or time zone.
const MinRecurrence = 20 * time.Hour

// retimed returns by how much the line's time has been put off, if the item had gone out before
// the new time. However like the item it reads, it may then be another post, unless it has its id.
func retimed(s *ledger.State, line queuefile.Line, item ledger.Item) time.Duration {
	if line.ID != "" && line.ID == lineID(item) || !line.At.After(item.Date) {
		return 0
	}
	for job := range s.JobsOf(item.ID) {
		sent := cmp.Or(job.Post().Public, job.Claim().Began)
		if by := line.At.Sub(cmp.Or(item.Date, sent)); !sent.IsZero() && line.At.After(sent) && (by >= MinRecurrence || !line.Posted) {
			return by
		}
	}
	return 0
}

func digits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

func near(a, b string, share int) bool {
	m, n := utf8.RuneCountInString(a), utf8.RuneCountInString(b)
	allowed := max(minTypo, max(m, n)*share/100)
	return max(m-n, n-m) <= allowed && levenshtein.ComputeDistance(a, b) <= allowed
}
