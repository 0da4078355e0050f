// Package match recognises posts that are already on an account, so that they
// are adopted and not made again.
package match

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// Clues are what is known about the post that a job would make.
type Clues struct {
	// Recorded is the account's address in published_urls: proof of a post.
	Recorded string
	// IDs, URLs and Slugs are what other tools wrote in the file.
	IDs, URLs, Slugs []string
	Canonical, Title string
	// An announcement has a Link, or else only a Text.
	Link, Text string
}

// A Match is the verdict on one job. With neither Post nor Lookalike, nothing on
// the account resembles it.
type Match struct {
	Post *platform.Existing
	// Named reports that the file itself names Post.
	Named bool
	// Lookalike is the evidence, when a person has to decide.
	Lookalike string
}

// All matches each set of clues against an account's posts. Posts in taken
// belong to other jobs, and match nothing.
func All(clues []Clues, posts []platform.Existing, taken []platform.Remote) []Match {
	x := newIndex(posts, taken)
	matches := make([]Match, len(clues))
	suitors := map[*platform.Existing]int{}
	for i, c := range clues {
		matches[i] = x.match(c)
		suitors[matches[i].Post]++
	}
	for i, m := range matches {
		if m.Post != nil && suitors[m.Post] > 1 {
			matches[i] = Match{Lookalike: fmt.Sprintf("%d files each point to %s", suitors[m.Post], describe(m.Post))}
		}
	}
	return matches
}

// A key is one way to look a post up.
type key struct{ by, value string }

type index struct {
	posts map[key][]*platform.Existing
	taken map[key]bool
}

func newIndex(posts []platform.Existing, taken []platform.Remote) index {
	x := index{map[key][]*platform.Existing{}, map[key]bool{}}
	for _, r := range taken {
		x.taken[key{"id", r.ID}], x.taken[key{"url", Address(r.URL)}] = r.ID != "", r.URL != ""
	}
	for i := range posts {
		p := &posts[i]
		if x.taken[key{"id", p.ID}] || x.taken[key{"url", Address(p.URL)}] {
			continue
		}
		keys := []key{
			{"id", p.ID}, {"url", Address(p.URL)}, {"slug", p.Post.Slug},
			{"canonical", Address(p.Post.CanonicalURL)}, {"title", Words(p.Post.Title)}, {"text", oneLine(p.Post.Body)},
		}
		for _, alias := range p.Aliases {
			keys = append(keys, key{"id", alias})
		}
		for _, link := range p.Links {
			keys = append(keys, key{"link", Address(link)})
		}
		for _, k := range keys {
			if k.value != "" {
				x.posts[k] = append(x.posts[k], p)
			}
		}
	}
	return x
}

func (x index) find(by string, values ...string) []*platform.Existing {
	var found []*platform.Existing
	for _, value := range values {
		found = union(found, x.posts[key{by, value}])
	}
	return found
}

// match goes from the strongest evidence to the weakest.
func (x index) match(c Clues) Match {
	if c.Link != "" || c.Text != "" {
		return pick(union(x.find("link", Address(c.Link)), x.find("text", oneLine(c.Text))), false, "say the same")
	}
	if recorded := Address(c.Recorded); recorded != "" && !x.taken[key{"url", recorded}] {
		if found := x.find("url", recorded); len(found) > 0 {
			return pick(found, true, "have its address")
		}
		if found := x.find("canonical", Address(c.Canonical)); len(found) > 0 {
			return pick(found, false, "have its canonical URL")
		}
		return Match{Lookalike: "the file says that it is published at " + c.Recorded + ", but the account lists no such post: it may have been deleted or moved"}
	}

	titled := x.find("title", Words(c.Title))
	named := x.find("id", c.IDs...)
	for _, u := range c.URLs {
		named = union(named, x.find("url", Address(u)))
	}
	// A slug is also a generator's own key, so it names a post only with the title.
	slugged := x.find("slug", c.Slugs...)
	for _, p := range slugged {
		if slices.Contains(titled, p) {
			named = union(named, []*platform.Existing{p})
		}
	}
	if len(named) > 0 {
		return pick(named, true, "are named in the file")
	}
	if found := x.find("canonical", Address(c.Canonical)); len(found) > 0 {
		return pick(found, false, "have its canonical URL")
	}
	if similar := union(titled, slugged); len(similar) > 0 {
		return Match{Lookalike: "the account already has " + describe(similar...) + " with the same title or slug, and nothing else links the two"}
	}
	return Match{}
}

// pick chooses among equally good matches, of which a public one beats drafts.
func pick(found []*platform.Existing, named bool, how string) Match {
	if public := slices.DeleteFunc(slices.Clone(found), func(p *platform.Existing) bool { return p.Draft != nil }); len(public) > 0 {
		found = public
	}
	switch {
	case len(found) == 0:
		return Match{}
	case len(found) > 1:
		return Match{Lookalike: fmt.Sprintf("several posts %s: %s", how, describe(found...))}
	case found[0].Draft != nil && !named:
		return Match{Lookalike: "the account has " + describe(found...) + " with the same canonical URL, which this file does not name"}
	}
	return Match{Post: found[0], Named: named}
}

func describe(posts ...*platform.Existing) string {
	const most = 5
	var names []string
	for _, p := range posts[:min(most, len(posts))] {
		if p.Draft != nil {
			names = append(names, fmt.Sprintf("the draft %q", p.Post.Title))
		} else {
			names = append(names, p.URL)
		}
	}
	return strings.Join(names, " and ")
}

func union(a, b []*platform.Existing) []*platform.Existing {
	for _, p := range b {
		if !slices.Contains(a, p) {
			a = append(slices.Clip(a), p)
		}
	}
	return a
}

// Address reduces a URL to what decides which page it is: no scheme, "www.",
// final slash, fragment or tracking parameters.
func Address(raw string) string {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || u.Host == "" {
		return raw
	}
	query := u.Query()
	for name := range query {
		if strings.HasPrefix(name, "utm_") {
			query.Del(name)
		}
	}
	return strings.TrimPrefix(strings.ToLower(u.Host), "www.") + strings.TrimSuffix(u.Path, "/") + "?" + query.Encode()
}

// Words is a title as it survives a platform's rewriting of symbols and spaces.
func Words(title string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(title), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '+' && r != '#'
	}), " ")
}

// oneLine is an announcement's text as it survives a trip through HTML.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
