package gitremote

import (
	"fmt"
	"io"
	"net/http"
	"strings"
)

// go-git reads every answer to its end, and all but a pack into memory.
const (
	maxError = 1 << 20
	// maxRefs is room for about a million.
	maxRefs = 64 << 20
	// maxPack allows for a server that cannot leave files out.
	maxPack = 2 << 30
)

// sizeLimit gives up on an answer that is too large for its kind.
type sizeLimit struct{ next http.RoundTripper }

func (t sizeLimit) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	body := &limitedBody{ReadCloser: resp.Body, limit: maxRefs}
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
	read, limit int64
}

// Read fails at the limit: a list of refs that merely ended could lack the ledger's.
func (b *limitedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.read += int64(n); b.read > b.limit {
		return 0, fmt.Errorf("the git server sent an answer of more than %d MiB", b.limit>>20)
	}
	return n, err
}
