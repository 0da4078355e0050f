package generator

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

type hugo struct {
	// layers are the configuration's files, the one that wins first.
	layers []*tree.Node
	// languageOf holds the languages that have a content folder of their own.
	languageOf      map[string]string
	defaultLanguage string
	ignored         []*regexp.Regexp
	// dateSources are where a page's date is looked for, in order.
	dateSources           []string
	keepCase, dropAccents bool
}

// placeholderURL is what "hugo new site" and the themes' samples write. It stays
// in the configuration of a site whose workflow builds with --baseURL.
var placeholderURL = regexp.MustCompile(`^(?:https?:)?//(?:www\.)?(?:example\.org|(?:examplesite|your[-_]?domain)\.com)(?:/|$)`)

func newHugo(p *Project) dialect {
	h := &hugo{languageOf: map[string]string{}}
	h.readLayers(p, "config/production")
	h.readLayers(p, "config/_default")
	h.layers = append(h.layers, p.config(p.repo.First(p.Root, configs("hugo", "config")...)).Data)

	if base := h.get("baseURL").String(); !placeholderURL.MatchString(base) {
		p.setURL(base)
	}
	p.setLocation(h.get("timeZone").String())
	h.readFolders(p)
	for _, section := range slices.Concat(h.get("mainSections").Items(), h.get("params", "mainSections").Items()) {
		p.blogSections = append(p.blogSections, strings.ToLower(section.String()))
	}
	h.keepCase, h.dropAccents = h.get("disablePathToLower").True(), h.get("removePathAccents").True()
	for _, source := range h.get("frontmatter", "date").Items() {
		h.dateSources = append(h.dateSources, source.String())
	}
	h.readLanguages(p)
	return h
}

// readFolders finds where the content and the static files are.
func (h *hugo) readFolders(p *Project) {
	p.content = p.paths(cmp.Or(h.get("contentDir").String(), "content"))
	for _, dir := range h.get("staticDir").Items() {
		p.static = append(p.static, path.Join(p.Root, dir.String()))
	}
	for _, mount := range h.get("module", "mounts").Items() {
		switch dir := path.Join(p.Root, mount.Get("source").String()); path.Clean(mount.Get("target").String()) {
		case "content":
			p.content = append(p.content, dir)
			if language := mount.Get("lang").String(); language != "" {
				h.languageOf[dir] = language
			}
		case "static":
			p.static = append(p.static, dir)
		}
	}
	// A language's folder may lie inside the content folder.
	slices.SortStableFunc(p.content, func(a, b string) int { return len(b) - len(a) })
	for _, pattern := range h.get("ignoreFiles").Items() {
		if ignored, err := regexp.Compile(pattern.String()); err == nil && !pattern.Empty() {
			h.ignored = append(h.ignored, ignored)
		}
	}
}

// readLayers reads a configuration folder, in which a file's name is its key:
// permalinks.toml holds permalinks, and languages.fr.toml holds languages.fr.
func (h *hugo) readLayers(p *Project, dir string) {
	for _, name := range p.repo.FilesIn(path.Join(p.Root, dir)) {
		keys := strings.Split(listing.Stem(name), ".")
		if !listing.IsData(name) || !hugoConfigNames[keys[0]] {
			continue
		}
		layer := p.config(name).Data
		if layer == nil {
			continue
		}
		if inner := layer.Get(keys[0]); inner != nil && len(layer.Children) == 1 {
			layer = inner
		}
		if keys[0] != "hugo" && keys[0] != "config" && (keys[0] != "languages" || len(keys) == 1) {
			layer = nested(keys[0], layer)
		}
		if len(keys) > 1 {
			layer = nested("languages", nested(keys[1], layer))
		}
		h.layers = append(h.layers, layer)
	}
}

var hugoConfigNames = set("hugo", "config", "permalinks", "languages", "params", "frontmatter", "cascade", "module")

func nested(key string, value *tree.Node) *tree.Node {
	field := *value
	field.Key = key
	return &tree.Node{Kind: tree.Map, Children: []*tree.Node{&field}}
}

func (h *hugo) get(keys ...string) *tree.Node {
	for _, layer := range h.layers {
		if value := layer.Get(keys...); value != nil {
			return value
		}
	}
	return nil
}

// setting returns a value that the page's language may have its own of.
func (h *hugo) setting(p *Page, keys ...string) *tree.Node {
	return cmp.Or(h.get(append([]string{"languages", h.language(p.Place)}, keys...)...), h.get(keys...))
}

func (h *hugo) readLanguages(p *Project) {
	h.defaultLanguage = strings.ToLower(cmp.Or(h.get("defaultContentLanguage").String(), "en"))
	p.languages = set(h.defaultLanguage)
	for _, layer := range h.layers {
		for _, language := range layer.Get("languages").Fields() {
			code := strings.ToLower(language.Key)
			p.languages[code] = true
			if dir := path.Join(p.Root, language.Get("contentDir").String()); dir != p.Root && !slices.Contains(p.content, dir) {
				h.languageOf[dir] = code
				p.content = slices.Insert(p.content, 0, dir)
			}
		}
	}
}

func (h *hugo) language(p *Place) string {
	return strings.ToLower(cmp.Or(p.suffix, h.languageOf[p.contentDir], h.defaultLanguage))
}

// inherited takes from cascades what holds a page back.
func (h *hugo) inherited(p *Page) (values []*tree.Node) {
	cascades := slices.Clone(h.get("cascade").Items())
	for _, section := range p.data {
		cascades = append(cascades, section.Data.Get("cascade").Items()...)
	}
	for _, cascade := range cascades {
		if h.isTarget(p, cmp.Or(cascade.Get("target"), cascade.Get("_target"))) {
			values = slices.Concat(values, inheritable(cascade), inheritable(cascade.Get("params")))
		}
	}
	return values
}

// isTarget reports whether a cascade reaches p when the public site is built.
func (h *hugo) isTarget(p *Page, target *tree.Node) bool {
	allows := func(key, value string) bool {
		glob := strings.ToLower(target.Get(key).String())
		return glob == "" || doublestar.MatchUnvalidated(glob, strings.ToLower(value))
	}
	return allows("kind", "page") && allows("environment", "production") && allows("lang", h.language(p.Place)) &&
		allows("path", "/"+p.folder()+p.fullName)
}

func (h *hugo) adjust(p *Page) {
	if len(p.languages) > 1 {
		p.Language = cmp.Or(p.Language, h.language(p.Place))
	}
	if render := cmp.Or(p.Front.Get("build", "render"), p.Front.Get("_build", "render")); render.False() || render.String() == "never" || render.String() == "link" {
		p.MarkDraft("Hugo does not render it")
	}
	if list := cmp.Or(p.Front.Get("build", "list"), p.Front.Get("_build", "list")); list.False() || list.String() == "never" {
		p.MarkDraft("Hugo does not list it")
	}
	if slices.ContainsFunc(h.ignored, func(ignored *regexp.Regexp) bool { return ignored.MatchString("/" + p.path) }) {
		p.MarkDraft("Hugo's ignoreFiles leaves it out")
	}
}

// expire holds back a page that Hugo has taken off the site.
func (p *Page) expire(now time.Time, location *time.Location) {
	for _, key := range []string{"expiryDate", "unpublishDate"} {
		// Hugo writes the zero time for a date that is not set.
		if date, err := article.ParseDate(p.text(key), location); err == nil && date.Year() > 1 && date.Before(now) {
			p.MarkDraft("its " + key + " has passed")
		}
	}
}
