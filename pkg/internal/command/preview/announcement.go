package preview

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

// A Part is one post of an announcement. One that cannot be sent has only the author's text.
type Part struct {
	post.Post
	// Cuts are what it has lost to its platform's limit.
	Cuts []compose.Cut
}

// Length is that of a part, as the copy's platform counts.
func (c Copy) Length(p Part) int {
	count := c.Platform.Announcements.Measure.Count
	return count(p.Body) + count(p.Warning)
}

// announce makes c what the voice has for the account, so that a preview is made from what a
// post is made from. firstURL is the link for an article that has no address of its own.
func (f *forecast) announce(c *Copy, voice *plan.Voice, account config.Account, social article.Social, firstURL string) {
	c.social = social
	for _, part := range voice.Thread(ledger.Account{Name: account.Name, Platform: account.Platform.Name}) {
		fault := part.Fault
		if part.Fault = ""; part.Link == "" {
			part.Link = firstURL
		}
		made, problems, err := plan.Compose(part.Teaser, account, part.Line)
		if err != nil {
			made.Post = post.Post{Body: part.Text}
		}
		switch i := slices.IndexFunc(voice.Problems, func(p post.Problem) bool { return p.Message == fault }); {
		case i >= 0:
			problems = []post.Problem{voice.Problems[i]} // It knows the line.
		case fault != "":
			problems = []post.Problem{{Line: part.Line, Severity: post.Error, Message: fault}}
		case err != nil:
			problems = []post.Problem{{Line: part.Line, Severity: post.Error, Message: "it cannot be announced on " + account.Platform.Title + ": " + err.Error()}}
		}
		c.Parts = append(c.Parts, Part{made.Post, made.Cuts})
		if c.problems = append(c.problems, problems...); fault == "" {
			c.problems = append(c.problems, f.checkPictures(c, made.Post, part.Line)...)
		}
	}
	c.Post = c.Parts[0].Post
}

// checkPictures returns what the platform's own rules say of a post's pictures.
func (f *forecast) checkPictures(c *Copy, p post.Post, line int) (problems []post.Problem) {
	if len(p.Pictures) == 0 {
		return nil
	}
	for i, picture := range c.Platform.Announcements.Shown(p, f.Site.Files()).Pictures {
		if i < len(c.social.Images) {
			line = c.social.Images[i].Line
		}
		switch warning, err := picture.Warning, picture.Refusal; {
		case err != nil:
			problems = append(problems, post.Problem{Line: line, Severity: post.Error, Message: "it cannot be announced on " + c.Platform.Title + ": " + err.Error()})
		case warning != "":
			problems = append(problems, post.Problem{Line: line, Severity: post.Warning, Message: "on " + c.Platform.Title + ", " + warning})
		}
	}
	return problems
}
