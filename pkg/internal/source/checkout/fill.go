package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/org/omni-publish/pkg/internal/git/store"
)

// A Fill is a checkout's files, and those that only the tip of the branch has,
// which are fetched when they are first read. A nil Fill lacks nothing.
//
// Readers tend to carry on without a file that they cannot read, so nothing
// made from a Fill may be used before Err has been checked.
type Fill struct {
	local fs.FS
	fetch func(ids []string) (map[string][]byte, error)
	// absent maps each file that the checkout lacks to its blob id.
	absent map[string]string
	// links does the same for all of the tip's symbolic links, and absentLinks marks those that the checkout lacks.
	links       map[string]string
	absentLinks map[string]bool
	// added has the names that each folder gains; made, the folders that the checkout lacks.
	added map[string][]string
	made  map[string]bool
	bare  bool

	mu    sync.Mutex
	blobs map[string][]byte
	// batched chooses the files that Gather puts off, and wanted has those that were asked for.
	batched func(name string) bool
	wanted  map[string]bool
	err     error
}

// NewFill returns nil if local has every file and link of the tip. It makes no request.
// listed saves looking for the files that are known to be there, and may be nil.
func NewFill(ctx context.Context, local fs.FS, listed func(string) bool, s store.Store, tip *store.Tree) *Fill {
	f := &Fill{
		local: local, fetch: func(ids []string) (map[string][]byte, error) { return s.Blobs(ctx, ids) },
		absent: map[string]string{}, links: map[string]string{}, added: map[string][]string{}, made: map[string]bool{},
		absentLinks: map[string]bool{}, blobs: map[string][]byte{}, wanted: map[string]bool{},
	}
	lacksFolder := map[string]bool{".": false}
	var lacks func(name string) bool
	lacks = func(name string) bool {
		if listed != nil && listed(name) {
			return false
		}
		dir := path.Dir(name)
		if _, known := lacksFolder[dir]; !known {
			if lacksFolder[dir] = lacks(dir); lacksFolder[dir] {
				f.made[dir] = true
			}
		}
		if !lacksFolder[dir] {
			if _, err := fs.Lstat(local, name); !errors.Is(err, fs.ErrNotExist) {
				return false
			}
		}
		f.added[dir] = append(f.added[dir], name)
		return true
	}
	for name, id := range tip.Files {
		if fs.ValidPath(name) && lacks(name) {
			f.absent[name] = id
		}
	}
	for _, p := range tip.Pointers {
		if p.Submodule || !fs.ValidPath(p.Path) {
			continue
		}
		if f.links[p.Path] = p.Blob; lacks(p.Path) {
			f.absentLinks[p.Path] = true
		}
	}
	if len(f.absent)+len(f.absentLinks) == 0 {
		return nil
	}
	_, err := fs.Lstat(local, ".git")
	f.bare = err != nil && len(f.absent) == len(tip.Files)
	return f
}

// MayBePartial reports files that are not a whole clone's: a sparse checkout, or none at all.
func MayBePartial(files fs.FS) bool {
	_, noClone := fs.Stat(files, ".git/HEAD")
	_, notSparse := fs.Stat(files, ".git/info/sparse-checkout")
	return noClone != nil || notSparse == nil
}

// Lacks reports a file that the tip has and the checkout does not.
func (f *Fill) Lacks(name string) bool { return f != nil && f.absent[name] != "" }

// LacksAll reports that nothing of the branch is checked out.
func (f *Fill) LacksAll() bool { return f != nil && f.bare }

// Err returns the first failure to fetch.
func (f *Fill) Err() error {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

// Gather calls read until it has had every file that it asks for. Those that batched
// chooses fail at first, and are then fetched together, so read has to start afresh each time.
func (f *Fill) Gather(batched func(name string) bool, read func()) error {
	f.batch(batched)
	defer f.batch(nil)
	for {
		read()
		if fetched, err := f.loadWanted(); err != nil || !fetched {
			return err
		}
	}
}

func (f *Fill) loadWanted() (fetched bool, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	wanted := slices.Sorted(maps.Keys(f.wanted))
	clear(f.wanted)
	return len(wanted) > 0, f.load(wanted)
}

func (f *Fill) batch(batched func(string) bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.batched = batched
}

var errPutOff = errors.New("it has yet to be fetched")

func (f *Fill) blobOf(name string) string { return cmp.Or(f.absent[name], f.links[name]) }

// content returns a file that the checkout lacks, or a link's target.
func (f *Fill) content(name string) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if data, held := f.blobs[f.blobOf(name)]; held {
		return data, nil
	}
	if f.batched != nil && f.batched(name) {
		f.wanted[name] = true
		return nil, errPutOff
	}
	err := f.load([]string{name})
	return f.blobs[f.blobOf(name)], err
}

// load fetches files in one request. After a failure it makes no more.
func (f *Fill) load(names []string) error {
	if f.err != nil || len(names) == 0 {
		return f.err
	}
	var ids []string
	for _, name := range names {
		ids = append(ids, f.blobOf(name))
	}
	slices.Sort(ids)
	blobs, err := f.fetch(slices.Compact(ids))
	if err != nil {
		f.err = Unfetched(Some(names), err)
		return f.err
	}
	for _, id := range ids {
		f.blobs[id] = blobs[id]
	}
	return nil
}

// Unfetched explains a failure to get from the branch what the checkout lacks. It does
// not wrap the cause, which must never pass for fs.ErrNotExist.
func Unfetched(what string, err error) error {
	return fmt.Errorf("nothing is sent, because the checkout lacks %s, and the branch cannot be read: %s", what, err.Error())
}

// Some names the first of paths, and counts the rest.
func Some(paths []string) string {
	if len(paths) > 1 {
		return fmt.Sprintf("%s (and %d more)", paths[0], len(paths)-1)
	}
	return paths[0]
}
