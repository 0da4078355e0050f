package article

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

// Social is what an author asks of one account's announcement, in an article's options or a line of the queue file.
type Social struct {
	// Parts are the author's own wording: a post, and then its replies. With none, the template speaks.
	Parts []Part
	// Joined reports that its one part was made of several.
	Joined bool
	// Images is empty and not nil where the author asks for none.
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

// A Choice is the value of one option, or the mistake that stands in its place.
type Choice[T any] struct {
	Value T
	Fault *post.Problem
}

// Choices are the options that are written in one place: for every account, or
// under a name. One that is nil is not mentioned there.
type Choices struct {
	Parts   *Choice[[]Part]
	Images  *Choice[[]Image]
	Warning *Choice[string]
	Reshare *Choice[[]time.Time]
	Retract *Choice[bool]
}

// Social returns the account's options over its platform's, and those over the article's.
func (o Options) Social(account, platform string) Social {
	return Merge(o.ChoicesFor[account], o.ChoicesFor[platform], o.Choices)
}

// Merge takes each option from the first of layers that mentions it.
func Merge(layers ...Choices) Social {
	var c Choices
	for _, layer := range layers {
		c = Choices{
			cmp.Or(c.Parts, layer.Parts), cmp.Or(c.Images, layer.Images), cmp.Or(c.Warning, layer.Warning),
			cmp.Or(c.Reshare, layer.Reshare), cmp.Or(c.Retract, layer.Retract),
		}
	}
	var s Social
	s.Parts = c.Parts.take(&s)
	s.Images = c.Images.take(&s)
	s.Warning = c.Warning.take(&s)
	s.Reshare = c.Reshare.take(&s)
	s.Retract = c.Retract.take(&s)
	return s
}

// take returns the value, and gives s the mistake if it is the first.
func (c *Choice[T]) take(s *Social) (value T) {
	if c == nil {
		return value
	}
	s.Fault = cmp.Or(s.Fault, c.Fault)
	return c.Value
}

var placeholder = regexp.MustCompile(`\{(?:title|description|url|hashtags)\}`)

// RefusePlaceholders makes a fault of each wording that has one, for a text that goes out as typed.
func (o Options) RefusePlaceholders() {
	for _, c := range append(slices.Collect(maps.Values(o.ChoicesFor)), o.Choices) {
		for i := 0; c.Parts != nil && c.Parts.Fault == nil && i < len(c.Parts.Value); i++ {
			if part := c.Parts.Value[i]; placeholder.MatchString(part.Text) {
				c.Parts.Fault = errorAt(part.Line, "a note goes out as typed, so %s would not be filled in; write it out", placeholder.FindString(part.Text))
			}
		}
	}
}

// firstPart returns the text of the post that opens the thread, or "".
func (c Choices) firstPart() string {
	if c.Parts == nil || len(c.Parts.Value) == 0 {
		return ""
	}
	return c.Parts.Value[0].Text
}
