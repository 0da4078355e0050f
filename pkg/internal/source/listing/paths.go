package listing

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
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
