package article

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// aliases lists each field's keys, folded, in order of preference.
var aliases = map[string][]string{
	"title":       {"title"},
	"subtitle":    {"subtitle"},
	"description": {"description", "summary", "excerpt", "seodescription", "metadescription", "abstract", "desc", "subtitle"},
	"date":        slices.Concat([]string{"date"}, scheduleKeys, []string{"created", "createdat", "datecreated"}),
	"tags":        {"tags", "tag", "taglist"},
	"authors":     {"authors", "author", "coauthors", "coauthor"},
	"categories":  {"categories", "category"},
	"cover": {
		"coverimage", "cover", "coverimageurl", "coverimg", "bannerimage", "banner", "heroimage", "hero", "featuredimage",
		"featureimage", "featuredimg", "featureimg", "headerimage", "headerimg", "image", "images", "img",
		"ogimage", "socialimage", "thumbnail", "header",
	},
	"canonical": {"canonicalurl", "canonical", "canonicallink", "originalarticleurl"},
	"slug":      {"slug"},
	"series":    {"series"},
	"language":  {"lang", "language"},
	"draft":     {"draft", "drafts", "isdraft", "saveasdraft", "wip", "unlisted", "hidden", "private", "unpublished", "headless"},
	"published": {"published", "publish", "ispublished", "dgpublish", "public"},
}

// FieldNames returns the fields that an author's own key can stand for.
func FieldNames() []string { return slices.Sorted(maps.Keys(aliases)) }

// CheckKeys checks a mapping from fields to an author's own keys, such as
// {"title": "newstitle"}. A key may be a dotted path.
func CheckKeys(keys map[string]string) error {
	for _, field := range slices.Sorted(maps.Keys(keys)) {
		if aliases[field] == nil {
			return suggest.Unknown("field", field, FieldNames())
		}
		if strings.TrimSpace(keys[field]) == "" {
			return fmt.Errorf("%s needs the name of the key that holds it", field)
		}
	}
	return nil
}

// A reader fills a File from its front matter.
type reader struct {
	File
	Context
	// fields holds the values under each folded key: the top level's in the
	// order written, then those of extension tables.
	fields map[string][]*tree.Node
	// all lists the same values.
	all []*tree.Node
}

// isExtension reports whether a field is where a generator keeps custom keys:
// extra for Zola, params for Hugo.
func isExtension(field *tree.Node) bool {
	return strings.EqualFold(field.Key, "extra") || strings.EqualFold(field.Key, "params")
}

func newReader(root *tree.Node, c Context) *reader {
	r := &reader{Context: c, fields: make(map[string][]*tree.Node, len(root.Children))}
	r.Front = inherit(root, c.Inherited)
	r.all = slices.Clone(r.Front.Children)
	for _, field := range r.Front.Children {
		if isExtension(field) || strings.EqualFold(field.Key, "taxonomies") {
			r.all = append(r.all, field.Fields()...)
		}
	}
	for _, field := range r.all {
		key := tree.Fold(field.Key)
		r.fields[key] = append(r.fields[key], field)
	}
	return r
}

func inherit(root *tree.Node, inherited []*tree.Node) *tree.Node {
	merged := &tree.Node{Kind: tree.Map, Children: slices.Clip(root.Children)}
	for _, field := range slices.Backward(inherited) {
		if merged.Get(field.Key).Empty() {
			merged.Children = append(merged.Children, onFirstLine(field, strings.EqualFold(field.Key, optionsKey) || isExtension(field)))
		}
	}
	return merged
}

// onFirstLine copies a value whose own line is in another file, and if deep, what it holds.
func onFirstLine(n *tree.Node, deep bool) *tree.Node {
	own := *n
	if own.Line = 1; deep {
		own.Children = slices.Clone(n.Children)
		for i, child := range own.Children {
			own.Children[i] = onFirstLine(child, true)
		}
	}
	return &own
}

// values returns the values that are not empty for a field, best first.
func (r *reader) values(field string) []*tree.Node {
	var values []*tree.Node
	if key, ok := r.Keys[field]; ok {
		values = append(values, r.Front.Get(strings.Split(key, ".")...))
		values = append(values, r.fields[tree.Fold(key)]...)
	}
	for _, key := range aliases[field] {
		if len(r.fields[key]) > 1 {
			values = append(values, r.Front.Get(r.fields[key][0].Key)) // The last of a repeated key.
		}
		values = append(values, r.fields[key]...)
	}
	return slices.DeleteFunc(values, (*tree.Node).Empty)
}

func (r *reader) fail(n *tree.Node, format string, args ...any) {
	r.report(*errorAt(n.Line, format, args...))
}

func (r *reader) warn(n *tree.Node, format string, args ...any) {
	r.report(post.Problem{Line: n.Line, Severity: post.Warning, Message: fmt.Sprintf(format, args...)})
}

// mostProblems bounds a file's warnings, and its errors beyond them.
const mostProblems = 20

func (r *reader) report(problem post.Problem) {
	if (len(r.Problems) < mostProblems || problem.Severity == post.Error && len(r.Problems) < 2*mostProblems) && !slices.Contains(r.Problems, problem) {
		r.Problems = append(r.Problems, problem)
	}
}

func (r *reader) readFields() {
	r.Written.Title, r.Lines.Title = r.text("title", prose)
	r.Subtitle, r.Lines.Subtitle = r.text("subtitle", prose)
	r.Written.Description, r.Lines.Description = r.text("description", setting(prose))
	r.Title, r.Subtitle, r.Description = plainText(r.Written.Title), plainText(r.Subtitle), plainText(r.Written.Description)
	r.Cover, r.Lines.Cover = r.text("cover", setting(image))
	r.readCoverAlt()
	r.Canonical, r.Lines.Canonical = r.text("canonical", setting(named))
	r.Slug, r.Lines.Slug = r.text("slug", (*tree.Node).String)
	r.Series, r.Lines.Series = r.text("series", setting(named))
	r.Language, _ = r.text("language", setting(named))
	if titles := r.values("title"); r.Title == "" && len(titles) > 0 {
		r.fail(titles[0], "%s is a list or a map, not text; put it in quotation marks", titles[0].Key)
	}
	r.readTags()
	r.readAuthors()
}

// readCoverAlt takes the cover's own alt, or else the key that is named after the cover's, as image_alt is.
func (r *reader) readCoverAlt() {
	values := r.values("cover")
	i := slices.IndexFunc(values, func(n *tree.Node) bool { return setting(image)(n) != "" })
	if i < 0 {
		return
	}
	cover := values[i]
	if cover.Is(tree.List) {
		cover = cover.Children[0]
	}
	for _, alt := range slices.Concat([]*tree.Node{cover.Get("alt")}, r.fields[tree.Fold(values[i].Key)+"alt"], r.fields["coveralt"]) {
		r.CoverAlt = cmp.Or(r.CoverAlt, prose(alt))
	}
}

func (r *reader) readTags() {
	values := r.values("categories")
	r.Categories, r.Lines.Tags = labels(values, named), 1
	if tags := r.values("tags"); len(tags) > 0 {
		values = tags[:1]
	}
	r.Written.Tags, r.Tags = labels(values, named), labels(values, label)
	for _, value := range slices.Backward(values) {
		r.Lines.Tags = value.Line
		if slices.ContainsFunc(value.Items(), func(item *tree.Node) bool { return !item.Empty() && label(item) == "" }) {
			r.warn(value, "some of %s cannot be read, and are left out; write each as text, or give it a name key", value.Key)
		}
	}
}

// labels reads the values of keys for tags or categories.
func labels(values []*tree.Node, read func(*tree.Node) string) (list []string) {
	for _, value := range values {
		isOne := strings.EqualFold(value.Key, "tag") || strings.EqualFold(value.Key, "category")
		list = append(list, words(value, !isOne, read)...)
	}
	return distinct(list)
}

// label returns a tag as plain text. A CMS wraps each in a map, as in "- tag: go".
func label(n *tree.Node) string {
	text := cmp.Or(named(n), within(n, "tag", "category", "value", "text", "slug"))
	if fields := n.Fields(); text == "" && len(fields) == 1 && isWrapper.MatchString(fields[0].Key) {
		text = named(fields[0])
	}
	return plainText(text)
}

var isWrapper = regexp.MustCompile(`(?i)tag|categor|name|title|topic|keyword|term|item`)

// text returns the first text that read finds among a field's values.
func (r *reader) text(field string, read func(*tree.Node) string) (text string, line int) {
	for _, value := range r.values(field) {
		if text := read(value); text != "" {
			return text, value.Line
		}
	}
	return "", 1
}

// setting ignores true and false, with which themes switch a feature on or off.
func setting(read func(*tree.Node) string) func(*tree.Node) string {
	return func(n *tree.Node) string {
		if text := read(n); !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false") {
			return text
		}
		return ""
	}
}

// prose returns text on one line.
func prose(n *tree.Node) string { return oneLine(n.String()) }

// within finds text in a scalar, a list's first item, or one of a map's keys.
func within(n *tree.Node, keys ...string) string {
	if n.Is(tree.List) && len(n.Children) > 0 {
		return within(n.Children[0], keys...)
	}
	for _, key := range keys {
		if child := n.Get(key); !child.Empty() {
			return within(child, keys...)
		}
	}
	return n.String()
}

func named(n *tree.Node) string { return within(n, "name", "title", "label", "url") }

// image wants something like a file or an address, since themes also use these
// keys for colours and slogans, and their templates hold "<image path/url>".
func image(n *tree.Node) string {
	text := within(n, "image", "src", "path", "url", "feature", "overlay_image", "teaser", "filename")
	text = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(text, "!"), "[["), "]]")
	if !strings.ContainsAny(strings.TrimRight(text, "."), "./") || strings.HasPrefix(text, "<") {
		return ""
	}
	return text
}

// words reads a list, or text that is separated by commas or else by spaces.
func words(n *tree.Node, bySpace bool, read func(*tree.Node) string) []string {
	var list []string
	switch text := read(n); {
	case n.Kind != tree.Scalar:
		for _, item := range n.Items() {
			list = append(list, strings.Split(read(item), ",")...)
		}
	case strings.ContainsAny(text, ",;，、") || !bySpace:
		list = strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",;，、", r) })
	default:
		list = strings.Fields(text)
	}
	for i, word := range list {
		list[i] = strings.TrimSpace(word)
	}
	return distinct(list)
}

// distinct joins lists, less the words that are empty or repeated.
func distinct(lists ...[]string) []string {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(slices.Concat(lists...), func(word string) bool {
		repeated := seen[word]
		seen[word] = true
		return repeated
	})
}

var (
	draftStatus  = regexp.MustCompile(`(?i)draft|wip|progress|review|pending|todo|idea|private|hidden|secret|unlisted|unpublished|unfinished|incomplete|archived|trash|members|paid|^not\b`)
	publicStatus = regexp.MustCompile(`(?i)^(publish(ed)?|public|live|final|finished|done|completed?|released|ready|scheduled|future|active|evergreen|budding|seedling)$`)
)

// readStatus decides whether the article is a draft. Any key that says so is
// enough, and a value that might say so is never passed over in silence.
func (r *reader) readStatus() {
	for _, value := range r.values("draft") {
		if r.flag(value) {
			r.draftBy(value)
		}
	}
	for _, value := range r.values("published") {
		if !isDate(value) && !r.flag(value) && value.False() {
			r.draftBy(value)
		}
	}
	for _, key := range []string{"status", "poststatus", "publishstatus", "visibility"} {
		for _, value := range r.fields[key] {
			r.readStatusWord(value)
		}
	}
	for _, value := range r.fields["password"] {
		if !value.Empty() && !value.False() {
			r.MarkDraft("it has a password")
		}
	}
	r.checkMisspeltStatus()
}

func (r *reader) draftBy(value *tree.Node) { r.MarkDraft(value.Key + ": " + named(value)) }

const notAFlag = "%s is %s, which is neither true nor false; write one of those"

// flag reads a yes or a no, and reports anything else.
func (r *reader) flag(n *tree.Node) bool {
	value, ok := n.Bool()
	if !ok {
		r.fail(n, notAFlag, n.Key, describe(n))
	}
	return value
}

func (r *reader) readStatusWord(value *tree.Node) {
	for _, item := range value.Items() {
		switch word := named(item); {
		case item.False() || draftStatus.MatchString(word):
			r.MarkDraft(value.Key + ": " + word)
		case !item.True() && !publicStatus.MatchString(word):
			r.warn(value, "%s is %s, which is not taken to mean a draft; add \"draft: true\" if this is one", value.Key, describe(item))
		}
	}
}

// lookalikes are keys that are close to draft or published, and are no slip.
var lookalikes = []string{"draw", "drag", "publisher", "publishdate", "polished", "pushed"}

func (r *reader) checkMisspeltStatus() {
	for _, field := range r.all {
		yes, ok := field.Bool()
		if !ok || r.Draft || field.Key == "" {
			continue
		}
		meant := "published"
		if yes {
			meant = "draft"
		}
		if strings.EqualFold(field.Key[:1], meant[:1]) && suggest.Closest(field.Key, append([]string{meant}, lookalikes...)) == meant {
			r.fail(field, "%q is not a key that holds an article back; did you mean %q?", field.Key, meant)
		}
	}
}
