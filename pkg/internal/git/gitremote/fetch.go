package gitremote

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/memory"
)

const (
	// maxFallbacks is when a server's offer to send parts is no longer believed. One failure may be passing.
	maxFallbacks = 2
	// maxTrees is a pack of some 100,000 names. A larger one is from a server that ignored the filter.
	maxTrees = 4 << 20
)

// fetchCommit fetches a commit without its files or, failing that, with them.
func (r *Remote) fetchCommit(ctx context.Context, session transport.UploadPackSession, offered *capability.List, id plumbing.Hash) error {
	if r.fallbacks >= maxFallbacks || !offered.Supports(capability.Filter) || !offered.Supports(capability.AllowReachableSHA1InWant) {
		return fetch(ctx, session, commitRequest(offered, id), r.toDisk)
	}
	req := commitRequest(offered, id)
	req.Filter = packp.FilterBlobNone()
	_ = req.Capabilities.Set(capability.Filter)
	err := fetch(ctx, session, req, r.toMemoryIfSmall)
	if err != nil && mayFallBack(ctx, err) {
		return r.fallBack(ctx, offered, id)
	}
	return err
}

// mayFallBack is true of nearly any failure, since servers have no one way of refusing what they offered.
func mayFallBack(ctx context.Context, err error) bool {
	return ctx.Err() == nil && !errors.Is(err, transport.ErrAuthenticationRequired)
}

// fallBack makes an ordinary shallow fetch, after a partial one has failed.
func (r *Remote) fallBack(ctx context.Context, offered *capability.List, id plumbing.Hash) error {
	session, err := r.client.NewUploadPackSession(r.address(), r.auth)
	if err != nil {
		return err
	}
	defer session.Close()
	if err = fetch(ctx, session, commitRequest(offered, id), r.toDisk); err == nil {
		r.fallbacks++
	}
	return err
}

func (r *Remote) fetchBlobs(ctx context.Context, ids []string) (*memory.Storage, error) {
	session, err := r.client.NewUploadPackSession(r.address(), r.auth)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	req, fetched := newRequest(), memory.NewStorage()
	for _, id := range ids {
		req.Wants = append(req.Wants, plumbing.NewHash(id))
	}
	return fetched, fetch(ctx, session, req, func(pack io.Reader) error { return packfile.UpdateObjectStorage(fetched, pack) })
}

func newRequest() *packp.UploadPackRequest {
	req := packp.NewUploadPackRequest()
	_ = req.Capabilities.Set(capability.OFSDelta) // These take no argument, so it cannot fail.
	_ = req.Capabilities.Set(capability.NoProgress)
	// Azure DevOps serves no client without it. It changes nothing for one that says it has no commits.
	_ = req.Capabilities.Set(capability.MultiACK)
	return req
}

// commitRequest asks for a commit and, if the server can leave that out, none of its history.
func commitRequest(offered *capability.List, id plumbing.Hash) *packp.UploadPackRequest {
	req := newRequest()
	if req.Wants = []plumbing.Hash{id}; offered.Supports(capability.Shallow) {
		req.Depth = packp.DepthCommits(1)
		_ = req.Capabilities.Set(capability.Shallow)
	}
	return req
}

func fetch(ctx context.Context, session transport.UploadPackSession, req *packp.UploadPackRequest, save func(pack io.Reader) error) error {
	pack, err := session.UploadPack(ctx, req)
	if err != nil {
		return classify(err)
	}
	defer pack.Close()
	return save(pack)
}

func (r *Remote) toMemoryIfSmall(pack io.Reader) error {
	head, err := io.ReadAll(io.LimitReader(pack, maxTrees))
	if err != nil {
		return err
	} else if len(head) < maxTrees {
		return packfile.UpdateObjectStorage(r.objects, bytes.NewReader(head))
	}
	return r.toDisk(io.MultiReader(bytes.NewReader(head), pack))
}

func (r *Remote) toDisk(pack io.Reader) error {
	if r.spill == nil {
		dir, err := os.MkdirTemp("", "omni-publish-")
		if err != nil {
			return err
		}
		r.spill = &spill{filesystem.NewStorage(osfs.New(dir), cache.NewObjectLRU(8*cache.MiByte)), dir}
	}
	return packfile.UpdateObjectStorage(r.spill.Storage, pack)
}

// A spill is objects in a scratch folder.
type spill struct {
	*filesystem.Storage
	dir string
}

func (s *spill) remove() error {
	if s == nil {
		return nil
	}
	return os.RemoveAll(s.dir)
}
