package livesite

import (
	"bytes"
	"context"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// File returns what the site serves at address, or nil if it says that it has nothing there.
func (s *Site) File(ctx context.Context, address string) ([]byte, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	s.left = s.origin.allowance()
	a, err := s.read(ctx, u, maxPage, &s.left)
	if err != nil || a.absent() {
		return nil, err
	}
	return append([]byte{}, a.body...), nil
}

// Related returns the href of each of a page's link elements that has that rel.
func Related(page []byte, rel string) (hrefs []string) {
	for tokens := html.NewTokenizer(bytes.NewReader(page)); tokens.Next() != html.ErrorToken; {
		if t := tokens.Token(); t.DataAtom == atom.Link && slices.Contains(strings.Fields(strings.ToLower(attribute(t, "rel"))), rel) {
			hrefs = append(hrefs, strings.TrimSpace(attribute(t, "href")))
		}
	}
	return hrefs
}
