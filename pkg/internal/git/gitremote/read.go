package gitremote

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/org/omni-publish/pkg/internal/git/store"
)

// Read implements store.Store. It fetches one commit and its trees, without
// the files, so its cost does not depend on a repository's images or history.
func (r *Remote) Read(ctx context.Context, ref string) (*store.Tree, error) {
	session, refs, err := r.advertise(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if ref == store.DefaultBranch {
		ref = defaultBranch(refs)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.chooseStorage(refs); err != nil {
		return nil, err
	}
	tip, ok := refs.References[ref]
	if !ok {
		return &store.Tree{Ref: ref}, nil
	}
	if r.trees[tip] == nil {
		if err := r.fetchCommit(ctx, session, refs.Capabilities, tip); err != nil {
			return nil, fmt.Errorf("fetching %s: %w", ref, err)
		}
	}
	return &store.Tree{Ref: ref, Commit: tip.String(), Files: r.trees[tip]}, nil
}

// blobless reports whether the server can leave files out, and send them singly.
func blobless(offered *capability.List) bool {
	return offered.Supports(capability.Filter) && offered.Supports(capability.AllowReachableSHA1InWant)
}

// chooseStorage moves to disk, before anything is held, if every file is coming:
// that may be more than fits in memory.
func (r *Remote) chooseStorage(refs *packp.AdvRefs) (err error) {
	if len(r.trees) > 0 || r.spill != "" || blobless(refs.Capabilities) {
		return nil
	}
	if r.spill, err = os.MkdirTemp("", "omni-publish-"); err == nil {
		r.objects = filesystem.NewStorage(osfs.New(r.spill), cache.NewObjectLRU(8*cache.MiByte))
	}
	return err
}

func defaultBranch(refs *packp.AdvRefs) string {
	for _, link := range refs.Capabilities.Get(capability.SymRef) {
		if target, ok := strings.CutPrefix(link, "HEAD:"); ok {
			return target
		}
	}
	return "refs/heads/main"
}

func (r *Remote) fetchCommit(ctx context.Context, session transport.UploadPackSession, offered *capability.List, id plumbing.Hash) error {
	req := newRequest([]plumbing.Hash{id}, capability.Shallow)
	req.Depth = packp.DepthCommits(1)
	if blobless(offered) {
		req.Filter = packp.FilterBlobNone()
		_ = req.Capabilities.Set(capability.Filter)
	}
	if err := fetch(ctx, session, req, r.objects); err != nil {
		return err
	}
	commit, err := object.GetCommit(r.objects, id)
	if err != nil {
		return err
	}
	files := map[string]string{}
	if err := r.listFiles(commit.TreeHash, "", files); err != nil {
		return err
	}
	r.trees[id] = files
	return nil
}

func (r *Remote) listFiles(id plumbing.Hash, dir string, files map[string]string) error {
	tree, err := object.GetTree(r.objects, id)
	if err != nil {
		return err
	}
	for _, entry := range tree.Entries {
		name := path.Join(dir, entry.Name)
		if entry.Mode == filemode.Dir {
			if err := r.listFiles(entry.Hash, name, files); err != nil {
				return err
			}
		} else if isFile(entry) {
			files[name] = entry.Hash.String()
		}
	}
	return nil
}

// isFile is false for a folder, a link and a submodule.
func isFile(entry object.TreeEntry) bool {
	return entry.Mode.IsRegular() || entry.Mode == filemode.Executable
}

// Blobs implements store.Store, with one request for all that are missing.
func (r *Remote) Blobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	blobs, missing := r.heldBlobs(ids)
	if len(missing) == 0 {
		return blobs, nil
	}
	session, err := r.client.NewUploadPackSession(new(r.endpoint), r.auth)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	fetched := memory.NewStorage()
	if err := fetch(ctx, session, newRequest(missing), fetched); err != nil {
		return nil, fmt.Errorf("fetching files: %w", err)
	}
	for _, id := range missing {
		if blobs[id.String()], err = readBlob(fetched, id); err != nil {
			return nil, fmt.Errorf("fetching files: %w", err)
		}
	}
	return blobs, nil
}

func (r *Remote) heldBlobs(ids []string) (blobs map[string][]byte, missing []plumbing.Hash) {
	r.mu.Lock()
	defer r.mu.Unlock()
	blobs = make(map[string][]byte, len(ids))
	for _, id := range ids {
		hash := plumbing.NewHash(id)
		if data, err := readBlob(r.objects, hash); err == nil {
			blobs[id] = data
		} else {
			missing = append(missing, hash)
		}
	}
	return blobs, missing
}

func readBlob(objects storer.EncodedObjectStorer, id plumbing.Hash) ([]byte, error) {
	blob, err := objects.EncodedObject(plumbing.BlobObject, id)
	if err != nil {
		return nil, err
	}
	reader, err := blob.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	data := make([]byte, blob.Size())
	_, err = io.ReadFull(reader, data)
	return data, err
}

func newRequest(wants []plumbing.Hash, needs ...capability.Capability) *packp.UploadPackRequest {
	req := packp.NewUploadPackRequest()
	req.Wants = wants
	for _, need := range append(needs, capability.OFSDelta, capability.NoProgress) {
		_ = req.Capabilities.Set(need) // These take no argument, so it cannot fail.
	}
	return req
}

func fetch(ctx context.Context, session transport.UploadPackSession, req *packp.UploadPackRequest, into storer.Storer) error {
	pack, err := session.UploadPack(ctx, req)
	if err != nil {
		return classify(err)
	}
	defer pack.Close()
	return packfile.UpdateObjectStorage(into, pack)
}
