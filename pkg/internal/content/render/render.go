// Package render makes posts of articles: the body in the platform's flavor,
// and the fields within the platform's limits.
package render

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// DefaultFooter is the stock value of Options.Footer.
const DefaultFooter = "*Originally published at [{site}]({url}).*"

// ComponentKinds are the valid values in Options.Components.
var ComponentKinds = normalize.ComponentKinds

// Options are the user's settings for every article.
type Options struct {
	// Components says what a site's own shortcodes and components are.
	Components map[string]string
	// Footer is Markdown that ends each post. {url} is the canonical address and
	// {site} its host; an article without one gets no footer that needs them.
	Footer string
	// AIDisclosure is for the articles that do not say.
	AIDisclosure string
	// RawURL returns the prefix of the repository's raw files, or "" if they are
	// not public. It is called only when needed, and may be nil.
	RawURL func() string
}

// A Target is an account on a platform that takes articles.
type Target struct {
	Account  string
	Platform *platform.Profile
}

// Article returns the post that t gets for e, and what is wrong with it, in the
// order of the lines. It does not repeat e.Problems.
func Article(s *site.Site, e *site.Entry, t Target, o Options) (post.Post, []post.Problem) {
	return build(t, func(d *draft) {
		r := newResolver(s, e, t.Platform, o)
		input, err := r.input(only(t.Platform))
		if err != nil {
			d.fail(1, "the article cannot be read: %v", err)
			return
		}
		meta := overridden(e.Meta, e.Options.Override(t.Account, t.Platform.Name))
		input.Titles = append(input.Titles, meta.Title)
		if t.Platform.Companion != nil {
			d.setRecord(r, meta, input)
			return
		}
		body := d.setBodyOf(e, input)

		if meta.Title != "" || !slices.ContainsFunc(e.Problems, post.Problem.Rejects) {
			d.setTitle(meta.Title, meta.Lines.Title)
		}
		d.setDescription(cmp.Or(meta.Description, meta.Subtitle), body.Summary, meta.Lines.Description)
		d.Series, d.Language = plain.OneLine(meta.Series), meta.Language
		d.setTags(meta.Tags, meta.Lines.Tags)
		d.setCanonical(cmp.Or(meta.Canonical, e.URL), meta.Lines.Canonical)
		d.setCover(r, meta.Cover, meta.Lines.Cover)
		if limit := d.takes.MaxCoverAlt; limit > 0 && d.Cover != "" && meta.Cover == e.Cover { // An account's own cover is another picture.
			d.CoverAlt = fmt.Sprintf("%.*s", limit, meta.CoverAlt)
		}
		if d.takes.Subtitle {
			d.Subtitle = plain.OneLine(meta.Subtitle)
		}
		if d.takes.Slug {
			d.Slug = SlugFor(meta.Slug, e.Path)
		}
		if d.takes.AIDisclosure {
			d.AIDisclosure = cmp.Or(e.Options.AIDisclosure, o.AIDisclosure)
		}
		if d.AIDisclosure != "" && !slices.Contains(article.AIDisclosures, d.AIDisclosure) {
			d.report(1, waiting("%v", suggest.Unknown("AI disclosure", d.AIDisclosure, article.AIDisclosures)))
		}
		d.addFooter(*cmp.Or(e.Options.Footer, &o.Footer), normalize.Input{Site: r, Syntaxes: readings(e.Platforms, only(t.Platform), t.Platform)})
		d.checkSize(body)
		d.Hotlinks = r.hotlinks
		d.Uses = slices.Compact(slices.Sorted(slices.Values(r.uses)))
	})
}

// Notes returns a GitHub release's notes as an article. url is its canonical
// address, and relative links start from baseURL.
func Notes(title, markdown, url, baseURL string, t Target, known platform.List) (post.Post, []post.Problem) {
	return build(t, func(d *draft) {
		body := d.setBody(notesInput(title, markdown, webPage{url: url, base: baseURL}, d.platform, known))
		d.setTitle(title, 1)
		d.setCanonical(url, 1)
		if d.setDescription("", body.Summary, 1); d.takes.Slug {
			d.Slug = Slug(title)
		}
		d.addFooter("", normalize.Input{Site: webPage{url: url, base: baseURL}})
		d.checkSize(body)
	})
}

// NotesSummary returns the opening of a release's notes, as plain text. It is
// their description on the first known platform that takes articles.
func NotesSummary(title, markdown string, known platform.List) string {
	p := known.Where((*platform.Profile).TakesArticles).First()
	if !p.TakesArticles() {
		p = linkCard
	}
	return convert(notesInput(title, markdown, withoutFiles{webPage{}}, p, known), p).Summary
}

func notesInput(title, markdown string, page normalize.Site, p *platform.Profile, known platform.List) normalize.Input {
	return normalize.Input{
		Body: strings.ReplaceAll(markdown, "\r\n", "\n"), FirstLine: 1, Titles: []string{title},
		Dialect: normalize.Dialect{LineBreaks: true}, Site: page, Syntaxes: readings(known, only(p), p),
	}
}

// convert takes a text through both stages.
func convert(input normalize.Input, p *platform.Profile) flavor.Result {
	if p.Articles.Images.NoDataURLs {
		input.Site = withoutDataURLs{input.Site, p.Title}
	}
	return p.Articles.Flavor.Write(normalize.Document(input))
}

// linkCard stands for the announcements, whose picture a client uploads.
var linkCard = &platform.Profile{Articles: &platform.Articles{Images: platform.ImageRules{MaxUpload: 8 << 20}}}

// Teaser returns the material for announcing e, and what went wrong in making it.
func Teaser(s *site.Site, e *site.Entry, o Options) (post.Teaser, []post.Problem) {
	if e.Note {
		return noteTeaser(s, e, o)
	}
	t := post.Teaser{
		Title:       plain.OneLine(e.Title),
		Description: plain.OneLine(cmp.Or(e.Description, e.Subtitle)),
		Link:        cmp.Or(e.Canonical, e.URL),
		Tags:        slices.Clone(e.Tags),
		Language:    e.Language,
		Text:        e.Options.Announce.Text,
	}
	problems := contain(post.Warning, "the announcement has no summary", func() {
		r := newResolver(s, e, linkCard, o)
		if e.Cover != "" {
			cover, _ := r.Image(coverRef(e.Cover))
			if t.CoverPath = cover.Path; cover.Path == "" || cover.Hosted {
				t.CoverURL = cover.URL
			}
		}
		if t.Description != "" {
			return
		}
		if input, err := r.input(hasOnlyMarks); err == nil {
			input.Site = withoutFiles{r}
			t.Description = flavor.Summary(normalize.Document(input))
		}
	})
	return t, problems
}

// build runs fill on an empty draft.
func build(t Target, fill func(*draft)) (post.Post, []post.Problem) {
	d := &draft{platform: t.Platform, takes: t.Platform.Articles}
	if !t.Platform.TakesArticles() {
		d.fail(1, "%q takes no articles", t.Platform.Name)
	} else if bug := contain(post.Error, "the article could not be converted", func() { fill(d) }); bug != nil {
		return post.Post{}, bug
	}
	slices.SortStableFunc(d.problems, func(a, b post.Problem) int { return cmp.Compare(a.Line, b.Line) })
	return d.Post, d.problems
}

// contain runs work. A panic in it becomes a problem of that article alone, which
// says what its outcome is.
func contain(severity post.Severity, outcome string, work func()) (problems []post.Problem) {
	defer func() {
		if cause := recover(); cause != nil {
			message := fmt.Sprintf("%s because of a bug in omni-publish; please report it: %v", outcome, cause)
			problems = []post.Problem{{Line: 1, Severity: severity, Message: message}}
		}
	}()
	work()
	return nil
}

// overridden returns meta with an account's own values. Their problems are
// reported at omni_publish.
func overridden(meta article.Meta, o article.Override) article.Meta {
	set := func(value *string, line *int, with string) {
		if with != "" {
			*value, *line = with, meta.Lines.Options
		}
	}
	set(&meta.Title, &meta.Lines.Title, o.Title)
	set(&meta.Subtitle, &meta.Lines.Subtitle, o.Subtitle)
	set(&meta.Description, &meta.Lines.Description, o.Description)
	set(&meta.Cover, &meta.Lines.Cover, o.Cover)
	set(&meta.Canonical, &meta.Lines.Canonical, o.Canonical)
	set(&meta.Series, &meta.Lines.Series, o.Series)
	set(&meta.Slug, &meta.Lines.Slug, o.Slug)
	if o.Tags != nil {
		meta.Tags, meta.Lines.Tags = o.Tags, meta.Lines.Options
	}
	return meta
}

func failure(format string, args ...any) *post.Problem {
	return &post.Problem{Severity: post.Error, Message: fmt.Sprintf(format, args...)}
}

// waiting is a failure that the article itself need not change to end.
func waiting(format string, args ...any) *post.Problem {
	return &post.Problem{Severity: post.Error, Message: fmt.Sprintf(format, args...), Waits: true}
}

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
	d.Body, d.Images, d.HTML = body.Body, body.Images, d.takes.Flavor.HTML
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

func (d *draft) setDescription(written, opening string, line int) {
	if written == "" && !d.takes.ShowsDescription {
		written = opening
	}
	d.Description = plain.OneLine(written)
	if text, limit := []rune(d.Description), d.takes.MaxDescription; limit > 0 && len(text) > limit {
		d.Description = strings.TrimSpace(string(text[:limit-1])) + "…"
		d.report(line, post.Warningf("the description is cut to the %d characters that %s takes; give a shorter one with `omni_publish: {%s: {description: …}}`",
			limit, d.platform.Title, d.platform.Name))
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

// addFooter ends the body with a template, which is read as input says. On a platform
// that has no canonical URL, a link takes that field's place.
func (d *draft) addFooter(template string, input normalize.Input) {
	if d.takes.NoCanonical {
		defer func() { d.CanonicalURL = "" }()
		if d.CanonicalURL != "" && !linksTo(d.Body+template, d.CanonicalURL) && !strings.Contains(template, "{url}") {
			template += "\n\n" + DefaultFooter
		}
	}
	original, err := url.Parse(d.CanonicalURL)
	needsURL := strings.Contains(template, "{url}") || strings.Contains(template, "{site}")
	if strings.TrimSpace(template) == "" || err != nil || needsURL && d.CanonicalURL == "" {
		return
	}
	text := strings.NewReplacer("{url}", plain.EscapeURL(d.CanonicalURL), "{site}", strings.TrimPrefix(original.Host, "www.")).Replace(template)
	const rule = "---\n\n"
	gap := "\n\n" + rule
	if d.HTML && d.Body != "" {
		text, gap = rule+text, "\n\n"
	}
	input.Body = text
	footer := convert(input, d.platform)
	for _, problem := range footer.Problems {
		problem.Message = "in the footer, " + problem.Message
		d.report(1, &problem)
	}
	if d.Body != "" {
		d.Body += gap
	}
	for _, image := range footer.Images {
		for i := range image.Offsets {
			image.Offsets[i] += len(d.Body)
		}
		d.AddImage(image)
	}
	d.Body += footer.Body
}

// linksTo reports whether Markdown or HTML has a link to just that address.
func linksTo(text, address string) bool {
	address = plain.EscapeURL(address)
	return strings.Contains(text, "]("+address+")") || strings.Contains(text, `href="`+plain.EscapeHTML(address)+`"`)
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
