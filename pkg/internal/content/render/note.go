package render

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// noteTeaser is Teaser for a note. Its first Error is also the teaser's Fault.
func noteTeaser(s *site.Site, e *site.Entry, o Options) (post.Teaser, []post.Problem) {
	t := post.Teaser{Language: e.Language, Verbatim: true}
	var problems []post.Problem
	bug := contain(post.Error, "the note could not be converted", func() {
		var images []article.Image
		t.Text, images, problems = readNote(newResolver(s, e, linkCard, o))
		t.Text = cmp.Or(e.Options.Announce.Text, t.Text)
		if e.Options.Choices.Images != nil {
			return // Those take the place of the body's.
		}
		var d draft
		if len(images) > article.MaxImages {
			d.fail(images[article.MaxImages].Line, "the note has %d images, and a post takes %d; leave some out, or choose with `images` under omni_publish", len(images), article.MaxImages)
		} else {
			t.Pictures, d.problems = Pictures(s, e, images, o)
		}
		problems = append(problems, d.problems...)
	})
	problems = append(problems, bug...)
	if i := slices.IndexFunc(problems, func(p post.Problem) bool { return p.Severity == post.Error }); i >= 0 {
		t.Fault = problems[i].Message
	}
	return t, problems
}

// noteFlavor leaves nothing that takes more than text to show.
var noteFlavor = &flavor.Flavor{NewlineBreaks: true, NoFootnotes: true, NoTasks: true}

// readNote returns a note's body as a reader of its page would copy it, and the images in it.
func readNote(r *resolver) (text string, images []article.Image, problems []post.Problem) {
	input, err := r.input(func(*platform.Profile) bool { return false })
	if err != nil {
		return "", nil, []post.Problem{{Line: 1, Severity: post.Error, Message: "the note cannot be read: " + err.Error()}}
	}
	input.Site, input.Titles = &numberedImages{Site: input.Site}, nil
	doc := normalize.Document(input)
	named := map[string]article.Image{}
	for at, object := range doc.Markers(doc.Source) {
		if image, ok := object.(plain.Image); ok {
			named[image.URL] = article.Image{Path: image.Path, Line: doc.Line(at.Start)}
		}
	}
	body := noteFlavor.Write(doc)
	page, err := markdown.Tree(markdown.NewText(body.Body, input.FirstLine))
	if err != nil {
		return "", nil, []post.Problem{{Line: input.FirstLine, Severity: post.Error, Message: err.Error()}}
	}
	w := wordsWriter{named: named}
	return w.blocks(page), w.images, body.Problems
}

// numberedImages gives each image an address by which its reference is found again. It reads no file.
type numberedImages struct {
	normalize.Site
	count int
}

func (n *numberedImages) Image(ref string) (post.Image, *post.Problem) {
	n.count++
	return post.Image{Path: ref, URL: "https://image.invalid/" + strconv.Itoa(n.count)}, nil
}
