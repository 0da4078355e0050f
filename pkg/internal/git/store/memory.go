package store

import (
	"context"
	"fmt"
	"sync"
)

// Memory is a Store that lives in the process, for rehearsals and simulations.
// Its default branch is main.
type Memory struct {
	mu      sync.Mutex
	refs    map[string]*Tree
	blobs   map[string][]byte
	commits int
}

// NewMemory returns an empty repository.
func NewMemory() *Memory {
	return &Memory{refs: map[string]*Tree{}, blobs: map[string][]byte{}}
}

// Read implements Store.
func (m *Memory) Read(ctx context.Context, ref string) (*Tree, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tree(ref), ctx.Err()
}

func (m *Memory) tree(ref string) *Tree {
	if ref == DefaultBranch {
		ref = "refs/heads/main"
	}
	if tree, ok := m.refs[ref]; ok {
		return tree
	}
	return &Tree{Ref: ref}
}

// Blobs implements Store.
func (m *Memory) Blobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	blobs := make(map[string][]byte, len(ids))
	for _, id := range ids {
		data, ok := m.blobs[id]
		if !ok {
			return nil, fmt.Errorf("no blob %s", id)
		}
		blobs[id] = data
	}
	return blobs, ctx.Err()
}

// Swap implements Store.
func (m *Memory) Swap(ctx context.Context, c Change) (*Tree, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if m.tree(c.Old.Ref).Commit != c.Old.Commit {
		return nil, ErrMoved
	}
	return m.commit(c), nil
}

// Push points ref at a commit of exactly these files, as an author's push would.
func (m *Memory) Push(ref string, files map[string][]byte) *Tree {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.commit(Change{Old: m.tree(ref), Parent: &Tree{}, Files: files})
}

func (m *Memory) commit(c Change) *Tree {
	m.commits++
	tree := c.Result(fmt.Sprintf("%040x", m.commits))
	for path, data := range c.Files {
		m.blobs[tree.Files[path]] = data
	}
	m.refs[tree.Ref] = tree
	return tree
}
