package render

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/convert"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// limits are what a platform accepts. Zero means that no limit is known.
type limits struct {
	name                   string
	title, tags, tagLength int
	// size is the most that measure may give, in bytes.
	size    int
	measure func(post.Post) int
	fitTag  func(string) string
}

var platformLimits = map[convert.Platform]limits{
	convert.DevTo: {
		name: "dev.to", title: 128, tags: 4, tagLength: 30, fitTag: devToTag,
		size: 819_200, measure: func(p post.Post) int { return len(p.Body) + roomForMarker },
	},
	convert.Hashnode: {name: "Hashnode", tags: 15, fitTag: hashnodeTag, size: 100_000, measure: requestSize},
}

// Room, in bytes, for what a client adds to a post.
const (
	roomForMarker = 100
	roomForQuery  = 1000
	// roomForUpload is the length of an uploaded image's address.
	roomForUpload = 150
)

// requestSize is the size of the request that carries p to Hashnode.
func requestSize(p post.Post) int {
	size := roomForMarker + roomForQuery
	for _, image := range p.Images {
		size += (len(image.Offsets) + 1) * max(0, roomForUpload-len(image.URL))
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	p.Images, p.Tags = nil, slices.Concat(p.Tags, p.Tags) // A tag is sent as a slug and a name.
	_ = encoder.Encode(p)                                 // Strings cannot fail.
	return size + encoded.Len()
}

// A draft is a post being put together.
type draft struct {
	post.Post
	platform convert.Platform
	limits   limits
	problems []post.Problem
}

func (d *draft) report(line int, problem *post.Problem) {
	if problem != nil {
		d.problems = append(d.problems, *problem)
		d.problems[len(d.problems)-1].Line = max(line, 1)
	}
}

func (d *draft) fail(line int, format string, args ...any) { d.report(line, failure(format, args...)) }

func (d *draft) setBody(source convert.Source) convert.Result {
	body := convert.Convert(source, d.platform)
	d.Body, d.Images = body.Body, body.Images
	d.problems = append(d.problems, body.Problems...)
	if d.Body == "" && !slices.ContainsFunc(body.Problems, post.Problem.Rejects) {
		d.report(source.FirstLine, warning("the post has no text; write some, or leave the article out with `omni_publish: false`"))
	}
	return body
}

func (d *draft) setTitle(title string, line int) {
	d.Title = oneLine(title)
	switch length := utf8.RuneCountInString(d.Title); {
	case length == 0:
		d.fail(line, "the article has no title; add `title:` to its front matter")
	case d.limits.title > 0 && length > d.limits.title:
		d.fail(line, "the title is too long for %s: %d characters, and the limit is %d; shorten it, or give a shorter one with `omni_publish: {%s: {title: …}}`",
			d.limits.name, length, d.limits.title, d.platform)
	}
}

func (d *draft) setCanonical(address string, line int) {
	if d.CanonicalURL = strings.ReplaceAll(address, " ", "%20"); address != "" && !article.IsWebURL(d.CanonicalURL) {
		d.fail(line, "the canonical URL %.80q is not a whole address; write it beginning with https://", address)
	}
}

// coverRef takes off the brackets with which Obsidian links a property to a file.
func coverRef(cover string) string {
	if name, ok := strings.CutSuffix(cover, "]]"); ok {
		return strings.TrimLeft(name, "![")
	}
	return cover
}

func (d *draft) setCover(r *resolver, ref string, line int) {
	if ref == "" {
		return
	}
	cover, problem := r.Image(coverRef(ref))
	d.report(line, problem)
	if cover.URL != "" && !article.IsWebURL(cover.URL) {
		d.report(line, warning("the cover is neither a file nor a web address, so it is left out; save it as a file"))
		return
	}
	d.Cover = cover.URL
	d.addImage(cover)
}

// addImage lists one of the repository's files, once.
func (d *draft) addImage(image post.Image) {
	i := slices.IndexFunc(d.Images, func(listed post.Image) bool { return listed.Path == image.Path })
	if i >= 0 {
		d.Images[i].Offsets = append(d.Images[i].Offsets, image.Offsets...)
	} else if image.Path != "" {
		d.Images = append(d.Images, image)
	}
}

func (d *draft) setDisclosure(level string) {
	if d.AIDisclosure = level; level != "" && !slices.Contains(AIDisclosures, level) {
		d.report(1, waiting("%v", suggest.Unknown("AI disclosure", level, AIDisclosures)))
	}
}

func (d *draft) addFooter(r *resolver, template string) {
	original, err := url.Parse(d.CanonicalURL)
	needsURL := strings.Contains(template, "{url}") || strings.Contains(template, "{site}")
	if strings.TrimSpace(template) == "" || err != nil || needsURL && d.CanonicalURL == "" {
		return
	}
	text := strings.NewReplacer("{url}", convert.EscapeURL(d.CanonicalURL), "{site}", strings.TrimPrefix(original.Host, "www.")).Replace(template)
	footer := convert.Convert(convert.Source{Body: text, Site: r}, d.platform)
	for _, problem := range footer.Problems {
		problem.Message = "in the footer, " + problem.Message
		d.report(1, &problem)
	}
	if d.Body != "" {
		d.Body += "\n\n---\n\n"
	}
	for _, image := range footer.Images {
		for i := range image.Offsets {
			image.Offsets[i] += len(d.Body)
		}
		d.addImage(image)
	}
	d.Body += footer.Body
}

// checkSize reports a post that is too big, at the line where it becomes so.
func (d *draft) checkSize(body convert.Result) {
	if size := d.limits.measure(d.Post); size > d.limits.size {
		d.fail(body.Line(float64(d.limits.size)/float64(size)),
			"the article is too long for %s: it takes %d bytes, and the limit of %d is reached about here; split it, or leave that platform out with `omni_publish: {%s: false}`",
			d.limits.name, size, d.limits.size, d.platform)
	}
}
