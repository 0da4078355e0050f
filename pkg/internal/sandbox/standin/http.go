package standin

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// A Request is an HTTP request, read whole so that it can be carried out later.
type Request struct {
	Method, Host, Path string
	Query              url.Values
	Header             http.Header
	Body               []byte
	// Arrived is earlier than the core's Now for a request that takes effect late.
	Arrived time.Time
	// Arrival is its place among the service's requests.
	Arrival int
	// Args holds the parts of the path that its route's wildcards matched.
	Args []string
}

// ReadRequest copies r, with that body.
func ReadRequest(r *http.Request, body io.Reader) (*Request, error) {
	data, err := io.ReadAll(body)
	return &Request{
		Method: r.Method, Host: cmp.Or(r.URL.Host, r.Host), Path: r.URL.Path,
		Query: r.URL.Query(), Header: r.Header.Clone(), Body: data,
	}, err
}

// Bearer returns the token in the Authorization header.
func (r *Request) Bearer() string {
	if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		return token
	}
	return ""
}

// MediaType is the Content-Type less its parameters.
func (r *Request) MediaType() string {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return mediaType
}

// Decode reads a body that is, and is labelled as, JSON.
func (r *Request) Decode(into any) bool {
	return r.MediaType() == "application/json" && json.Unmarshal(r.Body, into) == nil
}

// Params merges the query with a form or a JSON object in the body. JSON
// values other than strings keep their JSON spelling.
func (r *Request) Params() url.Values {
	params := url.Values{}
	maps.Copy(params, r.Query)
	switch r.MediaType() {
	case "application/x-www-form-urlencoded":
		form, _ := url.ParseQuery(string(r.Body))
		maps.Copy(params, form)
	case "application/json":
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(r.Body, &fields) // The service will miss its fields, and say so.
		for name, raw := range fields {
			var text string
			if json.Unmarshal(raw, &text) != nil {
				text = string(raw)
			}
			params.Set(name, text)
		}
	}
	return params
}

// Size reads a positive number from the query, up to most.
func (r *Request) Size(name string, fallback, most int) int {
	n, err := strconv.Atoi(r.Query.Get(name))
	if err != nil || n < 1 {
		n = fallback
	}
	return min(n, most)
}

// An Answer is an HTTP response.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// Text answers with a body of the given type.
func Text(status int, contentType, body string) Answer {
	return Answer{status, http.Header{"Content-Type": {contentType}}, []byte(body)}
}

// HTML answers with the kind of page that a proxy makes.
func HTML(status int) Answer {
	title := strconv.Itoa(status) + " " + http.StatusText(status)
	return Text(status, "text/html; charset=utf-8",
		"<!DOCTYPE html>\n<html><head><title>"+title+"</title></head><body><h1>"+title+"</h1></body></html>\n")
}

// JSON answers with v.
func JSON(status int, v any) Answer {
	body, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return Answer{status, http.Header{"Content-Type": {"application/json; charset=utf-8"}}, body}
}

// OK answers 200 with v.
func OK(v any) Answer { return JSON(http.StatusOK, v) }

// With adds a header.
func (a Answer) With(name, value string) Answer {
	a.Header = maps.Clone(a.Header)
	a.Header.Set(name, value)
	return a
}

// RetryAfter adds that header.
func (a Answer) RetryAfter(wait time.Duration) Answer {
	return a.With("Retry-After", strconv.Itoa(Seconds(wait)))
}

// Seconds rounds d up.
func Seconds(d time.Duration) int { return int((d + time.Second - 1) / time.Second) }

// A Route ties a handler to a pattern such as "PUT /api/articles/*", where *
// stands for one segment of the path and a final ** for the rest.
type Route[H any] struct {
	Pattern string
	Handle  H
}

// Routes are tried in order.
type Routes[H any] []Route[H]

// Match returns the first route for r's method and path, and sets r.Args.
func (routes Routes[H]) Match(r *Request, path string) (Route[H], bool) {
	for _, route := range routes {
		if args, ok := matchPath(route.Pattern, r.Method+" "+path); ok {
			r.Args = args
			return route, true
		}
	}
	return Route[H]{}, false
}

// Describe names r by its route, and takes anything but a read for a write.
func (routes Routes[H]) Describe(r *Request, path string) Call {
	route, _ := routes.Match(r, path)
	return Call{Op: route.Pattern, Writes: r.Method != http.MethodGet && r.Method != http.MethodHead}
}

func matchPath(pattern, path string) (args []string, ok bool) {
	for pattern != "" && path != "" {
		if pattern == "**" {
			return append(args, path), true
		}
		var want, got string
		want, pattern, _ = strings.Cut(pattern, "/")
		got, path, _ = strings.Cut(path, "/")
		if want == "*" {
			args = append(args, got)
		} else if want != got {
			return nil, false
		}
	}
	return args, pattern == path
}

// A Limit allows so many events in each period, counted from the epoch.
type Limit struct {
	Most int
	Per  time.Duration
}

type bucket struct {
	limit Limit
	key   string
}

type tally struct {
	period time.Time
	used   int
}

// Take counts cost events under key. It returns what is left of the limit, which
// is negative once it has been passed, and the wait for the next period. It needs the lock.
func (c *Core[S, A]) Take(limit Limit, key string, cost int) (left int, wait time.Duration) {
	period := c.Now.Truncate(limit.Per)
	t := c.tallies[bucket{limit, key}]
	if !t.period.Equal(period) {
		t = tally{period: period}
	}
	t.used += cost
	c.tallies[bucket{limit, key}] = t
	return limit.Most - t.used, period.Add(limit.Per).Sub(c.Now)
}

// Exceeds takes from each limit in turn. It returns the first that has run out
// and the wait for it, which is zero if none has. It needs the lock.
func (c *Core[S, A]) Exceeds(key string, cost int, limits ...Limit) (Limit, time.Duration) {
	for _, limit := range limits {
		if left, wait := c.Take(limit, key, cost); left < 0 {
			return limit, wait
		}
	}
	return Limit{}, 0
}
