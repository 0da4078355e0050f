package generator

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An Example is a page, and the route at which its site was found to serve it.
type Example struct {
	Page *Page
	// Route is from the site's URL. It may be escaped.
	Route string
}

// tokenCosts rank patterns, in which a fixed word costs 2. A date costs nothing, since
// a year that all examples share is still no fixed word.
var tokenCosts = map[string]int{":slug": 2, ":name": 3, ":id": 4, ":path": 5, ":title": 6, ":section": 3, ":categories": 1}

// mostPatterns bounds those that are tried.
const mostPatterns = 500

// InferPattern returns the simplest permalink setting that gives every example
// exactly its route, or "" if none does.
func InferPattern(examples []Example) string {
	// A page that fixes its own address says nothing of the pattern.
	models := slices.DeleteFunc(slices.Clone(examples), func(e Example) bool { return e.Page.dialect.ownRoute(e.Page) != "" })
	if len(models) == 0 {
		return ""
	}
	// The deepest route shows every token, also those that are empty for other pages.
	model := slices.MaxFunc(models, func(a, b Example) int { return strings.Count(a.Route, "/") - strings.Count(b.Route, "/") })
	s := speller{page: model.Page}
	s.spell("", unescape(Join("", model.Route)))
	slices.SortStableFunc(s.patterns, func(a, b string) int { return cmp.Compare(cost(a), cost(b)) })
	for _, pattern := range s.patterns {
		isWrong := func(e Example) bool {
			route, err := e.Page.Route(pattern)
			return err != nil || unescape(Join("", route)) != unescape(Join("", e.Route))
		}
		if CheckPattern(pattern) == nil && !slices.ContainsFunc(examples, isWrong) {
			return pattern
		}
	}
	return ""
}

func cost(pattern string) int {
	sum := 2 * len(words(token.ReplaceAllString(pattern, "/"), ""))
	for _, t := range token.FindAllString(pattern, -1) {
		sum += tokenCosts[t]
	}
	return sum
}

// A speller lists the ways to write a page's route with tokens.
type speller struct {
	page     *Page
	patterns []string
}

// spell completes a pattern for the rest of the route. It uses no token twice.
func (s *speller) spell(pattern, rest string) {
	if len(s.patterns) >= mostPatterns {
		return
	}
	if rest == "" {
		s.patterns = append(s.patterns, pattern)
		return
	}
	for _, t := range userTokens {
		value, err := s.page.tokenValue(t)
		if after, found := strings.CutPrefix(rest, value); found && err == nil && value != "" && !strings.Contains(pattern, t) {
			s.spell(pattern+t, after)
		}
	}
	// A fixed part is a whole word, or one sign.
	_, size := utf8.DecodeRuneInString(rest)
	size = max(size, len(rest)-len(strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })))
	s.spell(pattern+rest[:size], rest[size:])
}
