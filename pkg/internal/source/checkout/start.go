package checkout

import (
	"errors"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
)

// A Start is the commit that brought omni-publish into the workflows, and so the earliest that
// a run can have seen. The zero Start says that there is none yet.
type Start struct {
	At time.Time
	// Files has the commit's blob ids, by path.
	Files map[string]string
	// Unknown reports a history that is too long, shallow or damaged to tell.
	Unknown bool
}

// maxHistory bounds the commits that are read, and so the wait.
const maxHistory = 3000

// FindStart reads the history of the clone at dir. workflows is their folder.
func FindStart(dir, workflows string) Start {
	if !isTop(dir) {
		return Start{Unknown: EnclosingClone(dir) != ""}
	}
	storage := storageOf(dir)
	defer storage.Close()
	head, err := storer.ResolveReference(storage, plumbing.HEAD)
	if err != nil {
		return Start{Unknown: !errors.Is(err, plumbing.ErrReferenceNotFound)}
	}
	first, err := firstWithUs(storage, head.Hash(), workflows)
	if err != nil || first == nil {
		return Start{Unknown: err != nil}
	}
	tree, err := first.Tree()
	if err != nil {
		return Start{Unknown: true}
	}
	start := Start{At: first.Committer.When, Files: map[string]string{}}
	walker := object.NewTreeWalker(tree, true, nil)
	defer walker.Close()
	// A file that cannot be listed is not taken to have been there.
	for path, entry, err := walker.Next(); err == nil; path, entry, err = walker.Next() {
		start.Files[path] = entry.Hash.String()
	}
	return start
}

// firstWithUs goes back from a commit for as long as a workflow names omni-publish.
func firstWithUs(objects storer.EncodedObjectStorer, id plumbing.Hash, workflows string) (first *object.Commit, err error) {
	var checked plumbing.Hash
	for range maxHistory {
		commit, err := object.GetCommit(objects, id)
		if err != nil {
			return nil, err
		}
		tree, err := commit.Tree()
		if err != nil {
			return nil, err
		}
		folder, err := tree.Tree(workflows)
		if err != nil {
			return first, nil //nolint:nilerr // It has no workflows.
		}
		if folder.Hash != checked {
			if found, err := namesUs(folder); !found {
				return first, err
			}
		}
		if first, checked = commit, folder.Hash; commit.NumParents() == 0 {
			return first, nil
		}
		id = commit.ParentHashes[0]
	}
	return nil, errors.New("the history is too long")
}

func namesUs(folder *object.Tree) (found bool, err error) {
	err = folder.Files().ForEach(func(f *object.File) error {
		text, err := f.Contents()
		found = found || strings.Contains(strings.ToLower(text), "omni-publish")
		return err
	})
	return found, err
}
