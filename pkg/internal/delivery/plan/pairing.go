package plan

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/queuefile"
)

// A pairing says, by line number, which item each line of the queue file is,
// or the ids of those that it might be.
type pairing struct {
	items      map[int]ledger.Item
	lookalikes map[int][]string
	// repeats marks a sent line that has been given a new time.
	repeats map[int]bool
}

// A likeness is one way in which a line can be an item: both have a key, it is the
// same, and their texts differ by no more than share, unless that is 0.
type likeness struct {
	line  func(queuefile.Line) (key string, ok bool)
	item  func(ledger.Item) (key string, ok bool)
	share int
}

// pairLines matches by id, then by content, then by text, then by near text. The
// items of every queue file take part, so that the file can be renamed.
func pairLines(s *ledger.State, lines []queuefile.Line) pairing {
	type (
		line = queuefile.Line
		item = ledger.Item
	)
	m := matcher{pairing: pairing{map[int]item{}, map[int][]string{}, map[int]bool{}}, state: s}
	for i := range s.Items() {
		if i.Kind == ledger.Line && i.Title != "" {
			m.recorded = append(m.recorded, i)
		}
	}
	m.taken, m.lines = make([]bool, len(m.recorded)), slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.Err != nil })

	m.pair(likeness{
		line: func(l line) (string, bool) { return l.ID, l.ID != "" },
		item: func(i item) (string, bool) { return lineID(i), true },
	})
	m.pair(likeness{
		line: func(l line) (string, bool) { return lineDigest(l), true },
		item: func(i item) (string, bool) { return i.Digest, true },
	})
	// In a series of one text, only the time tells the lines apart.
	m.pair(likeness{
		line:  func(l line) (string, bool) { return instant(l.At) + digits(l.Text), !l.At.IsZero() },
		item:  func(i item) (string, bool) { return instant(i.Date) + digits(i.Title), true },
		share: typoShare,
	})
	m.pair(likeness{
		line: func(l line) (string, bool) { return l.Text, true },
		item: func(i item) (string, bool) { return i.Title, true },
	})
	// "Part 2" is no typo for "Part 1".
	m.pair(likeness{
		line:  func(l line) (string, bool) { return digits(l.Text), true },
		item:  func(i item) (string, bool) { return digits(i.Title), true },
		share: typoShare,
	})
	// With its posted_at, a line that was sent is known through a greater correction.
	m.pair(likeness{
		line:  func(l line) (string, bool) { return "", l.Posted },
		item:  func(i item) (string, bool) { return "", !i.Gone && posted(s, i) },
		share: editShare,
	})
	// If that is the time that we wrote for it, and for no other that is left, it is known through any.
	stamps := map[string]int{}
	for n, i := range m.recorded {
		if !m.taken[n] && !i.Gone {
			stamps[instant(finished(s, i, line{}))]++
		}
	}
	m.pair(likeness{
		line: func(l line) (string, bool) {
			return instant(l.PostedAt), !l.PostedAt.IsZero() && stamps[instant(l.PostedAt)] == 1
		},
		item: func(i item) (string, bool) { return instant(finished(s, i, line{})), !i.Gone },
	})
	m.findLookalikes()
	return m.pairing
}

func instant(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// A matcher makes a pairing, in time that grows as the lines and items do.
type matcher struct {
	pairing
	state *ledger.State
	// lines are those that have no item yet.
	lines    []queuefile.Line
	recorded []ledger.Item
	taken    []bool
}

// pair gives each line the first free item that it is like.
func (m *matcher) pair(how likeness) {
	alike := m.search(how, func(line queuefile.Line, item ledger.Item) bool {
		// A line with posted_at is not one that went without being sent.
		return retimed(m.state, line, item) == 0 && (!line.Posted || !item.Gone || posted(m.state, item))
	})
	m.lines = slices.DeleteFunc(m.lines, func(line queuefile.Line) bool {
		for i := range alike(line) {
			m.items[line.Number], m.taken[i] = m.recorded[i], true
			return true
		}
		return false
	})
}

// findLookalikes notes, for each line that is left, the posts that it may repeat.
func (m *matcher) findLookalikes() {
	alike := m.search(likeness{
		line:  func(queuefile.Line) (string, bool) { return "", true },
		item:  func(i ledger.Item) (string, bool) { return "", !i.Gone && suspect(m.state, nil, i) != nil },
		share: editShare,
	}, func(queuefile.Line, ledger.Item) bool { return true })
	for _, line := range m.lines {
		for i := range alike(line) {
			if item := m.recorded[i]; retimed(m.state, line, item) >= MinRecurrence {
				m.repeats[line.Number] = true
			} else {
				m.lookalikes[line.Number] = suspect(m.state, m.lookalikes[line.Number], item)
			}
		}
	}
}

// search returns a function that yields, in order, the positions of the free items
// that a line is like, and that it fits.
func (m *matcher) search(how likeness, fits func(queuefile.Line, ledger.Item) bool) func(queuefile.Line) iter.Seq[int] {
	// A line that has an id can be only the item with that id, or one without.
	type group struct {
		key    string
		idless bool
	}
	members, indexes := map[group][]int{}, map[group]textIndex{}
	for i, item := range m.recorded {
		if m.taken[i] || len(m.lines) == 0 {
			continue
		}
		if key, ok := how.item(item); ok {
			members[group{key, false}] = append(members[group{key, false}], i)
			if lineID(item) == "" {
				members[group{key, true}] = append(members[group{key, true}], i)
			}
		}
	}
	taken := func(i int) bool { return m.taken[i] }
	return func(line queuefile.Line) iter.Seq[int] {
		return func(yield func(int) bool) {
			key, ok := how.line(line)
			if !ok {
				return
			}
			g := group{key, line.ID != "" && how.share > 0}
			eligible := func(i int) bool { return !taken(i) && compatible(line, m.recorded[i]) && fits(line, m.recorded[i]) }
			candidates := members[g]
			if how.share > 0 && len(candidates) > shortlist {
				if indexes[g] == nil {
					indexes[g] = textIndex{}
					for _, i := range candidates {
						indexes[g].add(i, m.recorded[i].Title)
					}
				}
				candidates = indexes[g].closest(line.Text, taken, func(i int) bool {
					// A longer text that contains the line shares most with it, and must not crowd out its match.
					_, possible := leeway(line.Text, m.recorded[i].Title, how.share)
					return possible && eligible(i)
				})
			}
			for _, i := range candidates {
				if eligible(i) && (how.share == 0 || near(line.Text, m.recorded[i].Title, how.share)) && !yield(i) {
					return
				}
			}
		}
	}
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
