package preview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/wording/gfm"
	"github.com/org/omni-publish/pkg/internal/wording/plural"
)

// maxProblems is how many of an article's problems the Markdown lists.
const maxProblems = 20

// Markdown returns the preview for GitHub, with as many articles as fit in about
// limit bytes.
func (p Preview) Markdown(limit int) string {
	var out strings.Builder
	fmt.Fprintf(&out, "## omni-publish preview\n\n%s.\n", p.Tally())
	for i, a := range p.Ranked() {
		section := a.markdown()
		if out.Len()+len(section) > limit {
			fmt.Fprintf(&out, "\nThere is no room for %s; `omni-publish preview` shows them all.\n", plural.Count(len(p.Articles)-i, "more article"))
			break
		}
		out.WriteString(section)
	}
	for _, note := range p.Notes() {
		fmt.Fprintf(&out, "\n> %s\n", gfm.Text(note))
	}
	return out.String()
}

func (a Article) markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "\n### %s\n\n%s\n\n%s", gfm.Text(cmp.Or(a.Title, "Untitled")), gfm.Code(a.Path), gfm.Header("Action", "Accounts", "Why"))
	for _, o := range a.Outcomes() {
		out.WriteString(gfm.Row("**"+o.Action.String()+"**", gfm.Text(o.Audience()), gfm.Text(o.Why)))
	}
	for i, p := range a.Problems {
		if i == maxProblems {
			fmt.Fprintf(&out, "\n- and %d more", len(a.Problems)-i)
			break
		}
		fmt.Fprintf(&out, "\n- **%s**, line %d: %s", p.Severity, p.Line, gfm.Text(p.Message))
	}
	if len(a.Problems) > 0 {
		out.WriteString("\n")
	}
	if details := a.details(); details != "" {
		out.WriteString("\n<details><summary>What each account gets</summary>\n" + details + "\n</details>\n")
	}
	return out.String()
}

// details shows what is about to be sent, less the articles' bodies.
func (a Article) details() string {
	var out strings.Builder
	for _, c := range a.Copies {
		if c.Action == plan.Leave || c.Action == plan.Reject {
			continue
		}
		if c.Platform.Announces() {
			fmt.Fprintf(&out, "\n**%s**, %d of %d characters\n\n%s", gfm.Text(c.Label()), c.Length(), c.Platform.Announcements.Measure.Limit, gfm.Block(c.Post.Body))
			continue
		}
		fmt.Fprintf(&out, "\n**%s**\n\n", gfm.Text(c.Label()))
		for _, field := range c.Fields() {
			fmt.Fprintf(&out, "- %s: %s\n", field.Name, gfm.Code(field.Value))
		}
	}
	return out.String()
}

const (
	commentMarker = "<!-- omni-publish preview -->"
	// commentRoom leaves space for the notes within GitHub's 65,536 characters.
	commentRoom = 60_000
)

// Changed returns the preview of the articles that are among paths, or that
// show an image which is.
func (p Preview) Changed(paths []string) Preview {
	showsChange := func(c Copy) bool {
		return slices.ContainsFunc(c.Post.Images, func(image post.Image) bool { return slices.Contains(paths, image.Path) })
	}
	p.Articles = slices.DeleteFunc(slices.Clone(p.Articles), func(a Article) bool {
		return !slices.Contains(paths, a.Path) && !slices.ContainsFunc(a.Copies, showsChange)
	})
	return p
}

// Comment keeps the one comment on a pull request up to date. A pull request
// that has never had an article gets none.
func (p Preview) Comment(ctx context.Context, repository *forge.Client, number int) error {
	body := commentMarker + "\n" + p.Markdown(commentRoom)
	switch earlier, err := repository.FindComment(ctx, number, commentMarker); {
	case err != nil:
		return err
	case earlier.Body == body, earlier.ID == 0 && len(p.Articles) == 0:
		return nil
	case earlier.ID == 0:
		return repository.AddComment(ctx, number, body)
	default:
		return repository.EditComment(ctx, earlier.ID, body)
	}
}
