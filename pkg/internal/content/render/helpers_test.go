package render_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/platform/devto"
	hashnodeapi "github.com/org/omni-publish/pkg/internal/platform/hashnode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	unsafe "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

var (
	devTo    = render.Target{Account: "devto", Platform: devto.Profile}
	hashnode = render.Target{Account: "hashnode", Platform: hashnodeapi.Profile}
	targets  = []render.Target{devTo, hashnode}

	public = render.Options{RawURL: func() string { return "https://raw.githubusercontent.com/me/blog/main" }}
)

// fataler is what testing.TB and rapid.T share.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A blog is a small site, whose article under test is at https://ex.dev/blog/tea/.
type blog struct {
	files   fstest.MapFS
	path    string
	options site.Options
}

const (
	teaDir = "content/blog/tea/"
	// frontLines is how many lines come before a body.
	frontLines = 3
)

// newBlog takes a generator's name, or "mdx" for an .mdx file in Docusaurus.
func newBlog(generator, body string) *blog {
	b := &blog{
		files:   fstest.MapFS{},
		path:    teaDir + "index.md",
		options: site.Options{Platforms: all.Profiles, Generator: generator, Articles: []string{"content/blog/**/*.md*"}, SiteURL: "https://ex.dev", Permalink: "/blog/:slug/"},
	}
	if generator == "mdx" {
		b.path, b.options.Generator = b.path+"x", "docusaurus"
	}
	return b.article("title: Tea", body).
		file("content/blog/milk.md", "---\ntitle: Milk\n---\nCold.\n").
		file(teaDir+"pot.png", picture(1)).
		file(teaDir+"brew.go", "brew(tea)\n").
		file("static/img/cup.png", picture(2))
}

func (b *blog) file(name, content string) *blog {
	b.files[name] = &fstest.MapFile{Data: []byte(content)}
	return b
}

func (b *blog) link(name, target string) *blog {
	b.files[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
	return b
}

func (b *blog) article(front, body string) *blog {
	return b.file(b.path, "---\n"+front+"\n---\n"+body)
}

func (b *blog) open(t fataler) (*site.Site, *site.Entry) {
	t.Helper()
	s, err := site.Open(b.files, b.options)
	if err != nil {
		t.Fatalf("%v", err)
	}
	e := s.ByPath(b.path)
	if e == nil {
		t.Fatalf("%s is not among the articles", b.path)
	}
	return s, e
}

func (b *blog) post(t fataler, to render.Target, o render.Options) (post.Post, []post.Problem) {
	t.Helper()
	s, e := b.open(t)
	return render.Article(s, e, to, o)
}

func picture(width int) string {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 1)))
	return file.String()
}

// describe gives each problem as "LINE KIND: message".
func describe(problems []post.Problem) string {
	var lines []string
	for _, p := range problems {
		kind := string(p.Severity)
		if p.Waits {
			kind = "waits"
		}
		lines = append(lines, fmt.Sprintf("%d %s: %s", p.Line, kind, p.Message))
	}
	return strings.Join(lines, "\n")
}

// wantProblems matches all of describe's text against a pattern.
func wantProblems(t testing.TB, problems []post.Problem, pattern string) {
	t.Helper()
	if got := describe(problems); !regexp.MustCompile(`\A(?:` + pattern + `)\z`).MatchString(got) {
		t.Errorf("the problems are\n%s\nwant\n%s", got, pattern)
	}
}

// A page is Markdown as a reader gets it. It comes from goldmark's stock HTML,
// so it owes nothing to the code under test.
type page struct {
	blocks, spans []string // of code
	addresses     []string
	prose         string
}

var commonMark = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Footnote), goldmark.WithRendererOptions(unsafe.WithUnsafe()))

func read(markdown string) page {
	var rendered bytes.Buffer
	_ = commonMark.Convert([]byte(markdown), &rendered)
	root, _ := html.Parse(&rendered)
	var (
		p     page
		prose strings.Builder
		walk  func(*html.Node)
	)
	walk = func(n *html.Node) {
		for _, a := range n.Attr {
			if a.Key == "href" || a.Key == "src" || a.Key == "srcset" || a.Key == "poster" {
				p.addresses = append(p.addresses, a.Val)
			}
		}
		switch {
		case n.Type == html.TextNode:
			prose.WriteString(n.Data)
		case n.Type == html.ElementNode && n.Data == "pre":
			p.blocks = append(p.blocks, textOf(n))
		case n.Type == html.ElementNode && n.Data == "code":
			p.spans = append(p.spans, textOf(n))
			prose.WriteString("·")
		default:
			for child := range n.ChildNodes() {
				walk(child)
			}
		}
	}
	walk(root)
	p.prose = prose.String()
	return p
}

func textOf(n *html.Node) string {
	var text strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text.WriteString(d.Data)
		}
	}
	return text.String()
}

var absolute = regexp.MustCompile(`^(?:[A-Za-z][A-Za-z\d+-]*:|#)`)

// relative returns the page's first address that leads nowhere on a platform.
func (p page) relative() (address string, found bool) {
	for _, address := range p.addresses {
		if !absolute.MatchString(address) {
			return address, true
		}
	}
	return "", false
}
