package site

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// obsidian is a vault, which Quartz may build into a site.
type obsidian struct {
	coded
	project *project
	quartz  bool
	// explicit says that Quartz builds only the notes with "publish: true".
	explicit bool
	ignored  []string
}

var quartzIgnored = regexp.MustCompile(`ignorePatterns\s*:\s*\[([^]]*)\]`)

func newObsidian(p *project) *obsidian {
	script := p.script()
	isVault := p.repo.isDir(path.Join(p.root, ".obsidian"))
	o := &obsidian{project: p, ignored: []string{"private", "templates"}, explicit: strings.Contains(script, "ExplicitPublish")}
	if o.quartz = script != "" || !isVault && p.repo.isDir(p.content[0]); !o.quartz {
		p.content = []string{p.root}
	}
	if list := quartzIgnored.FindStringSubmatch(script); list != nil {
		o.ignored = strings.Split(list[1], ",")
	}
	return o
}

// needs keeps the notes of a vault private, unless Quartz shows them already.
func (o *obsidian) needs(file string) evidence {
	switch _, served := o.project.contentOf(file); {
	case !served:
		return never
	case o.quartz:
		return nothing
	}
	return aMark
}

func (o *obsidian) adjust(p *page) {
	p.Title = cmp.Or(p.Title, p.Heading, p.name)
	if o.explicit && !p.Front.Get("publish").True() {
		p.MarkDraft(`Quartz builds only the notes with "publish: true"`)
	}
	if slices.ContainsFunc(o.ignored, func(glob string) bool { return within(strings.Trim(glob, "\"'` \t\r\n"), p.rest) }) {
		p.MarkDraft("it is in a folder that is kept private")
	}
}

func (o *obsidian) route(p *page) (string, error) {
	if !o.quartz || !p.served {
		return "", errNoPattern
	}
	route := eachPart(strings.TrimSuffix(p.rest, path.Ext(p.rest)), o.slugify)
	if path.Base(route) == "index" {
		return strings.TrimSuffix(route, "index"), nil
	}
	return route, nil
}

var quartzSlug = strings.NewReplacer(" ", "-", "&", "-and-", "%", "-percent", "?", "", "#", "")

func (*obsidian) slugify(name string) string { return quartzSlug.Replace(name) }
