package devto

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/rewrite"
)

// safeLabel is a label that dev.to matches as CommonMark does, and that needs
// no shielding: words in ASCII, and whole code spans.
var safeLabel = regexp.MustCompile("^(?:[!-Z^_a-z] ?|`[^`|\n]+` ?)+$")

// references keeps reference links working on dev.to, which finds no definition
// inside a list or a quote, and reads past a space for the rest of a link.
func references(e *rewrite.Editor) {
	renamed, loose := map[string]string{}, map[string]bool{}
	for _, l := range e.Links {
		if label := e.Slice(l.Label); l.End-l.Label.End <= len("][]") && label != plain.OneLine(label) {
			loose[l.Reference] = true
		}
	}
	for i, d := range e.Definitions {
		nested := e.Prefix(d.Start) != ""
		if !nested && !loose[d.Reference] && safeLabel.MatchString(e.Slice(d.Label)) {
			continue
		}
		label := "link--" + strconv.Itoa(i+1)
		if renamed[d.Reference] = label; nested {
			title := strings.TrimLeft(e.Source[min(d.Destination.End, d.End):d.End], " \t\n>")
			e.Insert(0, strings.TrimSpace("["+label+"]: "+e.Slice(d.Destination.Span)+" "+title)+"\n\n")
			e.Remove(d.Span)
		} else {
			e.Replace(d.Label, label)
		}
	}
	for _, l := range e.Links {
		tail := span{Start: l.Label.End, End: l.End}
		next := strings.TrimLeft(e.Source[l.End:], " \t")
		if label, ok := renamed[l.Reference]; ok {
			e.Replace(tail, "]["+label+"]")
		} else if e.Slice(tail) == "]" && (strings.HasPrefix(next, "[") || strings.HasPrefix(next, "(")) {
			e.Insert(l.End, "[]")
		}
	}
}

// referenceLabels covers the labels that no reader sees, in links and definitions.
func referenceLabels(e *rewrite.Editor) markdown.Spans {
	var labels []span
	for _, d := range e.Definitions {
		labels = append(labels, d.Label)
	}
	for _, l := range e.Links {
		if l.Reference != "" {
			labels = append(labels, span{Start: l.Label.End, End: l.End})
		}
	}
	return markdown.Merge(labels)
}
