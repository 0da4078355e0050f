package plan_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/dev/prose"
)

// A crowd is many texts of one kind. Its function puts them on the branch, in place of all that was there.
type crowd struct {
	name         string
	words, usual int
	put          func(b *blog, prefix string, texts []string)
}

var crowds = []crowd{
	{"notes", 20, 100, func(b *blog, prefix string, texts []string) {
		clear(b.files)
		for i, text := range texts {
			b.files[fmt.Sprint(prefix, i, ".md")] = &fstest.MapFile{Data: []byte("---\ndate: 2026-06-01\nomni_publish: {note: true}\n---\n" + text)}
		}
	}},
	{"articles", 200, 300, func(b *blog, prefix string, texts []string) {
		clear(b.files)
		for i, text := range texts {
			b.write(fmt.Sprint(prefix, i), "", text)
		}
	}},
	{"renumbered articles", 200, 300, func(b *blog, prefix string, texts []string) {
		for i, text := range texts {
			b.write(fmt.Sprint(i), fmt.Sprint("title: ", prefix, i), text)
		}
	}},
	{"long lines", 4000, 6, func(b *blog, _ string, texts []string) {
		var file strings.Builder
		for _, text := range texts {
			fmt.Fprintf(&file, "{\"text\": %q}\n", text)
		}
		b.settings["queue-file"], b.files["queue.jsonl"] = "queue.jsonl", &fstest.MapFile{Data: []byte(file.String())}
	}},
}

func (c crowd) texts(name string, n int) (texts []string) {
	for i := range n {
		texts = append(texts, prose.Text(fmt.Sprint(name, i), c.words))
	}
	return texts
}

// published returns a blog on which the texts have all gone out.
func (c crowd) published(t testing.TB, texts []string) *blog {
	b := newBlog(t, true)
	c.put(b, "old", texts)
	b.plan()
	for range 2 { // Announcements follow their articles.
		b.edit(func(tx *ledger.Tx) {
			for _, job := range tx.Jobs() {
				tx.Publish(b.now, job.ID, job.Want().Fingerprint, ledger.Remote{ID: job.ID.Item})
			}
		})
	}
	return b
}

// sends counts the posts that would be made unasked.
func (b *blog) sends() (n int) {
	for d := range plan.Decisions(b.state, b.now, b.now.Location()) {
		if d.Action == plan.Create || d.Action == plan.Announce {
			n++
		}
	}
	return n
}

func TestAnEditedTextIsKnownInACrowd(t *testing.T) {
	const size, fresh = 30, 3
	for _, c := range crowds {
		t.Run(c.name, func(t *testing.T) {
			texts := c.texts("old", size)
			b := c.published(t, texts)
			for i := range texts {
				texts[i] = prose.Edit(texts[i], "edit", 10+i*c.words/size)
			}
			c.put(b, "new", append(texts, c.texts("new", fresh)...))
			if b.plan(); b.sends() != fresh {
				t.Errorf("%d posts would be made, and %d are new: %.300s", b.sends(), fresh, b.decisions())
			}
		})
	}
}

// BenchmarkCrowds times the plan after every text is replaced by another. The larger
// size is ten times the smaller, and should take about ten times as long.
func BenchmarkCrowds(bench *testing.B) {
	for _, c := range crowds {
		for _, size := range []int{c.usual, 10 * c.usual} {
			bench.Run(fmt.Sprint(c.name, "/", size), func(bench *testing.B) {
				b := c.published(bench, c.texts("old", size))
				before := b.state
				c.put(b, "new", c.texts("new", size))
				for bench.Loop() {
					b.state = before
					b.plan()
				}
			})
		}
	}
}
