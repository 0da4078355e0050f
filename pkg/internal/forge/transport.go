package forge

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// transport puts go-github on the program's own HTTP client, for its clock and
// its cap on answers, and retries what cannot make a second issue or comment.
type transport struct{ Options }

// longestWait is the most of a rate limit that is sat out.
const longestWait = time.Minute

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	r := platform.Request{Method: req.Method, URL: req.URL.String(), Header: req.Header.Clone()}
	if r.Method == http.MethodPost {
		r.Effect = platform.Once
	}
	if t.Token != "" {
		r.Header.Set("Authorization", "Bearer "+t.Token)
	}
	if req.Body != nil {
		defer req.Body.Close()
		var err error
		if r.Body, err = io.ReadAll(req.Body); err != nil {
			return nil, err
		}
	}
	resp, err := t.HTTP.Do(req.Context(), r)
	for _, delay := range t.RetryDelays {
		wait, again := t.wait(r, resp, err)
		if !again || t.HTTP.Clock.Sleep(req.Context(), cmp.Or(wait, delay)) != nil {
			break
		}
		resp, err = t.HTTP.Do(req.Context(), r)
	}
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: resp.Status, Header: resp.Header, Body: io.NopCloser(bytes.NewReader(resp.Body)), Request: req}, nil
}

// wait reports whether r may be sent again, and after how long if GitHub says.
func (t transport) wait(r platform.Request, resp *platform.Response, err error) (wait time.Duration, again bool) {
	if err != nil {
		return 0, platform.AsError(err).Repeatable
	}
	wait = resp.RetryAfter(t.HTTP.Clock.Now())
	limited := wait > 0 && (resp.Status == http.StatusForbidden || resp.Status == http.StatusTooManyRequests)
	down := resp.Status >= http.StatusInternalServerError && r.Effect != platform.Once
	return wait, (limited || down) && wait <= longestWait
}
