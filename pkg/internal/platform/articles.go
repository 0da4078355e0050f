package platform

import (
	"regexp"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

// Articles says what a platform takes as an article. The zero value takes
// GitHub's Markdown of any size, and tags as they are written.
type Articles struct {
	// Flavor is the Markdown that the platform reads. For one that takes HTML, see htmlbody.Flavor.
	Flavor flavor.Flavor
	// Syntax is its own markup as found in authors' files, which other platforms
	// get translated.
	Syntax normalize.Syntax
	// Subtitle, Slug and AIDisclosure say which of a post's optional fields it takes.
	Subtitle, Slug, AIDisclosure bool
	// NoCanonical means that it has no field for the canonical URL, so that the post ends with a link to it.
	NoCanonical bool
	// KnownBySlug means that its posts often have no canonical URL, so that they are recognised by slug, title and text.
	KnownBySlug bool
	// Shared means that colleagues post to the same site, so that its Seeker is asked about every article.
	Shared bool
	// MaxTitle is in characters. Zero means no limit, here and below.
	MaxTitle int
	// MaxDescription is in characters too. A longer one is cut.
	MaxDescription int
	// ShowsDescription means that it stands above the body, and so is never made of the body's opening.
	ShowsDescription bool
	// MaxCoverAlt is the longest alt text that a cover can have. If zero, it has none.
	MaxCoverAlt int
	// MaxSize is the most that Size may give, in bytes. Without Size it is the body's.
	MaxSize int
	Size    func(post.Post) int
	Tags    TagRules
	Images  ImageRules
	Look    Look
	// Retracted says what a retraction leaves a post, as in "it is unpublished".
	Retracted string
}

// TakesHTML reports whether its articles' bodies are HTML.
func (p *Profile) TakesHTML() bool { return p.TakesArticles() && p.Articles.Flavor.HTML }

// CanonicalNote says what becomes of an article's canonical URL, if the platform has none.
func (p *Profile) CanonicalNote() string {
	if !p.TakesArticles() || !p.Articles.NoCanonical {
		return ""
	}
	return p.Title + " has no field for a canonical URL, so each post links to its original instead, and search engines may list both."
}

// TagRules say which tags a platform takes.
type TagRules struct {
	Max, MaxLength int
	// Join makes a tag of its words, which are lower-case letters and digits.
	// Without it, tags go as they are written.
	Join func(words []string) string
}

// ImageRules say how a platform gets a post's images.
type ImageRules struct {
	// MaxUpload is the size of the largest picture that the client uploads, in
	// bytes. If zero it uploads none, so each needs a public address.
	MaxUpload int
	// NoDataURLs means that it refuses an image that is written into the text.
	NoDataURLs bool
}

// A Look is how the preview page shows a platform's post.
type Look struct {
	// CoverRatio is the cover's shape, such as "16 / 9", if it is not the page's own.
	CoverRatio string
	// Centered means that the title, subtitle and tags are.
	Centered bool
	// Draw returns the edits that turn the platform's own markup into HTML.
	Draw func(*markdown.Doc) []markdown.Edit
}

// Tools says how to recognise the work of the other tools that post to a
// platform, so that an author who comes from one gets no second copy.
type Tools struct {
	// Keys are the front matter keys in which they record a post. NAME_id and
	// NAME_url are read for any platform that takes articles.
	Keys []Key
	// SyncKey is a key that is true or false, and says whether to post there.
	SyncKey string
	// SlugBeside are keys that show a file's slug to be the post's. If there are
	// any, each of Keys shows it too.
	SlugBeside []string
	// Action matches part of an Action's name, and Command a command in a script.
	Action, Command *regexp.Regexp
}

// A Key is a front matter key that holds a post's id or address.
type Key struct {
	Name string
	// IDOnly marks a key in which an address means something else.
	IDOnly bool
	// OptsOut marks a key in which false keeps the article off the platform.
	OptsOut bool
}

// A Layout describes a repository that has no site, and holds the platform's own
// Markdown. The platform's name is then a value of the generator setting.
type Layout struct {
	// Aliases are other values of that setting, in lower case.
	Aliases []string
	// Packages are dependencies in package.json that give such a repository away.
	Packages []string
	Manifest Manifest
	// Recognize judges a file in a repository that nothing else gives away.
	Recognize func(File) Likeness
	Backup    *Backup
}

// A Manifest is a JSON file that lists articles, each with the id of its post.
// File is empty if there is none.
type Manifest struct{ File, PathKey, IDKey string }

// A Backup is a folder of files that the platform wrote, in which a draft lacks
// only its date.
type Backup struct {
	// FileName matches the name of such a file, less its extension.
	FileName       *regexp.Regexp
	IDKey, DateKey string
}

// A File is an article as Layout.Recognize sees it.
type File struct {
	// Name is that of the file or its bundle, less the extension.
	Name, Slug string
	Front      *tree.Node
	// PostKeys are the keys in which it names a post.
	PostKeys []string
}

// Likeness is how much a file looks like a platform's own. The greatest wins.
type Likeness int

// The degrees of likeness.
const (
	Unlike Likeness = iota
	Likely
	Certain
)

// Export says how import writes the posts of a platform whose clients are Exporters.
type Export struct {
	// In a repository without a site, a file is written as the platform's own
	// tools would: IDKey replaces NAME_id, HomeKey holds the account's name and
	// brings a slug with it, and SaysPublished puts published in place of draft.
	IDKey, HomeKey string
	SaysPublished  bool
	// SendsSlug reports that an edit sends the slug, so that another would move the post.
	SendsSlug bool
	// Tidy makes ordinary HTML of a stored body that has the platform's own markup.
	Tidy func(body string) string
	// OwnMarkup matches what is left of that after Tidy, and works only on the platform.
	OwnMarkup *regexp.Regexp
	// Omits names, in prose, the fields that the platform does not give back.
	Omits string
}
