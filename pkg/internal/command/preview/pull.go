package preview

import (
	"context"
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/forge"
)

const (
	commentMarker = "<!-- omni-publish preview -->"
	// commentRoom leaves space for the notes within GitHub's 65,536 characters.
	commentRoom = 60_000
)

// Changed returns the preview of the articles that are among paths, or that
// show an image which is.
func (p Preview) Changed(paths []string) Preview {
	changed := map[string]bool{}
	for _, path := range paths {
		changed[path] = true
	}
	showsChange := func(c Copy) bool {
		return slices.ContainsFunc(c.Post.Images, func(image post.Image) bool { return changed[image.Path] })
	}
	p.Articles = slices.DeleteFunc(slices.Clone(p.Articles), func(a Article) bool {
		return !changed[a.Path] && !slices.ContainsFunc(a.Copies, showsChange)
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
