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
	generators generators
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
		Listing: files, generators: generatorsWith(platforms), layouts: platforms.Where(hasLayout),
		assumed: map[projectKey]*Project{}, listed: map[string][]article.Hint{},
	}
	roots, err := files.Scan(r.generators.markers())
	for _, dir := range roots {
		r.detect(dir)
	}
	return r, err
}

// detect adds the site whose root is dir, if there is one. Folders come to it
// before the folders inside them.
func (r *Repository) detect(dir string) {
	if dir != "." && slices.ContainsFunc(strings.Split(dir, "/"), isForeign) {
		return
	}
	r.readManifests(dir)
	g := r.generatorIn(dir)
	// People also open a generator's content as a vault, to write in.
	if g == "" && r.IsDir(path.Join(dir, ".obsidian")) && r.projectAround(dir+"/") == nil {
		g = Obsidian
	}
	if g != "" {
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
		if r.First(dir, c.markers...) != "" && (c.Name != Jekyll || !depends("hexo")) {
			return c.Name
		}
	}
	if g := r.generatorOfConfig(dir); g != "" {
		return g
	}
	for _, c := range r.generators {
		if slices.ContainsFunc(c.packages, depends) {
			return c.Name
		}
	}
	if gems := r.Config(path.Join(dir, "Gemfile")).Text; strings.Contains(gems, "jekyll") || strings.Contains(gems, "github-pages") {
		return Jekyll
	}
	return ""
}

// generatorOfConfig tells Hugo's and Zola's config.toml from each other, and
// from that of any other program.
func (r *Repository) generatorOfConfig(dir string) Name {
	if r.First(path.Join(dir, "config/_default"), dataFiles("hugo", "config")...) != "" {
		return Hugo
	}
	name := r.First(dir, dataFiles("config")...)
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
		if _, served := p.contentOf(file); served || listing.Inside(p.Root, file) {
			return p
		}
	}
	return nil
}

// ProjectOf returns the site of a file. g is the generator that the user named,
// or "". It is not safe for concurrent use.
func (r *Repository) ProjectOf(file string, g Name) *Project {
	around := r.projectAround(file)
	if around != nil && (g == "" || g == around.Name) {
		return around
	}
	g = cmp.Or(g, Plain)
	key := projectKey{g, r.generators.conventions(g).likelyRoot(file)}
	if around != nil {
		key.root = around.Root
	}
	if r.assumed[key] == nil {
		r.assumed[key] = r.newProject(key.generator, key.root)
	}
	return r.assumed[key]
}

func (c conventions) likelyRoot(file string) string {
	dirs := listing.Folders(file)
	top := slices.IndexFunc(dirs, func(dir string) bool { return c.top[dir] })
	return path.Join(".", path.Join(dirs[:max(top, 0)]...))
}
