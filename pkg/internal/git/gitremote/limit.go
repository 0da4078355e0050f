package gitremote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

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
