package workflow

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
)

// The folders of workflows. GitHub reads only Dir; Gitea and Forgejo read the first that
// there is, from their own on.
const (
	ForgejoDir = ".forgejo/workflows"
	GiteaDir   = ".gitea/workflows"
	Dir        = ".github/workflows"
)

var dirs = []string{ForgejoDir, GiteaDir, Dir}

// Paths returns the repository's workflow files.
func Paths(files fs.FS) (paths []string) {
	for _, dir := range slices.Backward(dirs) {
		short, _ := fs.Glob(files, dir+"/*.yml") // Only a bad pattern is an error.
		long, _ := fs.Glob(files, dir+"/*.yaml")
		paths = slices.Concat(paths, short, long)
	}
	return paths
}

// DirInUse returns the folder that a forge other than GitHub reads: the first that there is,
// or else the one beside that forge's other files, or else fallback.
func DirInUse(files fs.FS, fallback string) string {
	for _, dir := range dirs {
		if _, err := fs.Stat(files, dir); err == nil {
			return dir
		}
	}
	for _, dir := range []string{ForgejoDir, GiteaDir} {
		if _, err := fs.Stat(files, path.Dir(dir)); err == nil {
			return dir
		}
	}
	return fallback
}

// Find returns the path of the workflow with that file name or title, or "". Of several, it is one that has the job.
func Find(files fs.FS, name, job string) (found string) {
	if name == "" {
		return ""
	}
	all, _ := ReadAll(files) // One that cannot be read is not running.
	for _, f := range slices.Backward(all) {
		if slices.Contains([]string{f.Path, path.Base(f.Path), f.Name}, name) {
			if _, ok := f.Jobs[job]; ok {
				return f.Path
			}
			found = cmp.Or(found, f.Path)
		}
	}
	return found
}
