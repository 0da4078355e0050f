package preview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
)

// plain reports an announcement that is one post and no more.
func (c Copy) plain() bool {
	return len(c.Parts) <= 1 && len(c.Post.Pictures)+len(c.Post.Warning)+len(c.Reshares)+len(c.Changes) == 0
}

// words returns what the table cannot show of a copy. With all, that includes posts that are not going out.
func (c Copy) words(all bool) string {
	var lines []string
	add := func(name, text string) {
		lines = append(lines, name+": "+strings.ReplaceAll(strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD")), "\n", "\n  "))
	}
	if c.Speaks() || all && !c.social.Retract && !c.unused {
		if c.Post.Warning != "" {
			add("content warning", c.Post.Warning)
		}
		for i, part := range c.Parts {
			add(c.PartName(i), part.Body)
			for _, picture := range part.Pictures {
				add("picture", cmp.Or(picture.Path, picture.URL)+", "+altOf(picture))
			}
		}
		if c.Platform.TakesArticles() {
			for _, field := range c.Fields() {
				add(field.Name, field.Value)
			}
		}
	}
	for _, reshare := range c.Reshares {
		lines = append(lines, reshare.String())
	}
	for _, change := range c.Changes {
		lines = append(lines, c.Explain(change))
	}
	return strings.Join(lines, "\n")
}

// PartName returns "post", or else such as "part 2 of 3". It counts from 0.
func (c Copy) PartName(i int) string {
	if len(c.Parts) == 1 {
		return "post"
	}
	return fmt.Sprintf("part %d of %d", i+1, len(c.Parts))
}

// altOf gives a picture's alt text, or says that it has none.
func altOf(picture post.Picture) string {
	if picture.Alt == "" {
		return "no alt text"
	}
	return "alt text: " + picture.Alt
}

func (r Reshare) String() string {
	when := strings.TrimSuffix(r.At.Format("2006-01-02 15:04"), " 00:00")
	if r.Action == plan.Announce {
		return "again on " + when + ": " + r.Why
	}
	return "not again on " + when + ": " + r.Why
}

// words returns what each account gets, for a terminal. Unless all is set, that is only
// for what the author has done by hand: a thread, a note, a line of the queue file and so on.
func (a Article) words(all bool) string {
	var texts []string
	accounts := map[string][]string{}
	for _, c := range a.Copies {
		idle := c.Action == plan.Leave && !c.resharing()
		if text := c.words(all); text != "" && (all || !idle && (!c.plain() || a.Note || a.Line > 0)) {
			if accounts[text] = append(accounts[text], c.Account); !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
	}
	var out strings.Builder
	for _, text := range texts {
		fmt.Fprintf(&out, "\n%s on %s\n", cell(a.Name()), strings.Join(accounts[text], ", "))
		for line := range strings.Lines(text) {
			out.WriteString(strings.TrimRight("  "+line, " \r\n") + "\n")
		}
	}
	return out.String()
}
