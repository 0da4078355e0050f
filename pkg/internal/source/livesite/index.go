package livesite

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"
)

// An index is the pages that a site lists.
type index struct {
	all []*listed
	// byKey has each page once. byName has it under its name and its title.
	byKey  map[string]*listed
	byName map[string][]*listed

	sitemapsRead, feedsRead bool
}

// A listed page is one that a sitemap, a feed or the home page names.
type listed struct {
	url *url.URL
	// words are those of the last part of its address.
	words []string
	// title is squashed, and "" unless a feed gives it.
	title string
	date  time.Time
}

// key is the same for the ways to spell one page's address.
func key(u *url.URL) string {
	name := strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(u.Path, "/"), ".html"), "/index")
	if u.RawQuery != "" {
		return name + "?" + u.RawQuery
	}
	return name
}

var datePrefix = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?[-_ .]+`)

// nameWords returns the words that name a file or a page, less any date.
func nameWords(name string) []string {
	return wordsOf(datePrefix.ReplaceAllString(path.Base(name), ""))
}

// add lists a page, and returns it. It can also be found by each of aliases.
func (x *index) add(u *url.URL, aliases ...string) *listed {
	if x.byKey == nil {
		x.byKey, x.byName = map[string]*listed{}, map[string][]*listed{}
	}
	l := x.byKey[key(u)]
	if l == nil {
		l = &listed{url: u, words: nameWords(key(u))}
		x.all, x.byKey[key(u)] = append(x.all, l), l
		name := strings.Join(l.words, "")
		x.byName[name] = append(x.byName[name], l)
	}
	for _, alias := range aliases {
		if named := x.byName[alias]; len(named) == 0 || named[len(named)-1] != l {
			x.byName[alias] = append(named, l)
		}
	}
	return l
}

// A document is a sitemap, an index of sitemaps, or a feed in RSS or Atom.
type document struct{ sitemaps, pages []entry }

type entry struct {
	Loc    string   `xml:"loc"`
	Titles []string `xml:"title"`
	Links  []struct {
		Rel  string `xml:"rel,attr"`
		Href string `xml:"href,attr"`
		Text string `xml:",chardata"`
	} `xml:"link"`
	Lastmod string `xml:"lastmod"`
}

func (e entry) address() string {
	for _, l := range e.Links {
		if e.Loc == "" && (l.Rel == "" || l.Rel == "alternate") && l.Href+l.Text != "" {
			return l.Href + l.Text
		}
	}
	return e.Loc
}

func unpack(body []byte) ([]byte, error) {
	if !bytes.HasPrefix(body, []byte("\x1f\x8b")) {
		return body, nil
	}
	in, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("cannot be unpacked: %w", err)
	}
	if body, err = io.ReadAll(io.LimitReader(in, maxIndex+1)); len(body) > maxIndex {
		return nil, fmt.Errorf("is larger than the limit of %d MiB", maxIndex>>20)
	} else if err != nil {
		err = fmt.Errorf("cannot be unpacked: %w", err)
	}
	return body, err
}

// parseDocument reads an entry at a time, so that its memory is bounded. What came
// before a fault still serves.
func parseDocument(body []byte) (d document, err error) {
	body, damage := unpack(body)
	in := &io.LimitedReader{R: bytes.NewReader(body)}
	decoder := xml.NewDecoder(in)
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // Addresses are ASCII.
	for depth := 0; ; {
		in.N = maxEntry
		token, err := decoder.Token()
		switch t := token.(type) {
		case xml.EndElement:
			if depth--; depth == 0 {
				return d, nil
			}
		case xml.StartElement:
			if depth == 0 || depth == 1 && t.Name.Local == "channel" {
				depth++
			} else {
				err = d.read(decoder, t)
			}
		}
		switch {
		case err != nil && in.N == 0:
			return d, fmt.Errorf("has an entry larger than the limit of %d MiB", maxEntry>>20)
		case err != nil:
			return d, cmp.Or(damage, fmt.Errorf("is not valid XML: %w", err))
		case len(d.sitemaps)+len(d.pages) > maxListed:
			return d, fmt.Errorf("lists more than the limit of %d pages", maxListed)
		}
	}
}

// read takes the element that start opens, if it is an entry.
func (d *document) read(decoder *xml.Decoder, start xml.StartElement) error {
	list := &d.pages
	switch start.Name.Local {
	case "url", "item", "entry":
	case "sitemap":
		list = &d.sitemaps
	default:
		return decoder.Skip()
	}
	var e entry
	err := decoder.DecodeElement(&e, &start)
	if err == nil {
		*list = append(*list, e)
	}
	return err
}

// readDocument lists the pages in a sitemap or a feed, and returns the sitemaps that it names.
// Where its address is only a guess, a site may well answer with a refusal or a page.
func (s *Site) readDocument(ctx context.Context, u *url.URL, guessed bool, left *int) (sitemaps []*url.URL, found bool) {
	a, err := s.read(ctx, u, maxIndex, left)
	if a.absent() || guessed && s.down == nil && (!a.ok() || isHTML(a.body)) {
		return nil, false
	} else if err != nil {
		s.trouble(err)
		return nil, false
	}
	d, err := parseDocument(a.body)
	if err != nil {
		s.trouble(fmt.Errorf("%s %w", u, err))
	}
	for _, e := range d.pages {
		if len(s.index.all) >= maxListed {
			s.trouble(fmt.Errorf("%s lists more than the limit of %d pages", s.root, maxListed))
			break
		}
		if own := s.own(a.url, e.address()); own != nil {
			title := squash(append(e.Titles, "")[0])
			l := s.index.add(own, title)
			l.title = cmp.Or(title, l.title)
			if date, err := time.Parse(time.DateOnly, fmt.Sprintf("%.10s", strings.TrimSpace(e.Lastmod))); err == nil {
				l.date = date
			}
		}
	}
	for _, e := range d.sitemaps {
		if own := s.own(a.url, e.Loc); own != nil {
			sitemaps = append(sitemaps, own)
		}
	}
	return sitemaps, true
}

const robotsPath = "/robots.txt"

var (
	sitemapLine   = regexp.MustCompile(`(?im)^\W*sitemap\s*:\s*(\S+)`)
	usualSitemaps = []string{"/sitemap.xml", "/sitemap-index.xml", "/sitemap_index.xml", "/sitemap.xml.gz"}
	usualFeeds    = []string{"/feed.xml", "/index.xml", "/atom.xml", "/rss.xml"}
)

// readSitemaps reads those that robots.txt names, and the first that is in a usual place.
func (s *Site) readSitemaps(ctx context.Context) {
	if s.index.sitemapsRead {
		return
	}
	s.index.sitemapsRead = true
	left, seen := maxSitemaps, map[string]bool{}
	var read func(u *url.URL, guessed bool) bool
	read = func(u *url.URL, guessed bool) bool {
		if found, known := seen[u.RequestURI()]; known {
			return found
		}
		if left == 0 {
			s.trouble(fmt.Errorf("%s has more than the limit of %d sitemaps", s.root, maxSitemaps))
			return false
		}
		inner, found := s.readDocument(ctx, u, guessed, &left)
		seen[u.RequestURI()] = found
		for _, u := range inner {
			read(u, false)
		}
		return found
	}
	found := false
	tries := min(s.left, 3) // Redirects must leave the search enough for a page.
	s.left -= tries
	robots, err := s.follow(ctx, s.root.ResolveReference(&url.URL{Path: robotsPath}), 500<<10, &tries)
	s.left += tries
	if err == nil && robots.ok() {
		for _, line := range sitemapLine.FindAllSubmatch(robots.body, maxSitemaps) {
			if u := s.own(robots.url, string(line[1])); u != nil {
				found = read(u, false) && strings.HasPrefix(u.Path, s.root.Path+"/") || found
			}
		}
	}
	for _, place := range usualSitemaps {
		found = found || read(s.at(place), true)
	}
}

// maxFeeds leaves the search some of its allowance.
const maxFeeds = 2

// readFeeds lists what the home page links to, and reads the feeds that it names
// or else the first that is in a usual place.
func (s *Site) readFeeds(ctx context.Context) {
	if s.index.feedsRead {
		return
	}
	home, found := s.home(ctx), 0
	for _, l := range home.links {
		u, err := home.url.Parse(l.address)
		if err != nil || !s.has(u) {
			continue
		}
		if path.Ext(u.Path) == ".xml" && !strings.Contains(u.Path, "sitemap") {
			home.feeds = append(home.feeds, l.address)
		} else {
			s.index.add(s.own(u, ""), squash(l.title))
		}
	}
	tried := map[string]bool{}
	read := func(u *url.URL, guessed bool) {
		if u != nil && !tried[u.Path] && s.left > 1 {
			tried[u.Path] = true
			if _, ok := s.readDocument(ctx, u, guessed, &s.left); ok {
				found++
			}
		}
	}
	for _, feed := range home.feeds[:min(len(home.feeds), maxFeeds)] {
		read(s.own(home.url, feed), false)
	}
	for _, place := range usualFeeds {
		if found == 0 {
			read(s.at(place), true)
		}
	}
	s.index.feedsRead = found > 0 || s.left > 1
}

func (s *Site) home(ctx context.Context) *page { return s.page(ctx, s.at("/")) }
