package article

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

var (
	// contact is the address or the link that follows a name.
	contact = regexp.MustCompile(`\s*(?:<[^>]*>|\([^)]*\))`)
	between = regexp.MustCompile(`(?i)[,;&，、]|\sand\s`)
	// record ends the path by which a CMS refers to an author.
	record = regexp.MustCompile(`\.(?:mdx?|ya?ml|json|toml)$`)
)

// maxAuthors bounds the work for a list that is no list of people.
const maxAuthors = 200

func (r *reader) readAuthors() {
	for _, value := range r.values("authors") {
		for _, author := range value.Items() {
			if len(r.Authors) < maxAuthors {
				r.Authors = distinct(r.Authors, namesOf(author))
			}
		}
	}
}

// namesOf returns all that an author goes by: text may name several, and a map has a name and often an id.
func namesOf(n *tree.Node) (names []string) {
	if !n.Is(tree.Map) {
		text := contact.ReplaceAllString(n.String(), "")
		for _, name := range append([]string{text}, between.Split(text, maxAuthors)...) {
			if name = strings.Trim(name, " []"); record.MatchString(name) {
				name = record.ReplaceAllString(path.Base(name), "")
			}
			names = append(names, name)
		}
		return names
	}
	for _, field := range n.Fields() {
		switch tree.Fold(field.Key) {
		case "name", "displayname", "fullname", "literal", "author", "id", "key", "slug", "login", "username", "handle", "nickname":
			names = append(names, namesOf(field)...)
		}
	}
	return append(names, strings.TrimSpace(within(n, "given", "first_name", "firstName")+" "+within(n, "family", "last_name", "lastName")))
}

// By reports whether one of the article's authors has one of the names, whatever
// its case or spacing: Ann Lee is ann-lee.
func (m *Meta) By(names []string) bool {
	fold := func(name string) string { return tree.Fold(norm.NFC.String(strings.TrimPrefix(name, "@"))) }
	return slices.ContainsFunc(m.Authors, func(author string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return fold(name) == fold(author) })
	})
}
