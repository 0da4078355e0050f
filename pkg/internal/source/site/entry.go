package site

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// read returns the candidate's entry, or nil if it turns out to be no article.
func (s *Site) read(c candidate, buffer *bytes.Buffer) *Entry {
	return s.parse(c, func() ([]byte, error) { return s.files.Read(c.path, buffer) })
}

func (s *Site) parse(c candidate, load func() ([]byte, error)) (e *Entry) {
	e = &Entry{
		Path: c.path, Generator: c.place.Generator, Native: c.place.Native, Platforms: s.platforms.List, Root: c.place.Root,
		SiteURL: c.place.Address(c.source.SiteURL, c.source.Permalink), Accounts: c.source.Accounts, place: c.place, source: c.source, needs: c.needs,
	}
	defer func() {
		if cause := recover(); cause != nil {
			e.fail(1, "the file could not be read because of a bug in omni-publish; please report it: %v", cause)
		}
	}()
	if !s.files.IsFile(c.path) {
		return nil // Unreached tells of a link.
	}
	file, err := load()
	if err != nil {
		e.wait("the file cannot be read: %v", err)
		return e
	}
	e.Blob = store.BlobID(file)
	page := c.place.Read(file, article.Context{Platforms: s.platforms, Accounts: s.accounts, Keys: c.source.Keys, Location: s.location}, s.now)
	e.Digest, e.BodyHash, e.Problems = page.Digest, page.BodyHash, page.Problems
	switch {
	case page.Front != nil && page.Shows(c.needs):
		e.fill(page)
	case page.Front != nil, c.needs != generator.NoEvidence && !opensWithFence(file):
		return nil
	}
	return e
}

func opensWithFence(file []byte) bool {
	file = bytes.TrimLeft(file, "\ufeff \r\n")
	return bytes.HasPrefix(file, []byte("---")) || bytes.HasPrefix(file, []byte("+++"))
}

func (e *Entry) fill(p *generator.Page) {
	if e.Generator == generator.Plain && e.source.generator == "" {
		if e.Native = p.Recognize(); e.Native != nil {
			e.Generator = generator.Name(e.Native.Name)
		}
	}
	e.Meta, e.aliases, e.mediaBase, e.NewlyRead = p.Meta, p.Aliases, p.MediaBase, p.NewlyRead
	e.Written, e.turns = p.Written, p.Turns
	if e.Note = *cmp.Or(e.Options.Note, &e.source.Note); e.Note {
		e.Title = "" // Even the author's is not posted, and is no sign that two notes are one.
		e.Options.RefusePlaceholders()
	} else if e.Title == "" && !hasError(e.Problems) {
		e.lack(1, `the article has no title; %s; or, if its own text is to go to the social accounts alone, add "omni_publish: {note: true}"`, titleAdvice(p.Front))
	}
	before := len(e.Problems)
	e.checkCanonical()
	if p.Fault == nil {
		e.predict(p)
	}
	if e.Note { // It needs no address.
		e.Problems, e.missing, e.unaddressed = e.Problems[:before], nil, post.Problem{}
	}
	if p.Fault != nil {
		e.wait("%v; the article waits until that file is corrected", p.Fault)
	}
	e.Predicted = Address{e.URL, e.Canonical}
	if e.FromSite() && e.SiteURL == "" {
		e.wait("its body is to come from the site, whose address is not known; set site-url, or body to source")
	}
}

func titleAdvice(front *tree.Node) string {
	for _, field := range front.Fields() {
		if key := tree.Fold(field.Key); strings.HasSuffix(key, "title") && key != "subtitle" && field.String() != "" {
			return fmt.Sprintf("if %s holds it, add \"keys: {title: %[1]s}\" to an entry of sources in .github/omni-publish.yml", field.Key)
		}
	}
	return `add "title:" to its front matter, or begin it with a "# " heading`
}

// dropProblemsIfUnsent forgives what an article need not have until it goes out.
func (e *Entry) dropProblemsIfUnsent() {
	if e.Draft || e.OptOut {
		e.Problems = slices.DeleteFunc(e.Problems, func(p post.Problem) bool {
			return e.OptOut || p.Waits || slices.Contains(e.lacks, p)
		})
	}
}

func (e *Entry) fail(line int, format string, args ...any) {
	e.Problems = append(e.Problems, post.Problem{Line: line, Severity: post.Error, Message: fmt.Sprintf(format, args...)})
}

// lack reports something that a draft can do without.
func (e *Entry) lack(line int, format string, args ...any) {
	e.fail(line, format, args...)
	e.lacks = append(e.lacks, e.Problems[len(e.Problems)-1])
}

func (e *Entry) wait(format string, args ...any) {
	e.fail(1, format, args...)
	e.Problems[len(e.Problems)-1].Waits = true
}

func hasError(problems []post.Problem) bool {
	return slices.ContainsFunc(problems, func(p post.Problem) bool { return p.Severity == post.Error })
}

// markBackupDrafts finds the drafts in a platform's backup, which lack only a
// date. One is known by its name, or by its slug and its neighbours.
func markBackupDrafts(entries []*Entry, p *platform.Profile) {
	if p.Layout == nil || p.Layout.Backup == nil {
		return
	}
	backup := p.Layout.Backup
	hasID := func(e *Entry) bool {
		return slices.ContainsFunc(e.Hints, func(h article.Hint) bool { return h.Key == backup.IDKey })
	}
	dirs := map[string]bool{}
	for _, e := range entries {
		if e.Native == p && hasID(e) {
			dirs[path.Dir(e.Path)] = true
		}
	}
	for _, e := range entries {
		exported := backup.FileName.MatchString(listing.Stem(e.Path)) || dirs[path.Dir(e.Path)] && (e.Slug != "" || hasID(e))
		if exported && !e.HasSite() && e.Date.IsZero() && !hasError(e.Problems) {
			e.MarkDraft("it is in a " + p.Title + " backup and has no " + backup.DateKey)
		}
	}
}
