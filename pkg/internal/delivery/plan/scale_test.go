package plan_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/sketch"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/dev/prose"
	"github.com/org/omni-publish/pkg/internal/git/store"
)

// BenchmarkMoves times a whole plan of 10,000 published articles, of which 1,000 have
// a new name, a new title and an edited text. It has to stay under 2 s.
func BenchmarkMoves(bench *testing.B) {
	const records, moved, words = 10_000, 1_000, 1_000
	const front = "date: 2020-01-01" // Too old to announce, like nearly all of a large blog.
	b := newBlog(bench, true)
	b.settings["since"] = "all"
	for i := range records {
		b.write(fmt.Sprint("old-", i), front, prose.Text(fmt.Sprint(i), words))
	}
	b.plan()
	b.edit(func(tx *ledger.Tx) {
		for _, job := range b.state.Jobs() {
			tx.Publish(b.now, job.ID, job.Want().Fingerprint, ledger.Remote{ID: job.ID.Item, URL: "https://journal.example/" + job.ID.Item})
		}
	})
	for i := range moved {
		delete(b.files, fmt.Sprint("old-", i, ".md"))
		b.write(fmt.Sprint("new-", i), front, prose.Edit(prose.Text(fmt.Sprint(i), words), "edit", 20))
	}
	before := b.state
	b.plan()
	inputs := *b.last
	var p plan.Plan
	for bench.Loop() {
		p = plan.Plan{Tx: before.Edit(), View: inputs.View, Config: inputs.Config, Now: inputs.Now, Accounts: inputs.Accounts, Render: inputs.Render}
		p.Articles()
	}
	for i := range moved {
		if item, _ := p.Tx.Item(fmt.Sprint("old-", i)); item.Source != fmt.Sprint("new-", i, ".md") {
			bench.Errorf("%s is at %s", item.ID, item.Source)
		}
	}
}

func TestASketchAddsLittleToARecord(t *testing.T) {
	const most = 400
	stored := func(words *sketch.Sketch) (size int) {
		const ref = "refs/state"
		repository := store.NewMemory()
		l, err := ledger.Open(t.Context(), repository, ref, clock.NewVirtual(monday), rand.NewChaCha8([32]byte{}))
		if err == nil {
			err = l.Update(t.Context(), "add", func(tx *ledger.Tx) {
				tx.AddItem(ledger.Item{ID: "a", Kind: ledger.Article, Source: "a.md", Sketch: words.String()})
			})
		}
		if err != nil {
			t.Fatal(err)
		}
		tree, _ := repository.Read(t.Context(), ref)
		for path, id := range tree.Files {
			if blobs, _ := repository.Blobs(t.Context(), []string{id}); strings.HasPrefix(path, "items/") {
				size += len(blobs[id])
			}
		}
		return size
	}
	for _, words := range []int{5, 40, 1_000, 100_000} {
		added := stored(sketch.Of(prose.Text("a", words))) - stored(nil)
		if t.Logf("%d words add %d bytes", words, added); added <= 0 || added > most {
			t.Errorf("the limit is %d", most)
		}
	}
}
