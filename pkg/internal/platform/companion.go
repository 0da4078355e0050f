package platform

import (
	"context"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

// A Companion is a platform whose accounts each ride on an account of another, the host, and
// have its secret, fields and session. A switch with the platform's name turns one on.
//
// It keeps a record of each article's page on the author's site, which the host's
// announcement refers to. A record is no copy: nothing links to it, and it has no
// bearing on whether an article is announced.
type Companion struct {
	Host *Profile
	// Help is the switch's.
	Help string
	// AddressKey is the front matter key in which the site's template finds a record's address.
	AddressKey string
	// IsAddress tells a record's address from whatever else an author may keep in that key.
	IsAddress func(string) bool
	// A record's description is cut to MaxDescription characters, and its plain text to MaxText bytes.
	MaxDescription, MaxText int
}

// TakesCopies reports whether the platform shows articles on pages of its own.
func (p *Profile) TakesCopies() bool { return p.TakesArticles() && p.Companion == nil }

// NameOn returns the name of the companion's account that rides on the host's of that name.
func (p *Profile) NameOn(host string) string {
	if host == p.Companion.Host.Name {
		return p.Name
	}
	return host + "-" + p.Name
}

// HostOf returns the account on which the platform's account of that name rides, if it is a companion.
func (p *Profile) HostOf(account string) string {
	switch {
	case p.Companion == nil:
		return ""
	case account == p.Name:
		return p.Companion.Host.Name
	}
	return strings.TrimSuffix(account, "-"+p.Name)
}

// Companions returns the platforms that ride on host.
func (l List) Companions(host *Profile) List {
	return l.Where(func(p *Profile) bool { return p.Companion != nil && p.Companion.Host == host })
}

// A Prover has records that count only once the author's site vouches for them.
type Prover interface {
	// Proofs says what the site of p has to serve. It only reads.
	Proofs(ctx context.Context, p post.Post) (Proofs, error)
}

// Proofs are what a site has to serve.
type Proofs struct {
	// File is an address that has to give Text. Until that is Due, Text names a record that is yet to be written.
	File, Text string
	Due        bool
	// Rel is that of a link element in each article's page, whose href is its record's address.
	Rel string
}
