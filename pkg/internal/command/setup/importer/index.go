package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// An article is a file that exists, or posts that are to get one.
type article struct {
	// path is empty, and copies is not, for a new one.
	path   string
	copies []exported
	// accounts are those on which it has a post.
	accounts []string
}

func (a *article) isDraft() bool { return a.copies[0].Draft != nil }

// A key is one way to recognise an article.
type key struct{ kind, value string }

// An index knows the repository's articles, so that none gets a second file.
type index struct {
	articles map[key][]*article
	// unfiled are those that are to get a file.
	unfiled []*article
}

func newIndex(entries []*site.Entry, state *ledger.State) *index {
	x := &index{articles: map[key][]*article{}}
	byPath := map[string]*article{}
	for _, e := range entries {
		a := &article{path: e.Path}
		byPath[e.Path] = a
		x.add(a, titled(e.Title), key{"canonical", address(e.Canonical)}, key{"canonical", address(e.URL)})
		for account, url := range e.PublishedURLs {
			a.accounts = append(a.accounts, account)
			x.add(a, key{"url", address(url)})
		}
		for _, hint := range e.Hints {
			x.add(a, key{"url", address(hint.URL)}, key{hint.Platform, hint.ID})
		}
	}
	if state == nil {
		return x
	}
	// With write-back off or pending, only the ledger knows a file's posts. It
	// also knows release notes, and posts whose file was deleted on purpose.
	for item := range state.Items() {
		a := cmp.Or(byPath[item.Source], &article{path: item.Source})
		for job := range state.JobsOf(item.ID) {
			if account, _ := state.Account(job.ID.Account); job.Exists() {
				a.accounts = append(a.accounts, account.Name)
				x.add(a, key{"url", address(job.Post().Remote.URL)}, key{account.Platform, job.Post().Remote.ID})
			}
		}
	}
	return x
}

func address(url string) string {
	if url == "" {
		return ""
	}
	return match.Address(url)
}

func titled(title string) key { return key{"title", match.Words(title)} }

func (x *index) add(a *article, keys ...key) {
	for _, k := range keys {
		if k.value != "" {
			x.articles[k] = append(x.articles[k], a)
		}
	}
}

// find returns an article with one of the keys that has no post on the account.
func (x *index) find(account string, keys ...key) *article {
	for _, k := range keys {
		if i := slices.IndexFunc(x.articles[k], func(a *article) bool { return !slices.Contains(a.accounts, account) }); i >= 0 {
			return x.articles[k][i]
		}
	}
	return nil
}

// named reports whether a file, or the ledger, names the post.
func (x *index) named(c exported) bool {
	names := []key{{"url", address(c.URL)}, {c.account.Platform.Name, c.ID}}
	for _, alias := range c.Aliases {
		names = append(names, key{c.account.Platform.Name, alias})
	}
	found := false
	for _, k := range names {
		for _, a := range x.articles[k] {
			a.accounts, found = append(a.accounts, c.account.Name), true
		}
	}
	return found
}

// place gives a post that nothing names a new article, or a place in one that
// another account's post began. Otherwise a file has its canonical URL, or
// resembles it and doubt says how.
func (x *index) place(c exported) (linked bool, doubt string) {
	// Either of two copies may be the one that the other calls canonical.
	origins := []key{{"canonical", address(c.Post.CanonicalURL)}, {"canonical", address(c.URL)}}
	a := x.find(c.account.Name, append(origins, key{"url", address(c.Post.CanonicalURL)})...)
	switch {
	case a != nil && a.path != "" && c.Draft == nil:
		a.accounts = append(a.accounts, c.account.Name)
		return true, ""
	case a != nil && (a.path != "" || c.Draft != nil || a.isDraft()):
		return false, resemblance(c, a, "canonical URL")
	case a == nil:
		if a = x.find(c.account.Name, titled(c.Post.Title)); a != nil {
			return false, resemblance(c, a, "title")
		}
		a = &article{}
		x.unfiled = append(x.unfiled, a)
	}
	a.copies, a.accounts = append(a.copies, c), append(a.accounts, c.account.Name)
	x.add(a, append(origins, titled(c.Post.Title))...)
	return false, ""
}

func resemblance(c exported, a *article, how string) string {
	other := cmp.Or(a.path, "a post on "+strings.Join(a.accounts, " and "))
	return fmt.Sprintf("skipped %q, which has the same %s as %s. If they are one article, add `%s: %s` to its file; if not, import again once one has another %[2]s.",
		c.Post.Title, how, other, c.account.Platform.IDKey(), c.ID)
}
