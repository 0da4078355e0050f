package generator

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// astro routes Markdown in src/pages by its path, and collections by code.
type astro struct {
	coded
	loaders []astroLoader
	// patterns returns the permalink setting for each collection that has an evident one.
	patterns func() map[string]string
}

// An astroLoader is a call of glob() in the configuration of the collections.
type astroLoader struct {
	// base is "" where it is no literal.
	base  string
	globs []string
}

var (
	astroBase    = regexp.MustCompile(`\bbase\s*:\s*["'](/?[\w-][\w./-]*)["']\s*[,}\n]`)
	loaderCall   = regexp.MustCompile(`\bglob\(\s*\{`)
	loaderBase   = regexp.MustCompile("\\bbase\\s*:\\s*[\"'`]([\\w./-]+)[\"'`]\\s*(?:,|$)")
	loaderGlobs  = regexp.MustCompile(`\bpattern\s*:\s*(\[(?:[\s,]|"[^"]*"|'[^']*')*\]|"[^"]*"|'[^']*')`)
	quotedString = regexp.MustCompile(`"[^"]*"|'[^']*'`)
)

func newAstro(p *Project) dialect {
	p.base = literal(p.script(), astroBase)
	a := &astro{}
	a.patterns = sync.OnceValue(func() map[string]string { return a.findPatterns(p) })
	script := p.repo.Config(p.repo.First(p.Root, scripts("src/content.config", "src/content/config")...)).Text
	script = lineComment.ReplaceAllString(script, "")
	for _, call := range loaderCall.Split(script, -1)[1:] {
		var loader astroLoader
		options := strings.TrimSpace(untilClosed(call))
		if base := literal(options, loaderBase); base != "" {
			loader.base = path.Join(p.Root, base)
		}
		for _, glob := range quotedString.FindAllString(literal(options, loaderGlobs), -1) {
			loader.globs = append(loader.globs, glob[1:len(glob)-1])
		}
		a.loaders = append(a.loaders, loader)
	}
	return a
}

// loads reports whether a collection takes the file. Unlike the older
// collections, one with a loader sees nothing special in an underscore.
func (a *astro) loads(p *Place) bool {
	return !isAstroPage(p) && slices.ContainsFunc(a.loaders, func(l astroLoader) bool {
		file, inside := listing.Relative(l.base, p.path)
		if l.base == "" {
			file, inside = strings.TrimPrefix(p.rest, p.section()+"/"), true
		}
		taken := false
		for _, glob := range l.globs {
			if glob, leaves := strings.CutPrefix(glob, "!"); doublestar.MatchUnvalidated(path.Clean(glob), file) {
				if taken = !leaves; leaves {
					break
				}
			}
		}
		return inside && taken
	})
}

func isAstroPage(p *Place) bool { return listing.Inside(path.Join(p.Root, "src/pages"), p.path) }

func (*astro) route(p *Page) (string, error) {
	if !isAstroPage(p.Place) {
		return "", ErrNoPattern
	}
	if p.isHome() {
		return "/", nil
	}
	return p.folder() + p.fullName + "/", nil
}

// slugify makes the id that Astro gives to an entry of a collection.
func (*astro) slugify(name string) string {
	name = without(only(name, " -_"), func(r rune) bool { return unicode.Is(unicode.No, r) })
	return strings.ReplaceAll(strings.ToLower(name), " ", "-")
}

var (
	// dynamicRoute is a file in src/pages whose address has one variable part, at its end.
	dynamicRoute = regexp.MustCompile(`^([^[]*)\[(?:\.\.\.)?\w+\](?:/index)?\.astro$`)
	routesByID   = regexp.MustCompile(`\bparams\s*:\s*\{\s*\w+\s*:\s*\w+\.(?:id|slug)[\s,]*\}`)
)

// findPatterns looks for the one page that serves each collection's entries under
// their ids. Without pages to look at, it is taken to be named as the collection.
func (a *astro) findPatterns(p *Project) map[string]string {
	tokens := map[string]string{}
	for _, file := range p.repo.Markdown {
		if at := p.locate(file); at.served && at.section() != "" && tokens[at.section()] != ":id" {
			if tokens[at.section()] = ":slug"; len(at.dirs) > 1 || datePrefix.MatchString(at.fullName) {
				tokens[at.section()] = ":id"
			}
		}
	}
	patterns, dir := map[string]string{}, path.Join(p.Root, "src/pages")
	pages := p.repo.FilesUnder(dir)
	for collection, token := range tokens {
		var folders []string
		if len(pages) == 0 {
			folders = []string{collection + "/"}
		}
		asks := regexp.MustCompile(`getCollection\(\s*["']` + regexp.QuoteMeta(collection) + `["']`)
		for _, page := range pages {
			if match := dynamicRoute.FindStringSubmatch(page[len(dir)+1:]); match != nil {
				if code := p.repo.Config(page).Text; asks.MatchString(code) && routesByID.MatchString(code) {
					folders = append(folders, match[1])
				}
			}
		}
		if len(folders) == 1 {
			patterns[collection] = "/" + folders[0] + token + "/"
		}
	}
	return patterns
}
