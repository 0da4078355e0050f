package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"golang.org/x/text/unicode/norm"
)

// setTags fits tags to the platform, and says how wherever more than their
// case and spacing is lost.
func (d *draft) setTags(tags []string, line int) {
	rules := d.takes.Tags
	var changed, surplus []string
	for _, tag := range tags {
		tag = strings.TrimPrefix(plain.OneLine(tag), "#")
		fitted := tag
		if rules.Join != nil {
			fitted = rules.Join(tagWords(tag))
		}
		if n := rules.MaxLength; n > 0 && utf8.RuneCountInString(fitted) > n {
			fitted = string([]rune(fitted)[:n])
		}
		switch {
		case tag == "" || slices.Contains(d.Tags, fitted):
		case fitted == "":
			changed = append(changed, fmt.Sprintf("%q is left out", tag))
		case rules.Max > 0 && len(d.Tags) == rules.Max:
			surplus = append(surplus, tag)
		default:
			if d.Tags = append(d.Tags, fitted); essence(fitted) != essence(tag) {
				changed = append(changed, fmt.Sprintf("%q becomes %q", tag, fitted))
			}
		}
	}
	advice := fmt.Sprintf("choose its tags with `omni_publish: {%s: {tags: […]}}`", d.platform.Name)
	if len(changed) > 0 {
		d.report(line, post.Warningf("to fit %s, the tag %.300s; %s", d.platform.Title, strings.Join(changed, ", "), advice))
	}
	if len(surplus) > 0 {
		d.report(line, post.Warningf("%s takes %d tags, so these are left out: %.300s; %s", d.platform.Title, rules.Max, strings.Join(surplus, ", "), advice))
	}
}

var unspaced = strings.NewReplacer(" ", "", "-", "", "_", "")

// essence is a tag without its case and spacing.
func essence(tag string) string { return unspaced.Replace(strings.ToLower(tag)) }

// spelledOut keeps C, C++ and C# apart, as the platforms' own tags do.
var spelledOut = strings.NewReplacer("c++", "cpp", "c#", "csharp", "f#", "fsharp")

func tagWords(tag string) []string {
	tag = spelledOut.Replace(strings.ToLower(norm.NFC.String(tag)))
	if strings.HasPrefix(tag, ".net") {
		tag = "dot" + tag[len("."):]
	}
	return strings.FieldsFunc(strings.NewReplacer(".", "", "'", "", "’", "").Replace(tag), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mc) && (!unicode.Is(unicode.Mn, r) || unicode.Is(unicode.Inherited, r))
	})
}

var (
	datePrefix = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?[-_ ]+`)
	slugWord   = regexp.MustCompile(`[a-z\d]+`)
)

const maxSlug = 100

// slugFor returns an article's slug. It does not depend on the
// title, so that retitling leaves the post's address alone.
func slugFor(slug, file string) string {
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
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) || r == '\'' || r == '’' {
			return -1
		}
		return r
	}, norm.NFD.String(strings.ReplaceAll(strings.ToLower(text), "ß", "ss")))
	slug := strings.Join(slugWord.FindAllString(plain, -1), "-")
	if slug != "" && len(slug) <= maxSlug && !strings.ContainsFunc(plain, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }) {
		return slug
	}
	sum := sha256.Sum256([]byte(norm.NFC.String(text)))
	return fmt.Sprintf("%s-%x", cmp.Or(strings.TrimSuffix(slug[:min(len(slug), maxSlug-9)], "-"), "post"), sum[:4])
}
