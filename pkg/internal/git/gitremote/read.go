package gitremote

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"github.com/org/omni-publish/pkg/internal/git/store"
)

// Read implements store.Store. It fetches one commit and its trees and, where the server
// allows, no files, so that its cost does not depend on a repository's images or history.
func (r *Remote) Read(ctx context.Context, ref string) (*store.Tree, error) {
	session, refs, err := r.advertise(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if ref == store.DefaultBranch {
		ref = defaultBranch(refs)
	}
	tip, ok := refs.References[ref]
	if !ok {
		return &store.Tree{Ref: ref}, nil
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	tree := &store.Tree{Ref: ref, Commit: tip.String(), Files: map[string]string{}}
	if i := slices.IndexFunc(r.snapshots, func(t *store.Tree) bool { return t.Commit == tree.Commit }); i >= 0 {
		tree.Files, tree.Pointers = r.snapshots[i].Files, r.snapshots[i].Pointers
		return tree, nil
	}
	if err := r.fetchCommit(ctx, session, refs.Capabilities, tip); err != nil {
		return nil, fmt.Errorf("fetching %s: %w", ref, err)
	}
	commit, err := r.keep(plumbing.CommitObject, tip)
	if err == nil {
		err = r.list(commit.(*object.Commit).TreeHash, "", tree)
	}
	if err != nil {
		return nil, fmt.Errorf("fetching %s: %w", ref, err)
	}
	r.snapshots = append(r.snapshots, tree)
	return tree, nil
}

// defaultBranch returns the branch that HEAD names. Of a server that gives only HEAD's
// commit, it takes the one branch that is there or, of several, the one with a usual name.
func defaultBranch(refs *packp.AdvRefs) string {
	for _, link := range refs.Capabilities.Get(capability.SymRef) {
		if target, ok := strings.CutPrefix(link, "HEAD:"); ok {
			return target
		}
	}
	const main, master = "refs/heads/main", "refs/heads/master"
	var there []string
	for ref, id := range refs.References {
		if refs.Head != nil && id == *refs.Head && strings.HasPrefix(ref, "refs/heads/") {
			there = append(there, ref)
		}
	}
	switch {
	case len(there) == 1:
		return there[0]
	case slices.Contains(there, master) && !slices.Contains(there, main):
		return master
	}
	return main
}

// held returns an object that has been fetched or made.
func (r *Remote) held(kind plumbing.ObjectType, id plumbing.Hash) (plumbing.EncodedObject, error) {
	o, err := r.objects.EncodedObject(kind, id)
	if err != nil && r.spill != nil {
		return r.spill.EncodedObject(kind, id)
	}
	return o, err
}

// keep returns a commit or a tree, and has it among the objects that a swap builds on.
func (r *Remote) keep(kind plumbing.ObjectType, id plumbing.Hash) (object.Object, error) {
	o, err := r.held(kind, id)
	if err == nil {
		_, err = r.objects.SetEncodedObject(o)
	}
	if err != nil {
		return nil, err
	}
	return object.DecodeObject(r.objects, o)
}

func (r *Remote) list(id plumbing.Hash, dir string, into *store.Tree) error {
	tree, err := r.keep(plumbing.TreeObject, id)
	if err != nil {
		return err
	}
	for _, entry := range tree.(*object.Tree).Entries {
		switch name := path.Join(dir, entry.Name); {
		case entry.Mode == filemode.Dir:
			if err := r.list(entry.Hash, name, into); err != nil {
				return err
			}
		case isFile(entry):
			into.Files[name] = entry.Hash.String()
		case entry.Mode == filemode.Submodule:
			into.Pointers = append(into.Pointers, store.Pointer{Path: name, Submodule: true})
		default:
			into.Pointers = append(into.Pointers, store.Pointer{Path: name, Blob: entry.Hash.String()})
		}
	}
	return nil
}

// isFile is false for a folder, a link and a submodule.
func isFile(entry object.TreeEntry) bool {
	return entry.Mode.IsRegular() || entry.Mode == filemode.Executable
}

// Blobs implements store.Store, with one request for all that are missing. If
// the server will not send them singly, they come with their commits.
func (r *Remote) Blobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	blobs, missing := make(map[string][]byte, len(ids)), make(map[string]bool, len(ids))
	for _, id := range ids {
		missing[id] = true
	}
	r.mu.Lock()
	take(r.held, missing, blobs)
	r.mu.Unlock()
	if len(missing) == 0 {
		return blobs, nil
	}
	fetched, err := r.fetchBlobs(ctx, slices.Sorted(maps.Keys(missing)))
	if err == nil {
		take(fetched.EncodedObject, missing, blobs)
		err = plumbing.ErrObjectNotFound
	}
	if len(missing) > 0 && mayFallBack(ctx, err) {
		r.takeFromCommits(ctx, missing, blobs)
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("fetching files: %w", err)
	}
	return blobs, nil
}

// takeFromCommits fetches, whole, the commits that have the missing files. Each ref's present
// tip comes first: it usually is that commit, and a server may send nothing else.
func (r *Remote) takeFromCommits(ctx context.Context, missing map[string]bool, blobs map[string][]byte) {
	session, refs, err := r.advertise(ctx)
	if err != nil {
		return
	}
	defer session.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, tree := range slices.Backward(r.snapshots) {
		for _, commit := range slices.Compact([]plumbing.Hash{refs.References[tree.Ref], plumbing.NewHash(tree.Commit)}) {
			if !commit.IsZero() && hasAny(tree, missing) && r.fallBack(ctx, refs.Capabilities, commit) == nil {
				take(r.held, missing, blobs)
			}
		}
	}
}

func hasAny(tree *store.Tree, ids map[string]bool) bool {
	for _, id := range tree.Files {
		if ids[id] {
			return true
		}
	}
	return false
}

// take moves to blobs those of missing that find has.
func take(find func(plumbing.ObjectType, plumbing.Hash) (plumbing.EncodedObject, error), missing map[string]bool, blobs map[string][]byte) {
	for id := range missing {
		if blob, err := find(plumbing.BlobObject, plumbing.NewHash(id)); err == nil {
			if data, err := contents(blob); err == nil {
				blobs[id] = data
				delete(missing, id)
			}
		}
	}
}

func contents(blob plumbing.EncodedObject) ([]byte, error) {
	reader, err := blob.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	data := make([]byte, blob.Size())
	_, err = io.ReadFull(reader, data)
	return data, err
}
