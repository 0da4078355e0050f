package checkout

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// follow returns what name leads to, since the checkout may lack a link or its target.
// What leads out of the repository is left for the checkout to refuse.
func (f *Fill) follow(name string) string {
	reached, inside := listing.Resolve(name, func(link string) (target string) {
		if f.links[link] != "" {
			target, _ = f.ReadLink(link) // Err has any failure.
		}
		return target
	})
	if !inside {
		return name
	}
	return reached
}

// Open implements fs.FS. Folders are listed with ReadDir.
func (f *Fill) Open(name string) (fs.File, error) {
	name = f.follow(name)
	if f.made[name] {
		return openFile{bytes.NewReader(nil), info{name: name, mode: fs.ModeDir}}, nil
	}
	if !f.Lacks(name) {
		return f.local.Open(name)
	}
	data, err := f.content(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return openFile{bytes.NewReader(data), info{name: name, size: int64(len(data))}}, nil
}

// Stat implements fs.StatFS. Only a file's content tells its size, so that is fetched.
func (f *Fill) Stat(name string) (fs.FileInfo, error) {
	if name = f.follow(name); !f.made[name] && !f.Lacks(name) {
		return fs.Stat(f.local, name)
	}
	file, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	return file.Stat()
}

// Lstat implements fs.ReadLinkFS.
func (f *Fill) Lstat(name string) (fs.FileInfo, error) {
	if f.absentLinks[name] {
		return info{name: name, mode: fs.ModeSymlink}, nil
	} else if f.made[name] || f.Lacks(name) {
		return f.Stat(name)
	}
	return fs.Lstat(f.local, name)
}

// ReadLink implements fs.ReadLinkFS.
func (f *Fill) ReadLink(name string) (string, error) {
	if !f.absentLinks[name] {
		return fs.ReadLink(f.local, name)
	}
	target, err := f.content(name)
	return string(target), err
}

// ReadDir implements fs.ReadDirFS, and fetches nothing.
func (f *Fill) ReadDir(name string) (entries []fs.DirEntry, err error) {
	if !f.made[name] {
		if entries, err = fs.ReadDir(f.local, name); err != nil {
			return nil, err
		}
	}
	for _, child := range f.added[name] {
		e := entry{info{name: child}, f}
		if f.made[child] {
			e.mode = fs.ModeDir
		} else if f.absentLinks[child] {
			e.mode = fs.ModeSymlink
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

type info struct {
	name string
	size int64
	mode fs.FileMode
}

func (i info) Name() string      { return path.Base(i.name) }
func (i info) Size() int64       { return i.size }
func (i info) Mode() fs.FileMode { return i.mode }
func (i info) IsDir() bool       { return i.mode.IsDir() }
func (info) ModTime() time.Time  { return time.Time{} }
func (info) Sys() any            { return nil }

type entry struct {
	info
	fill *Fill
}

func (e entry) Type() fs.FileMode          { return e.mode }
func (e entry) Info() (fs.FileInfo, error) { return e.fill.Lstat(e.name) }

type openFile struct {
	*bytes.Reader
	info info
}

func (o openFile) Stat() (fs.FileInfo, error) { return o.info, nil }
func (openFile) Close() error                 { return nil }
