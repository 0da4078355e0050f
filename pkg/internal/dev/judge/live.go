package judge

import (
	"cmp"
	_ "embed"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/andybalholm/cascadia"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/extract"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/imprint"
	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

// A Live is a blog engine's real server, on loopback.
type Live struct {
	Profile *platform.Profile
	Server  platformtest.Server
	// Content selects the element that holds a post's body on its page.
	Content string
}

// RealArticles publishes the fifty richest of the real articles, some from each blog, and
// compares each page with its source. A page may differ only where the author is warned.
func (l Live) RealArticles(t *testing.T) {
	const total = 50
	settings, score, published := testfiles.RealBlogSettings(), Score{}, 0
	// The small blogs come first, so that the others can make up for them.
	names := slices.Sorted(maps.Keys(settings))
	blogs := map[string][]article{}
	for _, name := range names {
		var err error
		blogs[name], err = articlesOf(os.DirFS(testfiles.RealBlog(t, name)), settings[name])
		must(t, err)
	}
	slices.SortStableFunc(names, func(a, b string) int { return len(blogs[a]) - len(blogs[b]) })
	for i, name := range names {
		client, articles := l.connect(t, os.DirFS(testfiles.RealBlog(t, name))), blogs[name]
		slices.SortStableFunc(articles, func(a, b article) int { return b.richness() - a.richness() })
		for _, a := range articles[:min(len(articles), (total-published)/(len(names)-i))] {
			v, _ := l.judge(t, client, a)
			if score.Add([]Verdict{v}); v.Grade() == Silent {
				t.Errorf("%s: %s: %v", name, a.path, v.Faults)
			} else if v.Grade() == Warned {
				t.Logf("%s: %s is %s: %v", name, a.path, Warned, v.Faults)
			}
			published++
		}
	}
	if t.Log(score); published != total {
		t.Errorf("%d articles were published, not %d", published, total)
	}
}

var features = []string{"```", "\n|", "[^", "$$", "![", "<details", "youtube", "\n> ", "\n1. ", "](#", "<div"}

func (a article) richness() (n int) {
	for _, feature := range features {
		if strings.Contains(a.Body, feature) {
			n++
		}
	}
	return n
}

//go:embed awkward.md
var awkward []byte

// AwkwardArticle publishes all that a blog engine is known to run, change or drop.
func (l Live) AwkwardArticle(t *testing.T) {
	files := fstest.MapFS{"hugo.toml": {Data: []byte(`baseURL = "https://blog.example/"`)}, "content/posts/awkward.md": {Data: awkward}}
	articles, err := articlesOf(files, nil)
	must(t, err)
	v, page := l.judge(t, l.connect(t, files), articles[0])
	if v.Grade() != Clean {
		t.Errorf("%v in\n%s", v.Faults, v.Page.HTML)
	}
	for selector, want := range map[string]int{
		"script:contains('ran()'):not([type$=json]), [onerror*=ran], [onclick*=ran], [href*='ran()']": 0,
		`h1:contains("[gallery] <script>ran()</script> &")`:                                           1,
		"h2#tea--cake": 1, "a[href='#tea--cake']": 1, "#fnref-1 > [href='#fn-1']": 1, "#fn-1 [href='#fnref-1']": 1,
		"details > summary": 1, "li > pre": 1, "del": 1, "td[style*=right]": 1, "video[controls][src$='pour.mp4']": 1,
		".katex-element": 2, ".embed[data-url$='watch?v=a--b']": 1, "a[href='https://gist.github.com/someone/123']": 1,
	} {
		if got := len(cascadia.MustCompile(selector).MatchAll(page)); got != want {
			t.Errorf("the page has %d of %s, want %d", got, selector, want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (l Live) connect(t *testing.T, files fs.FS) platform.Client {
	env := l.Server.Env(l.Server.Transport)
	env.Files = files
	client, err := l.Profile.New(l.Server.Account, env)
	must(t, err)
	_, err = client.Identify(t.Context())
	must(t, err)
	return client
}

func (l Live) judge(t *testing.T, client platform.Client, a article) (Verdict, *html.Node) {
	p, problems := a.convert(l.Profile)
	p.Title = cmp.Or(p.Title, a.path) // One blog has a key of its own for it.
	p, _, err := client.(platform.Stager).Stage(t.Context(), p, platformtest.Cache{})
	must(t, err)
	handle, err := client.Prepare(t.Context(), p, "judged")
	must(t, err)
	remote, err := client.Publish(t.Context(), handle, p)
	must(t, err)
	t.Logf("%s is at %s", a.path, remote.URL)

	stored := client.(platform.Reader).Saved()
	if stored.HTML = true; !imprint.Matches(*stored, imprint.Sent(p)) {
		t.Errorf("%s looks edited: %s", a.path, imprint.Losses([]string{imprint.Sent(p)}, *stored, p))
	}
	whole := l.fetch(t, remote.URL)
	page := asJudged(cascadia.Query(whole, cascadia.MustCompile(l.Content)))
	l.checkImport(t, a.path, stored.Body, remote.URL, page)
	// The page's images are uploads, so the post has their old addresses.
	faults := slices.DeleteFunc(Compare(a.Source, page), func(f Fault) bool { return f.Kind == Link && isUploaded(f.Text, p) })
	return Verdict{Path: a.path, Body: p.Body, Problems: problems, Page: page, Faults: append(faults, retyped(a.Source, whole)...)}, whole
}

// checkImport compares a page with the Markdown that import writes of its post.
func (l Live) checkImport(t *testing.T, name, body, address string, page Page) {
	if tidy := l.Profile.Export.Tidy; tidy != nil {
		body = tidy(body)
	}
	imported, err := extract.Post(body, address)
	must(t, err)
	for _, f := range Compare(Source{Body: credit.ReplaceAllString(imported.Markdown, "")}, page) {
		if f.Text != "Details" { // A browser gives that label too, where there is no summary.
			t.Errorf("%s is imported with a fault: %v", name, f)
		}
	}
}

var credit = regexp.MustCompile(`(?m)^\*Originally published at \[[\w.-]+\]\(\S+\)\.\*$`)

func isUploaded(address string, p post.Post) bool {
	return slices.ContainsFunc(p.Images, func(image post.Image) bool {
		return strings.HasSuffix(image.Path, address[strings.LastIndex(address, "/"):])
	})
}

func (l Live) fetch(t *testing.T, address string) *html.Node {
	resp, err := (&http.Client{Transport: l.Server.Transport}).Get(address)
	must(t, err)
	defer func() { _ = resp.Body.Close() }()
	data, err := io.ReadAll(resp.Body)
	if must(t, err); resp.StatusCode != http.StatusOK {
		t.Fatalf("%s answers %d", address, resp.StatusCode)
	}
	page, err := html.Parse(strings.NewReader(string(data)))
	must(t, err)
	return page
}

var (
	players   = cascadia.MustCompile("figure.wp-block-embed, figure.kg-embed-card")
	typeset   = cascadia.MustCompile("span.math")
	anchors   = cascadia.MustCompile("a[href]")
	listings  = cascadia.MustCompile("pre")
	delimited = regexp.MustCompile(`^(?:\$\$|\\\()|(?:\$\$|\\\))$`)
	// referrer is what Ghost adds to a link that leaves the site.
	referrer = regexp.MustCompile(`[?&]ref=127\.0\.0\.1`)
)

// asJudged names a body's parts as Compare knows them, and leaves out the link to the original.
func asJudged(body *html.Node) Page {
	for _, n := range anchors.MatchAll(body) {
		n.Attr = []html.Attribute{{Key: "href", Val: referrer.ReplaceAllString(attribute(n, "href"), "")}}
		if strings.HasPrefix(textOf(n.Parent), "Originally published at") && n.Parent.Data == "em" && n.Parent.NextSibling == nil {
			n.Parent.Data = "template"
		}
	}
	for _, n := range players.MatchAll(body) {
		n.Attr = []html.Attribute{{Key: "class", Val: "embed"}, {Key: "data-url", Val: attribute(cmp.Or(anchors.MatchFirst(n), n), "href")}}
	}
	for _, n := range typeset.MatchAll(body) {
		n.Attr, n.FirstChild.Data = []html.Attribute{{Key: "class", Val: "katex-element"}}, delimited.ReplaceAllString(n.FirstChild.Data, "")
	}
	var page strings.Builder
	for n := range body.ChildNodes() {
		_ = html.Render(&page, n) // A builder takes everything.
	}
	return Page{HTML: page.String()}
}

var controls = regexp.MustCompile(`[\x00-\x08\x0B-\x1F]`)

// withoutControls drops what WordPress does, and no reader sees.
func withoutControls(text string) string { return controls.ReplaceAllString(text, "") }

// retyped returns the fences whose code is on the page, but not byte for byte. Compare overlooks that.
func retyped(s Source, page *html.Node) (faults []Fault) {
	shown := map[string][]string{}
	for _, n := range listings.MatchAll(page) {
		shown[tidyCode(textOf(n))] = append(shown[tidyCode(textOf(n))], withoutControls(textOf(n)))
	}
	source := []byte(strings.TrimSuffix(withoutControls(s.Body), "\n") + "\n")
	for _, n := range nodes(readers[0].Parser().Parse(text.NewReader(source))) {
		if n.Kind() != ast.KindFencedCodeBlock {
			continue
		}
		if code := string(n.Lines().Value(source)); shown[tidyCode(code)] != nil && !slices.Contains(shown[tidyCode(code)], code) {
			faults = append(faults, s.fault(Code, code))
		}
	}
	return faults
}
