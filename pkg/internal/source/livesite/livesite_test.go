package livesite

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/sketch"
)

const root = "https://blog.test"

// prose returns a hundred words that no other topic has.
func prose(topic string) string {
	var seed [32]byte
	copy(seed[:], topic)
	dice := rand.New(rand.NewChaCha8(seed))
	var text strings.Builder
	for range 100 {
		fmt.Fprintf(&text, "w%d ", dice.IntN(5000))
	}
	return text.String()
}

func pageOf(title, text, head string) string {
	return `<!doctype html><html><head><title>` + title + ` | A blog</title>` + head + `</head><body><h1>` + title + `</h1><p>` + text + `</p></body></html>`
}

func canonical(address string) string { return `<link rel="canonical" href="` + address + `">` }

func sitemap(paths ...string) string {
	text := `<?xml version="1.0" encoding="UTF-8"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`
	for _, path := range paths {
		if strings.HasPrefix(path, "/") {
			path = root + path
		}
		text += "<url><loc>\n" + path + "\n</loc></url>"
	}
	return text + "</urlset>"
}

func packed(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

// A host serves files by path. One that is a number is that status, one that begins with
// "-> " a redirect, and "*" answers in the place of a 404.
type host struct {
	files    map[string]string
	requests []*http.Request
	// beyondSitemaps counts the requests that a search's allowance covers.
	beyondSitemaps int
	sitemapMoved   bool
}

func (h *host) RoundTrip(r *http.Request) (*http.Response, error) {
	h.requests = append(h.requests, r)
	file, ok := h.files[r.URL.Path]
	if !ok {
		file, ok = h.files["*"]
	}
	isSitemap := strings.Contains(r.URL.Path, "map") || h.sitemapMoved
	if h.sitemapMoved = isSitemap && strings.HasPrefix(file, "-> "); !isSitemap {
		h.beyondSitemaps++
	}
	w := httptest.NewRecorder()
	switch to, redirects := strings.CutPrefix(file, "-> "); {
	case !ok:
		w.WriteHeader(http.StatusNotFound)
	case file == "down":
		return nil, errors.New("connection refused")
	case file == "403":
		w.WriteHeader(http.StatusForbidden)
	case redirects:
		http.Redirect(w, r, to, http.StatusMovedPermanently)
	default:
		_, _ = w.WriteString(file)
	}
	return w.Result(), nil
}

func (h *host) site(address string) *Site {
	return New(Web{Transport: h, Clock: clock.Real{}, Timeout: time.Minute}, address)
}

func tea() Article {
	return Article{Path: "posts/green-tea.md", Title: "Green tea", Date: time.Date(2026, 3, 9, 0, 0, 0, 0, time.UTC), Text: sketch.RunsOf(prose("tea"))}
}

func TestFind(t *testing.T) {
	type files = map[string]string
	teaPage, shell := pageOf("Green tea", prose("tea"), ""), `<html><title>A blog</title><div id="app"></div><script src="/a.js"></script>`
	home := `<html><title>A blog</title><h1>A blog</h1><h2>Green tea</h2>` + prose("tea")
	expected := func(a *Article) { a.Expected = root + "/posts/green-tea/" }
	rival := func(path, text string) func(*Article) {
		return func(a *Article) { a.Rivals = []Article{{Path: path, Title: a.Title, Text: sketch.RunsOf(text)}} }
	}
	for _, c := range []struct {
		name    string
		files   files
		change  func(*Article)
		verdict Verdict
		// want is the canonical address's path, or a part of the reason.
		want, trouble string
	}{
		{"by name", files{"/sitemap.xml": sitemap("/", "/about/", "/b/green-tea"), "/b/green-tea": teaPage}, nil, Found, "/b/green-tea", ""},
		{"by slug", files{"/sitemap.xml": sitemap("/b/2026-03-09-sencha.html"), "/b/2026-03-09-sencha.html": teaPage}, func(a *Article) { a.Slug = "Sencha" }, Found, "/b/2026-03-09-sencha.html", ""},
		{"by a bundle's name", files{"/sitemap.xml": sitemap("/b/th%C3%A9/"), "/b/thé/": teaPage}, func(a *Article) { a.Path = "posts/the/index.fr.md" }, Found, "/b/th%C3%A9/", ""},
		{"by most of its words", files{"/sitemap.xml": sitemap("/green-tea-4f2a", "/black-coffee-99aa"), "/green-tea-4f2a": teaPage}, nil, Found, "/green-tea-4f2a", ""},
		{"by a name with a question mark", files{"/sitemap.xml": sitemap("/Green%20tea?/"), "/Green tea": teaPage}, nil, Found, "/Green%20tea", ""},
		{"by trying", files{"/sitemap.xml": sitemap("/p/1/", "/p/2/"), "/p/1/": pageOf("Milk", prose("milk"), ""), "/p/2/": teaPage}, nil, Found, "/p/2/", ""},
		{"through robots.txt, an index and gzip", files{
			"/robots.txt": "\ufeffUser-agent: *\r\nSITEMAP: " + root + "/maps/all.xml\r\n", "/maps/1.xml.gz": packed(sitemap("/b/green-tea/")),
			"/maps/all.xml": "<sitemapindex><sitemap><loc>/maps/all.xml</loc></sitemap><sitemap><loc>/maps/1.xml.gz</loc></sitemap></sitemapindex>", "/b/green-tea/": teaPage,
		}, nil, Found, "/b/green-tea/", ""},
		{"through RSS", files{
			"/":    `<html><link rel="alternate" type="application/rss+xml" href="/all">`,
			"/all": `<rss xmlns:atom="a"><channel><item><title><![CDATA[Green tea]]></title><atom:link rel="self" href="/x"/><link>` + root + `/p/7</link></item></channel></rss>`, "/p/7": teaPage,
		}, nil, Found, "/p/7", ""},
		{"through Atom", files{"/atom.xml": `<feed><entry><title>Green&nbsp;Tea</title><link rel="replies" href="/c"/><link href="/p/7"/></entry></feed>`, "/p/7": teaPage}, nil, Found, "/p/7", ""},
		{"beside the feed's latest", files{"/feed.xml": `<feed><entry><title>Milk</title><link href="/2026/05/milk.html"/></entry></feed>`, "/2026/03/green-tea.html": teaPage}, nil, Found, "/2026/03/green-tea.html", ""},
		{"through the home page", files{"/": `<html><a href="p/7">Green <b>tea</b></a>`, "/p/7": teaPage}, nil, Found, "/p/7", ""},
		{"built for another host", files{"/sitemap.xml": sitemap("http://localhost:4000/b/green-tea/"), "/b/green-tea/": pageOf("Green tea", prose("tea"), canonical("http://localhost:4000/b/green-tea/"))}, nil, Found, "/b/green-tea/", ""},

		{"as predicted", files{"/posts/green-tea/": teaPage}, expected, Found, "/posts/green-tea/", ""},
		{"in the sitemap's spelling", files{"/sitemap.xml": sitemap("/posts/green-tea"), "/posts/green-tea": teaPage, "/posts/green-tea/": teaPage}, expected, Found, "/posts/green-tea", ""},
		{"not as predicted", files{"/sitemap.xml": sitemap("/b/green-tea/"), "/b/green-tea/": teaPage}, expected, Found, "/b/green-tea/", ""},
		{"redirected", files{"/posts/green-tea/": "-> https://www.blog.test/t", "/t": teaPage}, expected, Found, "https://www.blog.test/t", ""},
		{"an alias", files{"/posts/green-tea/": `<html><meta http-equiv="refresh" content="0; url=/t/">`, "/t/": teaPage}, expected, Found, "/t/", ""},
		{"its canonical", files{"/posts/green-tea/": pageOf("Green tea", prose("tea"), canonical("/t/#top"))}, expected, Found, "/t/", ""},
		{"a canonical elsewhere", files{"/posts/green-tea/": pageOf("Green tea", prose("tea"), canonical("https://other.test/t"))}, expected, Found, "https://other.test/t", ""},
		{"a theme's one canonical", files{"/posts/green-tea/": pageOf("Green tea", prose("tea"), canonical(root))}, expected, Found, "/posts/green-tea/", ""},
		{"a title and no text", files{"/posts/green-tea/": `<html><meta property="og:title" content="Green tea"><script></script>`}, expected, Found, "/posts/green-tea/", ""},
		{"its text under another title", files{"/posts/green-tea/": pageOf("Sencha", prose("tea"), "")}, expected, Found, "/posts/green-tea/", ""},

		{"beside a tag page", files{"/sitemap.xml": sitemap("/tags/green-tea/", "/p/7/"), "/tags/green-tea/": teaPage, "/p/7/": teaPage}, nil, Found, "/p/7/", ""},
		{"only a topic's page", files{"/sitemap.xml": sitemap("/topics/green-tea/"), "/topics/green-tea/": pageOf("Green tea", prose("list"), "")}, nil, Missing, "no page", ""},
		{"beside a translation", files{"/sitemap.xml": sitemap("/green-tea/", "/en/green-tea/"), "/green-tea/": pageOf("Green tea", prose("thé"), ""), "/en/green-tea/": teaPage}, expected, Found, "/en/green-tea/", ""},
		{"beside an untranslated copy", files{"/sitemap.xml": sitemap("/fr/b/green-tea/", "/b/green-tea/"), "/fr/b/green-tea/": teaPage, "/b/green-tea/": teaPage}, nil, Found, "/b/green-tea/", ""},
		{"the second with its title", files{"/sitemap.xml": sitemap("/b/green-tea/", "/b/green-tea-2/"), "/b/green-tea/": pageOf("Green tea", prose("old"), ""), "/b/green-tea-2/": teaPage}, nil, Found, "/b/green-tea-2/", ""},
		{"made from last week's", files{"/sitemap.xml": sitemap("/b/green-tea/"), "/b/green-tea/": pageOf("Green tea", prose("tea")[:400]+prose("old"), "")}, rival("posts/old.md", prose("tea")[:400]+prose("old")), Missing, "no page", ""},
		{"at two addresses", files{"/sitemap.xml": sitemap("/a/green-tea/", "/b/green-tea/"), "/a/green-tea/": teaPage, "/b/green-tea/": teaPage}, nil, Ambiguous, root + "/a/green-tea/ or " + root + "/b/green-tea/", ""},
		{"at two, with one canonical", files{"/sitemap.xml": sitemap("/a/green-tea/", "/b/green-tea/"), "/a/green-tea/": pageOf("Green tea", prose("tea"), canonical("/b/green-tea/")), "/b/green-tea/": teaPage}, nil, Found, "/b/green-tea/", ""},
		{"one page for two files", files{"/sitemap.xml": sitemap("/b/green-tea/"), "/b/green-tea/": teaPage}, rival("notes/green-tea.md", prose("tea")), Ambiguous, "another article", ""},

		{"not deployed", files{"/sitemap.xml": sitemap("/milk/")}, expected, Missing, "does not answer yet", ""},
		{"a soft 404", files{"*": `<html><title>Seite nicht gefunden</title><h1>Hoppla</h1>`}, expected, Missing, `another page, "Seite nicht gefunden"`, ""},
		{"a scripted 404", files{"*": `<html><title>404</title><script></script>`}, expected, Missing, "another page", ""},
		{"the home page for any address", files{"*": home}, expected, Missing, "another page", ""},
		{"sent home", files{"/": home, "*": "-> /"}, expected, Missing, "another page", ""},
		{"a shell", files{"*": shell}, expected, NoSign, "nothing to know it by", ""},
		{"a shell that a feed lists", files{"/rss.xml": `<rss><channel><item><title>Green tea</title><link>/p/7</link></item></channel></rss>`, "*": shell}, nil, Found, "/p/7", ""},
		{"no robots", files{"*": "403"}, expected, NoSign, "403 Forbidden", "403 Forbidden"},
		{"unreachable", files{"*": "down"}, expected, NoSign, "connection refused", "connection refused"},
		{"no list", files{}, nil, NoSign, "no sitemap or feed", ""},

		{"a broken sitemap", files{"/sitemap.xml": "<urlset><url><loc>a & b</url>", "/posts/green-tea/": teaPage}, expected, Found, "/posts/green-tea/", "sitemap.xml is not valid XML"},
		{"a sitemap that unpacks for ever", files{"/sitemap.xml.gz": packed("<urlset>" + strings.Repeat(" ", maxIndex))}, nil, NoSign, "no sitemap", "limit of 50 MiB"},
		{"a sitemap that nests for ever", files{"/sitemap.xml": "<urlset>" + strings.Repeat("<a>", maxEntry), "/posts/green-tea/": teaPage}, expected, Found, "/posts/green-tea/", "entry larger than the limit of 2 MiB"},
		{"a sitemap of empty entries", files{"/sitemap.xml": "<urlset>" + strings.Repeat("<url/>", maxListed+1) + "</urlset>", "/posts/green-tea/": teaPage}, expected, Found, "/posts/green-tea/", "limit of 200000 pages"},
		{"a huge page", files{"/posts/green-tea/": strings.Repeat(" ", maxPage+1)}, expected, NoSign, "limit of 10 MiB", "limit of 10 MiB"},
		{"no HTML", files{"/posts/green-tea/": "\x00\x01\x02"}, expected, NoSign, "is not HTML", "is not HTML"},
		{"a loop", files{"/posts/green-tea/": "-> /posts/green-tea/"}, expected, NoSign, "more than 5 times", "more than 5 times"},
		{"led away", files{"/robots.txt": "Sitemap: https://other.test/map", "/posts/green-tea/": "-> https://other.test/"}, expected, NoSign, "another site, other.test", "another site"},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, h := tea(), &host{files: c.files}
			if c.change != nil {
				c.change(&a)
			}
			s := h.site("https://me:secret@blog.test")
			f := s.Find(t.Context(), a)
			if got := strings.TrimPrefix(append(strings.Fields(f.Canonical+" "+f.URL), "")[0], root); f.Verdict != c.verdict || got != c.want && (got != "" || !strings.Contains(f.Why, c.want)) {
				t.Errorf("got %+v, want verdict %d and %s", f, c.verdict, c.want)
			}
			if troubles := strings.Join(s.Troubles, "\n"); !strings.Contains(troubles, c.trouble) || c.trouble == "" && troubles != "" {
				t.Errorf("the troubles are %q, want %q", troubles, c.trouble)
			}
			if n := h.beyondSitemaps; n > 10 {
				t.Errorf("%d requests beyond the sitemaps", n)
			}
			for _, r := range h.requests {
				if strings.TrimPrefix(r.URL.Host, "www.") != "blog.test" || r.URL.User != nil || r.Header.Get("Authorization")+r.Header.Get("Cookie") != "" {
					t.Errorf("a request for %s with %v", r.URL, r.Header)
				}
			}
		})
	}
}

func TestTooManySitemaps(t *testing.T) {
	h, index := &host{files: map[string]string{"*": sitemap()}}, "<sitemapindex>"
	for i := range 1000 {
		index += fmt.Sprintf("<sitemap><loc>/map%d.xml</loc></sitemap>", i)
	}
	h.files["/sitemap.xml"] = index + "</sitemapindex>"
	s := h.site(root)
	s.Find(t.Context(), tea())
	if n := len(h.requests) - h.beyondSitemaps; n != maxSitemaps || !strings.Contains(fmt.Sprint(s.Troubles), "limit of 50 sitemaps") {
		t.Errorf("%d sitemaps were read, with the troubles %q", n, s.Troubles)
	}
}

func TestDirUnderABasePath(t *testing.T) {
	page := &fstest.MapFile{Data: []byte(pageOf("Green tea", prose("tea"), ""))}
	for file, address := range map[string]string{
		"b/green-tea/index.html": "/base/b/green-tea/", "b/green-tea.html": "/base/b/green-tea", "base/green-tea/index.html": "/base/green-tea/", "green-t%c3%a9a/index.html": "/base/green-t%c3%a9a/",
	} {
		dir := Dir{fstest.MapFS{file: page, "sitemap.xml": {Data: []byte(sitemap("/base/../../green-tea", address))}}}
		if f := New(dir, root+"/base").Find(t.Context(), tea()); f.URL != root+address {
			t.Errorf("%s: got %+v", file, f)
		}
	}
}

func TestLacksImage(t *testing.T) {
	s := (&host{files: map[string]string{
		"/a.png": "\x89PNG\r\n", "/b.svg": "<!-- drawn --><svg><title>Pot</title></svg>", "/kept-out.png": "403", "/soft.png": pageOf("Not found", "", ""),
	}}).site(root)
	for path, want := range map[string]bool{"/a.png": false, "/b.svg": false, "/kept-out.png": false, "/soft.png": true, "/none.png": true} {
		if got := s.LacksImage(t.Context(), root+path); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}

// BenchmarkFind looks for one new article on a site of 10,000 pages.
func BenchmarkFind(b *testing.B) {
	var pages strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&pages, "<url><loc>%s/blog/%d/tea-number-%d/</loc><lastmod>2025-01-02</lastmod></url>", root, 2000+i%26, i)
	}
	for name, path := range map[string]string{"named": "/blog/2026/green-tea/", "opaque": "/p/4f2a/", "missing": ""} {
		h := &host{files: map[string]string{
			"/sitemap.xml": "<urlset>" + pages.String() + "<url><loc>" + root + path + "</loc><lastmod>2026-03-09</lastmod></url></urlset>",
			path:           pageOf("Green tea", prose("tea"), ""), "*": pageOf("Other", prose("other"), ""),
		}}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				h.requests, h.beyondSitemaps = nil, 0
				if f := h.site(root).Find(b.Context(), tea()); (f.Verdict == Found) != (path != "") {
					b.Fatal(f)
				}
			}
			b.ReportMetric(float64(h.beyondSitemaps), "requests/op")
		})
	}
}
