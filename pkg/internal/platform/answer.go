package platform

import (
	"encoding/json"
	"net/http"
)

// OK reports whether the status is one of success.
func (r *Response) OK() bool { return r.Status/100 == 2 }

// Decode reads the body as JSON, and reports whether it could.
func (r *Response) Decode(into any) bool { return json.Unmarshal(r.Body, into) == nil }

// Reason returns the explanation in a body such as {"error": "not found"}, or
// nothing for any other, such as a proxy's page.
func (r *Response) Reason() string {
	var body struct{ Error string }
	r.Decode(&body)
	return body.Error
}

// ByStatus classifies an answer that the client cannot use, and that means
// nothing particular on its platform. fix goes with a redirect or a refusal,
// since those will not pass by themselves.
func (env Env) ByStatus(r *Response, effect Effect, message, fix string) *Error {
	switch {
	case r.Status == http.StatusTooManyRequests:
		return Errorf(RateLimited, "%s", message).WithWait(r.RetryAfter(env.Clock.Now()))
	case r.OK(), r.Status >= http.StatusInternalServerError, r.Status == http.StatusRequestTimeout:
		return effect.Failure("%s", message)
	}
	return &Error{Class: Down, Message: message, Fix: fix}
}

// RefusedArticle is the error for an article that the platform will not take as it is.
func RefusedArticle(message string) *Error {
	return &Error{Class: Invalid, Message: message, Fix: "Correct the article and push it again."}
}

// DeletedFix is the advice on an edit to a post that its author has deleted.
const DeletedFix = "It will not be posted again. Leave this account out in the article's omni_publish settings."
