package page_test

import (
	"bytes"
	"flag"
	"fmt"
	"image/color"
	"image/png"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
	"github.com/org/omni-publish/pkg/internal/notify/page"
)

var screenshot = flag.String("screenshot", "", "write a picture of the sample blog's preview to this file")

// loadImages gives the natural width of each image that can be seen.
const loadImages = `Promise.all(shown("img").map(i => (i.loading = "eager", i.decode().then(() => i.naturalWidth, () => "broken"))))`

// lowestContrast is WCAG's ratio for the least readable text, on its own background.
const lowestContrast = `(() => {
	const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
	const luminance = colours => {
		for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
		const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(v => v / 255).map(v => v <= .04045 ? v / 12.92 : ((v + .055) / 1.055) ** 2.4);
		return .2126 * r + .7152 * g + .0722 * b + .05;
	};
	const behind = e => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : ["white"];
	return Math.min(...shown("body *").filter(e => [...e.childNodes].some(n => n.data?.trim())).map(e => {
		const ratio = luminance([getComputedStyle(e).color]) / luminance(behind(e));
		return Math.max(ratio, 1 / ratio);
	}));
})()`

const (
	// texts gives the text of each element that matches and can be seen.
	texts = `shown(%q).map(e => e.innerText)`
	title = `shown(".post > h2").map(e => e.innerText)`
	// runsRightward reports whether each element's first character is left of its last.
	runsRightward = `shown(%q).map(e => {
		const words = document.createTreeWalker(e, NodeFilter.SHOW_TEXT).nextNode(), range = new Range();
		const left = i => (range.setStart(words, i), range.setEnd(words, i + 1), range.getBoundingClientRect().left);
		return left(0) < left(words.data.trimEnd().length - 1);
	})`
)

func (b *browser) expectTexts(selector, want string) {
	b.t.Helper()
	b.expect(fmt.Sprintf(texts, selector), want)
}

// inChromium returns a way to run subtests in one browser.
func inChromium(t *testing.T) (*browser, func(name string, test func())) {
	b := openBrowser(t)
	return b, func(name string, test func()) {
		t.Run(name, func(t *testing.T) { b.t = t; test() })
	}
}

func TestArticlesInChromium(t *testing.T) {
	b, run := inChromium(t)
	sample := write(t, os.DirFS(testfiles.Path("testdata/blogs/preview")))

	run("one platform at a time", func() {
		b.read(sample, "Retry without")
		if *screenshot != "" {
			b.eval(loadImages)
			check(b.t, os.WriteFile(*screenshot, b.picture(), 0o644))
		}
		b.expectTexts("article > header h1", "content/posts/retries.md")
		b.expect(`shown(".panel").map(e => e.className)`, "panel devto")
		b.expectTexts(".card header b", "Bluesky,Mastodon,Threads")
		b.eval(`shown("label")[1].click()`)
		b.expect(`shown(".panel").map(e => e.className)`, "panel hashnode")
		b.eval(`shown(".prose a[href^='#']")[0].click()`)
		b.expectTexts(":target", "Name the request")
	})

	run("readable on a phone, light and dark", func() {
		for scheme, background := range map[string]string{"light": "rgb(244, 244, 241)", "dark": "rgb(18, 19, 22)"} {
			b.open(sample, 360, 740, scheme)
			for range 2 {
				b.expect(`getComputedStyle(document.body).backgroundColor`, background)
				b.expect(`document.documentElement.scrollWidth`, "360")
				b.expect(lowestContrast+" >= 4.5 || "+lowestContrast, "true")
				b.follow("Retry without")
			}
			b.expect(`shown(".panel").map(e => e.scrollWidth - e.clientWidth)`, "0")
		}
	})

	run("the repository's images load", func() {
		b.read(write(b.t, withImages(b.t)), "Tea")
		b.expect(loadImages, "3,3,5,3,3,3")
	})

	run("a transparent image stands on white in the dark", func() {
		b.open(write(b.t, withImages(b.t)), 1280, 860, "dark")
		b.follow("Tea")
		b.eval(loadImages)
		var x, y int
		_, err := fmt.Sscanf(b.eval(`shown("img[alt=Cup]").map(i => i.getBoundingClientRect()).map(r => [r.x + 2 | 0, r.y + 2 | 0])`), "%d,%d", &x, &y)
		check(b.t, err)
		screen, err := png.Decode(bytes.NewReader(b.picture()))
		check(b.t, err)
		if got := color.GrayModel.Convert(screen.At(x, y)); got != (color.Gray{Y: 255}) {
			b.t.Errorf("behind the image is %v", got)
		}
	})

	run("code and math run from the left in a right-to-left article", func() {
		b.read(write(b.t, blog("content/posts/a.md", "---\ntitle: Go چیست\nmath: true\n---\n"+
			"این یک نوشته درباره برنامه است\n\nکد `f(x);` و فرمول $1 + 2 = 3$ است\n\n```\n}); // x.\n```\n\n$$(1 + 2) = 3$$\n")), "چیست")
		for range 2 {
			b.expect(fmt.Sprintf(runsRightward, ".prose > p:first-child"), "false")
			b.expect(fmt.Sprintf(runsRightward, ".prose code"), "true,true,true,true")
			b.eval(`shown("label")[1].click()`)
		}
	})

	run("hostile text runs nothing", func() {
		shownTitle := build(b.t, hostileBlog).Articles[0].Title // It has lost its <img>, but not its <script>.
		b.read(write(b.t, hostileBlog), "<script>")
		b.eval(loadImages)
		b.expect(`window.ran`, "undefined")
		b.expectTexts("nav strong", shownTitle)
		// The policy alone would stop a script that got past the sanitiser.
		b.eval(`document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = 1"}))`)
		b.expect(`window.ran`, "undefined")
	})
}

func TestFindingTheWayInChromium(t *testing.T) {
	b, run := inChromium(t)
	files := manyArticles(150)
	rewrite := func(n int, front, body string) {
		files[fmt.Sprintf("content/posts/%04d.md", n)].Data = fmt.Appendf(nil, "---\ntitle: Article %d\n%s\n---\n%s\n", n, front, body)
	}
	rewrite(57, "", "[Down](#end)\n\n## End")
	rewrite(90, "date: 2020-01-01", "{{< old >}} Words.")
	rewrite(80, "date: 2020-02-01", "Nothing is wrong here.")
	rewrite(120, "", "{{< new >}} More words.")
	dir := write(t, files)

	run("an anchor, sound or not, stays on its article", func() {
		b.read(dir, "Article 57")
		for _, jump := range []string{`shown(".prose a")[0].click()`, `location.hash = "devto.renamed"`} {
			b.eval(jump)
			b.expect(title, "Article 57")
			b.reload()
			b.expect(title, "Article 57")
		}
	})

	run("every problem is listed, those that matter first", func() {
		b.open(dir, 1280, 860, "light")
		b.expect(`shown("nav li").length`, "150")
		b.expectTexts("section > h1, h2", "1 problem in the articles that would go out,Article 120,1 problem in the articles that are left alone,Article 90")
		b.expect(`shown(".problems li").map(e => e.innerText.match(/line \d+ \S+ \w+/))`, "line 5 {{< new,line 5 {{< old")
		b.expectTexts("nav li:is(:first-child, :nth-last-child(-n + 2)) strong", "Article 120,Article 90,Article 80")
		b.follow("Article 90")
		b.expect(title, "Article 90")
		b.follow("Next")
		b.expect(title, "Article 80")
	})

	run("on a phone the article comes first", func() {
		b.open(dir, 360, 740, "light")
		b.follow("Article 57")
		b.expect(`shown(".prose")[0].getBoundingClientRect().top < innerHeight`, "true")
		b.expect(`shown("nav, .cards").map(e => e.offsetTop > shown(".tabs")[0].offsetTop)`, "true,true")
	})

	run("the first key leads past the links", func() {
		b.read(dir, "Article 57")
		b.press("Tab", 9)
		b.expect(`document.elementFromPoint(20, 20).matches(":focus") && document.activeElement.innerText`, "Skip to the article")
		b.press("Enter", 13)
		b.press("Tab", 9)
		b.expect(`document.activeElement.matches("article *")`, "true")
	})

	run("a reload stays on the article when its rank changes", func() {
		b.read(dir, "Article 120")
		rewrite(120, "draft: true", "Mended.")
		check(b.t, page.Write(dir, build(b.t, files), files))
		b.reload()
		b.expectTexts(".post > h2, .prose", "Article 120,Mended.")
	})
}

func TestCardsInChromium(t *testing.T) {
	b, run := inChromium(t)
	article := func(front string) string {
		return write(b.t, blog(".github/omni-publish.yml", "manual: [x]", "content/posts/a.md", "---\ntitle: Tea\n"+front+"\n---\nWarm the pot.\n"))
	}

	run("only what would be sent has a card", func() {
		for front, want := range map[string]string{
			"date: 2026-03-01":                                     "Bluesky,Mastodon,Threads,x",
			"omni_publish: {threads: false}":                       "Bluesky,Mastodon,x",
			"omni_publish: {announce: false}":                      "",
			"omni_publish: false":                                  "",
			"draft: true":                                          "",
			"date: 2027-01-01":                                     "",
			"date: 2020-01-01":                                     "",
			"date: 2020-01-01\nomni_publish: {backfill: true}":     "",
			"canonical_url: nowhere":                               "",
			"published_urls: {devto: 'https://dev.to/writer/tea'}": "",
		} {
			b.read(article(front), "Tea")
			if got := b.eval(fmt.Sprintf(texts, ".card header b")); got != want {
				b.t.Errorf("with %s, the cards are %q, want %q", front, got, want)
			}
		}
	})

	run("Bluesky's is the one that is sent", func() {
		address := "https://blog.example.com/" + strings.Repeat("long/", 50)
		files := withImages(b.t)
		files["content/posts/tea/index.md"].Data = []byte("---\ntitle: Tea\ndescription: Why the pot has to be warm first.\ncover: /cup.svg\ncanonical_url: " + address + "\n---\nText.\n")
		b.read(write(b.t, files), "Tea")
		b.expect(`shown(".card:first-child .text a").map(a => [a.innerText, a.href])`, "blog.example.com/long/long/lo...,"+address)
		b.expectTexts(".card:first-child .link p > *", "Tea,Why the pot has to be warm first.,blog.example.com")
		b.expectTexts(".card:first-child .note", "It has no picture: the file is not a JPEG, PNG, GIF or WebP image.")
		b.expectTexts(".card:has(img) header b", "Mastodon,Threads")
	})

	run("an account's own fields are in its card", func() {
		files := withImages(b.t)
		files["content/posts/tea/index.md"].Data = []byte("---\ntitle: Tea\ntags: [tea]\nomni_publish:\n" +
			"  bluesky: {title: Chai, description: Spiced., tags: [chai], cover: thé pot.png}\n  mastodon: {title: Mate}\n  threads: {text: 'Try {title}'}\n---\nText.\n")
		b.read(write(b.t, files), "Tea")
		b.expect(`shown(".text").map(e => e.innerText.replace(/\s*https\S+/, "").replace(/\s+/g, " "))`, "Chai Spiced. #chai,Mate Text. #tea,Try Tea")
		b.expectTexts(".link b", "Chai,Tea,Tea")
		b.expect(loadImages, "3")
	})

	run("what was cut to fit is marked", func() {
		b.read(article("tags: [green]\ndescription: "+strings.Repeat("word ", 54)+"end"), "Tea")
		b.expectTexts(".card:has(.cuts) header b", "Bluesky,x")
		b.expect(`shown(".card:first-child .cuts p").map(e => e.innerText.replace(/(word )+/, ""))`, "From the description: end,From the hashtags: #green")
	})
}

func TestOptionsInChromium(t *testing.T) {
	b, run := inChromium(t)
	files := withImages(b.t)
	add := func(path, text string) { files[path] = &fstest.MapFile{Data: []byte(text)} }
	add(".github/omni-publish.yml", "only: [devto, hashnode, bluesky, mastodon]\nqueue-file: queue.jsonl")
	add("content/posts/tea/index.md", "---\ntitle: Tea\nomni_publish:\n  announce: [Boil., 'Wait <b>here</b>.', Pour.]\n  warning: food\n"+
		"  images: [{path: thé pot.png, alt: 'A \"pot\"'}, thé pot.png]\n  reshare: [2026-04-01]\n---\nText.\n")
	add("content/posts/oops.md", "---\ntitle: Oops\nomni_publish: {retract: true}\npublished_urls:\n  devto: https://dev.to/writer/oops\n"+
		"  hashnode: https://writer.hashnode.dev/oops\n  mastodon: https://mastodon.social/@writer/1\n---\nWrong.\n")
	add("content/posts/aside.md", "---\nomni_publish: {note: true}\n---\nThe kettle is *on*.\n")
	add("queue.jsonl", `{"text": ["Good morning.", "And night."]}`+"\n{broken\n")
	dir := write(t, files)

	run("a thread has its parts, pictures, warning and dates", func() {
		b.read(dir, "Tea")
		b.expect(`shown(".card:first-child .text").map(e => e.innerText.split("\n")[0])`, "Boil.,Wait <b>here</b>.,Pour.")
		b.expectTexts(".card:first-child .reply header :first-child", "part 2 of 3,part 3 of 3")
		b.expectTexts(".card:first-child figcaption", `A "pot",It has no alt text.`)
		b.expect(loadImages, "3,3,3,3")
		b.expectTexts(".card:has(.caution) > header b, .card > .caution span", "Mastodon,food")
		b.expectTexts(".sequels li > *", "Bluesky, Mastodon,again on 2026-04-01: when that date comes")
		if *screenshot != "" {
			check(b.t, os.WriteFile(*screenshot, b.picture(), 0o644))
		}
	})

	run("a retraction names each post", func() {
		b.read(dir, "Oops")
		b.expectTexts(".sequels span", "https://dev.to/writer/oops is unpublished,https://writer.hashnode.dev/oops is delisted,https://mastodon.social/@writer/1 is deleted for good")
		b.expectTexts(".card", "")
	})

	run("a note and a queue line have cards alone", func() {
		b.read(dir, "aside.md")
		b.expectTexts(".panel, .text", "The kettle is on.,The kettle is on.")
		b.read(dir, "Good morning.")
		b.expectTexts("h1, .panel, .card:first-child .text", "queue.jsonl:1,Good morning.,And night.")
		b.read(dir, "queue.jsonl:2")
		b.expectTexts(".problems b", "Error, line 2")
	})

	run("readable on a phone, light and dark", func() {
		for _, scheme := range []string{"light", "dark"} {
			for _, name := range []string{"Tea", "Oops"} {
				b.open(dir, 360, 740, scheme)
				b.follow(name)
				b.expect(`document.documentElement.scrollWidth`, "360")
				b.expect(lowestContrast+" >= 4.5 || "+lowestContrast, "true")
			}
		}
	})
}
