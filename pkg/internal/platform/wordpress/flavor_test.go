package wordpress

import (
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/extract"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

// RealServer is for the tests that need the list of platforms, which imports this package.
func RealServer(t *testing.T) platformtest.Server { return startReal(t).Server }

func TestWhatWordPressWouldActOnIsHidden(t *testing.T) {
	const text = "[gallery] Wordpress :) a:b -- it's\n https://a.example or https://b.example"
	if got, want := guard(text), "&#91;gallery] &#87;ordpress &#58;) a:b &#45;&#45; it&#39;s\n https&#58;//a.example or https://b.example"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPostIsImportedAsAReaderSeesIt(t *testing.T) {
	for stored, want := range map[string]string{
		"One\r\n<em>two</em>\r\n\r\nThree\n<ul>\n<li>a</li>\n</ul>\n<pre>a\n\n b</pre>": "One  \n*two*\n\nThree\n\n- a\n\n```\na\n\n b\n```\n",
		`[caption id="a" width="3"]<img src="/pot.png" alt="Pot" /> My pot[/caption]`:   "![Pot](https://blog.example/pot.png)\n\n*My pot*\n",
		"If a < b\nthen\n\n<b>c</b>":                                                           "If a &lt; b  \nthen\n\n**c**\n",
		"<!-- wp:paragraph -->\n<p>One\ntwo</p>\n<!-- /wp:paragraph -->":                       "One two\n",
		embed("https://www.youtube.com/watch?v=a&t=3") + embed("https://open.spotify.com/a/b"): "<iframe src=\"https://www.youtube-nocookie.com/embed/a?start=3\"></iframe>\n\n<https://open.spotify.com/a/b>\n",
	} {
		if got, err := extract.Post(shown(stored), "https://blog.example/tea/"); err != nil || got.Markdown != want {
			t.Errorf("%q is imported as %q, want %q (%v)", stored, got.Markdown, want, err)
		}
	}
}
