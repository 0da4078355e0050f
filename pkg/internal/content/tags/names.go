package tags

import "strings"

// Names returns the set of the names in a list, which spaces part.
func Names(list string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(list) {
		set[name] = true
	}
	return set
}

var (
	// Blocks are the HTML elements that cannot be part of a sentence.
	Blocks = Names(`address article aside blockquote caption center col colgroup dd details dialog div dl dt
		fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr iframe legend li main menu nav
		ol p pre section summary table tbody td tfoot th thead tr ul`)
	// Wrappers are the Blocks that only lay out a page.
	Wrappers = Names("article aside div footer header main nav section")
)

// StartsBlock reports whether text begins with a tag of one of the Blocks.
func StartsBlock(text string) bool {
	rest, isTag := strings.CutPrefix(text[:min(len(text), 16)], "<")
	rest = strings.TrimPrefix(rest, "/") + ">"
	return isTag && Blocks[rest[:strings.IndexAny(rest, " \t\n\f\r>/")]]
}

// HasLiquid reports whether text holds the opening of a Liquid tag or output.
func HasLiquid(text string) bool { return strings.Contains(text, "{{") || strings.Contains(text, "{%") }
