package match

import (
	"github.com/org/omni-publish/pkg/internal/content/htmlbody"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/sketch"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A Kinship says whether a post that a file names is that file's.
type Kinship int

// The answers.
const (
	Own Kinship = iota
	Doubtful
	// Foreign means that the file has the name from the one that it was made from.
	Foreign
)

// Sketch returns that of a post's words, in whichever flavor they are.
func Sketch(p post.Post) *sketch.Sketch { return sketch.Of(htmlbody.Reading(p)) }

// Resemblance compares a post with the file that names it. Where both have only
// a few words, the file is believed unless the post has another canonical URL.
func Resemblance(p post.Post, title, canonical string, words *sketch.Sketch) Kinship {
	theirs := Sketch(p)
	likeness, sameTitle := sketch.Likeness(theirs, words), Words(p.Title) == Words(title)
	vouched := sameTitle || canonical != "" && Address(p.CanonicalURL) == Address(canonical)
	switch judged := theirs.Telling() && words.Telling(); {
	case likeness >= sketch.Same, vouched && (likeness >= sketch.Related || theirs.Short()), sameTitle && !judged,
		theirs.Short() && !words.Telling() && (p.CanonicalURL == "" || canonical == ""):
		return Own
	case vouched, likeness >= sketch.Related, !judged:
		return Doubtful
	}
	return Foreign
}

// namesakes returns the public posts, among those with the article's title or slug, that
// are its own. With both names a like text will do; with one it has to be the same.
func (c Clues) namesakes(similar []*platform.Existing) (own []*platform.Existing) {
	for _, p := range similar {
		if c.Slug == "" || !isPublic(p) {
			continue
		}
		both := p.Post.Slug == c.Slug && Words(p.Post.Title) == Words(c.Title)
		if both && Resemblance(p.Post, c.Title, "", c.Words) == Own || c.Words.Telling() && sketch.Likeness(sketch.Of(p.Post.Body), c.Words) >= sketch.Same {
			own = append(own, p)
		}
	}
	return own
}

// verify sorts out the posts that a file names, and drops the foreign ones.
func verify(named []*platform.Existing, c Clues) (own, doubtful []*platform.Existing) {
	for _, p := range named {
		switch Resemblance(p.Post, c.Title, c.Canonical, c.Words) {
		case Own:
			own = append(own, p)
		case Doubtful:
			doubtful = append(doubtful, p)
		}
	}
	return own, doubtful
}
