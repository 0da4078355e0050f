package livesite

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A candidate is an address at which an article may be.
type candidate struct {
	url *url.URL
	// named reports that the address, or a feed, has the article's name or title.
	named bool
	// rank orders candidates: the lower, the better the address fits.
	rank float64
}

// names returns what the last part of the article's address may be, as words.
func (a Article) names() (names [][]string) {
	file := strings.TrimSuffix(a.Path, path.Ext(a.Path))
	if stem := strings.ToLower(path.Base(file)); slices.Contains([]string{"index", "_index", "readme", "page"}, strings.Split(stem, ".")[0]) {
		file = path.Dir(file)
	}
	withoutLanguage := strings.TrimSuffix(file, path.Ext(file))
	for _, name := range [][]string{nameWords(a.Slug), nameWords(file), nameWords(withoutLanguage), wordsOf(a.Title)} {
		if len(name) > 0 && !slices.ContainsFunc(names, func(n []string) bool { return slices.Equal(n, name) }) {
			names = append(names, name)
		}
	}
	if known, err := url.Parse(a.Expected); err == nil && a.Expected != "" {
		names = append(names, nameWords(key(known)))
	}
	return names
}

// Names returns the keys under which two articles could be taken for each other.
func (a Article) Names() (names []string) {
	for _, words := range a.names() {
		names = append(names, strings.Join(words, ""))
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}

// misfit says how much of an address the article's own path, date and language leave
// unexplained. That puts /blog/tea/ before /fr/blog/tea/, unless the article is French.
func (a Article) misfit(u *url.URL) (misfit float64) {
	own := wordsOf(strings.Join([]string{a.Path, a.Slug, a.Title, a.Language, a.Date.Format("2006 01 02 1 2")}, " "))
	address := wordsOf(key(u))
	for _, folder := range wordsOf(path.Dir(a.Path)) {
		if !slices.Contains(address, folder) {
			misfit += 0.001 // Of two files with one text, the one in old-posts is the less likely.
		}
	}
	for _, word := range address {
		if slices.Contains(own, word) {
			misfit -= 0.1
		} else {
			misfit++
		}
	}
	return misfit
}

// listingAddress matches the pages that gather other pages, and may show their text.
var listingAddress = regexp.MustCompile(`(?i)/(tags?|categor(?:y|ies)|authors?)/[^/]+$|/page/\d+$`)

// choose returns the pages that score accepts, the best first.
func (s *Site) choose(a Article, pages []*listed, score func(*listed) (candidate, bool)) (chosen []candidate) {
	for _, l := range pages {
		c, ok := score(l)
		if !ok || key(l.url) == key(s.root) {
			continue
		}
		if listing := listingAddress.FindStringSubmatch(key(l.url)); listing == nil || listing[1] != "" && strings.Contains("/"+a.Path, "/"+listing[1]+"/") {
			c.url = l.url
			chosen = append(chosen, c)
		}
	}
	slices.SortStableFunc(chosen, func(a, b candidate) int { return cmp.Compare(a.rank, b.rank) })
	return chosen
}

// hinted returns the article's hints.
func (s *Site) hinted(a Article) (hints []candidate) {
	for _, hint := range a.Hints {
		if u, err := url.Parse(hint); err == nil && s.has(u) {
			hints = append(hints, candidate{url: u, named: true})
		}
	}
	return hints
}

// named returns the listed pages that have the article's name or title.
func (s *Site) named(a Article) []candidate {
	var pages []*listed
	for _, name := range a.Names() {
		pages = append(pages, s.index.byName[name]...)
	}
	return s.choose(a, pages, func(l *listed) (candidate, bool) { return candidate{named: true, rank: a.misfit(l.url)}, true })
}

// mostSimilar is how many addresses that only resemble the article's name are tried.
const mostSimilar = 3

// similar returns the listed pages whose name has most of the article's words.
func (s *Site) similar(a Article) []candidate {
	names := a.names()
	chosen := s.choose(a, s.index.all, func(l *listed) (candidate, bool) {
		var best float64
		for _, name := range names {
			shared := 0
			for _, word := range name {
				if slices.Contains(l.words, word) {
					shared++
				}
			}
			best = max(best, 2*float64(shared)/float64(len(name)+len(l.words)))
		}
		return candidate{rank: -best}, best >= 0.5
	})
	return chosen[:min(len(chosen), mostSimilar)]
}

var dateFolders = regexp.MustCompile(`/\d{4}(/\d\d){0,2}$`)

// beside returns the address that the article would have in the folder of most of the
// feed's pages, since a feed lists only the latest.
func (s *Site) beside(a Article) (guesses []candidate) {
	layouts := map[[2]string]int{}
	for _, l := range s.index.all {
		if l.title != "" {
			folder := dateFolders.ReplaceAllStringFunc(path.Dir(key(l.url)), func(date string) string { return a.Date.Format("/2006/01/02")[:len(date)] })
			layouts[[2]string{folder, strings.TrimPrefix(l.url.Path, key(l.url))}]++
		}
	}
	if len(layouts) == 0 {
		return nil
	}
	layout := slices.MaxFunc(slices.Collect(maps.Keys(layouts)), func(a, b [2]string) int {
		return cmp.Or(layouts[a]-layouts[b], strings.Compare(a[0]+a[1], b[0]+b[1]))
	})
	for _, name := range a.names() {
		guess := &url.URL{Path: path.Join(layout[0], strings.Join(name, "-")) + layout[1]}
		guesses = append(guesses, candidate{url: s.root.ResolveReference(guess), named: true, rank: float64(len(guesses))})
	}
	return guesses
}

// nearInTime is for a site whose addresses say nothing, such as /p/3f2a/. It returns
// the pages that are not known to be another article's, the closest to its date first.
func (s *Site) nearInTime(a Article) []candidate {
	return s.choose(a, s.index.all, func(l *listed) (candidate, bool) {
		distance := 100 * 365 * 24 * time.Hour
		if !l.date.IsZero() && !a.Date.IsZero() {
			distance = l.date.Sub(a.Date).Abs()
		}
		return candidate{rank: distance.Hours()}, l.title == "" && (a.Taken == nil || !a.Taken(strings.Join(l.words, "")))
	})
}
