package gitremote_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/git/gitremote"
)

func TestAnEndlessAnswerIsCutOff(t *testing.T) {
	line := func(text string) string { return fmt.Sprintf("%04x%s\n", len(text)+5, text) }
	ref := strings.Repeat("a", 40) + " refs/heads/"
	for _, c := range []struct {
		status int
		want   string
		// mostMiB is the limit, and what the sockets can hold beyond it.
		mostMiB int64
	}{
		{http.StatusBadGateway, "502", 1 + 32},
		{http.StatusOK, "more than 64 MiB", 64 + 32},
	} {
		var sent int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, err := io.WriteString(w, line("# service=git-upload-pack")+"0000"+line(ref+"main\x00shallow"))
			for long := line(ref + strings.Repeat("x", 60_000)); err == nil && sent>>20 <= c.mostMiB; sent += int64(len(long)) {
				_, err = io.WriteString(w, long)
			}
		}))
		_, err := must(gitremote.New(server.URL+"/a/b", "", http.DefaultTransport, time.Minute)).Read(t.Context(), state)
		server.CloseClientConnections()
		server.Close()
		if err == nil || !strings.Contains(err.Error(), c.want) || sent>>20 > c.mostMiB {
			t.Errorf("with status %d: got %v after %d MiB, want %q", c.status, err, sent>>20, c.want)
		}
	}
}

func TestTheTokenFollowsNoRedirectToAnotherHost(t *testing.T) {
	var followed atomic.Int64
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { followed.Add(1) }))
	defer other.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL+r.URL.RequestURI(), http.StatusTemporaryRedirect)
	}))
	defer server.Close()
	r := must(gitremote.New(server.URL+"/a/b", "token", http.DefaultTransport, time.Minute))
	_, readErr := r.Read(t.Context(), state)
	_, blobErr := r.Blobs(t.Context(), []string{strings.Repeat("a", 40)})
	if pushErr := r.CanPush(t.Context()); readErr == nil || blobErr == nil || pushErr == nil || followed.Load() != 0 {
		t.Errorf("%d redirects were followed; the errors: %v, %v, %v", followed.Load(), readErr, blobErr, pushErr)
	}
}
