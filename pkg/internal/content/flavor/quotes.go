package flavor

import (
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// quotes puts "> " before the lines of each marked quote.
func (w *writer) quotes() {
	if !strings.Contains(w.Source, plain.QuoteOpen) {
		return
	}
	var (
		leads   []string // of the open quotes, outermost first
		blanks  []span   // not quoted until more of the quote follows
		opening = -1     // where the marks belong of the quotes that have no line yet
		fresh   int      // how many those are
	)
	for _, line := range w.Lines() {
		text := w.Slice(line)
		switch lead, opens := strings.CutSuffix(text, plain.QuoteOpen); {
		case strings.Trim(text, " \t>") == "" && !w.Code.Has(line.Start):
			blanks = append(blanks, line)
			continue
		case strings.HasSuffix(text, plain.QuoteClose) && len(leads) > 0:
			if len(blanks) > 0 {
				line.Start = blanks[0].Start
			}
			w.Replace(span{Start: line.Start - 1, End: line.End}, "")
			leads, opening, fresh = leads[:len(leads)-1], -1, 0
		case opening >= 0 && !opens:
			// The quote's first line takes the marker's place, after any list marker.
			indent := min(len(leads[len(leads)-1]), len(text)-len(strings.TrimLeft(text, " \t>")))
			w.Replace(span{Start: opening, End: line.Start + indent}, strings.Repeat("> ", fresh))
			opening, fresh = -1, 0
		default:
			if opening < 0 {
				for _, l := range append(blanks, line) {
					w.quoteLine(l, leads)
				}
			}
			if opens {
				if leads, fresh = append(leads, markdown.Continuation(lead)), fresh+1; opening < 0 {
					opening = line.Start + len(lead)
				}
			}
		}
		if blanks = nil; len(leads) > markdown.MaxNesting {
			w.Refuse(markdown.TooDeep(line.Start))
			return
		}
	}
}

// quoteLine gives a line a mark for each quote, after the lead of each.
func (w *writer) quoteLine(line span, leads []string) {
	text := w.Slice(line)
	have, padded := len(text)-len(strings.TrimLeft(text, " \t>")), 0
	for i, lead := range leads {
		at := min(len(lead), have)
		mark := lead[min(max(at, padded), len(lead)):] + "> "
		if padded = len(lead); at == len(text) && i == len(leads)-1 {
			mark = strings.TrimSuffix(mark, " ")
		}
		w.Insert(line.Start+at, mark)
	}
}
