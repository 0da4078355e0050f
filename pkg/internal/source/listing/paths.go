package listing

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

var markdownExtensions = []string{".md", ".markdown", ".mdx", ".mdown", ".mkd"}

// IsMarkdown judges by the extension.
func IsMarkdown(file string) bool {
	return slices.Contains(markdownExtensions, strings.ToLower(path.Ext(file)))
}

// IsHidden reports whether the name of file, or of a folder above it, begins with a dot.
func IsHidden(file string) bool {
	return strings.HasPrefix(file, ".") || strings.Contains(file, "/.")
}

// Within reports whether a generator's glob matches file or a folder above it.
func Within(glob, file string) bool {
	glob = strings.Trim(glob, "/ \t\r\n")
	return glob != "" && doublestar.MatchUnvalidated(path.Join(glob, "**"), file)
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
	for _, file := range l.filesNamed(path.Base(want)) {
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

// filesNamed returns the files whose nameKey ends in name, sorted.
func (l *Listing) filesNamed(name string) []string {
	l.namedOnce.Do(func() {
		l.named = map[string][]string{}
		for _, file := range slices.Sorted(maps.Keys(l.types)) {
			if key := path.Base(nameKey(file)); l.IsFile(file) {
				l.named[key] = append(l.named[key], file)
			}
		}
	})
	return l.named[name]
}
