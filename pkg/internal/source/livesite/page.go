package livesite

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/unicode/norm"

	"github.com/org/omni-publish/pkg/internal/content/sketch"
)

// A page is what an address shows, as far as that tells which page it is.
type page struct {
	// url is where it was served, after any redirect.
	url *url.URL
	// err is why it could not be read, unless it is plainly absent.
	err    error
	absent bool

	// titles are those in its head, and headings its h1 and h2 elements.
	titles, headings []string
	h1s              int
	canonical        string
	language         string
	text             sketch.Runs
	scripted         bool
	// refresh is where it sends a browser at once.
	refresh string
	feeds   []string
	images  []string
	links   []link
	html    []byte
}

type link struct{ address, title string }

// page reads the page at u, once.
func (s *Site) page(ctx context.Context, u *url.URL) *page {
	if p := s.pages[u.String()]; p != nil {
		return p
	}
	p := s.fetchPage(ctx, u)
	for hops := 0; p.refresh != ""; hops++ {
		next, err := p.url.Parse(p.refresh)
		if err != nil || hops == maxRedirects {
			p = &page{url: u, err: fmt.Errorf("%s redirects more than %d times, or to no address", u, maxRedirects)}
		} else {
			p = s.fetchPage(ctx, next)
		}
	}
	kept := *p
	kept.images = slices.DeleteFunc(kept.images, func(ref string) bool { return strings.HasPrefix(ref, "data:") })
	if kept.html = nil; key(u) != key(s.root) && len(p.text) >= fewRuns {
		kept.links = nil
	}
	if !errors.Is(p.err, errSpent) {
		s.pages[u.String()] = &kept
	}
	return &kept
}

func (s *Site) fetchPage(ctx context.Context, u *url.URL) *page {
	a, err := s.read(ctx, u, maxPage, &s.left)
	switch {
	case err != nil || a.absent():
		return &page{url: u, err: err, absent: err == nil}
	case !strings.HasPrefix(http.DetectContentType(a.body), "text/"):
		return &page{url: u, err: fmt.Errorf("%s is not HTML", u)}
	}
	s.last = readPage(a)
	return s.last
}

// htmlStart tells a page from an SVG or a sitemap, which may begin with a comment too.
var htmlStart = regexp.MustCompile(`(?is)^\W*?(<!--.*?-->\s*)*<(!doctype html|html|head|body|title|h1|div|p)\b`)

func isHTML(body []byte) bool { return htmlStart.Match(body[:min(len(body), 4096)]) }

var refreshTarget = regexp.MustCompile(`(?i)^\s*[0-5]\s*[;,]\s*url\s*=\s*['"]?([^'"]+)`)

// readPage goes by tokens, which any HTML has however it is nested.
func readPage(a answer) *page {
	p := &page{url: a.url, html: a.body}
	var text strings.Builder
	// opened has the offset in text at which each element of interest began.
	opened := map[atom.Atom]int{}
	var href string
	var unseen atom.Atom
	for tokens := html.NewTokenizer(bytes.NewReader(a.body)); tokens.Next() != html.ErrorToken; {
		t := tokens.Token()
		switch start, open := opened[t.DataAtom]; {
		case unseen != 0:
			if t.Type == html.EndTagToken && t.DataAtom == unseen {
				unseen = 0
			}
		case t.Type == html.TextToken:
			text.WriteString(t.Data)
		case t.Type == html.EndTagToken && open:
			delete(opened, t.DataAtom)
			p.noteText(t.DataAtom, text.String()[start:], href)
		case t.Type == html.StartTagToken && slices.Contains([]atom.Atom{atom.Script, atom.Style, atom.Noscript, atom.Svg}, t.DataAtom):
			unseen, p.scripted = t.DataAtom, p.scripted || t.DataAtom == atom.Script
		case t.Type == html.StartTagToken && slices.Contains([]atom.Atom{atom.Title, atom.H1, atom.H2, atom.A}, t.DataAtom):
			if opened[t.DataAtom] = text.Len(); t.DataAtom == atom.A {
				href = attribute(t, "href")
			}
		case t.Type == html.StartTagToken || t.Type == html.SelfClosingTagToken:
			p.noteTag(t)
		}
		if t.Type != html.TextToken {
			text.WriteByte(' ')
		}
	}
	p.text = sketch.RunsOf(text.String())
	return p
}

func (p *page) noteText(element atom.Atom, text, href string) {
	text = strings.Join(strings.Fields(text), " ")
	switch {
	case text == "":
	case element == atom.Title:
		p.titles = append(p.titles, text)
	case element == atom.A:
		p.links = append(p.links, link{href, text})
	case element == atom.H1:
		p.headings = slices.Insert(p.headings, p.h1s, text)
		p.h1s++
	default:
		p.headings = append(p.headings, text)
	}
}

func (p *page) noteTag(t html.Token) {
	rel := strings.Fields(strings.ToLower(attribute(t, "rel")))
	switch name := attribute(t, "property") + attribute(t, "name"); {
	case t.DataAtom == atom.Html:
		p.language = attribute(t, "lang")
	case t.DataAtom == atom.Link && slices.Contains(rel, "canonical") && p.canonical == "":
		p.canonical = attribute(t, "href")
	case t.DataAtom == atom.Link && slices.Contains([]string{"application/rss+xml", "application/atom+xml"}, attribute(t, "type")):
		p.feeds = append(p.feeds, attribute(t, "href"))
	case t.DataAtom == atom.Img:
		p.images = append(p.images, cmp.Or(attribute(t, "data-src"), attribute(t, "src")))
	case t.DataAtom != atom.Meta:
	case name == "og:image":
		p.images = append(p.images, attribute(t, "content"))
	case strings.HasSuffix(name, ":title"):
		p.titles = append(p.titles, attribute(t, "content"))
	case strings.EqualFold(attribute(t, "http-equiv"), "refresh"):
		if target := refreshTarget.FindStringSubmatch(attribute(t, "content")); target != nil {
			p.refresh = strings.TrimSpace(target[1])
		}
	}
}

func attribute(t html.Token, name string) string {
	if i := slices.IndexFunc(t.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return strings.TrimSpace(t.Attr[i].Val)
	}
	return ""
}

// fewRuns is about as much as a menu and a footer say.
const fewRuns = 30

var notFound = regexp.MustCompile(`(?i)\b404\b|not found`)

// sparse reports a page that says too little to be an article, and does not say that it is missing.
func (p *page) sparse() bool {
	return len(p.text) < fewRuns && !slices.ContainsFunc(slices.Concat(p.titles, p.headings), notFound.MatchString)
}

// blank reports a page that does not show which it is, such as one that a script fills in.
func (p *page) blank() bool {
	return p.sparse() && len(p.headings) == 0 && (p.scripted || len(p.text) < fewRuns/5)
}

// name is what a person would call the page.
func (p *page) name() string {
	return append(slices.Concat(p.titles, p.headings), "")[0]
}

// titleParts are what themes put between an article's title and the site's name.
var titleParts = regexp.MustCompile(`\s[-/~<>*+_]+\s|[|:·•»«›‹–—―｜：∙⋅]|\s\p{So}\s`)

// isTitled reports whether the page says that title is its own, and not just one that it lists.
func (p *page) isTitled(title string) bool {
	if title = squash(title); title == "" {
		return false
	}
	for _, own := range p.titles {
		parts := titleParts.Split(own, 20)
		for i := range parts {
			for j := i; j < len(parts); j++ {
				if squash(strings.Join(parts[i:j+1], "")) == title {
					return true
				}
			}
		}
	}
	return false
}

// hasHeading reports whether title is one of the page's main headings.
func (p *page) hasHeading(title string) bool {
	title = squash(title)
	return title != "" && slices.ContainsFunc(p.headings[:min(len(p.headings), max(p.h1s, 1)+1)], func(h string) bool { return squash(h) == title })
}

// wordsOf returns the words of a title or an address, without case or accents.
func wordsOf(text string) []string {
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) || r == '\'' || r == '’' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
	return strings.FieldsFunc(bare, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) })
}

// squash leaves what survives of a title or a name in any theme and any address.
func squash(text string) string { return strings.Join(wordsOf(text), "") }
