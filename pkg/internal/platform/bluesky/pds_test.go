package bluesky

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// startPDS opens a new account on Bluesky's reference server.
func startPDS(t *testing.T) *server {
	t.Helper()
	address := os.Getenv("TEST_PDS_URL")
	if address == "" {
		t.Skip("Bluesky's reference server is not running; .ci/pds/run starts it")
	}
	// Any other domain would be looked up on the internet.
	handle := "u" + strings.ToLower(rand.Text()[:12]) + ".test"
	s := &server{T: t}
	s.Transport, s.Clock, s.Settle = http.DefaultTransport, clock.Real{}, time.Millisecond
	s.Account = platform.Account{SecretName: "BLUESKY_APP_PASSWORD", Fields: map[string]string{"url": address, "handle": handle}}

	var owner struct{ AccessJWT, DID string }
	s.xrpc("server.createAccount", "", map[string]string{"handle": handle, "email": handle + "@example.com", "password": rand.Text()}, &owner)
	var app struct{ Password string }
	name := map[string]string{"name": "omni-publish"}
	s.xrpc("server.createAppPassword", owner.AccessJWT, name, &app)
	s.Account.Secret = app.Password
	s.revoke = func() { s.xrpc("server.revokeAppPassword", owner.AccessJWT, name, nil) }
	s.deactivate = func() { s.xrpc("server.deactivateAccount", owner.AccessJWT, struct{}{}, nil) }
	s.expire = func(c *client) { c.Session.Access = aged(c.Session.Access) }
	s.expireRefresh = func(c *client) { c.Session.Refresh = aged(c.Session.Refresh) }
	s.Public = func() (public []platformtest.Public) {
		for _, r := range s.records() {
			public = append(public, s.public(r, owner.DID))
		}
		return public
	}
	return s
}

func (s *server) public(r stored, did string) platformtest.Public {
	p := platformtest.Public{ID: r.URI, Text: r.Value.Text}
	if r.Value.Reply != nil {
		p.Parent = r.Value.Reply.Parent.URI
	}
	for _, image := range cmp.Or(r.Value.Embed, &embed{}).Images {
		var named struct{ Ref map[string]string }
		s.must(json.Unmarshal(image.Blob, &named))
		file := platform.Get(s.Account.Fields["url"]+"/xrpc/com.atproto.sync.getBlob", url.Values{"did": {did}, "cid": {named.Ref["$link"]}})
		resp, err := s.Env(s.Transport).HTTP.Do(s.Context(), file)
		if s.must(err); !resp.OK() {
			s.Fatalf("the picture is answered with %s", resp.Body)
		}
		p.Pictures = append(p.Pictures, standin.Picture{Alt: image.Alt, Data: resp.Body})
	}
	return p
}

// xrpc calls the server without the client's help. It is a GET if in is nil.
func (s *server) xrpc(method, token string, in, out any) {
	s.Helper()
	req, err := http.NewRequestWithContext(s.Context(), http.MethodGet, s.Account.Fields["url"]+"/xrpc/com.atproto."+method, nil)
	s.must(err)
	if in != nil {
		req.Method, req.Body = http.MethodPost, io.NopCloser(bytes.NewReader(platform.JSON(in)))
		req.Header.Set("Content-Type", "application/json")
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := s.Transport.RoundTrip(req)
	s.must(err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != http.StatusOK {
		s.Fatalf("%s: %d %s, %v", method, resp.StatusCode, body, err)
	}
	if out != nil {
		s.must(json.Unmarshal(body, out))
	}
}

// aged returns one of the reference server's tokens, signed again as long expired.
func aged(token string) string {
	text := base64.RawURLEncoding
	parts := strings.Split(token, ".")
	claims, _ := text.DecodeString(parts[1])
	signed := parts[0] + "." + text.EncodeToString(regexp.MustCompile(`"exp":\d+`).ReplaceAll(claims, []byte(`"exp":1`)))
	mac := hmac.New(sha256.New, []byte(os.Getenv("TEST_PDS_JWT_SECRET")))
	mac.Write([]byte(signed))
	return signed + "." + text.EncodeToString(mac.Sum(nil))
}
