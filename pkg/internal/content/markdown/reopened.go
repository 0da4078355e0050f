package markdown

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

var (
	reopened = strings.Fields("a b big code em font i nobr s small strike strong tt u")
	blocks   = strings.Fields(BlockElements)
)

// Reopens reports whether HTML leaves so much open that it is not safe to parse: a
// parser copies each open link or style, with its attributes, into every later block.
func Reopens(markup []byte) bool {
	const perElement, limit = 32, 4 << 20
	sizes := map[string][]int{} // of the tags that are open, by name
	carried, copied := 0, 0
	for tokens := html.NewTokenizer(bytes.NewReader(markup)); copied <= limit; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return false
		}
		size := perElement + len(tokens.Raw())
		tag, _ := tokens.TagName()
		name, opens := string(tag), kind != html.EndTagToken
		if open := sizes[name]; len(open) > 0 && (!opens || name == "a") { // One link ends another.
			carried -= open[len(open)-1]
			sizes[name] = open[:len(open)-1]
		}
		switch {
		case opens && slices.Contains(reopened, name):
			carried += size
			sizes[name] = append(sizes[name], size)
		case carried > 0 && opens && slices.Contains(blocks, name):
			copied += carried
		}
	}
	return true
}
