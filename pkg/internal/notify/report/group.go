package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// A Group is the jobs that have the same result for the same reason. There is at least one.
type Group []Row

// Groups puts rows together: first what the run did and what needs a person, and then the rest.
func Groups(rows []Row) []Group {
	type reason struct {
		result string
		code   ledger.Code
		news   bool
		words  string
	}
	// One code may mean a dead token on one account and an outage on the next, so
	// accounts share a group only if it reads the same for them.
	byAccount := gather(rows, func(r Row) reason { return reason{r.Result, r.code, r.news(), r.Account} })
	var groups []Group
	for _, alike := range gather(byAccount, func(g []Row) reason { return reason{g[0].Result, g[0].code, g[0].news(), Group(g).Detail()} }) {
		groups = append(groups, slices.Concat(alike...))
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return rank(a[0].Result) - rank(b[0].Result) })
	return groups
}

// gather returns the items that share a key, in the order of each key's first.
func gather[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

// news reports that this run did something with the job, beyond putting it off.
func (r Row) news() bool {
	return r.acted && !slices.Contains([]string{string(engine.Deferred), held, Waiting}, r.Result)
}

// NeedsPerson reports jobs that no run will settle.
func (g Group) NeedsPerson() bool {
	return g[0].Result == held || g[0].Result == string(engine.Rejected)
}

// Detail returns the jobs' reason, by the first's example if they differ in its particulars.
func (g Group) Detail() string {
	if g[0].Detail != "" && slices.ContainsFunc(g, func(r Row) bool { return r.Detail != g[0].Detail }) {
		return "for example, " + g[0].Detail
	}
	return g[0].Detail
}

// Count returns "12 jobs on a and b".
func (g Group) Count() string {
	return phrase.Count(len(g), "job") + " on " + phrase.List(g.distinct(func(r Row) string { return r.Account }), "and")
}

func (g Group) distinct(field func(Row) string) (values []string) {
	for _, rows := range gather(g, field) {
		values = append(values, field(rows[0]))
	}
	return values
}

// maxNamed is how many of a group's jobs or files are named.
const maxNamed = 5

// some lists the first few names.
func some(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s, and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
