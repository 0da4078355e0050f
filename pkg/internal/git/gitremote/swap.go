package gitremote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/org/omni-publish/pkg/internal/git/store"
)

// Swap implements store.Store. The push names the commit that it replaces, so
// the server itself compares and swaps. What a push answers proves little: it
// can fail after landing, or succeed with nothing landed. So the ref decides.
func (r *Remote) Swap(ctx context.Context, c store.Change) (*store.Tree, error) {
	commit, pack, err := r.pack(c)
	if err != nil {
		return nil, err
	}
	old := plumbing.NewHash(c.Old.Commit)
	pushErr := r.push(ctx, &packp.Command{Name: plumbing.ReferenceName(c.Old.Ref), Old: old, New: commit}, pack)
	if errors.Is(pushErr, store.ErrDenied) {
		return nil, pushErr
	}

	session, refs, err := r.advertise(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	switch refs.References[c.Old.Ref] {
	case commit:
		tree := c.Result(commit.String())
		r.mu.Lock()
		defer r.mu.Unlock()
		r.snapshots = append(r.snapshots, tree)
		return tree, nil
	case old:
		return nil, cmp.Or(pushErr, errors.New("the server took the push, but nothing landed"))
	}
	return nil, store.ErrMoved
}

// CanPush asks whether the token may push, and pushes nothing.
func (r *Remote) CanPush(ctx context.Context) error {
	session, err := r.client.NewReceivePackSession(r.address(), r.auth)
	if err != nil {
		return err
	}
	defer session.Close()
	_, err = session.AdvertisedReferencesContext(ctx)
	return classify(err)
}

func (r *Remote) push(ctx context.Context, command *packp.Command, pack io.Reader) error {
	session, err := r.client.NewReceivePackSession(r.address(), r.auth)
	if err != nil {
		return err
	}
	defer session.Close()
	// go-git leaves the answer's body open; ending the context releases it.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var explanation bytes.Buffer
	req := packp.NewReferenceUpdateRequest()
	req.Commands, req.Packfile, req.Progress = []*packp.Command{command}, io.NopCloser(pack), &explanation
	_ = req.Capabilities.Set(capability.ReportStatus)
	_ = req.Capabilities.Set(capability.Sideband64k)
	report, err := session.ReceivePack(ctx, req)
	if err == nil || report == nil || report.UnpackStatus != "ok" || len(report.CommandStatuses) == 0 {
		return classify(err)
	}
	answer := strings.Join(strings.Fields(report.CommandStatuses[0].Status+" "+explanation.String()), " ")
	return fmt.Errorf("%w: %s", meaningOf(answer), answer)
}

// pack builds c's commit, and a packfile of the objects that are new in it.
func (r *Remote) pack(c store.Change) (plumbing.Hash, *bytes.Buffer, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	b := builder{known: r.objects, fresh: memory.NewStorage()}
	commit, err := b.commit(c)
	if err != nil {
		return commit, nil, err
	}
	if r.spill != nil { // This server may not send the blobs back singly.
		for _, blob := range b.fresh.Blobs {
			if _, err := r.spill.SetEncodedObject(blob); err != nil {
				return commit, nil, err
			}
		}
	}
	var pack bytes.Buffer
	_, err = packfile.NewEncoder(&pack, b.fresh, false).Encode(slices.Collect(maps.Keys(b.fresh.Objects)), 0)
	return commit, &pack, err
}

// A builder writes the objects of one commit.
type builder struct {
	known storer.EncodedObjectStorer
	fresh *memory.Storage
}

func (b builder) commit(c store.Change) (id plumbing.Hash, err error) {
	author := object.Signature{Name: c.Author.Name, Email: c.Author.Email, When: c.When.UTC()}
	commit := &object.Commit{Author: author, Committer: author, Message: c.Message + "\n"}
	var root plumbing.Hash
	if c.Parent.Commit != "" {
		parent, err := object.GetCommit(b.known, plumbing.NewHash(c.Parent.Commit))
		if err != nil {
			return plumbing.ZeroHash, err
		}
		root, commit.ParentHashes = parent.TreeHash, []plumbing.Hash{parent.Hash}
	}
	if commit.TreeHash, err = b.tree(root, c.Files); err != nil {
		return plumbing.ZeroHash, err
	}
	return b.save(commit)
}

// tree writes the tree base with files put into it. Every other entry, and the
// mode of a file that is replaced, stay as they are.
func (b builder) tree(base plumbing.Hash, files map[string][]byte) (plumbing.Hash, error) {
	entries := map[string]object.TreeEntry{}
	if !base.IsZero() {
		tree, err := object.GetTree(b.known, base)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		for _, entry := range tree.Entries {
			entries[entry.Name] = entry
		}
	}
	folders := map[string]map[string][]byte{}
	for path, data := range files {
		name, rest, nested := strings.Cut(path, "/")
		if old, taken := entries[name]; taken && (nested && old.Mode != filemode.Dir || !nested && !isFile(old)) {
			return plumbing.ZeroHash, fmt.Errorf("cannot write %s: something else has that name", path)
		}
		if !nested {
			entries[name] = object.TreeEntry{Name: name, Mode: max(entries[name].Mode, filemode.Regular), Hash: b.blob(data)}
			continue
		}
		if folders[name] == nil {
			folders[name] = map[string][]byte{}
		}
		folders[name][rest] = data
	}
	for name, inside := range folders {
		id, err := b.tree(entries[name].Hash, inside)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		entries[name] = object.TreeEntry{Name: name, Mode: filemode.Dir, Hash: id}
	}
	tree := &object.Tree{Entries: slices.Collect(maps.Values(entries))}
	sort.Sort(object.TreeEntrySorter(tree.Entries))
	return b.save(tree)
}

func (b builder) blob(data []byte) plumbing.Hash {
	blob := &plumbing.MemoryObject{}
	blob.SetType(plumbing.BlobObject)
	_, _ = blob.Write(data) // Memory cannot fail.
	id, _ := b.fresh.SetEncodedObject(blob)
	return id
}

// save also keeps the object, so that the next commit can build on this one.
func (b builder) save(o object.Object) (plumbing.Hash, error) {
	encoded := &plumbing.MemoryObject{}
	if err := o.Encode(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	if _, err := b.known.SetEncodedObject(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	return b.fresh.SetEncodedObject(encoded)
}
