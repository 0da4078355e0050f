package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// takeFile takes the argument that names a file and, if no folder is given, puts the file's blog in its place.
func takeFile(in *invocation) error {
	var files, folders []string
	for _, arg := range in.args {
		if _, err := os.Stat(arg); err != nil {
			arg = strings.ReplaceAll(arg, `\`, string(filepath.Separator))
		}
		if info, err := os.Stat(arg); err == nil && !info.IsDir() || err != nil && listing.IsMarkdown(arg) {
			files = append(files, arg)
		} else {
			folders = append(folders, arg)
		}
	}
	switch {
	case len(files) == 0:
		return nil
	case len(files) > 1:
		return config.Usagef("preview takes one file, but was given %q and %q; with none, it shows them all", files[0], files[1])
	}
	file, err := findFile(files[0], append(slices.Clone(folders), ".", in.topOf("."))...)
	if err != nil {
		return err
	}
	if in.args = folders; len(folders) == 0 {
		in.args = []string{in.topOf(filepath.Dir(file))}
	}
	relative, inside := within(in.args[0], file)
	if !inside {
		return config.Usagef("%s is not in the folder %s", files[0], in.args[0])
	}
	in.subject = filepath.ToSlash(relative)
	return nil
}

// findFile returns the whole path of a file that is named from any of the folders.
func findFile(name string, folders ...string) (string, error) {
	var first error
	for _, folder := range folders {
		path := name
		if !filepath.IsAbs(name) {
			path = filepath.Join(folder, name)
		}
		_, err := os.Stat(path)
		if err == nil {
			return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path)), nil
		} else if first == nil {
			first = errors.Unwrap(err)
		}
	}
	return "", config.Usagef("%s cannot be read: %w", name, first)
}

// topOf returns the folder from which publish would see what is in dir: that of its clone or
// config file, or else of its generator, or else the working one.
func (s system) topOf(dir string) string {
	dir = resolved(dir)
	for _, markers := range [][]string{{".git", config.DefaultFile}, generator.Markers(s.platforms)} {
		for at, below := dir, ""; at != below; at, below = filepath.Dir(at), at {
			if slices.ContainsFunc(markers, func(name string) bool { _, err := os.Stat(filepath.Join(at, name)); return err == nil }) {
				return at
			}
		}
	}
	if _, inside := within(".", dir); inside {
		return "."
	}
	return dir
}

// within returns a path as seen from a folder, and whether it is in there.
func within(folder, path string) (string, bool) {
	relative, err := filepath.Rel(resolved(folder), path)
	return relative, err == nil && filepath.IsLocal(relative)
}

// resolved returns a folder's whole path, without symbolic links, as far as that can be told.
func resolved(dir string) string {
	if whole, err := filepath.Abs(dir); err == nil {
		dir = whole
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	return dir
}
