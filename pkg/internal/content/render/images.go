package render

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"image"
	_ "image/gif" // The formats whose size in pixels is checked.
	_ "image/jpeg"
	_ "image/png"
	"io/fs"
	"net/http"
	"path"
	"regexp"
	"strings"

	_ "golang.org/x/image/webp" // One more of them.

	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/listing"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

var remote = regexp.MustCompile(`^(?i:https?:|data:|//)`)

// Image returns an image without a Path unless it is a file in the repository.
func (r *resolver) Image(ref string) (post.Image, *post.Problem) {
	image, problem := r.image(ref)
	if seen := r.entry.Sighting.Images[r.entry.ImageKey(image.URL)]; seen != "" && image.URL != "" {
		image.URL, problem = plain.EscapeURL(seen), nil
	}
	if image.URL != "" && (image.Path == "" || !r.uploads(r.files[image.Path])) {
		r.hotlinks = append(r.hotlinks, image.URL)
	}
	return image, problem
}

func (r *resolver) uploads(file imageFile) bool {
	return file.isPicture && file.size <= r.platform.Articles.Images.MaxUpload
}

func (r *resolver) image(ref string) (post.Image, *post.Problem) {
	ref = r.entry.Media(ref)
	switch asset, problem := r.find(ref); {
	case problem != nil:
		return post.Image{}, problem
	case asset.Path != "":
		return r.fileImage(asset)
	case asset.URL != "":
		return post.Image{URL: asset.URL}, nil
	}
	return r.missingImage(ref)
}

// find returns the file that ref means, or only a URL for a remote image, or nothing. It
// recognises the site's own copy of a file, so that it is uploaded and watched like any other.
func (r *resolver) find(ref string) (site.Asset, *post.Problem) {
	if remote.MatchString(ref) {
		address := plain.WithScheme(ref)
		if rest, own := strings.CutPrefix(address, r.entry.SiteURL+"/"); own {
			if asset, ok := r.site.Asset(r.entry, "/"+rest); ok && asset.URL == address {
				return asset, nil
			}
		}
		return site.Asset{URL: address}, nil
	}
	if asset, ok := r.site.Asset(r.entry, ref); ok {
		return asset, nil
	}
	target, leaves := r.followLinks(ref)
	if leaves {
		return site.Asset{}, outside(ref)
	}
	if asset, ok := r.site.Asset(r.entry, "/"+target); ok && asset.Path == target {
		return asset, nil
	}
	return site.Asset{}, nil
}

func outside(ref string) *post.Problem {
	return failure("the image %q is outside the repository; copy it into the repository and point to that copy", ref)
}

func (r *resolver) fileImage(asset site.Asset) (post.Image, *post.Problem) {
	file, seen := r.files[asset.Path]
	if !seen {
		file = readImage(r.site.Files(), asset.Path)
		file.url = asset.URL // A file has one address, however it is named.
		r.files[asset.Path] = file
	}
	asset.URL = file.url
	switch {
	case file.problem != nil:
		return post.Image{}, file.problem
	case file.isPointer:
		return post.Image{URL: plain.EscapeURL(asset.URL)}, pointerProblem(asset)
	}
	image := post.Image{Path: asset.Path, Hash: file.hash, URL: r.publicCopy(asset)}
	switch image.Hosted = image.URL != ""; {
	case image.Hosted:
	case r.uploads(file):
		image.URL = "https://upload.invalid/" + file.hash + "/" + escapePath(path.Base(asset.Path))
	default:
		return post.Image{}, waiting("the image %s would not load: the site does not serve it, and the repository is not known to be public; %s", asset.Path, r.hostingAdvice())
	}
	image.URL = plain.EscapeURL(image.URL)
	return image, nil
}

func isPointer(data []byte) bool {
	return bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/"))
}

func pointerProblem(asset site.Asset) *post.Problem {
	if asset.URL == "" {
		return waiting("%s is a Git LFS pointer, not an image; check out with `lfs: true`", asset.Path)
	}
	return post.Warningf("%s is a Git LFS pointer, so the post shows the site's copy and does not follow its changes; check out with `lfs: true`", asset.Path)
}

func (r *resolver) hostingAdvice() string {
	advice := "move it to the site's static or public folder"
	if r.entry.SiteURL == "" {
		advice = "set site-url to a site that serves it"
	}
	advice += ", make the repository public, or give the image's whole address"
	if limit := r.platform.Articles.Images.MaxUpload; limit > 0 {
		advice += fmt.Sprintf(" (%s takes uploads too, but no SVG and nothing over %d MB)", r.platform.Title, limit>>20)
	}
	return advice
}

// missingImage trusts the site to serve a file that the repository lacks, since
// builds make images too.
func (r *resolver) missingImage(ref string) (post.Image, *post.Problem) {
	served := ref
	if r.entry.Generator == generator.Obsidian && strings.Contains(ref, "/") && !strings.ContainsAny(ref[:1], "./") {
		served = "/" + ref // A vault's paths start at its root.
	}
	asset, _ := r.site.Asset(r.entry, served)
	image := post.Image{URL: plain.EscapeURL(cmp.Or(asset.URL, r.onSite(ref)))}
	switch {
	case image.URL == "":
		return image, waiting("the image %q is not in the repository, so it would not load; commit it, correct the path, or set site-url to a site that serves it", ref)
	case strings.HasPrefix(ref, "/"):
		return image, nil
	}
	return image, post.Warningf("the image %q is not in the repository, so it loads only if the site serves it at %s; commit it, or correct the path", ref, image.URL)
}

// followLinks returns the path that ref names through symbolic links, if it has
// any, and whether it leaves the repository.
func (r *resolver) followLinks(ref string) (target string, leaves bool) {
	name := fileName(ref)
	bases := []string{path.Dir(r.entry.Path)}
	if root := r.entry.Root; strings.HasPrefix(name, "/") {
		bases = []string{root, path.Join(root, "static"), path.Join(root, "public")}
	} else if isOnComputer(name) {
		return "", true
	}
	for _, base := range bases {
		named := path.Join(base, name)
		if target, leaves = withoutLinks(r.site.Files(), named); leaves || target != named {
			return target, leaves
		}
	}
	return "", false
}

func fileName(ref string) string {
	name, _ := plain.CutQuery(strings.ReplaceAll(ref, `\`, "/"))
	return plain.UnescapeURL(name)
}

// isOnComputer reports a file: address, or a path with a drive letter.
func isOnComputer(name string) bool {
	return strings.HasPrefix(name, "file:") || strings.Index(name, ":/") == 1
}

func withoutLinks(files fs.FS, name string) (target string, leaves bool) {
	target, inside := listing.Resolve(name, func(link string) string {
		to, _ := fs.ReadLink(files, link) // It fails for what is no link.
		return to
	})
	return target, !inside
}

// withoutFiles is for reading an article's words alone.
type withoutFiles struct{ normalize.Site }

func (withoutFiles) Image(ref string) (post.Image, *post.Problem) { return post.Image{URL: ref}, nil }
func (withoutFiles) Link(ref string) (string, *post.Problem)      { return ref, nil }

// withoutDataURLs is for a platform that refuses them.
type withoutDataURLs struct {
	normalize.Site
	platform string
}

func (s withoutDataURLs) Image(ref string) (post.Image, *post.Problem) {
	if strings.HasPrefix(ref, "data:") {
		return post.Image{}, post.Warningf("%s refuses an image that is written into the article, so it is left out; save it as a file", s.platform)
	}
	return s.Site.Image(ref)
}

const (
	maxImageBytes  = 25 << 20
	maxImagePixels = 100_000_000
)

// An imageFile is what is known of an image in the repository.
type imageFile struct {
	hash, url string
	size      int
	// isPicture means a format of pixels, and isPointer a stand-in from Git LFS.
	isPicture, isPointer bool
	problem              *post.Problem
}

func readImage(files fs.FS, name string) imageFile {
	if info, err := fs.Stat(files, name); err == nil && info.Size() > maxImageBytes {
		return imageFile{problem: waiting("the image %s has %d bytes, and the limit is %d MiB; compress it", name, info.Size(), maxImageBytes>>20)}
	}
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return imageFile{problem: waiting("the image %s cannot be read: %v", name, err)}
	}
	if size, _, err := image.DecodeConfig(bytes.NewReader(data)); err == nil && size.Width*size.Height > maxImagePixels {
		return imageFile{problem: waiting("the image %s has %d×%d pixels, and the limit is %d megapixels; scale it down", name, size.Width, size.Height, maxImagePixels/1_000_000)}
	}
	isAVIF := len(data) > 12 && string(data[4:12]) == "ftypavif"
	return imageFile{
		hash:      fmt.Sprintf("%x", sha256.Sum256(data)),
		size:      len(data),
		isPointer: isPointer(data),
		isPicture: isAVIF || strings.HasPrefix(http.DetectContentType(data), "image/"),
	}
}
