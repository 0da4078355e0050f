package platform

import (
	"context"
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

// UTF16Length counts as JavaScript and Java do, which is never less than by code points.
func UTF16Length(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}
