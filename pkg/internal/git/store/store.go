// Package store is the little that the ledger and write-back need of git: read
// a ref, and swap it for a new commit if nobody else has.
package store

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
)

// DefaultBranch is the ref that stands for the repository's default branch.
const DefaultBranch = "HEAD"

// A Store is a remote repository. It is safe for concurrent use.
type Store interface {
	// Read returns what ref points to now. A ref that does not exist is not an
	// error: its Tree has no Commit.
	Read(ctx context.Context, ref string) (*Tree, error)
	// Blobs returns the contents of files that a Tree named, by blob id.
	Blobs(ctx context.Context, ids []string) (map[string][]byte, error)
	// Swap commits the change if its ref is still as expected, and succeeds
	// only after seeing the ref on that commit. After any error the commit may
	// have landed, or may yet while the ref has not moved: read again to know.
	// Equal changes are one commit, and both succeed: a caller that has to be
	// the only winner puts something random in its files.
	Swap(ctx context.Context, c Change) (*Tree, error)
}

// A Tree is one commit's regular files. It is never modified.
type Tree struct {
	// Ref is the ref's full name, also when DefaultBranch was asked for.
	Ref    string
	Commit string
	// Files maps each path to its blob id.
	Files map[string]string
	// Pointers are what else it has, beside folders.
	Pointers []Pointer
}

// A Pointer is a symbolic link or a submodule. What it leads to is not among the commit's files.
type Pointer struct {
	Path      string
	Submodule bool
	// Blob is the id of a link's target, as text.
	Blob string
}

// Covers reports whether path is the pointer's own, or leads through it.
func (p Pointer) Covers(path string) bool { return strings.HasPrefix(path+"/", p.Path+"/") }

// A Change is a commit to be made.
type Change struct {
	// Old is the ref to move, as last read.
	Old *Tree
	// Parent is the commit to build on. Usually it is Old.
	Parent *Tree
	// Files are added or replaced.
	Files   map[string][]byte
	Message string
	Author  Author
	When    time.Time
}

// An Author signs commits.
type Author struct{ Name, Email string }

// Bot is the author that GitHub shows for a workflow's own token.
var Bot = Author{"github-actions[bot]", "41898282+github-actions[bot]@users.noreply.github.com"}

// Result returns the tree that c leaves, given its commit's id.
func (c Change) Result(commit string) *Tree {
	files := make(map[string]string, len(c.Parent.Files)+len(c.Files))
	maps.Copy(files, c.Parent.Files)
	for path, data := range c.Files {
		files[path] = BlobID(data)
	}
	return &Tree{Ref: c.Old.Ref, Commit: commit, Files: files, Pointers: c.Parent.Pointers}
}

var (
	// ErrMoved means that the ref is not where the change expected it.
	ErrMoved = errors.New("someone else pushed first")
	// ErrDenied means that the token may not do this.
	ErrDenied = errors.New("access was denied")
	// ErrRefused means that a rule of the repository forbids the push.
	ErrRefused = errors.New("the push was refused")
	// ErrMaybeRefused is a refusal in words that a server or a hook also has for breaking down, so it counts only if it is repeated.
	ErrMaybeRefused = fmt.Errorf("%w", ErrRefused)
	// ErrUnexplained may pass, but is also how Gitea refuses a job's token a protected branch.
	ErrUnexplained = errors.New("the server declined the push without a reason")
)

// BlobID returns the id that git gives to a file with this content.
func BlobID(data []byte) string {
	h := sha1.New()
	fmt.Fprintf(h, "blob %d\x00", len(data))
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}

// Retrying is a Store that repeats a request after a passing failure. A swap
// can be repeated too: of two commits on one base, only one can land.
type Retrying struct {
	Store  Store
	Clock  clock.Clock
	Delays []time.Duration
}

// Read implements Store.
func (r Retrying) Read(ctx context.Context, ref string) (*Tree, error) {
	return retry(ctx, r, func() (*Tree, error) { return r.Store.Read(ctx, ref) })
}

// Blobs implements Store.
func (r Retrying) Blobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	return retry(ctx, r, func() (map[string][]byte, error) { return r.Store.Blobs(ctx, ids) })
}

// Swap implements Store.
func (r Retrying) Swap(ctx context.Context, c Change) (*Tree, error) {
	return retry(ctx, r, func() (*Tree, error) { return r.Store.Swap(ctx, c) })
}

// enoughRefusals keeps a branch that a hook does guard from costing each run the longest delays.
const enoughRefusals = 3

func retry[T any](ctx context.Context, r Retrying, call func() (T, error)) (T, error) {
	result, err := call()
	refusals := 0
	for _, delay := range r.Delays {
		if errors.Is(err, ErrMaybeRefused) {
			refusals++
		}
		if err == nil || isFinal(err) || refusals == enoughRefusals || r.Clock.Sleep(ctx, delay) != nil {
			break
		}
		result, err = call()
	}
	return result, err
}

func isFinal(err error) bool {
	refused := errors.Is(err, ErrRefused) && !errors.Is(err, ErrMaybeRefused)
	return refused || errors.Is(err, ErrMoved) || errors.Is(err, ErrDenied) || errors.Is(err, errors.ErrUnsupported)
}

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

// Delete removes a ref.
func (m *Memory) Delete(ref string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.refs, ref)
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
