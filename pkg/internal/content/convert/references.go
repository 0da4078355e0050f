package convert

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
)

// safeLabel is a label that dev.to matches as CommonMark does, and that needs
// no shielding: words in ASCII, and whole code spans.
var safeLabel = regexp.MustCompile("^(?:[!-Z^_a-z] ?|`[^`|\n]+` ?)+$")

// references keeps reference links working on dev.to, which finds no definition
// inside a list or a quote, and reads past a space for the rest of a link.
func (c *converter) references() {
	if c.Dialect.Native == DevTo {
		return
	}
	renamed, loose := map[string]string{}, map[string]bool{}
	for _, l := range c.doc.Links {
		if label := c.text(l.Label); l.End-l.Label.End <= len("][]") && label != strings.Join(strings.Fields(label), " ") {
			loose[l.Reference] = true
		}
	}
	for i, d := range c.doc.Definitions {
		nested := c.doc.Prefix(d.Start) != ""
		if !nested && !loose[d.Reference] && safeLabel.MatchString(c.text(d.Label)) {
			continue
		}
		label := "link--" + strconv.Itoa(i+1)
		if renamed[d.Reference] = label; nested {
			title := strings.TrimLeft(c.doc.Source[min(d.Destination.End, d.End):d.End], " \t\n>")
			c.insert(0, strings.TrimSpace("["+label+"]: "+c.text(d.Destination.Span)+" "+title)+"\n\n")
			c.remove(d.Span)
		} else {
			c.replace(d.Label, label)
		}
	}
	for _, l := range c.doc.Links {
		tail := span{Start: l.Label.End, End: l.End}
		next := strings.TrimLeft(c.doc.Source[l.End:], " \t")
		if label, ok := renamed[l.Reference]; ok {
			c.replace(tail, "]["+label+"]")
		} else if c.text(tail) == "]" && (strings.HasPrefix(next, "[") || strings.HasPrefix(next, "(")) {
			c.insert(l.End, "[]")
		}
	}
}

// referenceLabels covers the labels that no reader sees, in links and definitions.
func (c *converter) referenceLabels() markdown.Spans {
	var labels []span
	for _, d := range c.doc.Definitions {
		labels = append(labels, d.Label)
	}
	for _, l := range c.doc.Links {
		if l.Reference != "" {
			labels = append(labels, span{Start: l.Label.End, End: l.End})
		}
	}
	return markdown.Merge(labels)
}
