package listing

import (
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Nearest finds a file inside dir by the end of its path. Of several, it takes
// the nearest to the file from.
func (l *Listing) Nearest(dir, from, ending string) string {
	want := nameKey("/" + strings.Trim(ending, "./"))
	best, bestShared := "", -1
	for _, file := range l.filesNamed(path.Base(want)) {
		if !Inside(dir, file) || IsHidden(file) || !strings.HasSuffix(nameKey("/"+file), want) {
			continue
		}
		if shared := SharedFolders(file, from); shared > bestShared {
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

// SharedFolders counts the folders that two paths begin with alike.
func SharedFolders(a, b string) int {
	as, bs := Folders(a), Folders(b)
	n := 0
	for n < len(as) && n < len(bs) && as[n] == bs[n] {
		n++
	}
	return n
}
