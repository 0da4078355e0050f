package gitremote

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

// idleTimeout gives up on a server that stays silent for the timeout. A limit on
// the whole request would cut off a large fetch that is going well.
type idleTimeout struct {
	next    http.RoundTripper
	timeout time.Duration
}

func (t idleTimeout) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	timer := time.AfterFunc(t.timeout, func() { cancel(errors.New("the git server did not answer in time")) })
	resp, err := t.next.RoundTrip(req.WithContext(ctx))
	if err != nil {
		timer.Stop()
		cancel(nil)
		return nil, err
	}
	resp.Body = watchedBody{resp.Body, func() { timer.Reset(t.timeout) }}
	return resp, nil
}

type watchedBody struct {
	io.ReadCloser
	alive func()
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.alive()
	return b.ReadCloser.Read(p)
}
