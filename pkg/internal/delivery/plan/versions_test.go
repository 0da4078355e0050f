package plan_test

import (
	"testing"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/dev/prose"
)

func TestASecondVersion(t *testing.T) {
	text := prose.Text("a", 400)
	longer := text + prose.Text("more", 800)
	reworked := prose.Edit(text, "edit", 5)
	for name, c := range map[string]struct {
		front, body string
		gone, held  bool
	}{
		"under the same title":            {"title: A", longer, false, true},
		"under the same title, next week": {"title: A\ndate: 2026-06-08", longer, false, true},
		"under another title":             {"title: B", longer, false, false},
		"with nothing but the title":      {"title: A", prose.Text("b", 400), false, false},
		"long after the first has gone":   {"title: A", reworked, true, true},
		"long after, under another title": {"title: B", reworked, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBlog(t, true)
			b.publish("a", text)
			if c.gone {
				delete(b.files, "a.md")
				b.plan()
			}
			b.now = b.now.Add(8 * day)
			b.write("b", c.front, c.body)
			b.plan()
			job, _ := b.state.Job(ledger.ParseJobID("journal/b"))
			if held := job.Held(); held != c.held {
				t.Errorf("held is %v: %s", held, b.decisions())
			}
		})
	}
}
