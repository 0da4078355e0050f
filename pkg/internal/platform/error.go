package platform

import (
	"errors"
	"fmt"
	"time"
)

// A Class says whose fault an error is, and so what happens next. Every class
// but Unknown promises that the request made nothing public, unless the error MaySave.
type Class int

const (
	// Unknown means that a write may or may not have taken effect.
	Unknown Class = iota
	// Down means that the platform is unreachable or makes no sense.
	Down
	// RateLimited means that the platform asks for a pause.
	RateLimited
	// Expired means that the credential has to be renewed first.
	Expired
	// Dead means that the account cannot post until a person acts.
	Dead
	// Invalid means that the platform refuses this post.
	Invalid
)

// An Error is a classified failure.
type Error struct {
	Class Class
	// Message holds the platform's own reason, whole: secrets are removed from
	// it before it is shortened.
	Message string
	// Fix says what a person can do about it, in plain words.
	Fix string
	// RetryAfter is how long a RateLimited caller should wait; zero if not told.
	RetryAfter time.Duration
	// Repeatable marks a Down or Unknown error that may pass, on a request that
	// cannot make a second post.
	Repeatable bool
	// MaySave marks an Invalid error from a platform that is known to save a post
	// before it refuses it, so that only a look can tell what became of the request.
	MaySave bool
	// OneJob marks a Down error that only this job has to wait out, such as an
	// outage of its picture's host. The account's other jobs go on.
	OneJob bool
	// Handle, if set, replaces the job's handle. Spent reports that the job's
	// handle is provably dead.
	Handle Handle
	Spent  bool
	// Cause, if set, is a sentinel such as ErrTooLarge, or the answer as its
	// client has decoded it.
	Cause error
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Cause }

// Errorf returns an Error of the given class.
func Errorf(class Class, format string, args ...any) *Error {
	return &Error{Class: class, Message: fmt.Sprintf(format, args...)}
}

// WithFix sets Fix and returns e.
func (e *Error) WithFix(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return e
}

// WithWait sets RetryAfter and returns e.
func (e *Error) WithWait(wait time.Duration) *Error {
	e.RetryAfter = wait
	return e
}

// ForOneJob sets OneJob and returns e.
func (e *Error) ForOneJob() *Error {
	e.OneJob = true
	return e
}

// WithHandle sets Handle and returns e.
func (e *Error) WithHandle(h Handle) *Error {
	e.Handle = h
	return e
}

// WithSpentHandle sets Spent and returns e.
func (e *Error) WithSpentHandle() *Error {
	e.Spent = true
	return e
}

// WithCause sets Cause and returns e.
func (e *Error) WithCause(cause error) *Error {
	e.Cause = cause
	return e
}

// HasClass reports whether there is an error, and it is of that class.
func HasClass(err error, class Class) bool { return err != nil && AsError(err).Class == class }

// Transient reports whether there is an error that asking again later may cure.
func Transient(err error) bool {
	return HasClass(err, RateLimited) || err != nil && AsError(err).Repeatable
}

// AsError returns err's classification. An error that has none is Unknown,
// which is the class that can do no harm.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return &Error{Class: Unknown, Message: err.Error()}
}

// RefusedArticle is the error for an article that the platform will not take as it is.
func RefusedArticle(message string) *Error {
	return &Error{Class: Invalid, Message: message, Fix: "Correct the article and push it again."}
}

// ParentDeleted is the error for a reply whose thread has lost that post.
func ParentDeleted(name string) *Error {
	return Errorf(Invalid, "the thread cannot go on, because its post %s was deleted", name).WithFix("Remove the remaining parts, or `skip` this job.")
}

// DeletedFix is the advice on an edit to a post that its author has deleted.
const DeletedFix = "It will not be posted again. Leave this account out in the article's omni_publish settings."
