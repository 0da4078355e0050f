package imprint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

// Matches reports whether the live post still is one of those imprinted.
func Matches(live post.Post, imprints ...Imprint) bool {
	return slices.ContainsFunc(imprints, func(i Imprint) bool { return len(losses(i, live, nil)) == 0 })
}

// Losses describes the edits that the live post has had since it was any of ours, and
// that replacing it with next would undo. An edit that next has too is no loss.
func Losses(ours []Imprint, live, next post.Post) (fewest []string) {
	for i, imprint := range ours {
		if lost := losses(imprint, live, &next); i == 0 || len(lost) < len(fewest) {
			fewest = lost
		}
	}
	return fewest
}

func losses(imprint Imprint, live post.Post, next *post.Post) (lost []string) {
	was, file := parse(imprint), post.Post{}
	if next != nil {
		file = *next
	}
	for _, f := range fields {
		old, known := was[f.key]
		now := f.of(live)
		// A platform may make up a description from the body, or not show it.
		derived := f.key == "description" && (now == "" || file.Description == "" && was[bodyKey] != parse(Shown(live))[bodyKey])
		if known && old != hash(now) && !derived && (next == nil || hash(now) != hash(f.of(file))) {
			lost = append(lost, fmt.Sprintf("its %s: %s", f.name, contrast(now, f.of(file))))
		}
	}
	var base []string
	for part := range slices.Chunk([]byte(was[bodyKey]), hashSize) {
		base = append(base, string(part))
	}
	theirs, ours := paragraphs(text(live)), paragraphs(text(file))
	if slices.Equal(base, hashes(theirs)) {
		return lost
	} else if next == nil {
		return append(lost, "its text")
	}
	return append(lost, lostParagraphs(base, theirs, ours)...)
}

func hashes(paragraphs []string) []string {
	all := make([]string, len(paragraphs))
	for i, paragraph := range paragraphs {
		all[i] = hash(paragraph)
	}
	return all
}

// growth counts, by hash, how many more of each paragraph there are than in base.
func growth(base, paragraphs []string) map[string]int {
	counts := map[string]int{}
	for _, h := range hashes(paragraphs) {
		counts[h]++
	}
	for _, h := range base {
		counts[h]--
	}
	return counts
}

// maxContrasts bounds the search for each edited paragraph's counterpart.
const maxContrasts = 20

func lostParagraphs(base, theirs, ours []string) (lost []string) {
	there, here := growth(base, theirs), growth(base, ours)
	unmatched := slices.DeleteFunc(slices.Clone(ours), func(p string) bool { h := hash(p); return here[h] <= there[h] })
	for _, paragraph := range theirs {
		if h := hash(paragraph); there[h] > max(0, here[h]) && len(lost) < maxContrasts {
			there[h]--
			counterpart := ""
			if i := closest(paragraph, unmatched); i >= 0 {
				counterpart = unmatched[i]
				unmatched = slices.Delete(unmatched, i, i+1)
			}
			lost = append(lost, contrast(paragraph, counterpart))
		}
	}
	for _, paragraph := range unmatched {
		if there[hash(paragraph)] < 0 {
			lost = append(lost, contrast("", paragraph))
		}
	}
	if len(lost) == 0 && !slices.Equal(theirs, ours) && slices.Equal(slices.Sorted(slices.Values(base)), slices.Sorted(slices.Values(hashes(theirs)))) {
		lost = []string{"the order of its paragraphs"}
	}
	return lost
}

// closest returns the candidate that begins and ends most like the paragraph, or -1 if none does.
func closest(paragraph string, candidates []string) int {
	best, most := -1, 0
	for i, candidate := range candidates {
		if head, tail := common(strings.Fields(paragraph), strings.Fields(candidate)); head+tail > most {
			best, most = i, head+tail
		}
	}
	return best
}

// common counts the words with which both begin, and those with which they end after that.
func common(a, b []string) (head, tail int) {
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// contrast quotes the two texts where they differ.
func contrast(there, here string) string {
	const context, most = 3, 16 // words
	a, b := strings.Fields(there), strings.Fields(here)
	head, tail := common(a, b)
	quote := func(words []string) string {
		if len(words) == 0 {
			return "nothing"
		}
		from := max(0, head-context)
		to := min(len(words), len(words)-tail+context, from+most)
		text := strings.Join(words[from:to], " ")
		if from > 0 {
			text = "…" + text
		}
		if to < len(words) {
			text += "…"
		}
		return "“" + text + "”"
	}
	return quote(a) + " there, and " + quote(b) + " in the file"
}
