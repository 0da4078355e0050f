package site

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// An Unreached is a place where the settings look for articles, and from which none can be
// published: only the branch's own files can be compared with its tip, and take their URLs.
type Unreached struct{ Path, Why, Fix string }

func (u Unreached) String() string {
	return fmt.Sprintf("%s is not published: %s. %s", u.Path, u.Why, u.Fix)
}

// setAside takes the articles of other repositories out of the entries, and notes which those are.
func (s *Site) setAside() {
	s.lent = map[string]bool{}
	s.Entries = slices.DeleteFunc(s.Entries, func(e *Entry) bool {
		dir := s.files.CloneAround(e.Path)
		if dir != "" && !e.Draft && !e.OptOut {
			s.lent[dir] = true
		}
		return dir != ""
	})
}

var submodulePath = regexp.MustCompile(`(?m)^\s*path\s*=\s*"?([^"\r\n]*[^"\s/])`)

// Submodules returns those that .gitmodules names, for a command that has not read the branch.
func (s *Site) Submodules() (pointers []store.Pointer) {
	text, _ := s.Read(".gitmodules") // Most repositories have none.
	for _, m := range submodulePath.FindAllSubmatch(text, -1) {
		pointers = append(pointers, store.Pointer{Path: string(m[1]), Submodule: true})
	}
	return pointers
}

// Unreached returns the links and submodules that keep articles from being published, by path. To the
// checkout's own it adds those given, which a partial checkout may not show. It is not safe for concurrent use.
func (s *Site) Unreached(given []store.Pointer) (found []Unreached) {
	if s.repo == nil {
		return nil
	}
	pointers := slices.Clone(given)
	for _, dir := range s.files.Clones {
		pointers = append(pointers, store.Pointer{Path: dir, Submodule: true})
	}
	for _, link := range s.files.Links {
		if s.files.CloneAround(link) == "" {
			pointers = append(pointers, store.Pointer{Path: link})
		}
	}
	slices.SortStableFunc(pointers, func(a, b store.Pointer) int { return strings.Compare(a.Path, b.Path) })
	pointers = slices.CompactFunc(pointers, func(a, b store.Pointer) bool { return a.Path == b.Path })
	for _, p := range pointers {
		var u Unreached
		if p.Submodule {
			u = s.judgeSubmodule(p.Path)
		} else {
			u = s.judgeLink(p.Path, pointers)
		}
		if u.Why != "" {
			found = append(found, u)
		}
	}
	return found
}

const otherRepository = "a submodule or another clone, and only this repository's own files are published"

func (s *Site) judgeSubmodule(dir string) Unreached {
	u := Unreached{Path: dir, Fix: "Run omni-publish in the repository that has the articles, or move them into this one." + toSilence(dir)}
	if s.lent[dir] {
		u.Why = "its articles are in " + otherRepository
	} else if !slices.Contains(s.files.Clones, dir) && s.looksInto(dir) {
		u.Why = "it is a submodule, and only this repository's own files are published, whether or not it is checked out"
	}
	return u
}

func (s *Site) judgeLink(link string, pointers []store.Pointer) Unreached {
	target, inside := s.files.Follow(link)
	if listing.IsMarkdown(link) && !s.looksAt(link) ||
		!listing.IsMarkdown(link) && (path.Ext(link) != "" && !s.files.IsDir(target) || inside && s.files.IsFile(target) || !s.looksInto(link)) {
		return Unreached{}
	}
	u := Unreached{Path: link, Fix: "Commit the articles themselves in its place." + toSilence(link)}
	switch {
	case target == link: // The checkout has a file in its place.
		u.Why = "it is a symbolic link, and those are not followed"
	case !inside:
		u.Why = "it is a symbolic link that leads outside the repository, or round in a circle"
	case slices.ContainsFunc(pointers, func(p store.Pointer) bool { return p.Submodule && p.Covers(target) }):
		u.Why = "it is a symbolic link to " + target + ", in " + otherRepository
	case slices.ContainsFunc(s.Entries, func(e *Entry) bool { return e.Path == target || listing.Inside(target, e.Path) }):
		return Unreached{} // What it leads to is published under its own name.
	case !s.files.Has(target) && !exists(s.files.FS, target):
		u.Why = "it is a symbolic link to " + target + ", which does not exist"
	default:
		u.Why, u.Fix = "it is a symbolic link to "+target+", and those are not followed", "Name "+target+" in the articles setting."+toSilence(link)
	}
	return u
}

func exists(files fs.FS, name string) bool {
	_, err := fs.Lstat(files, name)
	return err == nil
}

func toSilence(name string) string {
	return fmt.Sprintf(" If it is not to be published, add \"!%s\" to the articles setting.", name)
}

// looksAt reports whether a dated file at that path would be an article.
func (s *Site) looksAt(file string) bool {
	return slices.ContainsFunc(s.sources, func(src *source) bool {
		c, ok := src.candidate(s.repo, file)
		return ok && (c.needs == generator.NoEvidence || c.needs == generator.DateAndTitle && (c.place.HasSite() || len(s.Entries) == 0))
	})
}

// looksInto reports a folder in which articles are expected, though none can be seen.
func (s *Site) looksInto(dir string) bool {
	probes := []string{dir + "/article.md"}
	if path.Base(dir) == "content" || len(s.Entries) == 0 {
		probes = append(probes, dir+"/posts/article.md")
	}
	return slices.ContainsFunc(s.sources, func(src *source) bool {
		if src.include != nil {
			return match(src.exclude, probes[0]) == "" && slices.ContainsFunc(src.include, func(glob string) bool { return reaches(glob, dir) })
		}
		return slices.ContainsFunc(probes, func(probe string) bool {
			c, ok := src.candidate(s.repo, probe)
			return ok && c.needs == generator.NoEvidence
		})
	})
}

// reaches reports whether the glob can match something below dir.
func reaches(glob, dir string) bool {
	for above := path.Dir(glob); above != "."; above = path.Dir(above) {
		if doublestar.MatchUnvalidated(above, dir) {
			return true
		}
	}
	return path.Base(glob) == "**" && doublestar.MatchUnvalidated(glob, dir)
}
