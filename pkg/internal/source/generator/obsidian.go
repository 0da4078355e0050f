package generator

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// obsidian is a vault, which Quartz may build into a site.
type obsidian struct {
	coded
	quartz bool
	// explicit says that Quartz builds only the notes with "publish: true".
	explicit bool
	ignored  []string
}

var quartzIgnored = regexp.MustCompile(`ignorePatterns\s*:\s*\[([^]]*)\]`)

func newObsidian(p *Project) dialect {
	script := p.script()
	isVault := p.repo.IsDir(path.Join(p.Root, ".obsidian"))
	o := &obsidian{ignored: []string{"private", "templates"}, explicit: strings.Contains(script, "ExplicitPublish")}
	if o.quartz = script != "" || !isVault && p.repo.IsDir(p.content[0]); !o.quartz {
		p.content = []string{p.Root}
	}
	if list := quartzIgnored.FindStringSubmatch(script); list != nil {
		o.ignored = each(strings.Split(list[1], ","), func(glob string) string { return strings.Trim(glob, "\"'` \t\r\n") })
	}
	return o
}

// needs keeps the notes of a vault private, unless Quartz shows them already.
func (o *obsidian) needs(p *Place) Evidence {
	switch {
	case !p.served:
		return Never
	case o.quartz:
		return NoEvidence
	}
	return Mark
}

func (o *obsidian) adjust(p *Page) {
	p.Title = cmp.Or(p.Title, p.Heading, p.name)
	p.Aliases = texts(p.Front.Get("aliases"))
	p.draftIf(o.explicit && !p.Front.Get("publish").True(), `Quartz builds only the notes with "publish: true"`)
	p.draftIf(listing.Within(p.rest, o.ignored...), "it is in a folder that is kept private")
}

func (o *obsidian) route(p *Page) (string, error) {
	if !o.quartz || !p.served {
		return "", ErrNoPattern
	}
	route := eachPart(strings.TrimSuffix(p.rest, path.Ext(p.rest)), o.slugify)
	if path.Base(route) == "index" {
		return strings.TrimSuffix(route, "index"), nil
	}
	return route, nil
}

var quartzSlug = strings.NewReplacer(" ", "-", "&", "-and-", "%", "-percent", "?", "", "#", "")

func (*obsidian) slugify(name string) string { return quartzSlug.Replace(name) }
