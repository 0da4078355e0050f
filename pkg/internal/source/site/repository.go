package site

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

// A repository is a listing of files, and the sites among them. Symbolic links
// are never followed, so nothing outside the listing is ever read.
type repository struct {
	files      fs.FS
	generators generators
	// layouts are the platforms that have a format of their own.
	layouts platform.List
	// types has every path that was listed.
	types    map[string]fs.FileMode
	markdown []string
	// markers are the folders that hold a generator's configuration.
	markers  map[string]bool
	projects []*project
	// listed holds what the platforms' manifests say, by article.
	listed map[string][]article.Hint

	mu      sync.Mutex
	configs map[string]*config

	named     map[string][]string
	namedOnce sync.Once
}

// unlisted folders are large and never hold an article or its images.
var unlisted = set(".git", "node_modules", ".next", ".cache", ".venv", ".yarn", ".jekyll-cache")

func (r *repository) scan() error {
	r.types, r.markers = map[string]fs.FileMode{}, map[string]bool{}
	r.configs, r.listed = map[string]*config{}, map[string][]article.Hint{}
	if err := r.list(".", r.generators.markers()); err != nil {
		return err
	}
	slices.Sort(r.markdown)
	for _, dir := range slices.Sorted(maps.Keys(r.markers)) {
		r.detect(dir)
	}
	return nil
}

func (r *repository) list(dir string, isMarker map[string]bool) error {
	entries, err := fs.ReadDir(r.files, dir)
	if err != nil {
		return err
	}
	r.types[dir] = fs.ModeDir
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if isMarker[entry.Name()] {
			r.markers[dir] = true
		}
		switch {
		case !entry.IsDir():
			r.types[name] = entry.Type()
			if isMarkdown(name) {
				r.markdown = append(r.markdown, name)
			}
		case !unlisted[entry.Name()]:
			if err := r.list(name, isMarker); err != nil {
				return err
			}
		}
	}
	return nil
}

var markdownExtensions = set(".md", ".markdown", ".mdx", ".mdown", ".mkd")

func isMarkdown(file string) bool { return markdownExtensions[strings.ToLower(path.Ext(file))] }

func (r *repository) isFile(name string) bool {
	mode, listed := r.types[name]
	return listed && mode.IsRegular()
}

func (r *repository) isDir(name string) bool { return r.types[name].IsDir() }

// first returns the first of names that exists in dir, or "".
func (r *repository) first(dir string, names ...string) string {
	for _, name := range names {
		if name = path.Join(dir, name); r.isFile(name) || r.isDir(name) {
			return name
		}
	}
	return ""
}

// filesIn returns the files directly in dir, sorted.
func (r *repository) filesIn(dir string) []string {
	if !r.isDir(dir) {
		return nil
	}
	var files []string
	for name := range r.types {
		if r.isFile(name) && path.Dir(name) == dir {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return files
}

// A config is a generator's configuration or data file.
type config struct {
	text string
	// data is nil for a file that is code, or is broken.
	data *tree.Node
	err  error
}

var formats = map[string]tree.Format{".toml": tree.TOML, ".yaml": tree.YAML, ".yml": tree.YAML, ".json": tree.JSON}

// config reads a file once. One that does not exist is empty.
func (r *repository) config(name string) *config {
	if !r.isFile(name) {
		return &config{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.configs[name] == nil {
		r.configs[name] = r.readConfig(name)
	}
	return r.configs[name]
}

func (r *repository) readConfig(name string) *config {
	file, err := new(readBuffer).read(r.files, name)
	c := &config{text: strings.TrimPrefix(string(file), "\ufeff"), err: err}
	switch format, isData := formats[path.Ext(name)]; {
	case err != nil:
	case len(file) > article.MaxSize:
		c.text, c.err = "", fmt.Errorf("it is larger than the limit of %d MiB", article.MaxSize>>20)
	case isData:
		c.data, c.err = tree.Parse(format, []byte(c.text))
	case isMarkdown(name):
		section := article.Parse(file, article.Context{})
		if c.data = section.Front; c.data == nil {
			c.err = fmt.Errorf("line %d: %w", section.Problems[0].Line, section.Problems[0])
		}
	}
	if c.err != nil {
		c.data, c.err = nil, fmt.Errorf("%s cannot be read: %w", name, c.err)
	}
	return c
}

func (r *repository) configFiles() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.configs))
}

// A readBuffer reads one file after another into the same memory.
type readBuffer struct{ bytes.Buffer }

// read stops just past article.MaxSize, which is enough to refuse the file.
func (b *readBuffer) read(files fs.FS, name string) ([]byte, error) {
	f, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	b.Reset()
	_, err = b.ReadFrom(io.LimitReader(f, article.MaxSize+1))
	return b.Bytes(), err
}

// within reports whether a generator's glob matches file or a folder above it.
func within(glob, file string) bool {
	glob = strings.Trim(glob, "/ \t\r\n")
	return glob != "" && doublestar.MatchUnvalidated(path.Join(glob, "**"), file)
}

// relative returns name's path from dir, and whether it is inside dir.
func relative(dir, name string) (string, bool) {
	if dir == "." {
		return name, true
	}
	rest, ok := strings.CutPrefix(name, dir)
	if !ok || !strings.HasPrefix(rest, "/") {
		return name, false
	}
	return rest[1:], true
}

func inside(dir, name string) bool {
	_, ok := relative(dir, name)
	return ok
}

// folders returns the names of the folders on a relative path to a file.
func folders(file string) []string {
	parts := strings.Split(file, "/")
	return parts[:len(parts)-1]
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

func set(words ...string) map[string]bool {
	s := make(map[string]bool, len(words))
	for _, word := range words {
		s[word] = true
	}
	return s
}
