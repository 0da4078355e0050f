package article

import (
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

// Social is what an author asks of one account's announcement, in an article's options or a line of the queue file.
type Social struct {
	// Parts are the author's own wording: a post, and then its replies. With none, the template speaks.
	Parts   []Part
	Images  []Image
	Warning string
	// Reshare are the times from which it is announced again: in order, no two on one
	// day, and each in the zone that it was written in.
	Reshare []time.Time
	// Retract applies to an article account too.
	Retract bool
	// Fault is the first mistake in Parts, Images or Warning. It stops the announcement, and nothing else.
	Fault *post.Problem
}

// A Part is one post of a thread.
type Part struct {
	Text string
	Line int
}

// An Image is one that the author attaches. Its path is as they wrote it.
type Image struct {
	Path, Alt string
	Line      int
}

// Social returns the account's options over its platform's, and those over the article's.
func (o Options) Social(account, platform string) (s Social) {
	if text := o.Override(account, platform).Text; text != "" {
		s.Parts = []Part{{Text: text}}
	} else if o.Announce.Text != "" {
		s.Parts = []Part{{Text: o.Announce.Text}}
	}
	return s
}
