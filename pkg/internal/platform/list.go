package platform

import "slices"

// A List is the platforms that the program knows, in the order in which they are shown.
type List []*Profile

// Named returns the platform of that name.
func (l List) Named(name string) (*Profile, bool) {
	i := slices.IndexFunc(l, func(p *Profile) bool { return p.Name == name })
	if i < 0 {
		return nil, false
	}
	return l[i], true
}

// Where returns the platforms that have a property, such as (*Profile).Announces.
func (l List) Where(has func(*Profile) bool) List {
	return slices.DeleteFunc(slices.Clone(l), func(p *Profile) bool { return !has(p) })
}

// Names returns the platforms' names.
func (l List) Names() []string { return l.Each(func(p *Profile) string { return p.Name }) }

// Titles returns the platforms' titles.
func (l List) Titles() []string { return l.Each(func(p *Profile) string { return p.Title }) }

// Each returns a text for each platform.
func (l List) Each(text func(*Profile) string) []string {
	texts := make([]string, len(l))
	for i, p := range l {
		texts[i] = text(p)
	}
	return texts
}

// First returns the platform that an example in a message names. An empty list
// gives a placeholder.
func (l List) First() *Profile {
	if len(l) == 0 {
		return &Profile{Name: "platform", Secret: Field{Name: "secret"}}
	}
	return l[0]
}

// Simplest returns the platform to suggest to someone who has no account: the
// first that needs no state-key, if there is one.
func (l List) Simplest() *Profile {
	return append(l.Where(func(p *Profile) bool { return !p.Renews }), l...).First()
}

// OneOfEach returns the names of the first platform that takes articles and the
// first that takes announcements, for an example of a list of accounts.
func (l List) OneOfEach() []string {
	return []string{l.Where((*Profile).TakesArticles).First().Name, l.Where((*Profile).Announces).First().Name}
}
