// Package listing lists a repository's files once, and reads them within limits.
package listing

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
	"golang.org/x/text/unicode/norm"

	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

// A Listing is the files of a repository. Only Config follows a symbolic link, and
// nothing outside the repository is ever read. After Scan it is safe for concurrent use.
type Listing struct {
	FS fs.FS
	// Markdown are the Markdown files, sorted.
	Markdown []string
	// Links are the symbolic links, and Clones the folders that hold another repository.
	Links, Clones []string

	// types has every path that was listed, and targets the text of each link.
	types   map[string]fs.FileMode
	targets map[string]string
	named   func() map[string][]string

	mu      sync.Mutex
	configs map[string]*Config
}

// unlisted folders are large and never hold an article or its images.
var unlisted = []string{"node_modules", ".next", ".cache", ".venv", ".yarn", ".jekyll-cache"}

// Unlisted reports whether Scan passes over a folder of that name.
func Unlisted(folder string) bool { return folder == ".git" || slices.Contains(unlisted, folder) }

// Scan lists the files, and returns the folders that hold one of the marker names, sorted.
func (l *Listing) Scan(markers map[string]bool) (marked []string, err error) {
	l.types, l.configs, l.named = map[string]fs.FileMode{}, map[string]*Config{}, sync.OnceValue(l.byName)
	l.targets = map[string]string{}
	err = fs.WalkDir(l.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == ".": // The top's own name says nothing.
		case entry.Name() == ".git":
			if l.Clones = append(l.Clones, path.Dir(name)); entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir() && Unlisted(entry.Name()):
			return fs.SkipDir
		case markers[entry.Name()]:
			marked = append(marked, path.Dir(name))
		case !entry.IsDir() && IsMarkdown(name):
			l.Markdown = append(l.Markdown, name)
		}
		if l.types[name] = entry.Type(); entry.Type() == fs.ModeSymlink {
			l.Links = append(l.Links, name)
			l.targets[name], _ = fs.ReadLink(l.FS, name) // Without one, it is a link to nothing.
		}
		return nil
	})
	// A folder that is no clone itself may be one that a person keeps clones in.
	if top := slices.Index(l.Clones, "."); top >= 0 {
		l.Clones = slices.Delete(l.Clones, top, top+1)
	} else {
		l.Clones = nil
	}
	slices.Sort(l.Clones)
	slices.Sort(l.Markdown)
	slices.Sort(marked)
	return slices.Compact(marked), err
}

// CloneAround returns the outermost of Clones that name is in, or "".
func (l *Listing) CloneAround(name string) string {
	if i := slices.IndexFunc(l.Clones, func(dir string) bool { return Inside(dir, name) }); i >= 0 {
		return l.Clones[i]
	}
	return ""
}

// IsFile reports whether name is a regular file.
func (l *Listing) IsFile(name string) bool {
	mode, listed := l.types[name]
	return listed && mode.IsRegular()
}

// Has reports whether name was listed, whatever it is.
func (l *Listing) Has(name string) bool {
	_, listed := l.types[name]
	return listed
}

// IsDir reports whether name is a folder.
func (l *Listing) IsDir(name string) bool { return l.types[name].IsDir() }

// First returns the first of names that exists in dir, or "".
func (l *Listing) First(dir string, names ...string) string {
	for _, name := range names {
		if name = path.Join(dir, name); l.HasConfig(name) || l.IsDir(name) {
			return name
		}
	}
	return ""
}

// FilesIn returns the files directly in dir, sorted.
func (l *Listing) FilesIn(dir string) []string {
	return slices.DeleteFunc(l.FilesUnder(dir), func(name string) bool { return path.Dir(name) != dir })
}

// FilesUnder returns the files at any depth in dir, sorted.
func (l *Listing) FilesUnder(dir string) []string {
	if !l.IsDir(dir) {
		return nil
	}
	var files []string
	for name := range l.types {
		if l.IsFile(name) && Inside(dir, name) {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return files
}

// A Config is a generator's configuration or data file.
type Config struct {
	Text string
	// Data is nil for a file that is code, or is broken.
	Data *tree.Node
	Err  error
}

// IsData reports whether Config parses a file of that name as data.
func IsData(name string) bool { return formats[path.Ext(name)] != "" }

var formats = map[string]tree.Format{".toml": tree.TOML, ".yaml": tree.YAML, ".yml": tree.YAML, ".json": tree.JSON}

// Config reads a file once. One that does not exist is empty.
func (l *Listing) Config(name string) *Config {
	target, _ := l.Follow(name)
	if !l.HasConfig(name) {
		return &Config{}
	} else if !l.IsFile(target) {
		return &Config{Err: fmt.Errorf("%s cannot be read: it is a symbolic link to %s, which is not a file of this repository", name, l.targets[name])}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.configs[target] == nil {
		l.configs[target] = l.readConfig(name, target)
	}
	return l.configs[target]
}

// readConfig reads target in the format that name says.
func (l *Listing) readConfig(name, target string) *Config {
	file, err := l.Read(target, new(bytes.Buffer))
	c := &Config{Text: strings.TrimPrefix(string(file), "\ufeff"), Err: err}
	switch format, isData := formats[path.Ext(name)]; {
	case err != nil:
	case len(file) > article.MaxSize:
		c.Text, c.Err = "", fmt.Errorf("it is larger than the limit of %d MiB", article.MaxSize>>20)
	case isData:
		c.Data, c.Err = tree.Parse(format, []byte(c.Text))
	case IsMarkdown(name):
		section := article.Parse(file, article.Context{})
		if c.Data = section.Front; c.Data == nil {
			c.Err = fmt.Errorf("line %d: %w", section.Problems[0].Line, section.Problems[0])
		}
	}
	if c.Err != nil {
		c.Data, c.Err = nil, fmt.Errorf("%s cannot be read: %w", name, c.Err)
	}
	return c
}

// ConfigFiles returns the files that Config has read, sorted.
func (l *Listing) ConfigFiles() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Sorted(maps.Keys(l.configs))
}

// Read reads a file into the buffer's memory, and stops just past
// article.MaxSize, which is enough to refuse it.
func (l *Listing) Read(name string, buffer *bytes.Buffer) ([]byte, error) {
	f, err := l.FS.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	buffer.Reset()
	_, err = buffer.ReadFrom(io.LimitReader(f, article.MaxSize+1))
	return buffer.Bytes(), err
}

var markdownExtensions = []string{".md", ".markdown", ".mdx", ".mdown", ".mkd"}

// IsMarkdown judges by the extension.
func IsMarkdown(file string) bool {
	return slices.Contains(markdownExtensions, strings.ToLower(path.Ext(file))) || IsKnittable(file)
}

// knittableExtensions are those of Markdown whose code is run to make a page.
var knittableExtensions = []string{".qmd", ".Rmd", ".rmd", ".Rmarkdown"}

// IsKnittable reports a file of Quarto's or R Markdown's.
func IsKnittable(file string) bool {
	return slices.ContainsFunc(knittableExtensions, func(e string) bool { return strings.EqualFold(e, path.Ext(file)) })
}

// Knitted returns the plain Markdown that file was knitted to, or else file. The
// two are one page.
func (l *Listing) Knitted(file string) string {
	if !IsKnittable(file) {
		return file
	}
	for _, extension := range []string{".md", ".markdown"} {
		if name := path.Join(path.Dir(file), Stem(file)+extension); l.IsFile(name) {
			return name
		}
	}
	return file
}

// KnittedFrom returns the Quarto or R Markdown file whose path less its extension is stem, or "".
func (l *Listing) KnittedFrom(stem string) string {
	for _, extension := range knittableExtensions {
		if l.IsFile(stem + extension) {
			return stem + extension
		}
	}
	return ""
}

// IsHidden reports whether the name of file, or of a folder above it, begins with a dot.
func IsHidden(file string) bool {
	return strings.HasPrefix(file, ".") || strings.Contains(file, "/.")
}

// Within reports whether one of a generator's globs matches file or a folder above it.
func Within(file string, globs ...string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob = strings.Trim(glob, "/ \t\r\n")
		return glob != "" && doublestar.MatchUnvalidated(path.Join(glob, "**"), file)
	})
}

// Relative returns name's path from dir, and whether it is inside dir.
func Relative(dir, name string) (string, bool) {
	if dir == "." {
		return name, true
	}
	rest, ok := strings.CutPrefix(name, dir)
	if !ok || !strings.HasPrefix(rest, "/") {
		return name, false
	}
	return rest[1:], true
}

// Inside reports whether name is below dir.
func Inside(dir, name string) bool {
	_, ok := Relative(dir, name)
	return ok
}

// Folders returns the names of the folders on a relative path to a file.
func Folders(file string) []string {
	parts := strings.Split(file, "/")
	return parts[:len(parts)-1]
}

// Stem returns a file's name less its extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// SharedFolders counts the folders that two paths begin with alike.
func SharedFolders(a, b string) int {
	as, bs := Folders(a), Folders(b)
	n := 0
	for n < len(as) && n < len(bs) && as[n] == bs[n] {
		n++
	}
	return n
}

// Nearest finds a file inside dir by the end of its path. Of several, it takes
// the nearest to the file from.
func (l *Listing) Nearest(dir, from, ending string) string {
	want := nameKey("/" + strings.Trim(ending, "./"))
	best, bestShared := "", -1
	for _, file := range l.named()[path.Base(want)] {
		fits := Inside(dir, file) && !IsHidden(file) && strings.HasSuffix(nameKey("/"+file), want)
		if shared := SharedFolders(file, from); fits && shared > bestShared {
			best, bestShared = file, shared
		}
	}
	return best
}

// nameKey is the form in which paths are compared: a page's has no extension,
// and a bundle's is its folder's.
func nameKey(file string) string {
	file = strings.ReplaceAll(strings.ToLower(norm.NFC.String(file)), " ", "-")
	if IsMarkdown(file) {
		file = strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/index")
	}
	return file
}

// byName returns the files under the last part of their nameKey, sorted.
func (l *Listing) byName() map[string][]string {
	named := map[string][]string{}
	for _, file := range slices.Sorted(maps.Keys(l.types)) {
		if key := path.Base(nameKey(file)); l.IsFile(file) {
			named[key] = append(named[key], file)
		}
	}
	return named
}
