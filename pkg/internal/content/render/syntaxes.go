package render

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// readings returns what becomes of each platform's markup: it is translated,
// unless keeps says otherwise. Authors use it in any file, so that of a known
// platform counts even if they have no account there.
func readings(known platform.List, keeps func(*platform.Profile) bool, first ...*platform.Profile) []normalize.Reading {
	var readings []normalize.Reading
	seen := map[string]bool{}
	for _, p := range slices.Concat(first, known) {
		if p != nil && !seen[p.Name] {
			seen[p.Name] = true
			readings = append(readings, normalize.Reading{Syntax: syntaxOf(p), Kept: keeps(p)})
		}
	}
	return readings
}

func only(p *platform.Profile) func(*platform.Profile) bool {
	return func(other *platform.Profile) bool { return other.Name == p.Name }
}

// hasOnlyMarks says what a summary keeps, and so does not show. Tags enclose the
// author's words, and marks hold none.
func hasOnlyMarks(p *platform.Profile) bool { return syntaxOf(p).Tag == nil }

func syntaxOf(p *platform.Profile) normalize.Syntax {
	if p == nil || !p.TakesArticles() {
		return normalize.Syntax{}
	}
	return p.Articles.Syntax
}
