package wordpress

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/plain"
)

func TestGuardHidesWhatItsPatternMatches(t *testing.T) {
	pattern := regexp.MustCompile(`\[|Wordpress|(?im:^\s*https?:)|&amp;#|(?:^|[\s\x{A0}])(?:[:;][^\s&]|8[-O]|-+)|--+|\.\.\.+|(?:\dx)+\d|'|` + "``+" + `|\(tm\)`)
	pieces := strings.Split("[|Wordpress|W|http|HTTPS|:|;|&amp;|#| | |\n|\t|8|O|-|.|..|1|x|2x|'|`|(tm)|(|)|a|é|a\u00A0", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		var text string
		for range random.IntN(9) {
			text += pieces[random.IntN(len(pieces))]
		}
		want := pattern.ReplaceAllStringFunc(text, func(found string) string {
			if found == "&amp;#" {
				return "&amp;&#35;"
			}
			return plain.Escape(found, "&#%d;", func(r rune) bool { return strings.ContainsRune(marks, r) })
		})
		if got := guard(text); got != want {
			t.Fatalf("%q became %q, want %q", text, got, want)
		}
	}
}
