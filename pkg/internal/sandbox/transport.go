package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// longestHang ends a hang, with a reset, for a client that has no timeout.
const longestHang = time.Hour

// exchange takes one request through the fault layer, waiting on waiter.
func (w *World) exchange(ctx context.Context, waiter clock.Clock, s Service, r *standin.Request) (answer standin.Answer, err error) {
	entry, choose := w.admit(s, r)
	fault, server := choose(entry), w.servers[s]
	if fault.latency > 0 && waiter.Sleep(ctx, fault.latency) != nil {
		return answer, context.Cause(ctx)
	}
	if fault.passes() {
		answer = server.Do(r)
	} else if fault.lands {
		server.DoLate(r, fault.delay)
	}
	if fault.then != nil {
		fault.then()
	}
	if fault.answer != nil {
		answer = fault.answer(server)
	}
	if fault.hangs {
		_ = waiter.Sleep(ctx, longestHang)
	}
	if errors.Is(fault.err, errRefused) {
		return answer, errRefused
	}
	if err := cmp.Or(context.Cause(ctx), fault.err); err != nil {
		return answer, err
	}
	w.locked(func() { w.log[entry.Seq-1].Status = answer.Status })
	return answer, nil
}

// Transport reaches the services in process, by host. Any other host is the
// Site, so nothing reaches a network.
func (w *World) Transport() http.RoundTripper { return transport{w} }

type transport struct{ world *World }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	body := cmp.Or(req.Body, io.ReadCloser(http.NoBody))
	defer body.Close()
	r, err := standin.ReadRequest(req, body)
	if err != nil {
		return nil, err
	}
	if _, set := r.Header["User-Agent"]; !set {
		r.Header.Set("User-Agent", "Go-http-client/1.1") // as net/http would
	}
	ctx := req.Context()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	answer, err := t.world.exchange(ctx, t.world.clock, t.world.serviceAt(r.Host), r)
	if err != nil {
		return nil, err
	}
	resp := &http.Response{
		Status: fmt.Sprintf("%d %s", answer.Status, http.StatusText(answer.Status)), StatusCode: answer.Status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Request: req,
		Header: answer.Header.Clone(), ContentLength: int64(len(answer.Body)), Body: http.NoBody,
	}
	if req.Method != http.MethodHead {
		resp.Body = io.NopCloser(bytes.NewReader(answer.Body))
	}
	return resp, nil
}

func (w *World) serviceAt(host string) Service {
	if name, ok := strings.CutSuffix(host, ".test"); ok {
		s := Service(name[strings.LastIndex(name, ".")+1:])
		if w.servers[s] != nil {
			return s
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for s, url := range w.moved {
		if url == "http://"+host {
			return s
		}
	}
	return Site
}

// Services lists the world's services.
func (w *World) Services() []Service { return slices.Sorted(maps.Keys(w.servers)) }

// MoveTo tells the services that they are reached at these addresses, and no
// longer at their own. Nil moves them back.
func (w *World) MoveTo(urls map[Service]string) {
	w.locked(func() { w.moved = urls })
	for s, server := range w.servers {
		server.MoveTo(w.URL(s))
	}
}

// Handler serves s, faults included, to a client in another process. It waits in
// real time: net/http's goroutines are no tasks of a virtual clock.
func (w *World) Handler(s Service) http.HandlerFunc {
	return func(out http.ResponseWriter, req *http.Request) {
		r, err := standin.ReadRequest(req, req.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		answer, err := w.exchange(req.Context(), clock.Real{}, s, r)
		if err != nil {
			panic(http.ErrAbortHandler) // closes the connection
		}
		maps.Copy(out.Header(), answer.Header)
		out.WriteHeader(answer.Status)
		_, _ = out.Write(answer.Body)
	}
}
