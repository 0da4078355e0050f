package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/org/omni-publish/pkg/internal/content/plain"
)

var (
	datePrefix = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?[-_ ]+`)
	slugWord   = regexp.MustCompile(`[a-z\d]+`)
)

const maxSlug = 100

// SlugFor returns an article's slug. It does not depend on the
// title, so that retitling leaves the post's address alone.
func SlugFor(slug, file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if stem, _, _ := strings.Cut(strings.ToLower(name), "."); (stem == "index" || stem == "readme" || stem == "page") && path.Dir(file) != "." {
		name = path.Base(path.Dir(file)) + name[len(stem):]
	}
	slug = strings.Trim(slug, "/")
	return Slug(cmp.Or(slug[strings.LastIndexByte(slug, '/')+1:], datePrefix.ReplaceAllString(name, ""), name))
}

// Slug returns text in lower-case ASCII words. Where that loses letters, a
// hash keeps different texts apart.
func Slug(text string) string {
	decomposed := norm.NFD.String(strings.ReplaceAll(strings.ToLower(text), "ß", "ss"))
	bare := plain.Without(decomposed, func(r rune) bool { return unicode.Is(unicode.Mn, r) || r == '\'' || r == '’' })
	slug := strings.Join(slugWord.FindAllString(bare, -1), "-")
	if slug != "" && len(slug) <= maxSlug && !strings.ContainsFunc(bare, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }) {
		return slug
	}
	sum := sha256.Sum256([]byte(norm.NFC.String(text)))
	return fmt.Sprintf("%s-%x", cmp.Or(strings.TrimSuffix(slug[:min(len(slug), maxSlug-9)], "-"), "post"), sum[:4])
}
