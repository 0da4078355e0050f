package htmlbody_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/htmlbody"
	"github.com/org/omni-publish/pkg/internal/content/plain"
)

var scraps = strings.Split("\n¦\n\n¦\n\n¦ ¦tea¦> ¦- ¦# ¦`¦\n```\n¦*¦$¦$$x$$¦[¦]¦](¦)¦[^a]¦\n\n[^a]: ¦![a](pot.png)¦![](https://youtu.be/a)¦https://a.example/¦javascript:go()¦\"¦'¦<¦>¦&lt;¦&#60;¦|\n|-|\n|¦"+
	"<!--¦-->¦<!--out-->¦<![CDATA[¦<?¦<p>¦</p>¦<div>¦</div>¦<pre>¦</pre>¦<code>¦<li>¦<table>¦<td>¦<legend>¦<label>¦<section>¦</section>¦<aside label=a>¦<data label=a>¦"+
	"<Script>¦</script>¦<svg>¦<math>¦<Style>¦<xmp>¦<noscript>¦<Iframe src=x>¦<video src=\"javascript:go()\">¦<a href=\"¦<a href=' javascript:go()'>¦<img src=\"¦<b title=\"¦<div/¦ onclick=go()¦ style=\"¦\">", "¦")

var (
	canRun    = regexp.MustCompile(`^(?:script|style|iframe|svg|math|object|embed|form|xmp|noscript|base|link|meta)$`)
	inert     = regexp.MustCompile(`^(?:alt|class|controls|href|id|src|start|style|title)$`)
	safeStart = regexp.MustCompile(`^(?:#|https?://|mailto:)`)
)

func TestNoMixtureOfMarkupRunsOrLeavesItsWrapper(t *testing.T) {
	rules := htmlbody.Rules{Open: "<!--in-->", Close: "<!--out-->", Guard: strings.NewReplacer("[", "&#91;").Replace}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var source strings.Builder
		for range 2 + random.IntN(24) {
			source.WriteString(scraps[random.IntN(len(scraps))])
		}
		body := write(rules, source.String()).Body
		fail := func(what string) { t.Fatalf("%s: %q makes\n%s", what, source.String(), body) }
		if strings.Contains(body, "[") || strings.ContainsFunc(body, plain.IsMarker) || body != "" && strings.Count(body, "<!") != 2 {
			fail("a bracket, a marker or a comment")
		}
		page, err := html.Parse(strings.NewReader("<body>" + body))
		if err != nil {
			t.Fatal(err)
		}
		for n := range page.Descendants() {
			isOutermost := n.Parent.Data == "body"
			if n.Type == html.ElementNode && canRun.MatchString(n.Data) || n.Type == html.CommentNode && !isOutermost ||
				n.Type == html.TextNode && isOutermost && strings.TrimSpace(n.Data) != "" {
				fail(n.Data)
			}
			for _, a := range n.Attr {
				if !inert.MatchString(a.Key) || (a.Key == "href" || a.Key == "src") && !safeStart.MatchString(a.Val) {
					fail(a.Key)
				}
			}
		}
	}
}
