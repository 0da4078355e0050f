package match

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// record finds the record of the article's page. The page's address settles that, whatever
// the record says of it, and another page's record is not the article's for having its title.
func (x index) record(c Clues) Match {
	named, missing := x.named(c)
	here := x.findAt("canonical", c.Canonical)
	both := slices.DeleteFunc(slices.Clone(here), func(p *platform.Existing) bool { return !slices.Contains(named, p) })
	own, doubtful := verify(named, c)
	switch {
	case len(both) > 0:
		return pick(both, true, "are named in the file")
	case len(here) > 0:
		return pick(here, true, "describe its page")
	case len(own) > 0:
		return pick(own, true, "are named in the file")
	case len(doubtful) > 0:
		return Match{Lookalike: "the file names " + describe(doubtful...) + ", which describes another page"}
	case missing != "":
		return Match{Lookalike: "the file names the record " + missing + ", but the account has none such: it may have been deleted, or be someone else's"}
	}
	// The page may have moved while no ledger knew of its record.
	if twins := x.twins(Clues{Words: c.Words}); len(twins) > 0 {
		return Match{Lookalike: "the account already has " + describe(twins...) + " with much the same text, for another page"}
	}
	return Match{}
}
