package gitremote

import (
	"errors"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/git/store"
)

// A server says "ng" both when it will not and when it cannot, and only its words tell which.
var (
	namesRule   = regexp.MustCompile(`(?i)\bGH0\d\d\b|protected (?:branch|tag|ref)|is protected|rule violation|not (?:allowed|permitted)|prohibited`)
	namesMishap = regexp.MustCompile(`(?i)internal (?:\w+ )?error|server error|unavailable|unreachable|bad gateway|time[d -]*out|temporar|try again|` +
		`rate.limit|too many requests|maintenance|overload|` +
		`lock ref|\.lock\b|unable to (?:create|write|migrate)|no space left|connection re`)
	namesRefusal = regexp.MustCompile(`(?i)declin|den(?:y|ied)|refus|reject|forbid|permission|authori[sz]|protect|polic[yi]|pull request|` +
		`read.only|archived|checked out|non-fast-forward|funny ref`)
)

var errNotTaken = errors.New("the server failed to take the push")

// meaningOf tells a refusal that will stand from a failure that may pass. An answer that
// shows neither is tried again and then reported, and makes no pull request.
func meaningOf(answer string) error {
	rule, mishap := namesRule.MatchString(answer), namesMishap.MatchString(answer)
	switch {
	case rule && !mishap:
		return store.ErrRefused
	case !rule && strings.Contains(answer, "no message for end users"):
		return store.ErrUnexplained
	case rule || !mishap && namesRefusal.MatchString(answer):
		return store.ErrMaybeRefused
	}
	return errNotTaken
}
