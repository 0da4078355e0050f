package checkout

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"

	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// An Inventory tells one checkout of a commit from another, without parsing anything. By path, it has
// the blob id of each file of Markdown or data, the target of each link and the size of the rest.
type Inventory map[string]string

// TakeInventory goes through the files that a site would list.
func TakeInventory(files fs.FS) (Inventory, error) {
	inventory, reader := Inventory{}, listing.Listing{FS: files}
	var buffer bytes.Buffer
	describe := func(name string, entry fs.DirEntry) (string, error) {
		switch {
		case entry.Type() == fs.ModeSymlink:
			return fs.ReadLink(files, name)
		case entry.Type().IsRegular() && (listing.IsMarkdown(name) || listing.IsData(name)):
			text, err := reader.Read(name, &buffer)
			return store.BlobID(text), err
		}
		info, err := entry.Info()
		if err != nil {
			return "", err
		}
		return strconv.FormatInt(info.Size(), 10), nil
	}
	return inventory, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == "." || entry.Name() == ".git" && !entry.IsDir():
		case !entry.IsDir():
			inventory[name], err = describe(name, entry)
		case listing.Unlisted(entry.Name()):
			err = fs.SkipDir
		}
		return err
	})
}

// Put notes that a file has other content now.
func (inv Inventory) Put(name string, text []byte) {
	if inv[name] = strconv.Itoa(len(text)); listing.IsMarkdown(name) || listing.IsData(name) {
		inv[name] = store.BlobID(text)
	}
}

// Sum is a hash of the whole.
func (inv Inventory) Sum() string {
	h := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(inv)) {
		fmt.Fprintf(h, "%s\x00%s\x00", name, inv[name])
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}
