package checkout

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// deepestCheckout bounds the search of a workspace that is full of something else.
const deepestCheckout = 4

// Within returns the folder of a job's workspace, with slashes, in which the repository "owner/name"
// is checked out. Of several it takes the one at the commit. It is "." unless another is found.
func Within(workspace, repository, commit string) string {
	// fit is 2 for a clone at the commit, and 1 for any other of the repository.
	fit := func(dir string) int {
		if !isTop(filepath.Join(workspace, dir)) {
			return 0
		}
		clone, _ := OpenClone(filepath.Join(workspace, dir)) // One with no origin still has its commit.
		origin := strings.ToLower(strings.TrimSuffix(strings.TrimRight(clone.Origin, "/"), ".git"))
		switch {
		case commit != "" && clone.Commit == commit:
			return 2
		case strings.HasSuffix(origin, "/"+strings.ToLower(repository)):
			return 1
		}
		return 0
	}
	if fit(".") > 0 {
		return "."
	}
	best, bestFit := ".", 0
	_ = fs.WalkDir(os.DirFS(workspace), ".", func(dir string, entry fs.DirEntry, _ error) error { // What cannot be read is not it.
		switch {
		case dir == "." || !entry.IsDir():
			return nil
		case isTop(filepath.Join(workspace, dir)):
			if f := fit(dir); f > bestFit {
				best, bestFit = dir, f
			}
		case entry.Name() != ".git" && entry.Name() != "node_modules" && strings.Count(dir, "/")+1 < deepestCheckout:
			return nil
		}
		return fs.SkipDir
	})
	return best
}
