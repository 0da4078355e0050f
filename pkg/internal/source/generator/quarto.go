package generator

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

type quarto struct {
	keyed
	// output is the folder that the site is built into.
	output string
	drafts []string
	// rendered and skipped are the globs of project.render.
	rendered, skipped []string
}

func newQuarto(p *Project) dialect {
	config := p.config(p.repo.First(p.Root, p.markers...)).Data
	site := cmp.Or(config.Get("website"), config.Get("book"))
	p.static = []string{p.Root}
	p.setURLUnlessHosted(site.Get("site-url").String())
	q := &quarto{
		keyed: permalinkKey, drafts: texts(site.Get("drafts")),
		output: path.Join(p.Root, cmp.Or(config.Get("project", "output-dir").String(), "_site")),
	}
	for _, target := range texts(config.Get("project", "render")) {
		if glob, skips := strings.CutPrefix(target, "!"); skips {
			q.skipped = append(q.skipped, quartoGlob(glob))
		} else {
			q.rendered = append(q.rendered, quartoGlob(glob))
		}
	}
	return q
}

// quartoGlob lets a glob match at any depth, unless it begins at the root.
func quartoGlob(glob string) string {
	if strings.HasPrefix(glob, "/") || strings.HasPrefix(glob, "./") {
		return path.Clean(glob)
	}
	return path.Join("**", glob)
}

func quartoDataFiles(p *Place) []string {
	return fileNames(under("_metadata", p.ancestors()...), ".yml", ".yaml")
}

func (*quarto) defaults(p *Page) []*tree.Node { return holds(p.data) }

func (q *quarto) adjust(p *Page) {
	file := p.fromRoot()
	isListed := func(draft string) bool { return listing.Within(file, path.Clean(draft)) }
	p.draftIf(slices.ContainsFunc(q.drafts, isListed), "it is among the drafts in Quarto's configuration")
	p.draftIf(listing.Within(file, q.skipped...) || q.rendered != nil && !listing.Within(file, q.rendered...), "Quarto's project.render leaves it out")
}

// ignores reports whether Quarto makes no page of the file.
func (q *quarto) ignores(p *Place) bool {
	return hasUnderscored(p.fromRoot()) || q.output != p.Root && listing.Inside(q.output, p.path)
}

func (*quarto) route(p *Page) (string, error) {
	if name := cmp.Or(p.Front.Get("format", "html", "output-file").String(), p.text("output-file")); name != "" {
		return path.Join(path.Dir(p.fromRoot()), strings.TrimSuffix(name, ".html")+".html"), nil
	}
	return withExtension(p.fromRoot(), ".html"), nil
}

func (q *quarto) assetURL(_ Referrer, file *Place, _ func(string) string) (address string, decided bool) {
	return "", q.ignores(file) || listing.IsHidden(file.fromRoot())
}
