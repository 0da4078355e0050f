package platformtest

import (
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
)

// A Wire carries a client's requests to a server, unless Fault steps in.
type Wire struct {
	Next http.RoundTripper
	// Fault, if set, handles each request in the server's place.
	Fault Fault
	// Requests counts what the client has sent, this request included.
	Requests int
}

// A Fault answers a request, and may pass it to the server.
type Fault func(r *http.Request, server http.RoundTripper) (*http.Response, error)

// RoundTrip implements http.RoundTripper.
func (w *Wire) RoundTrip(r *http.Request) (*http.Response, error) {
	w.Requests++
	if w.Fault != nil {
		return w.Fault(r, w.Next)
	}
	return w.Next.RoundTrip(r)
}

// Page is an error page, such as a proxy sends.
const Page = "<!DOCTYPE html><html><body><h1>Something went wrong</h1></body></html>"

// Answer is the fault of getting this answer from something in front of the
// server. header holds names and values in turn.
func Answer(status int, body string, header ...string) Fault {
	return func(r *http.Request, _ http.RoundTripper) (*http.Response, error) {
		resp := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body)), Request: r}
		resp.Header.Set("Content-Type", http.DetectContentType([]byte(body)))
		for i := 0; i+1 < len(header); i += 2 {
			resp.Header.Set(header[i], header[i+1])
		}
		return resp, nil
	}
}

// Refused is the fault of not being able to connect.
func Refused(*http.Request, http.RoundTripper) (*http.Response, error) {
	return nil, &net.OpError{Op: "dial", Net: "tcp", Err: errors.New("connection refused")}
}

// Reset is the fault of a connection that breaks before the request arrives.
func Reset(*http.Request, http.RoundTripper) (*http.Response, error) {
	return nil, &net.OpError{Op: "read", Net: "tcp", Err: errors.New("connection reset by peer")}
}

// AfterEffect lets the server carry out the request, and then has the fault.
func AfterEffect(fault Fault) Fault {
	return func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		resp, err := server.RoundTrip(r)
		if err != nil {
			return nil, err
		}
		_ = resp.Body.Close()
		return fault(r, server)
	}
}

// Endless is the fault of an answer that never ends.
func Endless(r *http.Request, _ http.RoundTripper) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(rand.NewChaCha8([32]byte{})), Request: r}, nil
}
