package judge

import (
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// A Kind is a way in which a page can be wrong.
type Kind string

// The kinds of fault.
const (
	Refused Kind = "refused"
	Lost    Kind = "lost"
	Added   Kind = "added"
	Raw     Kind = "raw syntax"
	Code    Kind = "code changed"
	Link    Kind = "link lost"
	Mention Kind = "mention"
)

// A Fault is a difference between a page and its source.
type Fault struct {
	Kind Kind
	Text string
	// From and To are the lines of the source between which it is.
	From, To int
}

func (f Fault) String() string { return fmt.Sprintf("%d: %s: %.300q", f.From, f.Kind, f.Text) }

// Compare returns the faults of a page. A page without any is clean.
func Compare(s Source, p Page) []Fault {
	if p.Refusal != "" {
		return []Fault{{Kind: Refused, Text: p.Refusal}}
	}
	page := read(p.HTML)
	d, invented := newDraft(s, page)
	var fewest []Fault
	for i, reader := range readers {
		if faults := differences(s, d.read(reader, s.Title), page); i == 0 || len(faults) < len(fewest) {
			fewest = faults
		}
		if len(fewest) == 0 {
			break
		}
	}
	for _, tex := range invented {
		fewest = append(fewest, s.fault(Code, tex))
	}
	for _, name := range page.mentioned {
		if s.Generator != "devto" {
			fewest = append(fewest, s.fault(Mention, name))
		}
	}
	return fewest
}

// fault places a fault where the source first has its text.
func (s Source) fault(kind Kind, text string) Fault {
	line := max(s.FirstLine, 1) + strings.Count(s.Body[:max(strings.Index(s.Body, strings.TrimSpace(text)), 0)], "\n")
	return Fault{kind, text, line, line}
}

func differences(s Source, meant, page *reading) []Fault {
	faults := compareTokens(meant.tokens, page.tokens)
	// What the source's own reading shows, its author wrote as text.
	prose, written := page.prose.String(), strings.Join(strings.Fields(meant.prose.String()), " ")
	for _, at := range leftOver.FindAllStringIndex(prose, -1) {
		if mark := strings.Join(strings.Fields(prose[at[0]:at[1]]), " "); !strings.Contains(written, mark) {
			line, _, _ := strings.Cut(prose[at[0]:min(at[1]+20, len(prose))], "\n")
			faults = append(faults, s.fault(Raw, line))
		}
	}
	linked := count(page.links, plainAddress)
	for _, link := range meant.links {
		if (strings.HasPrefix(link, "http://") || strings.HasPrefix(link, "https://")) && !strings.Contains(plainAddress(link), gap) && linked[plainAddress(link)] == 0 {
			faults = append(faults, s.fault(Link, link))
		}
	}
	return faults
}

var origin = regexp.MustCompile(`^https?://[^/]*`)

func plainAddress(link string) string {
	link = origin.ReplaceAllStringFunc(strings.TrimSuffix(strings.TrimSpace(link), "/"), strings.ToLower)
	if decoded, err := url.PathUnescape(link); err == nil {
		return decoded
	}
	return link
}

func count[T any](items []T, key func(T) string) map[string]int {
	counts := map[string]int{}
	for _, item := range items {
		counts[key(item)]++
	}
	return counts
}

func (t token) key() string { return string(t.kind) + t.text }

// reach returns how far to each side the n tokens at j may really have been added,
// since some of them may equal their neighbours.
func reach(tokens []token, j, n int) (before, after int) {
	const slack = 2
	for j-before > 0 && tokens[j-before-1].text == tokens[j+n-before-1].text {
		before++
	}
	for j+n+after < len(tokens) && tokens[j+after].text == tokens[j+n+after].text {
		after++
	}
	return before + slack, after + slack
}

// compareTokens reports the runs that only one side has. Text that has only
// moved, as a note does, is in neither.
func compareTokens(meant, shown []token) (faults []Fault) {
	surplus := count(shown, token.key)
	for _, t := range meant {
		surplus[t.key()]--
	}
	i, j := 0, 0
	for _, run := range diff(meant, shown) {
		n := len([]rune(run.Text))
		switch run.Type {
		case diffmatchpatch.DiffEqual:
			i, j = i+n, j+n
		case diffmatchpatch.DiffDelete:
			// CommonMark is stricter than most generators about what may stand beside "**".
			madeBold := n%2 == 0 && shown[min(j, len(shown)-1)].afterBold && !slices.ContainsFunc(meant[i:i+n], func(t token) bool { return t.text != "*" })
			if lost := slices.IndexFunc(meant[i:i+n], func(t token) bool { return surplus[t.key()] < 0 }); lost >= 0 && !madeBold {
				faults = append(faults, faultAt(meant, i, meant[i+lost].kind, meant[i:i+n]))
			}
			i += n
		case diffmatchpatch.DiffInsert:
			before, after := reach(shown, j, n)
			inGap := slices.ContainsFunc(meant[max(i-before, 0):min(i+after+1, len(meant))], func(t token) bool { return t.afterGap })
			if !inGap && slices.ContainsFunc(shown[j:j+n], func(t token) bool { return surplus[t.key()] > 0 }) {
				faults = append(faults, faultAt(meant, i, Added, shown[j:j+n]))
			}
			j += n
		}
	}
	return faults
}

// diff compares tokens as if each were a character.
func diff(a, b []token) []diffmatchpatch.Diff {
	known := map[string]rune{}
	spell := func(tokens []token) (text []rune) {
		for _, t := range tokens {
			if known[t.key()] == 0 {
				known[t.key()] = rune(0x10000 + len(known))
			}
			text = append(text, known[t.key()])
		}
		return text
	}
	return new(diffmatchpatch.DiffMatchPatch).DiffMainRunes(spell(a), spell(b), false)
}

// faultAt reaches from the block that holds meant[i] to the next one.
func faultAt(meant []token, i int, kind Kind, run []token) Fault {
	f := Fault{Kind: kind, From: meant[max(min(i, len(meant)-1)-1, 0)].line, To: math.MaxInt}
	here := meant[min(i, len(meant)-1)].line
	if next := slices.IndexFunc(meant[i:], func(t token) bool { return t.line > here }); next >= 0 {
		f.To = meant[i+next].line
	}
	for _, t := range run {
		f.Text = strings.TrimSpace(f.Text + " " + t.text)
		if len(f.Text) > 300 {
			break
		}
	}
	return f
}
