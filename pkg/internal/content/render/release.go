package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/org/omni-publish/pkg/internal/platform"
)

const (
	// changesLength leaves room for a title and a link in the shortest post.
	changesLength = 180
	// mostChanges is about what the longest post can hold.
	mostChanges = 450
	// mostNotes is more than GitHub lets a release's notes be.
	mostNotes = 1 << 19
)

// What the tools that write release notes put around the changes.
var (
	changelogLink = regexp.MustCompile(`(?im)^\W*(?:(?:full|see|view|the|complete) )*(?:changelog|diff|compare)\b\W*(?:https?://\S+|[\w.-]+\]\(\S+\))\W*$`)
	thanksHeading = regexp.MustCompile(`(?i)contributors|thanks|checksums|docker images`)
	commitPrefix  = regexp.MustCompile(`^(?:\[?[\da-f]{7,40}(?:\]\(\S+\))?:? +)?(?i:(?:feat|fix|perf|docs|refactor|style|test|build|ci|chore)(?:\([^)]*\))?!?: +)?`)
	creditSuffix  = regexp.MustCompile(`(?:,? +(?:(?:by|with|and) @\S+|\(@[^)]+\)|@[\w-]+ \(#\d+\)|in (?:https?://\S+/pull/|#)\d+|\(#\d+\)|(?:closes )?\(?\[(?:#\d+|[\da-f]{7,40})\]\(\S+\)))+\.?$`)
	routine       = regexp.MustCompile(`@(?:dependabot|renovate)|\[bot\]|^(?:[\da-f]{7,40}:? +)?(?:chore|ci|build)[(:]`)
)

// ReleaseSummary says in plain text what a release changes: its notes' opening
// words if they have any, and else the changes that they list.
func ReleaseSummary(title, notes string, known platform.List) string {
	opening, changes := listedChanges(notes)
	summary := NotesSummary(title, opening, known)
	if summary != "" && !strings.HasSuffix(summary, ":") {
		return summary
	}
	return strings.TrimSpace(summary + " " + inOneLine(changes, changesLength-utf8.RuneCountInString(summary), known))
}

// ReleaseChanges is the changes that a release's notes list or, if they list none, their opening words.
func ReleaseChanges(title, notes string, known platform.List) string {
	opening, changes := listedChanges(notes)
	return cmp.Or(inOneLine(changes, mostChanges, known), NotesSummary(title, opening, known))
}

// inOneLine joins as many of the changes as fit the length, and counts the rest.
func inOneLine(changes []string, length int, known platform.List) string {
	var said []string
	for i, change := range changes {
		words := NotesSummary("", creditSuffix.ReplaceAllString(commitPrefix.ReplaceAllString(change, ""), ""), known)
		if words = strings.TrimRight(words, ".:"); words == "" {
			continue
		}
		if len(said) > 0 && utf8.RuneCountInString(strings.Join(said, "; ")+words) > length {
			said = append(said, fmt.Sprintf("and %d more", len(changes)-i))
			break
		}
		said = append(said, words)
	}
	return strings.Join(said, "; ")
}

// listedChanges returns the Markdown before the first list, and that of each
// change. Routine ones come last.
func listedChanges(notes string) (opening string, changes []string) {
	notes = changelogLink.ReplaceAllString(strings.ReplaceAll(notes[:min(len(notes), mostNotes)], "\r\n", "\n"), "")
	source := []byte(notes)
	opening = notes
	var chores []string
	thanks := false
	for block := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() == ast.KindHeading {
			thanks = thanksHeading.Match(block.Lines().Value(source))
		}
		for item := block.FirstChild(); item != nil && item.Kind() == ast.KindListItem; item = item.NextSibling() {
			words := item.FirstChild()
			for words != nil && words.Lines().Len() == 0 {
				words = words.FirstChild()
			}
			if words == nil {
				continue
			}
			opening = opening[:min(len(opening), strings.LastIndexByte(notes[:words.Lines().At(0).Start], '\n')+1)]
			switch change := strings.Join(strings.Fields(string(words.Lines().Value(source))), " "); {
			case thanks:
			case routine.MatchString(change):
				chores = append(chores, change)
			default:
				changes = append(changes, change)
			}
		}
	}
	return opening, slices.Concat(changes, chores)
}
