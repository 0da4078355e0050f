package platform

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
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

// Do sends r. Its errors are of type *Error and name the host alone, since a
// path or query may hold a token.
func (h *HTTP) Do(ctx context.Context, r Request) (*Response, error) {
	if ctx.Err() != nil {
		return nil, Errorf(Down, "time ran out before the request was sent")
	}
	ctx, cancel := h.Clock.WithTimeout(ctx, h.Timeout)
	defer cancel()
	var sought, connected atomic.Bool
	trace := &httptrace.ClientTrace{GetConn: func(string) { sought.Store(true) }, GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	req, err := http.NewRequestWithContext(httptrace.WithClientTrace(ctx, trace), r.Method, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return nil, Errorf(Down, "the request's address is not valid")
	}
	// With GetBody set, net/http resends a POST that has an Idempotency-Key.
	req.GetBody, req.Close = nil, r.Close
	maps.Copy(req.Header, r.Header)

	resp, err := h.Transport.RoundTrip(req)
	if err != nil && (sought.Load() && !connected.Load() || neverLeft(err)) {
		return nil, Harmless.Failure("cannot connect to %s: %v", req.URL.Host, err)
	} else if err != nil {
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
	if ctx.Err() != nil {
		return effect.Failure("%s did not answer in time", u.Host)
	}
	return effect.Failure("the connection to %s broke: %v", u.Host, err)
}

// neverLeft reports whether err proves that no byte of the request was sent.
func neverLeft(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op == "dial" || op.Op == "proxyconnect"
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted
}

// APIAddress checks an address that a secret will be sent to, and returns it
// without a final slash. A bare host means https.
func APIAddress(raw string) (string, error) {
	if !strings.Contains(raw, "://") {
		raw = "https://" + raw
	}
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", errors.New("this is not an address such as https://example.com")
	}
	if !Confidential(u) {
		return "", errors.New("a secret is sent only over https, or over http to this machine")
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// Confidential reports whether nobody on the way can read what is sent to u.
func Confidential(u *url.URL) bool {
	return u.Scheme == "https" || u.Scheme == "http" && Loopback(u.Hostname())
}

// Loopback reports whether host is this machine.
func Loopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return host == "localhost" || ip.IsLoopback()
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
	// Close keeps the connection from being used for another request.
	Close bool
}

// Get returns a read of address. The query may be nil.
func Get(address string, query url.Values) Request {
	if len(query) > 0 {
		address += "?" + query.Encode()
	}
	return Request{Method: http.MethodGet, URL: address}
}

// Post returns a POST with no body yet.
func Post(address string, effect Effect) Request {
	return Request{Method: http.MethodPost, URL: address, Effect: effect}
}

// With returns r with one more header.
func (r Request) With(name, value string) Request {
	header := http.Header{}
	maps.Copy(header, r.Header)
	header.Set(name, value)
	r.Header = header
	return r
}

// WithBearer returns r with a token in its Authorization header.
func (r Request) WithBearer(token string) Request { return r.With("Authorization", "Bearer "+token) }

// WithBody returns r with a body of that media type.
func (r Request) WithBody(mediaType string, body []byte) Request {
	r.Body = body
	return r.With("Content-Type", mediaType)
}

// WithJSON returns r with v as its body.
func (r Request) WithJSON(v any) Request { return r.WithBody("application/json", JSON(v)) }

// JSON encodes a body, a handle or a session. Only a mistake in v's type can make
// that fail, so it panics rather than have nothing sent or saved in v's place.
func JSON(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// OrNull makes an empty string null in a request's JSON, which clears a field.
func OrNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

// FitsHeader reports whether a secret can be sent in a header as it is: it has
// no space, and nothing but printable ASCII.
func FitsHeader(secret string) bool {
	return !strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' })
}

// A Response is a complete answer, of any status.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// OK reports whether the status is one of success.
func (r *Response) OK() bool { return r.Status/100 == 2 }

// RefusesContent reports a status that finds fault with what was sent, which sending it again cannot cure.
func (r *Response) RefusesContent() bool {
	return r.Status == http.StatusBadRequest || r.Status == http.StatusRequestEntityTooLarge || r.Status == http.StatusUnprocessableEntity
}

// RetryAfter reads the Retry-After header; zero if there is none.
func (r *Response) RetryAfter(now time.Time) time.Duration {
	value := r.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 && seconds < math.MaxInt32 {
		return time.Duration(seconds * float64(time.Second))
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

// Decode reads the body as JSON, and reports whether it could.
func (r *Response) Decode(into any) bool { return json.Unmarshal(r.Body, into) == nil }

// Reason returns the explanation in a body such as {"error": "not found"}, or
// nothing for any other, such as a proxy's page.
func (r *Response) Reason() string {
	var body struct{ Error string }
	r.Decode(&body)
	return body.Error
}

// ByStatus classifies an answer that the client cannot use, and that means
// nothing particular on its platform. fix goes with a redirect or a refusal,
// since those will not pass by themselves.
func (env Env) ByStatus(r *Response, effect Effect, message, fix string) *Error {
	switch {
	case r.Status == http.StatusTooManyRequests:
		return Errorf(RateLimited, "%s", message).WithWait(r.RetryAfter(env.Clock.Now()))
	case r.OK(), r.Status >= http.StatusInternalServerError, r.Status == http.StatusRequestTimeout:
		return effect.Failure("%s", message)
	}
	return &Error{Class: Down, Message: message, Fix: fix}
}
