// Package gitremote is a store.Store on a git server. It speaks the wire
// protocol through go-git, so it needs no git binary and never touches the
// checkout's own repository, which may be shallow, sparse or someone else's.
package gitremote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"strings"
	"sync"
	"time"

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
	"github.com/go-git/go-git/v5/plumbing/transport/file"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A Remote is a repository on a server. Close it when done.
type Remote struct {
	client   transport.Transport
	endpoint transport.Endpoint // Each session gets a copy, since go-git writes to it.
	auth     transport.AuthMethod

	mu sync.Mutex
	// objects holds the commits and trees fetched so far. From a server that
	// cannot leave files out it holds those too, in the folder spill.
	objects storer.Storer
	spill   string
	trees   map[plumbing.Hash]map[string]string
}

var _ store.Store = (*Remote)(nil)

// New returns the repository at an https URL, a loopback one or a local path.
// The token may be empty. timeout is how long the server may stay silent.
func New(url, token string, rt http.RoundTripper, timeout time.Duration) (*Remote, error) {
	endpoint, err := transport.NewEndpoint(url)
	if err != nil {
		return nil, errors.New("the repository's address is not valid")
	}
	r := &Remote{endpoint: *endpoint, objects: memory.NewStorage(), trees: map[plumbing.Hash]map[string]string{}}
	if endpoint.Protocol == "file" {
		r.client = file.DefaultClient
		return r, nil
	}
	if endpoint.Protocol != "https" && (endpoint.Protocol != "http" || !platform.Loopback(strings.Trim(endpoint.Host, "[]"))) {
		return nil, fmt.Errorf("the repository on %s has to be given by its https address", endpoint.Host)
	}
	r.client = githttp.NewClientWithOptions(
		&http.Client{Transport: limits{rt, timeout}},
		&githttp.ClientOptions{RedirectPolicy: githttp.NoFollowRedirects},
	)
	if token != "" {
		r.auth = &githttp.BasicAuth{Username: "x-access-token", Password: token}
	}
	return r, nil
}

// Close removes anything that was kept on disk.
func (r *Remote) Close() error { return os.RemoveAll(r.spill) }

// advertise opens a session and returns the server's refs.
func (r *Remote) advertise(ctx context.Context) (transport.UploadPackSession, *packp.AdvRefs, error) {
	session, err := r.client.NewUploadPackSession(new(r.endpoint), r.auth)
	if err != nil {
		return nil, nil, err
	}
	refs, err := session.AdvertisedReferencesContext(ctx)
	if errors.Is(err, transport.ErrEmptyRemoteRepository) {
		return session, packp.NewAdvRefs(), nil
	}
	if err != nil {
		_ = session.Close()
		return nil, nil, classify(err)
	}
	return session, refs, nil
}

// classify marks the errors that no retry can cure. GitHub answers 404 for a
// private repository that the token may not see.
func classify(err error) error {
	for _, denial := range []error{transport.ErrAuthenticationRequired, transport.ErrAuthorizationFailed, transport.ErrRepositoryNotFound} {
		if errors.Is(err, denial) {
			return fmt.Errorf("%w (%w)", store.ErrDenied, denial)
		}
	}
	return err
}

// go-git reads every answer to its end, and all but a pack into memory.
const (
	maxError = 1 << 20
	// maxRefs is room for about a million.
	maxRefs = 64 << 20
	// maxPack allows for a server that cannot leave files out.
	maxPack = 2 << 30
)

// limits gives up on an answer that is too large for its kind, and on a server
// that stays silent for the timeout. A limit on the whole request would cut off
// a large fetch that is going well.
type limits struct {
	next    http.RoundTripper
	timeout time.Duration
}

func (t limits) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	timer := time.AfterFunc(t.timeout, func() { cancel(errors.New("the git server did not answer in time")) })
	resp, err := t.next.RoundTrip(req.WithContext(ctx))
	if err != nil {
		timer.Stop()
		cancel(nil)
		return nil, err
	}
	body := &limitedBody{ReadCloser: resp.Body, alive: func() { timer.Reset(t.timeout) }, limit: maxRefs}
	if resp.StatusCode != http.StatusOK {
		body.limit = maxError
	} else if strings.HasSuffix(req.URL.Path, "/git-upload-pack") {
		body.limit = maxPack
	}
	resp.Body = body
	return resp, nil
}

type limitedBody struct {
	io.ReadCloser
	alive       func()
	read, limit int64
}

// Read fails at the limit: a list of refs that merely ended could lack the ledger's.
func (b *limitedBody) Read(p []byte) (int, error) {
	b.alive()
	n, err := b.ReadCloser.Read(p)
	if b.read += int64(n); b.read > b.limit {
		return 0, fmt.Errorf("the git server sent an answer of more than %d MiB", b.limit>>20)
	}
	return n, err
}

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
