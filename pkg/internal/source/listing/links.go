package listing

import (
	"io/fs"
	"path"
	"strings"
)

// maxLinks is where a chain of symbolic links is taken for a loop.
const maxLinks = 16

// Resolve returns what name leads to, and whether that is inside the repository. target
// gives a link's text, and "" for any other path.
func Resolve(name string, target func(string) string) (_ string, inside bool) {
	for links, end := 0, 0; end < len(name); {
		if !fs.ValidPath(name) || links > maxLinks {
			return "", false
		}
		end += 1 + strings.IndexByte(name[min(end+1, len(name)):]+"/", '/')
		if to := target(name[:end]); path.IsAbs(to) {
			return "", false
		} else if to != "" {
			name, end, links = path.Join(path.Dir(name[:end]), to, name[end:]), 0, links+1
		}
	}
	return name, true
}

// Follow is Resolve by the links that Scan has found.
func (l *Listing) Follow(name string) (_ string, inside bool) {
	return Resolve(name, func(link string) string { return l.targets[link] })
}

// HasConfig reports whether Config has a file to read, or a fault to tell of.
func (l *Listing) HasConfig(name string) bool {
	target, _ := l.Follow(name)
	return l.IsFile(target) || l.targets[name] != "" && path.Ext(name) != ""
}
