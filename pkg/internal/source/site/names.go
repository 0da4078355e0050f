package site

import "github.com/org/omni-publish/pkg/internal/source/generator"

// A Generator is the value of Entry.Generator.
type Generator = generator.Name

// The generators, for those who look at an Entry.
const (
	Plain      = generator.Plain
	Hugo       = generator.Hugo
	Jekyll     = generator.Jekyll
	Zola       = generator.Zola
	Astro      = generator.Astro
	Eleventy   = generator.Eleventy
	Docusaurus = generator.Docusaurus
	Gatsby     = generator.Gatsby
	Next       = generator.Next
	Obsidian   = generator.Obsidian
	Other      = generator.Other
)
