package render_test

import (
	"encoding/binary"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/render"
)

// hugePicture is a PNG whose header claims a side of the given length.
func hugePicture(side uint32) string {
	file := []byte(picture(1))
	binary.BigEndian.PutUint32(file[16:], side)
	binary.BigEndian.PutUint32(file[20:], side)
	binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
	return string(file)
}

func TestWhereAnImageLoadsFrom(t *testing.T) {
	const (
		raw     = "https://raw.githubusercontent.com/me/blog/main/"
		upload  = "https://upload.invalid/"
		pointer = "version https://git-lfs.github.com/spec/v1\n"
	)
	shows := func(generator, ref string) *blog { return newBlog(generator, "![]("+ref+")\n\nText.") }
	siteless := shows("plain", "gone.png")
	siteless.options.SiteURL, siteless.options.Permalink = "none", ""
	private := render.Options{}
	tests := []struct {
		name          string
		blog          *blog
		to            render.Target
		options       render.Options
		url, problems string
	}{
		{"the site's copy", shows("hugo", "pot.png"), devTo, private, "https://ex.dev/blog/tea/pot.png", ""},
		{"the site's copy by its whole address", shows("hugo", "https://ex.dev/img/cup.png"), hashnode, private, "https://ex.dev/img/cup.png", ""},
		{"the raw file", shows("astro", "./pot.png"), devTo, public, raw + teaDir + "pot.png", ""},
		{"a name to escape", shows("astro", "<a (1).png>").file(teaDir+"a (1).png", picture(3)), devTo, public, raw + teaDir + "a%20%281%29.png", ""},
		{"a link inside the repository", shows("astro", "l.png").link(teaDir+"l.png", "pot.png"), devTo, public, raw + teaDir + "pot.png", ""},
		{"an upload", shows("astro", "./pot.png"), hashnode, private, upload, ""},
		{"private", shows("astro", "./pot.png"), devTo, private, "", `4 waits: the image content/blog/tea/pot.png would not load.*make the repository public.*`},
		{"an SVG", shows("astro", "a.svg").file(teaDir+"a.svg", "<svg/>"), hashnode, private, "", `4 waits: .*no SVG.*`},
		{"too big to upload", shows("astro", "pot.png").file(teaDir+"pot.png", picture(1)+strings.Repeat("x", 8<<20)), hashnode, private, "", `4 waits: .*8 MB.*`},
		{"too many bytes", shows("hugo", "pot.png").file(teaDir+"pot.png", strings.Repeat("x", 25<<20+1)), devTo, public, "", `4 waits: .*25 MiB; compress it`},
		{"the most pixels", shows("hugo", "pot.png").file(teaDir+"pot.png", hugePicture(10_000)), devTo, public, "https://ex.dev/blog/tea/pot.png", ""},
		{"too many pixels", shows("hugo", "pot.png").file(teaDir+"pot.png", hugePicture(10_001)), devTo, public, "", `4 waits: .*10001×10001 pixels.*scale it down`},
		{"an LFS pointer on the site", shows("hugo", "pot.png").file(teaDir+"pot.png", pointer), hashnode, public, "https://ex.dev/blog/tea/pot.png", "4 warning: .*`lfs: true`"},
		{"an LFS pointer", shows("astro", "pot.png").file(teaDir+"pot.png", pointer), hashnode, public, "", "4 waits: .*`lfs: true`"},
		{"missing", shows("hugo", "gone.png"), devTo, public, "https://ex.dev/blog/tea/gone.png", `4 warning: .*not in the repository.*`},
		{"missing, with no site", siteless, devTo, public, "", `4 waits: .*commit it.*`},
		{"above the root", shows("hugo", "../../../../a.png"), hashnode, public, "", `4 error: .*outside the repository.*`},
		{"above the root, encoded", shows("hugo", "..%2F..%2F..%2F..%2Fa.png"), hashnode, public, "", `4 error: .*outside the repository.*`},
		{"on the author's disk", shows("hugo", "C:/Users/me/a.png"), hashnode, public, "", `4 error: .*outside the repository.*`},
		{"a link out", shows("hugo", "l.png").link(teaDir+"l.png", "../../../../a.png"), hashnode, public, "", `4 error: .*outside the repository.*`},
		{"a linked folder", shows("hugo", "dir/a.png").link(teaDir+"dir", "/home/me"), hashnode, public, "", `4 error: .*outside the repository.*`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p, problems := test.blog.post(t, test.to, test.options)
			wantProblems(t, problems, test.problems)
			checkOffsets(t, p)
			addresses := strings.Join(read(p.Body).addresses, " ")
			if addresses != test.url && (test.url != upload || !strings.HasPrefix(addresses, upload)) {
				t.Errorf("the image loads from %q, want %q", addresses, test.url)
			}
			for _, image := range p.Images {
				if image.Hosted == (test.url == upload) || test.url == "" {
					t.Errorf("lists %+v", image)
				}
			}
		})
	}
}

func TestAnUploadMovesEveryUseOfAnImageButCode(t *testing.T) {
	b := newBlog("hugo", "").article("title: Tea\ncover: pot.png", "![](pot.png) <img src=\"./pot.png\"> `https://ex.dev/blog/tea/pot.png`")
	p, problems := b.post(t, hashnode, render.Options{Footer: "![](pot.png)"})
	wantProblems(t, problems, "")
	if len(p.Images) != 1 {
		t.Fatalf("the images are %+v", p.Images)
	}
	p = p.MoveImages(map[string]string{teaDir + "pot.png": "https://cdn.example/1"})
	want := "![](https://cdn.example/1) <img src=\"https://cdn.example/1\"> `https://ex.dev/blog/tea/pot.png`\n\n---\n\n![](https://cdn.example/1)"
	if p.Body != want || p.Cover != "https://cdn.example/1" {
		t.Errorf("cover %q, body %q", p.Cover, p.Body)
	}
}

func TestOnlyTheArticlesOwnFilesChangeItsFingerprint(t *testing.T) {
	b := newBlog("hugo", "![](pot.png)")
	fingerprint := func() string {
		p, _ := b.post(t, devTo, public)
		return p.Fingerprint()
	}
	before := fingerprint()
	if b.file("static/img/cup.png", picture(9)).file("README.md", "New"); fingerprint() != before {
		t.Error("other files changed it")
	}
	if b.file(teaDir+"pot.png", picture(9)); fingerprint() == before {
		t.Error("its image did not change it")
	}
}

func TestTheRepositorysVisibilityIsAskedForOnlyWhenNeeded(t *testing.T) {
	for generator, want := range map[string]int{"hugo": 0, "astro": 1} {
		asked := 0
		newBlog(generator, "![](pot.png) ![](./pot.png)").post(t, devTo, render.Options{RawURL: func() string { asked++; return "https://raw.example" }})
		if asked != want {
			t.Errorf("%s: asked %d times, want %d", generator, asked, want)
		}
	}
}

func TestChirpyCompletesThePathsOfMedia(t *testing.T) {
	const chirpy = "theme: jekyll-theme-chirpy\n"
	tests := []struct{ config, front, base string }{
		{"", "media_subpath: /static/img", "https://ex.dev/static/img/"},
		{chirpy, "img_path: static/img/", "https://ex.dev/static/img/"},
		{chirpy + "cdn: https://cdn.example/", "media_subpath: /tea", "https://cdn.example/tea/"},
		{chirpy + "img_cdn: https://cdn.example", "", "https://cdn.example/"},
		{"cdn: https://cdn.example", "img_path: /static/img", "https://ex.dev/"},
	}
	for _, test := range tests {
		body := "![](/cup.png) ![](https://other.example/a.png) [Pour](/pour.mp4) [Me](/about/)"
		b := newBlog("jekyll", "").file("_config.yml", test.config).article("title: Tea\nimage: {path: /cup.png}\n"+test.front, body)
		p, problems := b.post(t, devTo, public)
		want := "![](" + test.base + "cup.png) ![](https://other.example/a.png) [Pour](" + test.base + "pour.mp4) [Me](https://ex.dev/about/)"
		if p.Body != want || p.Cover != test.base+"cup.png" {
			t.Errorf("with %q and %q, the cover is %v and the body\n%s\nwant\n%s", test.config, test.front, p.Cover, p.Body, want)
		}
		wantProblems(t, problems, "")
	}
}
