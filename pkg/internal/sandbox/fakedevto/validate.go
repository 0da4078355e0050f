package fakedevto

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

type problems []string

func (p *problems) when(broken bool, text string) {
	if broken {
		*p = append(*p, text)
	}
}

func sentence(p problems) string {
	last := len(p) - 1
	if last < 2 {
		return strings.Join(p, " and ")
	}
	return strings.Join(p[:last], ", ") + ", and " + p[last]
}

func (s *Server) validate(a *article) problems {
	var p problems
	p.when(a.title == "", "Title can't be blank")
	p.when(utf8.RuneCountInString(a.title) > 128, "Title is too long (maximum is 128 characters for full_post)")
	p.when(a.slug == "" && slices.ContainsFunc(s.Records, func(b *article) bool {
		return b.owner == a.owner && b.title == a.title && s.Now.Sub(b.created) < 5*time.Minute
	}), "Title has already been used in the last five minutes")
	p.when(len(a.body) > 819_200, "Body markdown is too long.")
	p.when(len(a.tags) > 4, "Tag list exceed the maximum of 4 tags")
	for _, tag := range a.tags {
		p.when(strings.ContainsFunc(tag, notAlnum), fmt.Sprintf("Tag %q contains non-alphanumeric or prohibited unicode characters", tag))
		p.when(utf8.RuneCountInString(tag) > 30, fmt.Sprintf("Tag %q is too long (maximum is 30 characters)", tag))
	}
	if a.canonical != "" {
		p.when(a.published && slices.ContainsFunc(s.Records, func(b *article) bool {
			return b.id != a.id && b.published && b.canonical == a.canonical
		}), "Canonical url has already been taken. Email support@devto.test for further details.")
		p.when(strings.ContainsFunc(a.canonical, unicode.IsSpace), "Canonical url must not have spaces")
		p.when(!standin.IsWebURL(a.canonical) || isLocal(a.canonical), "Canonical url is not a valid URL")
	}
	p.when(a.cover != "" && !standin.IsWebURL(a.cover), "Main image is not a valid URL")
	p.when(a.published && a.wentPublic.IsZero() && !a.publishedAt.IsZero() && s.Now.Sub(a.publishedAt) > 15*time.Minute,
		"Published at only future or current published_at allowed")
	p.when(!slices.Contains([]string{"", "not_disclosed", "no_ai", "some_ai", "fully_autonomous"}, a.disclosure),
		"Ai disclosure level is not included in the list")
	return append(p, s.checkMarkdown(a.body)...)
}

// isLocal reports whether the address's host is a bare name, such as localhost.
func isLocal(address string) bool {
	u, err := url.Parse(address)
	return err != nil || !strings.Contains(u.Hostname(), ".")
}

// notAlnum is the opposite of Ruby's [[:alnum:]], which takes vowel signs but not every mark.
func notAlnum(r rune) bool { return !unicode.In(r, unicode.L, unicode.Nd, unicode.Other_Alphabetic) }
