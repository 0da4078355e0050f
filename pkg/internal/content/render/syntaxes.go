package render

import (
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
)

// A keeper says whose own markup stays as it is written.
type keeper func(*platform.Profile) bool

// keepsOwn is the keeper for a post on p.
func keepsOwn(p *platform.Profile) keeper {
	return func(other *platform.Profile) bool { return other.Name == p.Name }
}

// keepsMarks is the keeper for a summary, in which what is kept does not show.
// Tags enclose the author's words, and marks hold none.
func keepsMarks(p *platform.Profile) bool { return syntaxOf(p).Tag == nil }

// readings returns what becomes of each platform's markup. Authors use it in any
// file, so that of a platform counts even if they have no account there.
func (keeps keeper) readings(also ...*platform.Profile) []normalize.Reading {
	var readings []normalize.Reading
	seen := map[string]bool{}
	for _, p := range append(also, all.Profiles...) {
		if p != nil && !seen[p.Name] {
			seen[p.Name] = true
			readings = append(readings, normalize.Reading{Syntax: syntaxOf(p), Kept: keeps(p)})
		}
	}
	return readings
}

func syntaxOf(p *platform.Profile) normalize.Syntax {
	if p == nil || !p.TakesArticles() {
		return normalize.Syntax{}
	}
	return p.Articles.Syntax
}
