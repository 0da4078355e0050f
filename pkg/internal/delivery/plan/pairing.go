package plan

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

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
	// With its posted_at, a line that was sent is known through a greater correction.
	pair(func(l queuefile.Line, i ledger.Item) bool {
		return l.Posted && !i.Gone && posted(s, i) && near(l.Text, i.Title, editShare)
	})
	// If that is the time that we wrote for it, and for no other that is left, it is known through any.
	stamped := func(l queuefile.Line, i ledger.Item) bool {
		return !l.PostedAt.IsZero() && !i.Gone && l.PostedAt.Equal(finished(s, i, queuefile.Line{}))
	}
	pair(func(l queuefile.Line, i ledger.Item) bool {
		return stamped(l, i) && !slices.ContainsFunc(free, func(other ledger.Item) bool { return other.ID != i.ID && stamped(l, other) })
	})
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
