// Package gitremote is a store.Store on a git server. It speaks the wire
// protocol through go-git, so it needs no git binary and never touches the
// checkout's own repository, which may be shallow, sparse or someone else's.
package gitremote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/file"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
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
	// objects holds the commits and trees fetched so far, and snapshots what each commit has.
	objects   storer.Storer
	snapshots []*store.Tree
	// spill holds the packs that may not fit in memory. It is nil until there is one.
	spill *spill
	// fallbacks counts the times that the server sent a whole commit after failing to send a part.
	fallbacks int
}

var _ store.Store = (*Remote)(nil)

// New returns the repository at an https URL, a loopback one or a local path.
// The token may be empty, and goes with the URL's user name if it has one. timeout is how long the server may stay silent.
func New(url, token string, rt http.RoundTripper, timeout time.Duration) (*Remote, error) {
	endpoint, err := transport.NewEndpoint(url)
	if err != nil {
		return nil, errors.New("the repository's address is not valid")
	}
	r := &Remote{endpoint: *endpoint, objects: memory.NewStorage()}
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
		r.auth = &githttp.BasicAuth{Username: cmp.Or(endpoint.User, "x-access-token"), Password: token}
	} else if endpoint.User != "" {
		r.auth = &githttp.BasicAuth{Username: endpoint.User, Password: endpoint.Password}
	}
	r.endpoint.User, r.endpoint.Password = "", "" // Errors quote the address.
	return r, nil
}

// Close removes anything that was kept on disk.
func (r *Remote) Close() error { return r.spill.remove() }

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
	if isSHA256(err) {
		return fmt.Errorf("the repository names its objects by SHA-256, and omni-publish reads only SHA-1; keep the articles in a repository made with --object-format=sha1 (%w)", errors.ErrUnsupported)
	}
	for _, denial := range []error{transport.ErrAuthenticationRequired, transport.ErrAuthorizationFailed, transport.ErrRepositoryNotFound} {
		if errors.Is(err, denial) {
			return fmt.Errorf("%w (%w)", store.ErrDenied, denial)
		}
	}
	return err
}

// isSHA256 recognises go-git stumbling over an object's name that is too long.
func isSHA256(err error) bool {
	unexpected, ok := errors.AsType[*packp.ErrUnexpectedData](err)
	return ok && bytes.Contains(unexpected.Data, []byte("object-format=sha256"))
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
