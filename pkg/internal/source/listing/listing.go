// Package listing lists a repository's files once, and reads them within limits.
package listing

import (
	"io/fs"
	"path"
	"slices"
	"sync"
)

// A Listing is the files of a repository. Symbolic links are never followed, so
// nothing outside it is ever read. After Scan it is safe for concurrent use.
type Listing struct {
	FS fs.FS
	// Markdown are the Markdown files, sorted.
	Markdown []string

	// types has every path that was listed.
	types map[string]fs.FileMode

	mu      sync.Mutex
	configs map[string]*Config

	named     map[string][]string
	namedOnce sync.Once
}

// unlisted folders are large and never hold an article or its images.
var unlisted = []string{".git", "node_modules", ".next", ".cache", ".venv", ".yarn", ".jekyll-cache"}

// Scan lists the files, and returns the folders that hold one of the marker names, sorted.
func (l *Listing) Scan(markers map[string]bool) ([]string, error) {
	l.types, l.configs = map[string]fs.FileMode{}, map[string]*Config{}
	var marked []string
	err := l.list(".", func(dir, name string) {
		if markers[name] {
			marked = append(marked, dir)
		}
	})
	slices.Sort(l.Markdown)
	slices.Sort(marked)
	return slices.Compact(marked), err
}

func (l *Listing) list(dir string, visit func(dir, name string)) error {
	entries, err := fs.ReadDir(l.FS, dir)
	if err != nil {
		return err
	}
	l.types[dir] = fs.ModeDir
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		visit(dir, entry.Name())
		switch {
		case !entry.IsDir():
			l.types[name] = entry.Type()
			if IsMarkdown(name) {
				l.Markdown = append(l.Markdown, name)
			}
		case !slices.Contains(unlisted, entry.Name()):
			if err := l.list(name, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// IsFile reports whether name is a regular file.
func (l *Listing) IsFile(name string) bool {
	mode, listed := l.types[name]
	return listed && mode.IsRegular()
}

// IsDir reports whether name is a folder.
func (l *Listing) IsDir(name string) bool { return l.types[name].IsDir() }

// First returns the first of names that exists in dir, or "".
func (l *Listing) First(dir string, names ...string) string {
	for _, name := range names {
		if name = path.Join(dir, name); l.IsFile(name) || l.IsDir(name) {
			return name
		}
	}
	return ""
}

// FilesIn returns the files directly in dir, sorted.
func (l *Listing) FilesIn(dir string) []string {
	if !l.IsDir(dir) {
		return nil
	}
	var files []string
	for name := range l.types {
		if l.IsFile(name) && path.Dir(name) == dir {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return files
}
