package normalize

import "github.com/org/omni-publish/pkg/internal/content/tags"

// A Dialect is the kind of Markdown that a source is written in. The zero value is
// GitHub's, in which whatever looks like a generator's syntax is text.
type Dialect struct {
	// Generated adds what the plugins of many generators read: containers, attribute
	// lists, wiki links and formulas between \( and \).
	Generated bool
	Templates tags.Syntax
	// PlatformTags means that no generator runs the Liquid, so that a tag such as
	// {% embed %} is that of a Syntax. With NoVariables, {{ this }} is only text.
	PlatformTags, NoVariables bool
	// JSX allows components, imports and exports. MDX adds {expressions}, and has no
	// indented code.
	JSX, MDX bool
	// NestedHTML means that indentation inside an HTML element is never code.
	NestedHTML bool
	// Obsidian adds %%comments%% and links to missing notes.
	Obsidian bool
	// Kramdown adds \\ for a line break, and tables without a header.
	Kramdown bool
	// Hexo adds its tag plugins, and those of its best-known themes.
	Hexo bool
	// MkDocs adds tabs, /// blocks and icons.
	MkDocs bool
	// Pandoc adds fenced divs, captions, and what Quarto and R Markdown build on
	// them: chunks of code that the site runs, and cross references.
	Pandoc bool
	// Gatsby adds the code spans that its plugins embed: `youtube: ID`.
	Gatsby bool
	// LineBreaks and NoFormulas are as in plain.Traits.
	LineBreaks, NoFormulas bool
	Extensions             Extension
}

// An Extension is a set of syntaxes that are text unless a site turns them on.
type Extension uint

// The extensions.
const (
	// Math means that the page is known to draw formulas. Without it, only what is
	// plainly TeX is one.
	Math         Extension = 1 << iota
	Highlights             // ==a==
	Insertions             // ^^a^^
	Superscripts           // ^a^
	Subscripts             // ~a~
	Keys                   // ++ctrl+c++
	Critic                 // {++a++}
	Definitions            // a term, and ": its meaning" below it
	InlineNotes            // ^[a]
	Citations              // [@key]
	Snippets               // --8<-- "file"
)

func (n *normalizer) has(e Extension) bool { return n.Dialect.Extensions&e != 0 }
