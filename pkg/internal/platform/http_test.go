package platform_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func serve(t *testing.T, handler http.HandlerFunc) (*platform.HTTP, *httptest.Server) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &platform.HTTP{Transport: server.Client().Transport, Clock: clock.Real{}, Timeout: time.Minute}, server
}

func TestDoSendsTheRequestAndReturnsAnyStatus(t *testing.T) {
	h, server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(http.StatusTeapot)
		fmt.Fprintln(w, r.Method, r.Header.Get("Api-Key"), r.ContentLength, string(body))
	})
	resp, err := h.Do(t.Context(), platform.Request{Method: http.MethodPut, URL: server.URL, Header: http.Header{"Api-Key": {"k"}}, Body: []byte("tea")})
	if want := "PUT k 3 tea\n"; err != nil || resp.Status != http.StatusTeapot || string(resp.Body) != want {
		t.Errorf("Do = %+v, %v; want 418 and %q", resp, err, want)
	}
}

func TestDoFollowsNoRedirect(t *testing.T) {
	var requests atomic.Int32
	h, server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	})
	resp, err := h.Do(t.Context(), platform.Request{Method: http.MethodGet, URL: server.URL})
	if err != nil || resp.Status != http.StatusTemporaryRedirect || requests.Load() != 1 {
		t.Errorf("Do = %+v, %v after %d requests; want the redirect itself", resp, err, requests.Load())
	}
}

func TestDoNeverReplaysAPostOnAReusedConnection(t *testing.T) {
	var requests atomic.Int32
	h, server := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		if requests.Add(1) == 2 {
			panic(http.ErrAbortHandler)
		}
	})
	r := platform.Request{Method: http.MethodPost, URL: server.URL, Header: http.Header{"Idempotency-Key": {"k"}}, Body: []byte("tea"), Effect: platform.Once}
	if _, err := h.Do(t.Context(), r); err != nil {
		t.Fatal(err)
	}
	_, err := h.Do(t.Context(), r)
	wantError(t, err, platform.Unknown, false, "broke")
	if requests.Load() != 2 {
		t.Errorf("the server saw %d requests, want 2", requests.Load())
	}
}

func TestALostAnswerIsClassedByTheRequestsEffect(t *testing.T) {
	virtual := clock.NewVirtual(epoch)
	hang := func(r *http.Request, _ http.RoundTripper) (*http.Response, error) {
		return nil, virtual.Sleep(r.Context(), time.Hour)
	}
	truncating, server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, "half")
	})
	for _, c := range []struct {
		effect     platform.Effect
		class      platform.Class
		repeatable bool
	}{
		{platform.Harmless, platform.Down, true},
		{platform.Idempotent, platform.Unknown, true},
		{platform.Once, platform.Unknown, false},
	} {
		r := platform.Request{Method: http.MethodPost, URL: server.URL + "/secret?token=secret", Effect: c.effect}
		_, err := truncating.Do(t.Context(), r)
		wantError(t, err, c.class, c.repeatable, "broke")

		began := virtual.Now()
		slow := &platform.HTTP{Transport: &platformtest.Wire{Fault: hang}, Clock: virtual, Timeout: 30 * time.Second}
		_, err = slow.Do(t.Context(), r)
		wantError(t, err, c.class, c.repeatable, "did not answer in time")
		if waited := virtual.Now().Sub(began); waited != slow.Timeout {
			t.Errorf("waited %v, want %v", waited, slow.Timeout)
		}
	}
}

func TestARequestThatNeverLeftIsDown(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	ended, cancel := context.WithCancel(t.Context())
	cancel()

	for _, c := range []struct {
		name, url  string
		ctx        context.Context
		fault      platformtest.Fault
		repeatable bool
		text       string
	}{
		{"refused", untrusted.URL, t.Context(), platformtest.Refused, true, "cannot connect"},
		{"untrusted certificate", untrusted.URL, t.Context(), nil, true, "cannot connect"},
		{"no time left", untrusted.URL, ended, nil, false, "before the request was sent"},
		{"bad address", untrusted.URL + "/%zz", t.Context(), nil, false, "not valid"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := &platform.HTTP{Transport: &platformtest.Wire{Next: &http.Transport{}, Fault: c.fault}, Clock: clock.Real{}, Timeout: time.Minute}
			_, err := h.Do(c.ctx, platform.Request{Method: http.MethodPost, URL: c.url + "/secret", Effect: platform.Once})
			wantError(t, err, platform.Down, c.repeatable, c.text)
		})
	}
}

func TestAnEndlessAnswerIsCutOff(t *testing.T) {
	h := &platform.HTTP{Transport: &platformtest.Wire{Fault: platformtest.Endless}, Clock: clock.NewVirtual(epoch), Timeout: time.Minute}
	_, err := h.Do(t.Context(), platform.Request{Method: http.MethodGet, URL: "http://127.0.0.1/secret"})
	wantError(t, err, platform.Down, false, "more than 64 MiB")
	if !errors.Is(err, platform.ErrTooLarge) {
		t.Errorf("%v is not ErrTooLarge", err)
	}
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"":                              0,
		"30":                            30 * time.Second,
		"1.5":                           1500 * time.Millisecond,
		"NaN":                           0,
		"-5":                            0,
		"soon":                          0,
		"99999999999999999999":          0,
		"Thu, 01 Jan 2026 00:02:00 GMT": 2 * time.Minute,
		"Wed, 31 Dec 2025 23:00:00 GMT": 0,
	} {
		resp := platform.Response{Header: http.Header{"Retry-After": {value}}}
		if got := resp.RetryAfter(epoch); got != want {
			t.Errorf("Retry-After: %s gives %v, want %v", value, got, want)
		}
	}
}

func TestAsError(t *testing.T) {
	dead := platform.Errorf(platform.Dead, "revoked")
	if got := platform.AsError(fmt.Errorf("signing in: %w", dead)); got != dead {
		t.Errorf("a wrapped error became %+v", got)
	}
	wantError(t, errors.New("odd"), platform.Unknown, false, "odd")
}

// wantError also checks that nothing of the path or query is in the message.
func wantError(t *testing.T, err error, class platform.Class, repeatable bool, text string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want %q", text)
	}
	e := platform.AsError(err)
	if e.Class != class || e.Repeatable != repeatable || !strings.Contains(e.Message, text) || strings.Contains(e.Message, "secret") {
		t.Errorf("got %+v, want class %d, repeatable %t and %q", *e, class, repeatable, text)
	}
}

func TestATokenStaysOffTheRequestThatItWasAddedTo(t *testing.T) {
	public := platform.Get("https://a.test", nil).With("Accept", "application/json")
	signed := public.WithBearer("token")
	if got := public.Header.Get("Authorization"); got != "" {
		t.Errorf("the first request now carries %q", got)
	}
	if signed.Header.Get("Authorization") != "Bearer token" || signed.Header.Get("Accept") != "application/json" {
		t.Errorf("the second request has the headers %v", signed.Header)
	}
}
