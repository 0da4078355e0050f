package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

// A draft is a post being put together.
type draft struct {
	post.Post
	platform *platform.Profile
	takes    *platform.Articles
	problems []post.Problem
}

func (d *draft) report(line int, problem *post.Problem) {
	if problem != nil {
		d.problems = append(d.problems, *problem)
		d.problems[len(d.problems)-1].Line = max(line, 1)
	}
}

func (d *draft) fail(line int, format string, args ...any) { d.report(line, failure(format, args...)) }

func (d *draft) setBody(input normalize.Input) flavor.Result {
	body := convert(input, d.platform)
	d.Body, d.Images = body.Body, body.Images
	d.problems = append(d.problems, body.Problems...)
	if d.Body == "" && !slices.ContainsFunc(body.Problems, post.Problem.Rejects) {
		d.report(input.FirstLine, post.Warningf("the post has no text; write some, or leave the article out with `omni_publish: false`"))
	}
	return body
}

func (d *draft) setTitle(title string, line int) {
	d.Title = plain.OneLine(title)
	switch length := utf8.RuneCountInString(d.Title); {
	case length == 0:
		d.fail(line, "the article has no title; add `title:` to its front matter")
	case d.takes.MaxTitle > 0 && length > d.takes.MaxTitle:
		d.fail(line, "the title is too long for %s: %d characters, and the limit is %d; shorten it, or give a shorter one with `omni_publish: {%s: {title: …}}`",
			d.platform.Title, length, d.takes.MaxTitle, d.platform.Name)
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
		d.report(line, post.Warningf("the cover is neither a file nor a web address, so it is left out; save it as a file"))
		return
	}
	d.Cover = cover.URL
	d.AddImage(cover)
}

func (d *draft) addFooter(r *resolver, template string) {
	original, err := url.Parse(d.CanonicalURL)
	needsURL := strings.Contains(template, "{url}") || strings.Contains(template, "{site}")
	if strings.TrimSpace(template) == "" || err != nil || needsURL && d.CanonicalURL == "" {
		return
	}
	text := strings.NewReplacer("{url}", plain.EscapeURL(d.CanonicalURL), "{site}", strings.TrimPrefix(original.Host, "www.")).Replace(template)
	footer := convert(normalize.Input{Body: text, Site: r, Syntaxes: readings(r.entry.Platforms, only(d.platform), d.platform)}, d.platform)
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
		d.AddImage(image)
	}
	d.Body += footer.Body
}

// checkSize reports a post that is too big, at the line where it becomes so.
func (d *draft) checkSize(body flavor.Result) {
	size := len(d.Body)
	if d.takes.Size != nil {
		size = d.takes.Size(d.Post)
	}
	if d.takes.MaxSize > 0 && size > d.takes.MaxSize {
		d.fail(body.Line(float64(d.takes.MaxSize)/float64(size)),
			"the article is too long for %s: it takes %d bytes, and the limit of %d is reached about here; split it, or leave that platform out with `omni_publish: {%s: false}`",
			d.platform.Title, size, d.takes.MaxSize, d.platform.Name)
	}
}

// setTags fits tags to the platform, and says how wherever more than their
// case and spacing is lost.
func (d *draft) setTags(tags []string, line int) {
	rules := d.takes.Tags
	var changed, surplus []string
	for _, tag := range tags {
		tag = strings.TrimPrefix(plain.OneLine(tag), "#")
		fitted := tag
		if rules.Join != nil {
			fitted = rules.Join(tagWords(tag))
		}
		if n := rules.MaxLength; n > 0 && utf8.RuneCountInString(fitted) > n {
			fitted = string([]rune(fitted)[:n])
		}
		switch {
		case tag == "" || slices.Contains(d.Tags, fitted):
		case fitted == "":
			changed = append(changed, fmt.Sprintf("%q is left out", tag))
		case rules.Max > 0 && len(d.Tags) == rules.Max:
			surplus = append(surplus, tag)
		default:
			if d.Tags = append(d.Tags, fitted); essence(fitted) != essence(tag) {
				changed = append(changed, fmt.Sprintf("%q becomes %q", tag, fitted))
			}
		}
	}
	advice := fmt.Sprintf("choose its tags with `omni_publish: {%s: {tags: […]}}`", d.platform.Name)
	if len(changed) > 0 {
		d.report(line, post.Warningf("to fit %s, the tag %.300s; %s", d.platform.Title, strings.Join(changed, ", "), advice))
	}
	if len(surplus) > 0 {
		d.report(line, post.Warningf("%s takes %d tags, so these are left out: %.300s; %s", d.platform.Title, rules.Max, strings.Join(surplus, ", "), advice))
	}
}

var unspaced = strings.NewReplacer(" ", "", "-", "", "_", "")

// essence is a tag without its case and spacing.
func essence(tag string) string { return unspaced.Replace(strings.ToLower(tag)) }

// spelledOut keeps C, C++ and C# apart, as the platforms' own tags do.
var spelledOut = strings.NewReplacer("c++", "cpp", "c#", "csharp", "f#", "fsharp")

func tagWords(tag string) []string {
	tag = spelledOut.Replace(strings.ToLower(norm.NFC.String(tag)))
	if strings.HasPrefix(tag, ".net") {
		tag = "dot" + tag[len("."):]
	}
	return strings.FieldsFunc(strings.NewReplacer(".", "", "'", "", "’", "").Replace(tag), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mc) && (!unicode.Is(unicode.Mn, r) || unicode.Is(unicode.Inherited, r))
	})
}

var (
	datePrefix = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?[-_ ]+`)
	slugWord   = regexp.MustCompile(`[a-z\d]+`)
)

const maxSlug = 100

// slugFor returns an article's slug. It does not depend on the
// title, so that retitling leaves the post's address alone.
func slugFor(slug, file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if stem, _, _ := strings.Cut(strings.ToLower(name), "."); (stem == "index" || stem == "readme" || stem == "page") && path.Dir(file) != "." {
		name = path.Base(path.Dir(file)) + name[len(stem):]
	}
	slug = strings.Trim(slug, "/")
	return Slug(cmp.Or(slug[strings.LastIndexByte(slug, '/')+1:], datePrefix.ReplaceAllString(name, ""), name))
}

// Slug returns text in lower-case ASCII words. Where that loses letters, a
// hash keeps different texts apart.
func Slug(text string) string {
	decomposed := norm.NFD.String(strings.ReplaceAll(strings.ToLower(text), "ß", "ss"))
	bare := plain.Without(decomposed, func(r rune) bool { return unicode.Is(unicode.Mn, r) || r == '\'' || r == '’' })
	slug := strings.Join(slugWord.FindAllString(bare, -1), "-")
	if slug != "" && len(slug) <= maxSlug && !strings.ContainsFunc(bare, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }) {
		return slug
	}
	sum := sha256.Sum256([]byte(norm.NFC.String(text)))
	return fmt.Sprintf("%s-%x", cmp.Or(strings.TrimSuffix(slug[:min(len(slug), maxSlug-9)], "-"), "post"), sum[:4])
}
