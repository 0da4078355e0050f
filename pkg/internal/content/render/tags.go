package render

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
)

// setTags fits tags to the platform, and says how wherever more than their
// case and spacing is lost.
func (d *draft) setTags(tags []string, line int) {
	rules := d.takes.Tags
	var changed, surplus []string
	taken := map[string]bool{}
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
		case tag == "" || taken[fitted]:
		case fitted == "":
			changed = append(changed, fmt.Sprintf("%q is left out", tag))
		case rules.Max > 0 && len(d.Tags) == rules.Max:
			surplus = append(surplus, tag)
		default:
			taken[fitted] = true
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

var unpointed = strings.NewReplacer(".", "", "'", "", "’", "")

func tagWords(tag string) []string {
	tag = spelledOut.Replace(strings.ToLower(norm.NFC.String(tag)))
	if strings.HasPrefix(tag, ".net") {
		tag = "dot" + tag[len("."):]
	}
	return strings.FieldsFunc(unpointed.Replace(tag), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mc) && (!unicode.Is(unicode.Mn, r) || unicode.Is(unicode.Inherited, r))
	})
}
