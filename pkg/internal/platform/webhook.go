package platform

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/secret"
)

// A Webhook is the Base of a client whose secret is the address that it posts to.
type Webhook struct {
	Base
	Address *url.URL
	hidden  secret.Scrubber
}

// ordinary matches the parts of an address that are no token, and that other text may need: words and ids.
var ordinary = regexp.MustCompile(`^(?:[a-z_]{0,9}|\d*)$`)

// NewWebhook reads the address as people paste it. Its errors quote none of it.
func NewWebhook(a Account, env Env, secretFix string) (*Webhook, error) {
	w := &Webhook{Base: NewBase(a, env, secretFix)}
	raw := strings.Trim(w.Secret, "\"'`<> ")
	if !strings.Contains(raw, "://") {
		raw = "https://" + raw
	}
	u, err := url.Parse(raw)
	switch {
	case err != nil || !FitsHeader(raw) || u.User != nil || !Loopback(u.Hostname()) && (strings.Trim(u.Path, "/") == "" || !strings.Contains(u.Hostname(), ".")):
		return nil, w.BadSecret("%s is not a webhook's whole address", w.SecretName)
	case !Confidential(u):
		return nil, w.BadSecret("the address in %s is a secret, and is used only over https, or over http to this machine", w.SecretName)
	}
	u.Path, u.RawPath, u.Fragment = strings.TrimRight(u.Path, "/"), strings.TrimRight(u.RawPath, "/"), ""
	w.Address = u
	// A server may echo the path alone, or any part of it or of the query.
	parts := strings.FieldsFunc(u.RequestURI(), func(r rune) bool { return strings.ContainsRune("/?&=", r) })
	for _, part := range append(parts, strings.TrimPrefix(u.Path, "/")) {
		if !ordinary.MatchString(part) {
			w.hidden.Add(part)
			w.Conceal(part)
		}
	}
	return w, nil
}

// Unchecked is the identity of a webhook that cannot be asked for one.
func (w *Webhook) Unchecked(title string) Identity {
	return Identity{ID: secret.Tag(w.Address.String()), Name: "a webhook's channel", Where: "the " + title + " channel of " + w.SecretName, Unchecked: true}
}

// Quote returns a server's words, less anything that they repeat of the address.
func (w *Webhook) Quote(words string) string { return w.hidden.Scrub(words) }

// Refusal classifies, by its status, an answer that is no success.
func (w *Webhook) Refusal(r *Response, effect Effect, said string) *Error {
	switch status := r.Status; {
	case r.IsHTML(): // It is a proxy's or a firewall's.
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusNotFound, status == http.StatusGone:
		return w.BadSecret("%s; the webhook is revoked, or may not post in its channel", said)
	case effect != Harmless && r.RefusesContent():
		return Errorf(Invalid, "%s", said)
	}
	return w.ByStatusUnread(r, effect, said, "Check the address in "+w.SecretName+".")
}
