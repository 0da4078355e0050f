package standin

import (
	"net/http"
	"strings"
)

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
