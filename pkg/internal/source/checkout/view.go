// Package checkout compares the files that a run has with the tip of the branch
// that publishes. A re-run has an old commit, and must not undo newer work.
package checkout

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/listing"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A Checkout is the files that a run has.
type Checkout struct {
	Files fs.FS
	// Commit is the one that they came from, if that is known.
	Commit string
	Site   *site.Site
	// Fill is Files, if the checkout lacks some of the tip's; otherwise nil.
	Fill *Fill
	// SettingsBlob is the id of the config file, if that was read from the branch.
	SettingsBlob string
}

// A View is a checkout beside the tip of the branch.
type View struct {
	Checkout
	Tip *store.Tree
	// texts and digests are the tip's, for the files that were fetched.
	texts   map[string][]byte
	digests map[string]string
}

// Compare sets the checkout beside a branch's tip. It fetches the articles that the
// checkout has otherwise, and those of paths that are not articles as they are here.
func (c Checkout) Compare(ctx context.Context, s store.Store, tip *store.Tree, paths []string) (*View, error) {
	if tip.Commit == "" {
		return nil, fmt.Errorf("the repository has no branch %s; push it, or correct the branch setting", ShortName(tip.Ref))
	}
	wanted := map[string]string{}
	want := func(path string) {
		if e, id := c.Site.ByPath(path), tip.Files[path]; id != "" && (e == nil || e.Blob != id) {
			wanted[path] = id
		}
	}
	for _, e := range c.Site.Entries {
		want(e.Path)
	}
	for _, path := range paths {
		want(path)
	}
	blobs, err := s.Blobs(ctx, slices.Sorted(maps.Values(wanted)))
	if err != nil {
		return nil, err
	}
	v := &View{Checkout: c, Tip: tip, texts: map[string][]byte{}, digests: map[string]string{}}
	for path, id := range wanted {
		v.texts[path] = blobs[id]
		if listing.IsMarkdown(path) || c.Site.ByPath(path) != nil {
			v.digests[path] = article.Digest(blobs[id])
		}
	}
	return v, nil
}

// AsTip returns a view in which the branch has the given files, as the checkout has them.
// paths are as for Compare.
func (c Checkout) AsTip(files map[string]string, paths ...string) *View {
	v := &View{Checkout: c, Tip: &store.Tree{Files: files}, texts: map[string][]byte{}}
	for _, path := range paths {
		if text, err := fs.ReadFile(c.Files, path); err == nil {
			files[path], v.texts[path] = store.BlobID(text), text
		}
	}
	return v
}

// ShortName returns a branch's name as people write it.
func ShortName(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") }

// OnBranch reports whether the tip has the file.
func (v *View) OnBranch(path string) bool { return v.Tip.Files[path] != "" }

// Text returns the tip's text of one of the paths given to Compare.
func (v *View) Text(path string) []byte { return v.texts[path] }

// Digest returns the tip's article.Digest of an article, or of one of the paths
// given to Compare. It is empty if the file is not on the branch.
func (v *View) Digest(path string) string {
	if e := v.Site.ByPath(path); e != nil && e.Blob == v.Tip.Files[path] {
		return e.Digest
	}
	return v.digests[path]
}

// Outside reports a file that was read from the tip, since the checkout lacks it.
// Such an article is among the site's, but is not this run's to send.
func (v *View) Outside(path string) bool { return v.Fill.Lacks(path) }

// Current reports whether the article, less our key, is as at the tip. One that an
// older checkout lacks is not: it is left to the run for the commit that has it.
func (v *View) Current(e *site.Entry) bool {
	return v.Digest(e.Path) == e.Digest && (v.AtTip() || !v.Outside(e.Path))
}

// AtTip reports whether the checkout is of the tip's commit.
func (v *View) AtTip() bool { return v.Commit == v.Tip.Commit }

// OutdatedSettings returns a file that the run's settings come from and that is
// otherwise on the branch, or "".
func (v *View) OutdatedSettings(config, workflow string) string {
	paths := append(v.Site.ConfigFiles(), workflow)
	switch {
	case v.SettingsBlob == "" && !v.Outside(config):
		paths = slices.Insert(paths, 0, config)
	case v.SettingsBlob != v.Tip.Files[config]:
		return config
	}
	for _, path := range paths {
		// The inputs are those of the run's own commit, which the tip's workflow says nothing about.
		if path != "" && !v.AtTip() && (!v.same(path) || path == workflow && v.Outside(path)) {
			return path
		}
	}
	return ""
}

// same allows for git having changed the line ends on checkout.
func (v *View) same(path string) bool {
	id := v.Tip.Files[path]
	if v.Outside(path) {
		return v.Fill.absent[path] == id
	}
	data, err := fs.ReadFile(v.Files, path)
	if err != nil {
		return id == ""
	}
	return store.BlobID(data) == id || store.BlobID(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))) == id
}

// Has reports whether a post that includes the file, or links to it, would be the same
// at the tip. An article with no address of its own is reached by our key.
func (v *View) Has(path string) bool {
	if e := v.Site.ByPath(path); e != nil && e.URL+e.Canonical != "" && v.Digest(path) == e.Digest {
		return true
	}
	return path == "" || v.AtTip() || v.same(path)
}

// HasPicture is HasImage for a file whose hash has not been taken. No path is no file.
func (v *View) HasPicture(path string) bool {
	if path == "" || v.AtTip() {
		return true
	}
	data, err := fs.ReadFile(v.Files, path)
	return err == nil && v.HasImage(post.Image{Path: path, Hash: fmt.Sprintf("%x", sha256.Sum256(data))})
}

// HasImage reports whether the image is as at the tip, which may hold it or
// Git LFS's pointer to it.
func (v *View) HasImage(image post.Image) bool {
	if v.AtTip() || v.same(image.Path) {
		return true
	}
	info, err := fs.Stat(v.Files, image.Path)
	if err != nil {
		return false
	}
	pointer := fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", image.Hash, info.Size())
	return store.BlobID(pointer) == v.Tip.Files[image.Path]
}

// Complete reports whether the site has every article that the tip may have.
func (v *View) Complete() bool {
	if v.AtTip() {
		return true
	}
	for path := range v.Tip.Files {
		if e := v.Site.ByPath(path); e != nil {
			if !v.Current(e) {
				return false
			}
		} else if listing.IsMarkdown(path) && !v.same(path) {
			return false
		}
	}
	return true
}
