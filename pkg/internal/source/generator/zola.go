package generator

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

type zola struct {
	coded
	config *tree.Node
}

func newZola(p *Project) dialect {
	config := p.config(p.repo.First(p.Root, "zola.toml", "config.toml")).Data
	p.setURL(config.Get("base_url").String())
	p.languages = map[string]bool{}
	for _, language := range config.Get("languages").Fields() {
		p.languages[strings.ToLower(language.Key)] = true
	}
	return &zola{config: config}
}

func (*zola) adjust(p *Page) {
	isDraft := func(section *listing.Config) bool { return section.Data.Get("draft").True() }
	p.draftIf(p.Front.Get("render").False(), "render: false")
	p.draftIf(slices.ContainsFunc(p.data, isDraft), "its section's _index.md is a draft")
}

func (*zola) ownRoute(p *Page) string {
	if route := p.text("path"); route != "" {
		return route + "/"
	}
	return ""
}

var errTransliterated = errors.New(`its name is not in Latin letters, and Zola rewrites it; add "slug" or "path" with the one that the site shows`)

func (z *zola) route(p *Page) (string, error) {
	if !p.served {
		return "", ErrNoPattern
	}
	prefix := "/"
	if p.suffix != cmp.Or(z.config.Get("default_language").String(), "en") {
		prefix += p.suffix + "/"
	}
	switch {
	case p.isHome():
		return prefix, nil
	case p.isSection():
		return prefix + p.folder() + p.fullName + "/", nil
	}
	name := p.name
	if z.config.Get("slugify", "paths_keep_dates").True() {
		name = p.fullName
	}
	slug := z.slugify(cmp.Or(p.Slug, name))
	if z.strategy() == "on" && !isASCII(slug) {
		return "", errTransliterated
	}
	return prefix + p.folder() + slug + "/", nil
}

func (z *zola) strategy() string { return cmp.Or(z.config.Get("slugify", "paths").String(), "on") }

var latinLetters = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ð", "d", "þ", "th", "ı", "i")

func (z *zola) slugify(name string) string {
	switch z.strategy() {
	case "off":
		return name
	case "safe":
		return without(strings.TrimRight(name, " ."), func(r rune) bool { return strings.ContainsRune(`<>:"/\|?*`, r) })
	}
	return latinLetters.Replace(hyphenate(unaccent(name)))
}
