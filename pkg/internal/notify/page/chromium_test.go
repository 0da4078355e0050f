package page_test

import (
	"flag"
	"os"
	"testing"

	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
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

func TestInChromium(t *testing.T) {
	b := openBrowser(t)
	sample := write(t, os.DirFS(testfiles.Path("testdata/blogs/preview")))
	run := func(name string, test func()) {
		t.Run(name, func(t *testing.T) { b.t = t; test() })
	}

	run("one article and one platform at a time", func() {
		b.open(sample, 1280, 860, "light")
		if *screenshot != "" {
			b.eval(loadImages)
			b.screenshot(*screenshot)
		}
		b.expect(`shown("article > header h1").map(e => e.innerText)`, "content/posts/retries.md")
		b.expect(`shown(".panel").map(e => e.className)`, "panel devto")
		b.expect(`shown(".card header b").map(e => e.innerText)`, "Bluesky,Mastodon,Threads")
		b.eval(`shown("label")[1].click()`)
		b.expect(`shown(".panel").map(e => e.className)`, "panel hashnode")
		b.eval(`shown(".prose a[href^='#']")[0].click()`)
		b.expect(`shown(":target").map(e => e.innerText)`, "Name the request")
		b.eval(`shown("nav li a")[1].click()`)
		b.expect(`shown("article > header h1").map(e => e.innerText)`, "content/posts/clocks.md")
	})

	run("readable on a phone, light and dark", func() {
		for scheme, background := range map[string]string{"light": "rgb(244, 244, 241)", "dark": "rgb(18, 19, 22)"} {
			b.open(sample, 360, 740, scheme)
			b.expect(`getComputedStyle(document.body).backgroundColor`, background)
			b.expect(`document.documentElement.scrollWidth`, "360")
			b.expect(`shown(".panel").map(e => e.scrollWidth - e.clientWidth)`, "0")
			b.expect(lowestContrast+" >= 4.5 || "+lowestContrast, "true")
		}
	})

	run("the repository's images load", func() {
		b.open(write(b.t, withImages(b.t)), 1280, 860, "light")
		b.expect(loadImages, "3,3,5,3,3,3")
	})

	run("hostile text runs nothing", func() {
		b.open(write(b.t, hostileBlog), 1280, 860, "light")
		b.eval(loadImages)
		b.expect(`window.ran`, "undefined")
		b.expect(`shown("nav strong")[0].innerText`, hostile)
		// The policy alone would stop a script that got past the sanitiser.
		b.eval(`document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = 1"}))`)
		b.expect(`window.ran`, "undefined")
	})

	run("the list leads to an article on a later page", func() {
		b.open(write(b.t, manyArticles(60)), 1280, 860, "light")
		b.expect(`shown("nav li").length`, "60")
		b.load("Runtime.evaluate", object{"expression": `document.querySelectorAll("nav li a")[57].click()`})
		b.expect(`shown(".post > h2").map(e => e.innerText)`, "Article 57")
	})
}
