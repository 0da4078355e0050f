package render_test

import (
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/platform/all"
)

func TestReleaseSummarySaysWhatChanged(t *testing.T) {
	const (
		pull = " in https://github.com/o/r/pull/12\r\n"
		full = "\r\n\r\n**Full Changelog**: https://github.com/o/r/compare/v1...v2"
	)
	for name, c := range map[string]struct{ notes, want string }{
		"GitHub's": {
			"## What's Changed\r\n* Bump x from 1 to 2 by @dependabot[bot]" + pull + "* Add `--json` by @ann" + pull + "* fix(cli): keep the order by @bob with @Copilot" + pull +
				"\r\n## New Contributors\r\n* @bob made their first contribution" + pull + full,
			"Add --json; keep the order; Bump x from 1 to 2",
		},
		"in categories":  {"<!-- Release notes generated using configuration in .github/release.yml at main -->\n\n## What's Changed\n### Features\n* Brew faster by @ann" + pull + "### Fixes\n* Stop a leak by @ann" + pull + full, "Brew faster; Stop a leak"},
		"no changes":     {full, ""},
		"words first":    {"It brews twice as fast.\n\n## What's Changed\n* Brew faster by @ann" + pull + full, "It brews twice as fast."},
		"words last":     {"- Brew faster.\n  - A detail\n- Stop a\n  leak\n\nThanks to everyone who reported one of these.", "Brew faster; Stop a leak"},
		"a lead-in":      {"New in this release:\n\n1. Oolong\n2. Sencha", "New in this release: Oolong; Sencha"},
		"from commits":   {"## Changelog\n* 1a2b3c4d feat: brew faster (#7) (@ann)\n* 5e6f7a8: stop a leak", "brew faster; stop a leak"},
		"with links":     {"## [2.0.0](https://a.test/c) (2026-01-01)\n\n### Features\n\n* **pot:** brew faster ([#7](https://a.test/7)) ([1a2b3c4](https://a.test/1a))", "pot: brew faster"},
		"many":           {strings.Repeat("* "+strings.Repeat("tea ", 19)+"time\n", 9), strings.Repeat(strings.Repeat("tea ", 19)+"time; ", 2) + "and 7 more"},
		"a list in code": {"```\n- no\n```\n\n-\n- - deep\n- Yes", "deep; Yes"},
	} {
		if got := render.ReleaseSummary("v2", c.notes, all.Profiles); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
