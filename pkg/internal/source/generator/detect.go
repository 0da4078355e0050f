package generator

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// A Repository is a listing of files, and the sites among them.
type Repository struct {
	*listing.Listing
	generators []conventions
	// layouts are the platforms that have a format of their own.
	layouts  platform.List
	projects []*Project
	// assumed are the sites that have no configuration in the repository.
	assumed map[projectKey]*Project
	// listed holds what the platforms' manifests say, by article.
	listed map[string][]article.Hint
}

type projectKey struct {
	generator Name
	root      string
}

// Detect scans the files, and finds the sites among them.
func Detect(files *listing.Listing, platforms platform.List) (*Repository, error) {
	r := &Repository{
		Listing: files, generators: generators(platforms), layouts: platforms.Where(hasLayout),
		assumed: map[projectKey]*Project{}, listed: map[string][]article.Hint{},
	}
	markers := append(configs("config"), "config", "package.json", "Gemfile", ".obsidian")
	for _, c := range r.generators {
		markers = append(markers, c.markers...)
	}
	roots, err := files.Scan(set(markers...))
	for _, dir := range roots {
		r.detect(dir)
	}
	return r, err
}

// detect adds the site whose root is dir, if there is one. Folders come to it
// before the folders inside them.
func (r *Repository) detect(dir string) {
	if hasForeign(dir) {
		return
	}
	r.readManifests(dir)
	if g := r.generatorIn(dir); g != "" {
		r.projects = append(r.projects, r.newProject(g, dir))
	}
}

func (r *Repository) generatorIn(dir string) Name {
	dependencies := r.Config(path.Join(dir, "package.json")).Data
	depends := func(name string) bool {
		return dependencies.Get("dependencies", name) != nil || dependencies.Get("devDependencies", name) != nil
	}
	for _, c := range r.generators {
		// Hexo names its configuration as Jekyll does.
		if r.First(dir, c.markers...) != "" && (c.Generator != Jekyll || !depends("hexo")) {
			return c.Generator
		}
	}
	if g := r.generatorOfConfig(dir); g != "" {
		return g
	}
	for _, c := range r.generators {
		if slices.ContainsFunc(c.packages, depends) {
			return c.Generator
		}
	}
	if gems := r.Config(path.Join(dir, "Gemfile")).Text; strings.Contains(gems, "jekyll") || strings.Contains(gems, "github-pages") {
		return Jekyll
	}
	// People also open a generator's content as a vault, to write in.
	if r.IsDir(path.Join(dir, ".obsidian")) && r.projectAround(dir+"/") == nil {
		return Obsidian
	}
	return ""
}

// generatorOfConfig tells Hugo's and Zola's config.toml from each other, and
// from that of any other program.
func (r *Repository) generatorOfConfig(dir string) Name {
	if r.First(path.Join(dir, "config/_default"), configs("hugo", "config")...) != "" {
		return Hugo
	}
	name := r.First(dir, configs("config")...)
	if name == "" {
		return ""
	}
	text := strings.ToLower(r.Config(name).Text)
	switch {
	case !r.IsDir(path.Join(dir, "content")) && !strings.Contains(text, "contentdir"):
		return ""
	case r.Config(name).Data.Get("baseURL") != nil:
		return Hugo
	case path.Ext(name) == ".toml" && strings.Contains(text, "base_url"):
		return Zola
	case strings.Contains(text, "baseurl") || r.First(dir, "archetypes", "layouts", "themes") != "":
		return Hugo
	}
	return ""
}

// projectAround returns the innermost site that holds file, or nil.
func (r *Repository) projectAround(file string) *Project {
	for _, p := range slices.Backward(r.projects) {
		if p.holds(file) {
			return p
		}
	}
	return nil
}

// Locate returns a file's place in its site. g is the generator that the user
// named, or "". It is not safe for concurrent use.
func (r *Repository) Locate(file string, g Name) *Place {
	around := r.projectAround(file)
	if around != nil && (g == "" || g == around.Generator) {
		return around.locate(file)
	}
	key := projectKey{generator: cmp.Or(g, Plain)}
	if around != nil {
		key.root = around.Root
	} else {
		key.root = r.conventions(key.generator).likelyRoot(file)
	}
	if r.assumed[key] == nil {
		r.assumed[key] = r.newProject(key.generator, key.root)
	}
	return r.assumed[key].locate(file)
}

func (r *Repository) conventions(g Name) conventions {
	return r.generators[slices.IndexFunc(r.generators, func(c conventions) bool { return c.Generator == g })]
}

func (c conventions) likelyRoot(file string) string {
	dirs := listing.Folders(file)
	top := slices.IndexFunc(dirs, func(dir string) bool { return c.top[dir] })
	return path.Join(".", path.Join(dirs[:max(top, 0)]...))
}

// readManifests notes the ids that other tools keep in dir, outside the articles.
func (r *Repository) readManifests(dir string) {
	for _, p := range r.layouts {
		m := p.Layout.Manifest
		for _, item := range r.Config(manifestPath(dir, p)).Data.Items() {
			file := path.Join(dir, item.Get(m.PathKey).String())
			r.listed[file] = slices.DeleteFunc(r.listed[file], func(h article.Hint) bool { return h.Platform == p.Name })
			if id := item.Get(m.IDKey).String(); id != "" {
				r.listed[file] = append(r.listed[file], article.Hint{Platform: p.Name, Key: m.File, ID: id})
			}
		}
	}
}

// manifestPath returns the path of the platform's manifest in dir. For a platform
// that has none it is the folder's own, which reads as an empty file.
func manifestPath(dir string, p *platform.Profile) string {
	return path.Join(dir, p.Layout.Manifest.File)
}
