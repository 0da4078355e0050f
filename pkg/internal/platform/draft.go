package platform

import (
	"regexp"
	"slices"
	"strings"
)

// Marker is the HTML comment by which a draft is found if the answer to Prepare is lost.
func Marker(attempt string) string { return "<!-- omni-publish attempt " + attempt + " -->" }

// RoomForMarker is what a client may add to a body to know its post again, in bytes.
const RoomForMarker = 100

var anyMarker = regexp.MustCompile(`\n*<!-- omni-publish attempt (\S*) -->`)

// AttemptIn returns the attempt that a Marker in text names, or "".
func AttemptIn(text string) string {
	if m := anyMarker.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// WithoutMarker returns text less any Marker.
func WithoutMarker(text string) string {
	if !strings.Contains(text, "<!-- omni-publish") { // A whole account's bodies pass here.
		return text
	}
	return anyMarker.ReplaceAllString(text, "")
}

// A Draft is a post that Prepare has made, as it now stands on a platform
// where publishing it again cannot make a second one.
type Draft struct {
	Remote
	Handle Handle
	// Attempt is the one in its Marker.
	Attempt string
	Public  bool
	// Obstacle says, in a sentence, what its owner has done that keeps us from publishing it.
	Obstacle string
}

// Finding is the answer to Find for the attempt whose draft d is.
func (d Draft) Finding(a Attempt) Finding {
	switch {
	case d.Public:
		return Finding{Verdict: Found, Remote: d.Remote, Evidence: "The post is at " + d.URL + "."}
	case d.Obstacle != "":
		return Finding{Evidence: d.Obstacle, Obstructed: true}
	case a.Handle == nil:
		return Finding{Verdict: Drafted, Handle: d.Handle, Evidence: "The attempt has left a draft."}
	}
	return Finding{Verdict: Absent, Handle: a.Handle, Evidence: "The post is still a draft."}
}

// FindMarked is the answer to Find for an attempt without a handle, given all the posts that a search for its id has found.
func FindMarked[T any](a Attempt, posts []T, draft func(T) Draft) Finding {
	if i := slices.IndexFunc(posts, func(p T) bool { return draft(p).Attempt == a.ID }); i >= 0 {
		return draft(posts[i]).Finding(a)
	} else if !a.Settled {
		return Finding{Evidence: "No post bears this attempt's marker yet."}
	}
	return Finding{Verdict: Absent, Evidence: "No post bears this attempt's marker."}
}
