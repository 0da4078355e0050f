package platform

import (
	"context"
	"net/url"
	"strings"
	"unicode/utf16"
)

// DoAfresh is Do on a connection that no later request uses. A post that is written to one
// which the server has closed meanwhile would be in doubt, and where nothing can be read, held.
func (h *HTTP) DoAfresh(ctx context.Context, r Request) (*Response, error) {
	r.Close = true
	return h.Do(ctx, r)
}

// ByStatusUnread is ByStatus for a platform that is SendOnly, where only a refusal
// proves that no post was made. A redirect may follow one.
func (env Env) ByStatusUnread(r *Response, effect Effect, message, fix string) *Error {
	if effect == Once && r.Status/100 == 3 {
		return effect.Failure("%s", message).WithFix("%s", fix)
	}
	return env.ByStatus(r, effect, message, fix)
}

// WebhookAddress reads a secret that is an address, as people paste it. Its errors quote none of it.
func (b Base) WebhookAddress() (*url.URL, error) {
	raw := strings.Trim(b.Secret, "\"'`<> ")
	if !strings.Contains(raw, "://") {
		raw = "https://" + raw
	}
	u, err := url.Parse(raw)
	switch {
	case err != nil || !FitsHeader(raw) || u.User != nil || strings.Trim(u.Path, "/") == "" || !strings.Contains(u.Hostname(), ".") && !Loopback(u.Hostname()):
		return nil, b.BadSecret("%s is not a webhook's whole address", b.SecretName)
	case !Confidential(u):
		return nil, b.BadSecret("the address in %s is a secret, and is used only over https, or over http to this machine", b.SecretName)
	}
	u.Path, u.RawPath, u.Fragment = strings.TrimRight(u.Path, "/"), "", ""
	return u, nil
}

// UTF16Length counts as JavaScript and Java do, which is never less than by code points.
func UTF16Length(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}
