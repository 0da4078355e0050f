package render

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/picture"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// Pictures finds the images of e's announcement as it would those of its body.
// One that has an Error is left out.
func Pictures(s *site.Site, e *site.Entry, images []article.Image, o Options) ([]post.Picture, []post.Problem) {
	r := newResolver(s, e, linkCard, o)
	return r.pictures(images, func(ref string) (site.Asset, *post.Problem) {
		asset, problem := r.find(e.Media(r.withFolder(coverRef(ref))))
		if asset.URL != "" {
			asset.URL = cmp.Or(e.Sighting.Images[e.ImageKey(plain.EscapeURL(asset.URL))], asset.URL)
		}
		return asset, problem
	})
}

// PicturesBeside is Pictures for a file that is no article. A path starts from that
// file's folder, else from the repository's root, else from the root of a site.
func PicturesBeside(s *site.Site, file string, images []article.Image, o Options) ([]post.Picture, []post.Problem) {
	r := newResolver(s, nil, linkCard, o)
	return r.pictures(images, func(ref string) (site.Asset, *post.Problem) {
		found, problem := findBeside(s.Files(), file, ref)
		if found.Path != "" {
			found.URL = s.Served(found.Path)
		} else if problem == nil && (remote.MatchString(ref) || strings.HasPrefix(ref, "/")) {
			return findOnSites(s, ref), nil
		}
		return found, problem
	})
}

// findBeside asks the files themselves, since a site without articles has not listed them.
func findBeside(files fs.FS, file, ref string) (site.Asset, *post.Problem) {
	if remote.MatchString(ref) {
		return site.Asset{}, nil
	}
	if isOnComputer(fileName(ref)) {
		return site.Asset{}, outside(ref)
	}
	for _, name := range []string{ref, fileName(ref)} {
		bases := []string{path.Dir(file), "."}
		if strings.HasPrefix(name, "/") {
			bases = bases[1:]
		} else if strings.HasPrefix(path.Clean(name), "../") {
			bases = bases[:1]
		}
		for _, base := range bases {
			target, leaves := withoutLinks(files, path.Join(base, name))
			if leaves {
				return site.Asset{}, outside(ref)
			}
			// Any other error is reported when the file is read.
			if info, err := fs.Lstat(files, target); err == nil && info.Mode().IsRegular() || err != nil && !errors.Is(err, fs.ErrNotExist) {
				return site.Asset{Path: target}, nil
			}
		}
	}
	return site.Asset{}, nil
}

// findOnSites looks for an address, or a path from a site's root, among each blog's files.
func findOnSites(s *site.Site, ref string) (found site.Asset) {
	if remote.MatchString(ref) {
		found.URL = plain.WithScheme(ref)
	}
	for _, e := range s.OneOfEachBlog() {
		if asset, _ := newResolver(s, e, linkCard, Options{}).find(ref); asset.Path != "" {
			return asset
		}
	}
	return found
}

func (r *resolver) pictures(images []article.Image, find func(ref string) (site.Asset, *post.Problem)) (pictures []post.Picture, problems []post.Problem) {
	var d draft
	bug := contain(post.Error, "the images could not be read", func() {
		for _, image := range images {
			asset, problem := find(image.Path)
			if problem == nil {
				asset, problem = r.checkPicture(image.Path, asset)
			}
			if d.report(image.Line, problem); problem != nil && problem.Severity == post.Error {
				continue
			}
			if image.Alt == "" {
				d.report(image.Line, post.Warningf("the image %q has no alt text; describe it for those who cannot see it", image.Path))
			}
			pictures = append(pictures, post.Picture{Path: asset.Path, URL: plain.EscapeURL(asset.URL), Alt: image.Alt})
		}
	})
	return pictures, slices.Concat(d.problems, bug)
}

// checkPicture returns what can be attached of an asset, with its public address.
func (r *resolver) checkPicture(ref string, asset site.Asset) (site.Asset, *post.Problem) {
	switch {
	case asset.Path == "" && asset.URL == "":
		return asset, failure("the image %q is not in the repository; commit it, correct the path, or give its whole address", ref)
	case asset.Path == "" && !article.IsWebURL(plain.EscapeURL(asset.URL)):
		return asset, failure("the image %.80q is neither a file nor a web address; save it as a file", ref)
	case asset.Path == "":
		return asset, nil
	}
	data, err := picture.Read(r.site.Files(), asset.Path)
	if isPointer(data) {
		return site.Asset{URL: asset.URL}, pointerProblem(asset)
	}
	if err == nil {
		err = picture.Check(data)
	}
	if err != nil {
		return asset, failure("the image %s cannot be attached: %v; replace it", asset.Path, err)
	}
	asset.URL = r.publicCopy(asset)
	return asset, nil
}
