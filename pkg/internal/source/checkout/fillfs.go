package checkout

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// maxLinks is where a chain of links is taken for a loop.
const maxLinks = 8

// follow returns what name leads to, since the checkout may lack a link or its target.
// What leads out of the repository, or nowhere, is left for the checkout to refuse.
func (f *Fill) follow(name string) string {
	reached := name
	for range maxLinks {
		link := reached
		for f.links[link] == "" {
			if link = path.Dir(link); link == "." || link == "/" {
				return reached
			}
		}
		target, err := fs.ReadLink(f.local, link)
		if err != nil {
			text, _ := f.content(link) // Err has any failure.
			target = string(text)
		}
		reached = path.Join(path.Dir(link), target, strings.TrimPrefix(reached, link))
		if target == "" || path.IsAbs(target) || !fs.ValidPath(reached) {
			break
		}
	}
	return name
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

// Lstat implements fs.ReadLinkFS. A link that only the tip has is followed, but not shown.
func (f *Fill) Lstat(name string) (fs.FileInfo, error) {
	if f.made[name] || f.Lacks(name) {
		return f.Stat(name)
	}
	return fs.Lstat(f.local, name)
}

// ReadLink implements fs.ReadLinkFS.
func (f *Fill) ReadLink(name string) (string, error) { return fs.ReadLink(f.local, name) }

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
func (e entry) Info() (fs.FileInfo, error) { return e.fill.Stat(e.name) }

type openFile struct {
	*bytes.Reader
	info info
}

func (o openFile) Stat() (fs.FileInfo, error) { return o.info, nil }
func (openFile) Close() error                 { return nil }
