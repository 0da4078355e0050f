package site

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

// read returns the candidate's entry, or nil if it turns out to be no article.
func (s *Site) read(c candidate, buffer *readBuffer) (e *Entry) {
	p := c.project
	e = &Entry{Path: c.path, Generator: p.generator, Native: p.native, Root: p.root, SiteURL: p.siteURL(c.source), Accounts: c.source.Accounts, platforms: s.platforms, project: p, source: c.source}
	defer func() {
		if cause := recover(); cause != nil {
			e.fail(1, "the file could not be read because of a bug in omni-publish; please report it: %v", cause)
		}
	}()
	if s.repo.types[c.path]&fs.ModeType != 0 {
		if c.needs != nothing {
			return nil
		}
		e.wait("this is a symbolic link, which is not followed; have articles name the file that it points to")
		return e
	}
	file, err := buffer.read(s.repo.files, c.path)
	if err != nil {
		e.wait("the file cannot be read: %v", err)
		return e
	}
	e.Blob = store.BlobID(file)

	location := cmp.Or(p.location, s.location, time.UTC)
	pg := p.newPage(c.path, location)
	inherited, fault := p.inherited(pg)
	pg.File = article.Parse(file, article.Context{Platforms: s.platforms, Keys: c.source.Keys, Location: location, NameDate: pg.nameDate, Inherited: inherited})
	e.Digest, e.BodyHash, e.Problems = pg.Digest, pg.BodyHash, pg.Problems
	if pg.Front == nil {
		if c.needs != nothing && !opensWithFence(file) {
			return nil
		}
		return e
	}
	pg.complete(location)
	if p.generator == Hugo {
		pg.expire(s.now, location)
	}
	if !pg.shows(c.needs) {
		return nil
	}
	e.fill(pg, cmp.Or(p.fault, fault))
	return e
}

func opensWithFence(file []byte) bool {
	file = bytes.TrimLeft(file, "\ufeff \r\n")
	return bytes.HasPrefix(file, []byte("---")) || bytes.HasPrefix(file, []byte("+++"))
}

// complete adds what the page's place and its generator say about it.
func (p *page) complete(location *time.Location) {
	p.project.adjust(p)
	p.Title = cmp.Or(p.Title, p.Heading)
	p.Language = cmp.Or(p.Language, p.suffix)
	if p.Dated.IsZero() {
		p.Dated = dateIn(p.project.ownRoute(p), location)
	}
	if p.Date.IsZero() {
		p.Date = p.Dated
	}
	if i := slices.IndexFunc(folders(p.rest), isDraftsFolder); i >= 0 {
		p.MarkDraft("it is in " + folders(p.rest)[i])
	}
	if native := p.project.native; native != nil {
		p.HintSlug(native)
	}
	p.Hints = append(p.Hints, p.project.repo.listed[p.path]...)
}

func isDraftsFolder(name string) bool {
	name = strings.TrimPrefix(strings.ToLower(name), "_")
	return name == "drafts" || name == "draft"
}

func (p *page) shows(needs evidence) bool {
	if needs == nothing {
		return true
	}
	marked := p.Front.Get("omni_publish") != nil || len(p.PublishedURLs) > 0 || p.Front.Get("publish").True()
	if !p.project.hasSite() {
		_, hasSwitch := p.Front.Get("published").Bool()
		marked = marked || p.recognize() != nil || p.text("title") != "" && (hasSwitch || len(p.Hints) > 0)
	}
	dated := !p.Date.IsZero() || p.DateKey != ""
	return marked || needs == aDate && dated && len(p.Front.Children) > 0
}

func (e *Entry) fill(p *page, fault error) {
	if e.Generator == Plain && e.source.generator == "" {
		if e.Native = p.recognize(); e.Native != nil {
			e.Generator = Generator(e.Native.Name)
		}
	}
	if e.Generator == Obsidian {
		for _, alias := range p.Front.Get("aliases").Items() {
			e.aliases = append(e.aliases, alias.String())
		}
	}
	if j, ok := p.project.dialect.(*jekyll); ok {
		e.mediaBase = j.mediaBase(p)
	}
	e.Meta = p.Meta
	if e.Title == "" && !hasError(e.Problems) {
		e.fail(1, "%s%s", noTitle, titleAdvice(p.Front))
	}
	e.checkCanonical()
	if fault != nil {
		e.wait("%v; the article waits until that file is corrected", fault)
		return
	}
	e.locate(p)
}

const noTitle = "the article has no title; "

func titleAdvice(front *tree.Node) string {
	for _, field := range front.Fields() {
		if key := tree.Fold(field.Key); strings.HasSuffix(key, "title") && key != "subtitle" && field.String() != "" {
			return fmt.Sprintf("if %s holds it, add \"keys: {title: %[1]s}\" to an entry of sources in .github/omni-publish.yml", field.Key)
		}
	}
	return `add "title:" to its front matter, or begin it with a "# " heading`
}

func (e *Entry) checkCanonical() {
	switch {
	case e.Canonical == "" || article.IsWebURL(e.Canonical):
	case strings.HasPrefix(e.Canonical, "/") && !strings.HasPrefix(e.Canonical, "//") && e.SiteURL != "":
		e.Canonical = e.SiteURL + e.withoutBase(e.Canonical)
	default:
		e.fail(e.Lines.Canonical, "the canonical URL %.80q is not a whole address; write it beginning with https://", e.Canonical)
		e.Canonical = ""
	}
}

// locate gives the entry its URL, or says which setting that takes.
func (e *Entry) locate(p *page) {
	if e.source.SiteURL == None || e.SiteURL == "" && !e.HasSite() && e.source.Permalink == "" {
		return
	}
	route, err := p.route(e.source.Permalink)
	if err == nil && e.SiteURL != "" {
		e.URL = join(e.SiteURL, route)
		return
	}
	if e.Canonical != "" {
		return
	}
	var advice []string
	if e.SiteURL == "" {
		e.missing = append(e.missing, "site-url")
		advice = append(advice, "site-url to the site's address (or to none, if there is no site)")
	}
	if errors.Is(err, errNoPattern) {
		e.missing = append(e.missing, "permalink")
		advice = append(advice, "permalink to the pattern of an article's address, such as "+p.likelyPattern())
	}
	if len(advice) > 0 {
		e.wait("the article's own address is not known, and its canonical URL is never guessed; set %s", strings.Join(advice, ", and "))
	} else {
		e.fail(e.Lines.Date, "%s%v", noAddress, err)
	}
}

const noAddress = "the article's own address cannot be worked out: "

// dropProblemsIfUnsent forgives what an article need not have until it goes out.
func (e *Entry) dropProblemsIfUnsent() {
	if e.Draft || e.OptOut {
		e.Problems = slices.DeleteFunc(e.Problems, func(p post.Problem) bool {
			return e.OptOut || p.Waits || strings.HasPrefix(p.Message, noTitle) || strings.HasPrefix(p.Message, noAddress)
		})
	}
}

func (e *Entry) fail(line int, format string, args ...any) {
	e.Problems = append(e.Problems, post.Problem{Line: line, Severity: post.Error, Message: fmt.Sprintf(format, args...)})
}

func (e *Entry) wait(format string, args ...any) {
	e.fail(1, format, args...)
	e.Problems[len(e.Problems)-1].Waits = true
}

func hasError(problems []post.Problem) bool {
	return slices.ContainsFunc(problems, func(p post.Problem) bool { return p.Severity == post.Error })
}
