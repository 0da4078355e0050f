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
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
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
	endpoint atomic.Pointer[transport.Endpoint]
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
	r := &Remote{objects: memory.NewStorage()}
	r.endpoint.Store(endpoint)
	if endpoint.Protocol == "file" {
		r.client = file.DefaultClient
		return r, nil
	}
	if endpoint.Protocol != "https" && (endpoint.Protocol != "http" || !platform.Loopback(strings.Trim(endpoint.Host, "[]"))) {
		return nil, fmt.Errorf("the repository on %s has to be given by its https address", endpoint.Host)
	}
	r.client = githttp.NewClientWithOptions(
		&http.Client{Transport: limits{rt, timeout}, CheckRedirect: stayOnHost},
		&githttp.ClientOptions{RedirectPolicy: githttp.FollowInitialRedirects},
	)
	if token != "" {
		r.auth = &githttp.BasicAuth{Username: cmp.Or(endpoint.User, "x-access-token"), Password: token}
	} else if endpoint.User != "" {
		r.auth = &githttp.BasicAuth{Username: endpoint.User, Password: endpoint.Password}
	}
	endpoint.User, endpoint.Password = "", "" // Errors quote the address.
	endpoint.Path = strings.TrimRight(endpoint.Path, "/")
	return r, nil
}

// stayOnHost lets a server name another path, as for a repository that was renamed or given without its ".git".
func stayOnHost(req *http.Request, via []*http.Request) error {
	if from := via[0].URL; req.URL.Scheme != from.Scheme || !strings.EqualFold(req.URL.Host, from.Host) {
		return fmt.Errorf("%s redirects to %s, where the token does not follow; if the repository has moved, correct its address", from.Host, req.URL.Host)
	}
	return nil
}

// address returns a copy of the endpoint for one session, since go-git writes to it.
func (r *Remote) address() *transport.Endpoint { return new(*r.endpoint.Load()) }

// Close removes anything that was kept on disk.
func (r *Remote) Close() error { return r.spill.remove() }

// advertise opens a session and returns the server's refs.
func (r *Remote) advertise(ctx context.Context) (transport.UploadPackSession, *packp.AdvRefs, error) {
	address := r.address()
	session, err := r.client.NewUploadPackSession(address, r.auth)
	if err != nil {
		return nil, nil, err
	}
	refs, err := session.AdvertisedReferencesContext(ctx)
	if errors.Is(err, transport.ErrEmptyRemoteRepository) {
		refs, err = packp.NewAdvRefs(), nil
	}
	if err != nil {
		_ = session.Close()
		return nil, nil, classify(err)
	}
	r.endpoint.Store(new(*address)) // Only this request is redirected, so the others have to know where it led.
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
			return fmt.Errorf("%w: %w", store.ErrDenied, denial)
		}
	}
	return err
}

// isSHA256 recognises go-git stumbling over an object's name that is too long.
func isSHA256(err error) bool {
	unexpected, ok := errors.AsType[*packp.ErrUnexpectedData](err)
	return ok && bytes.Contains(unexpected.Data, []byte("object-format=sha256"))
}
