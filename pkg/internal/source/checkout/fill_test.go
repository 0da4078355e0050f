package checkout_test

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A branch has files whose content is their name.
type branch struct {
	store.Store
	tip      *store.Tree
	requests int
	err      error
}

func newBranch(names ...string) *branch {
	b := &branch{tip: &store.Tree{Commit: "tip", Files: map[string]string{}}}
	for _, name := range names {
		b.tip.Files[name] = store.BlobID([]byte(name))
	}
	return b
}

func (b *branch) Blobs(context.Context, []string) (map[string][]byte, error) {
	b.requests++
	blobs := map[string][]byte{}
	for name, id := range b.tip.Files {
		blobs[id] = []byte(name)
	}
	return blobs, b.err
}

func TestFill(t *testing.T) {
	local := fstest.MapFS{"a/here": {Data: []byte("mine")}, "a/own": {}}
	if b := newBranch("a/here"); checkout.NewFill(t.Context(), local, nil, b, b.tip) != nil {
		t.Error("a whole checkout is filled")
	}
	b := newBranch("a/here", "a/away", "b/c/one", "b/c/two", "b/three")
	fill := checkout.NewFill(t.Context(), local, nil, b, b.tip)
	var listed []string
	err := fs.WalkDir(fill, ".", func(name string, _ fs.DirEntry, err error) error { listed = append(listed, name); return err })
	if want := []string{".", "a", "a/away", "a/here", "a/own", "b", "b/c", "b/c/one", "b/c/two", "b/three"}; err != nil || !slices.Equal(listed, want) || b.requests != 0 {
		t.Errorf("listed %v with %d requests: %v", listed, b.requests, err)
	}
	var text string
	err = fill.Gather(func(string) bool { return true }, func() {
		text = ""
		for _, name := range []string{"a/here", "a/away", "b/c/one"} {
			data, _ := fs.ReadFile(fill, name)
			text += string(data) + " "
		}
	})
	if err != nil || text != "mine a/away b/c/one " || b.requests != 1 {
		t.Errorf("read %q with %d requests: %v", text, b.requests, err)
	}
	b.err = fs.ErrNotExist
	if _, err := fs.Stat(fill, "b/three"); err == nil || errors.Is(err, fs.ErrNotExist) || fill.Err() == nil {
		t.Errorf("a failed fetch gives %v, and then %v", err, fill.Err())
	}
}

func TestAnOlderCheckoutCannotSayThatAChangedFileIsNoArticle(t *testing.T) {
	b := newBranch("page.md")
	for text, want := range map[string]bool{"page.md": true, "older": false} {
		files := fstest.MapFS{"page.md": {Data: []byte(text)}}
		view, err := checkout.Checkout{Files: files, Commit: "old", Site: &site.Site{}}.Compare(t.Context(), b, b.tip, nil)
		if err != nil || view.Complete() != want {
			t.Errorf("with the text %q, Complete is not %v: %v", text, want, err)
		}
	}
}
