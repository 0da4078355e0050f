package normalize

import "github.com/org/omni-publish/pkg/internal/content/tags"

// A Dialect is the kind of Markdown that a source is written in. The zero value is
// GitHub's, in which whatever looks like a generator's syntax is text.
type Dialect struct {
	// Generated adds what the plugins of many generators read: containers, attribute
	// lists, wiki links, definition lists and formulas between \( and \).
	Generated bool
	Templates tags.Syntax
	// PlatformTags means that no generator runs the Liquid, so that a tag such as
	// {% embed %} is that of a Syntax. With NoVariables, {{ this }} is only text.
	PlatformTags, NoVariables bool
	// JSX allows components, imports and exports. MDX adds {expressions}.
	JSX, MDX bool
	// NestedHTML means that indentation inside an HTML element is never code.
	NestedHTML bool
	// Obsidian adds %%comments%%, ==highlights== and links to missing notes.
	Obsidian bool
	// LineBreaks and NoFormulas are as in plain.Traits.
	LineBreaks, NoFormulas bool
}
