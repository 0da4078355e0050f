package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// A Clone is what a person's own copy of the repository says about itself.
type Clone struct {
	// Origin is the address of the remote named origin, over https in place of ssh or git's own protocol.
	Origin string
	// Ref is the branch that is checked out; empty if HEAD is detached.
	Ref    string
	Commit string
	// Default is the name of origin's default branch, as far as the clone can tell.
	Default string
}

// OpenClone reads the clone whose top is dir. It goes to the storage directly,
// since go-git refuses to open a sparse checkout. Even with an error it returns what it could read.
func OpenClone(dir string) (Clone, error) {
	if !isTop(dir) {
		return Clone{}, fmt.Errorf("%s is not the top of a git clone; give the folder that holds .git", dir)
	}
	storage := storageOf(dir)
	var clone Clone
	if head, err := storage.Reference(plumbing.HEAD); err == nil {
		clone.Ref = head.Target().String()
	}
	if head, err := storer.ResolveReference(storage, plumbing.HEAD); err == nil {
		clone.Commit = head.Hash().String()
	}
	clone.Default = defaultBranch(storage, clone.Ref)
	settings, err := storage.Config()
	if err != nil {
		return clone, fmt.Errorf("reading the clone's settings: %w", err)
	}
	origin := settings.Remotes["origin"]
	if origin == nil || len(origin.URLs) == 0 {
		return clone, errors.New("the clone has no remote named origin, which is where the ledger is kept")
	}
	clone.Origin = overHTTPS(origin.URLs[0])
	return clone, nil
}

// defaultBranch has only names to go by in a repository that was pushed to origin, and not cloned from it.
func defaultBranch(refs storer.ReferenceStorer, checkedOut string) string {
	const remote = "refs/remotes/origin/"
	if head, err := refs.Reference(remote + "HEAD"); err == nil {
		return strings.TrimPrefix(head.Target().String(), remote)
	}
	for _, prefix := range []string{remote, "refs/heads/"} {
		for _, name := range []string{"main", "master"} {
			if _, err := refs.Reference(plumbing.ReferenceName(prefix + name)); err == nil {
				return name
			}
		}
	}
	return ShortName(checkedOut)
}

// otherProtocol matches ssh://git@host:22/path, git://host/path and git@host:path. With
// no user, the last needs two letters before its colon, or it is a drive on Windows.
var otherProtocol = regexp.MustCompile(`^(?:(?:ssh|git|git\+ssh|ssh\+git)://(?:[^@/]+@)?([^/:]+)(?::\d+)?/|(?:[^@/]+@)?([^/:]{2,}):/?)([^/:].*)$`)

// sshHosts serve nothing but ssh, for another host.
var sshHosts = map[string]string{"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com", "altssh.bitbucket.org": "bitbucket.org"}

func overHTTPS(origin string) string {
	m := otherProtocol.FindStringSubmatch(origin)
	if m == nil {
		return origin
	}
	host := m[1] + m[2]
	return "https://" + cmp.Or(sshHosts[host], host) + "/" + m[3]
}

func storageOf(dir string) *filesystem.Storage {
	gitDir := filepath.Join(dir, ".git")
	gitDir = follow(dir, gitDir, "gitdir:", gitDir)
	common := follow(gitDir, filepath.Join(gitDir, "commondir"), "", gitDir)
	return filesystem.NewStorage(dotgit.NewRepositoryFilesystem(osfs.New(gitDir), osfs.New(common)), cache.NewObjectLRUDefault())
}

// EnclosingClone returns the top of the clone that dir is a subfolder of, or "".
func EnclosingClone(dir string) string {
	dir, err := filepath.Abs(dir)
	if err != nil || isTop(dir) {
		return ""
	}
	for dir != filepath.Dir(dir) {
		if dir = filepath.Dir(dir); isTop(dir) {
			return dir
		}
	}
	return ""
}

func isTop(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil
}

// follow returns the folder that a linked worktree's file points to, or else otherwise.
func follow(base, file, prefix, otherwise string) string {
	text, err := os.ReadFile(file)
	if err != nil {
		return otherwise
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(base, target)
}
