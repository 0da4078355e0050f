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

// A book is one article: a file that exists, or posts that are to get one.
type book struct {
	// path is empty, and copies is not, for a new one.
	path   string
	copies []listed
	// accounts are those on which it has a post.
	accounts []string
}

func (b *book) isDraft() bool { return b.copies[0].Draft != nil }

// A label is one way to recognise an article.
type label struct{ kind, value string }

// A shelf knows the repository's articles, so that none gets a second file.
type shelf struct {
	books map[label][]*book
	fresh []*book
}

func newShelf(entries []*site.Entry, state *ledger.State) *shelf {
	sh := &shelf{books: map[label][]*book{}}
	byPath := map[string]*book{}
	for _, e := range entries {
		b := &book{path: e.Path}
		byPath[e.Path] = b
		sh.add(b, titled(e.Title), label{"canonical", address(e.Canonical)}, label{"canonical", address(e.URL)})
		for account, url := range e.PublishedURLs {
			b.accounts = append(b.accounts, account)
			sh.add(b, label{"url", address(url)})
		}
		for _, hint := range e.Hints {
			sh.add(b, label{"url", address(hint.URL)}, label{hint.Platform, hint.ID})
		}
	}
	if state == nil {
		return sh
	}
	// With write-back off or pending, only the ledger knows a file's posts. It
	// also knows release notes, and posts whose file was deleted on purpose.
	for item := range state.Items() {
		b := cmp.Or(byPath[item.Source], &book{path: item.Source})
		for job := range state.JobsOf(item.ID) {
			if account, _ := state.Account(job.ID.Account); job.Exists() {
				b.accounts = append(b.accounts, account.Name)
				sh.add(b, label{"url", address(job.Remote.URL)}, label{account.Platform, job.Remote.ID})
			}
		}
	}
	return sh
}

func address(url string) string {
	if url == "" {
		return ""
	}
	return match.Address(url)
}

func titled(title string) label { return label{"title", match.Words(title)} }

func (sh *shelf) add(b *book, labels ...label) {
	for _, l := range labels {
		if l.value != "" {
			sh.books[l] = append(sh.books[l], b)
		}
	}
}

// find returns a book with one of the labels that has no post on the account.
func (sh *shelf) find(account string, labels ...label) *book {
	for _, l := range labels {
		if i := slices.IndexFunc(sh.books[l], func(b *book) bool { return !slices.Contains(b.accounts, account) }); i >= 0 {
			return sh.books[l][i]
		}
	}
	return nil
}

// named reports whether a file, or the ledger, names the post.
func (sh *shelf) named(c listed) bool {
	names := []label{{"url", address(c.URL)}, {c.account.Platform.Name, c.ID}}
	for _, alias := range c.Aliases {
		names = append(names, label{c.account.Platform.Name, alias})
	}
	found := false
	for _, l := range names {
		for _, b := range sh.books[l] {
			b.accounts, found = append(b.accounts, c.account.Name), true
		}
	}
	return found
}

// place gives a post that nothing names a new book, or a place in one that
// another account's post began. Otherwise a file has its canonical URL, or
// resembles it and doubt says how.
func (sh *shelf) place(c listed) (linked bool, doubt string) {
	// Either of two copies may be the one that the other calls canonical.
	origins := []label{{"canonical", address(c.Post.CanonicalURL)}, {"canonical", address(c.URL)}}
	b := sh.find(c.account.Name, append(origins, label{"url", address(c.Post.CanonicalURL)})...)
	switch {
	case b != nil && b.path != "" && c.Draft == nil:
		b.accounts = append(b.accounts, c.account.Name)
		return true, ""
	case b != nil && (b.path != "" || c.Draft != nil || b.isDraft()):
		return false, resemblance(c, b, "canonical URL")
	case b == nil:
		if b = sh.find(c.account.Name, titled(c.Post.Title)); b != nil {
			return false, resemblance(c, b, "title")
		}
		b = &book{}
		sh.fresh = append(sh.fresh, b)
	}
	b.copies, b.accounts = append(b.copies, c), append(b.accounts, c.account.Name)
	sh.add(b, append(origins, titled(c.Post.Title))...)
	return false, ""
}

func resemblance(c listed, b *book, how string) string {
	other := b.path
	if other == "" {
		other = "a post on " + strings.Join(b.accounts, " and ")
	}
	return fmt.Sprintf("skipped %q, which has the same %s as %s. If they are one article, add `%s_id: %s` to its file; if not, import again once one has another %[2]s.",
		c.Post.Title, how, other, c.account.Platform.Name, c.ID)
}
