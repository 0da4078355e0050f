package platform

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
)

// maxResponse leaves room for a full page of long articles.
const maxResponse = 64 << 20

// ErrTooLarge is the cause of an error for an answer that was too large to read.
var ErrTooLarge = errors.New("the answer is too large")

// HTTP sends each request exactly once: no redirect is followed, and nothing
// is replayed on a dropped connection.
type HTTP struct {
	Transport http.RoundTripper
	Clock     clock.Clock
	Timeout   time.Duration
}

// An Effect says what a request may do, and so what a lost answer means.
type Effect int

const (
	// Harmless requests make nothing public: reads, sign-ins, uploads.
	Harmless Effect = iota
	// Idempotent requests write, but cannot make a second post when repeated.
	Idempotent
	// Once requests could make a second post or draft.
	Once
)

// Failure classifies a timeout, a 5xx or an unreadable answer to such a request.
func (e Effect) Failure(format string, args ...any) *Error {
	err := Errorf(Unknown, format, args...)
	if e == Harmless {
		err.Class = Down
	}
	err.Repeatable = e != Once
	return err
}

// A Request is one call to a platform.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	Effect      Effect
}

// A Response is a complete answer, of any status.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// RetryAfter reads the Retry-After header; zero if there is none.
func (r *Response) RetryAfter(now time.Time) time.Duration {
	value := r.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(at.Sub(now), 0)
	}
	return 0
}

// IsHTML reports whether the body is a web page, such as a proxy or firewall sends.
func (r *Response) IsHTML() bool {
	return strings.HasPrefix(http.DetectContentType(r.Body), "text/html")
}

// Describe names, without quoting it, an answer that is not in the API's form.
func (r *Response) Describe() string {
	switch {
	case r.Status/100 == 3:
		return "a redirect"
	case r.IsHTML():
		return "an HTML page"
	}
	return "something other than the expected JSON"
}

// OrNull makes an empty string null in a request's JSON, which clears a field.
func OrNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

// Do sends r. Its errors are of type *Error and name the host alone, since a
// path or query may hold a token.
func (h *HTTP) Do(ctx context.Context, r Request) (*Response, error) {
	if ctx.Err() != nil {
		return nil, Errorf(Down, "time ran out before the request was sent")
	}
	ctx, cancel := h.Clock.WithTimeout(ctx, h.Timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, r.Method, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return nil, Errorf(Down, "the request's address is not valid")
	}
	// With GetBody set, net/http resends a POST that has an Idempotency-Key.
	req.GetBody = nil
	maps.Copy(req.Header, r.Header)

	resp, err := h.Transport.RoundTrip(req)
	if err != nil {
		return nil, transportError(ctx, r.Effect, req.URL, err)
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxResponse+1))
	if err != nil {
		return nil, transportError(ctx, r.Effect, req.URL, err)
	}
	if len(body) > maxResponse {
		failure := r.Effect.Failure("%s sent an answer of more than %d MiB", req.URL.Host, maxResponse>>20)
		failure.Repeatable, failure.Cause = false, ErrTooLarge
		return nil, failure
	}
	return &Response{Status: resp.StatusCode, Header: resp.Header, Body: body}, nil
}

func transportError(ctx context.Context, effect Effect, u *url.URL, err error) *Error {
	switch {
	case neverLeft(err):
		return Harmless.Failure("cannot connect to %s: %v", u.Host, err)
	case ctx.Err() != nil:
		return effect.Failure("%s did not answer in time", u.Host)
	default:
		return effect.Failure("the connection to %s broke: %v", u.Host, err)
	}
}

// neverLeft reports whether err proves that no byte of the request was sent.
func neverLeft(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op == "dial" || op.Op == "proxyconnect"
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted
}
