// Package site finds a repository's articles, and the public address of each.
// What one generator does differently is in package generator.
package site

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// A Site is the articles of one repository, which may hold several blogs. It
// is safe for concurrent use.
type Site struct {
	// Entries are sorted by path.
	Entries []*Entry

	files     *listing.Listing
	platforms article.Platforms
	// repo is nil if there are no sources.
	repo             *generator.Repository
	sources          []*source
	accounts, social []string
	location         *time.Location
	now              time.Time
	// lent has the folders of other repositories in which articles were found.
	lent map[string]bool
	// pages caches the pages that are not articles, once a link has named them.
	pages sync.Map
	// sharing has the articles by canonical address.
	sharing func() map[string][]*Entry
}

// An Entry is one article, without its body.
type Entry struct {
	// Path is slash-separated, from the repository's root.
	Path string
	// Blob is git's id for the file as it was read.
	Blob string
	// Digest is article.Digest of the file.
	Digest string
	// BodyHash is "" for an empty body.
	BodyHash string
	// Meta is completed from the path, a leading heading and the site's data.
	article.Meta
	// Written is Meta's wording as the file has it, of which revisions are made.
	Written   article.Wording
	Generator generator.Name
	// Native is the platform whose own Markdown the file holds, or nil.
	Native *platform.Profile
	// Platforms are those that the file was read for.
	Platforms platform.List
	// Root is the site's folder in the repository, "." at the top.
	Root string
	// SiteURL has any base path and no final slash. It is "" with no site.
	SiteURL string
	// URL is the article's own public address, if it has one. Canonical wins
	// over it as the canonical address.
	URL string
	// Predicted is what the file, the settings and the generator say of those two, and
	// Sighting what the site has added.
	Predicted Address
	Sighting  Sighting
	// NewlyRead reports a file that the first release did not take for an article, or could not read.
	NewlyRead bool
	// Note reports a short post, whose own text goes to the social accounts alone. It has no Title.
	Note bool
	// Accounts are those of the article's Source. nil means all.
	Accounts []string
	Problems []post.Problem

	place  *generator.Place
	source *source
	needs  generator.Evidence
	turns  []time.Time
	// missing names the settings that URL is waiting for.
	missing []string
	// unaddressed is the problem of having no URL, and predictedProblems are all before any Sighting.
	unaddressed       post.Problem
	predictedProblems []post.Problem
	// lacks are those of Problems that a draft is forgiven.
	lacks []post.Problem
	// aliases are other names by which a wiki link finds the note.
	aliases []string
	// authorsOf is Options.Authors.
	authorsOf map[string][]string
	// mediaBase is what the theme puts before the path of an image or a video.
	mediaBase string
}

// HasSite reports whether the article's generator builds a site.
func (e *Entry) HasSite() bool { return e.place.HasSite() }

// ByOthers reports that the account takes only some authors' articles, and this is by none of them.
func (e *Entry) ByOthers(account string) bool {
	return len(e.authorsOf[account]) > 0 && !e.By(e.authorsOf[account])
}

// CheckAccounts reports each name in omni_publish that is neither a platform nor
// one of accounts.
func (e *Entry) CheckAccounts(accounts []string) []post.Problem {
	return e.CheckNames(append(e.Platforms.Names(), accounts...))
}

// SetURLs is article.SetURLs, with a new key where e's generator wants it.
func (e *Entry) SetURLs(file []byte, urls map[string]string) ([]byte, error) {
	if e.Generator == generator.Zola {
		return article.SetZolaURLs(file, urls)
	}
	return article.SetURLs(file, urls)
}

// RemoveURLs is article.RemoveURLs. Empty front matter stays where e's generator makes no page without it.
func (e *Entry) RemoveURLs(text []byte, urls map[string]string) ([]byte, error) {
	return article.RemoveURLs(text, urls, e.Generator == generator.Zola || e.Generator == generator.Jekyll)
}

// Open reads a repository. It fails only for bad options or a folder that
// cannot be listed: an article's faults are in its Problems.
func Open(files fs.FS, o Options) (*Site, error) {
	sources, err := o.sources()
	if err != nil {
		return nil, err
	}
	s := &Site{files: &listing.Listing{FS: files}, platforms: article.PlatformsOf(o.Platforms, o.Unused...), accounts: o.AccountNames, social: o.SocialAccounts, location: o.Location, now: o.now}
	s.sharing = sync.OnceValue(s.byCanonical)
	if len(sources) == 0 {
		return s, nil
	}
	repo, err := generator.Detect(s.files, o.Platforms)
	if err != nil {
		return nil, fmt.Errorf("reading the repository: %w", err)
	}
	s.repo, s.sources = repo, sources
	s.Entries = s.readAll(candidates(repo, sources))
	s.setAside()
	for _, p := range o.Platforms {
		markBackupDrafts(s.Entries, p)
	}
	for _, e := range s.Entries {
		e.dropProblemsIfUnsent()
		e.authorsOf = o.Authors
	}
	return s, nil
}

// Replace gives an article the text that a write-back has left, and reports whether it is the same but for our key.
func (s *Site) Replace(e *Entry, text []byte) bool {
	next := s.parse(candidate{e.Path, e.place, e.source, e.needs}, func() ([]byte, error) { return text, nil })
	if next == nil || next.Digest != e.Digest || next.Draft != e.Draft {
		return false
	}
	next.dropProblemsIfUnsent()
	next.authorsOf = e.authorsOf
	*e = *next
	s.Sight(e, Sighting{})
	return true
}

// SameAt reports whether the articles would be read in the same way at a later time.
func (s *Site) SameAt(later time.Time) bool {
	between := func(turn time.Time) bool { return !turn.Before(s.now) && turn.Before(later) }
	return !slices.ContainsFunc(s.Entries, func(e *Entry) bool { return slices.ContainsFunc(e.turns, between) })
}

// readAll reads the candidates on every core, and keeps those that are articles.
func (s *Site) readAll(candidates []candidate) []*Entry {
	entries := make([]*Entry, len(candidates))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			var buffer bytes.Buffer
			for i := next.Add(1) - 1; i < int64(len(entries)); i = next.Add(1) - 1 {
				entries[i] = s.read(candidates[i], &buffer)
			}
		})
	}
	workers.Wait()
	return slices.DeleteFunc(entries, func(e *Entry) bool { return e == nil })
}

// Body returns the article's text, with LF line ends, and the line of the file
// on which it begins.
func (s *Site) Body(e *Entry) (text string, firstLine int, err error) {
	file, err := s.Read(e.Path)
	if err != nil {
		return "", 0, err
	}
	if store.BlobID(file) != e.Blob && article.Digest(file) != e.Digest {
		return "", 0, errors.New(e.Path + " changed while it was being read; run again")
	}
	return article.Body(file)
}

// Read returns any file of the repository, cut off just past the size of the largest article.
func (s *Site) Read(path string) ([]byte, error) { return s.files.Read(path, new(bytes.Buffer)) }

// Files returns the repository.
func (s *Site) Files() fs.FS { return s.files.FS }

// Lists reports a path that Open came across. It does not look everywhere.
func (s *Site) Lists(path string) bool { return s.files.Has(path) }

// ByPath returns the article at path, or nil.
func (s *Site) ByPath(path string) *Entry {
	i, found := slices.BinarySearchFunc(s.Entries, path, func(e *Entry, path string) int {
		return strings.Compare(e.Path, path)
	})
	if !found {
		return nil
	}
	return s.Entries[i]
}

// ConfigFiles returns the generators' configuration and data files that were
// read, sorted.
func (s *Site) ConfigFiles() []string { return s.files.ConfigFiles() }

// A Blog is the articles that share a site and a Source.
type Blog struct {
	Generator generator.Name
	Root      string
	// Articles are globs for the blog's folders.
	Articles []string
	SiteURL  string
	// Permalink is the setting. It is "" where the generator's files have the
	// pattern, or where it is missing.
	Permalink string
	// Missing names the settings that the user must give.
	Missing []string

	key blogKey
}

type blogKey struct {
	project *generator.Project
	source  *source
}

// Has reports whether the article is one of the blog's.
func (b Blog) Has(e *Entry) bool { return b.key == blogKey{e.place.Project, e.source} }

// Blogs returns the blogs, in the order of their first articles.
func (s *Site) Blogs() []Blog {
	var blogs []Blog
	index := map[blogKey]int{}
	for _, e := range s.Entries {
		k := blogKey{e.place.Project, e.source}
		if _, seen := index[k]; !seen {
			index[k] = len(blogs)
			blogs = append(blogs, Blog{Generator: e.place.Generator, Root: e.Root, SiteURL: e.SiteURL, Permalink: e.source.Permalink, key: k})
		}
		b := &blogs[index[k]]
		b.Missing = addSorted(b.Missing, e.missing...)
		if e.source.include != nil {
			b.Articles = e.source.Articles
		} else {
			b.Articles = addSorted(b.Articles, e.place.Glob())
		}
	}
	return blogs
}

func addSorted(list []string, words ...string) []string {
	list = append(list, words...)
	slices.Sort(list)
	return slices.Compact(list)
}
