package platform

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strings"
)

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

// FitsHeader reports whether a secret can be sent in a header as it is: it has
// no space, and nothing but printable ASCII.
func FitsHeader(secret string) bool {
	return !strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' })
}
