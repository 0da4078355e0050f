package render_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

const lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:1\nsize 2\n"

var cup = post.Picture{Path: "static/img/cup.png", URL: "https://ex.dev/img/cup.png"}

type pictureCase struct {
	want     post.Picture
	problems string
}

func checkPictures(t *testing.T, cases map[string]pictureCase, find func([]article.Image) ([]post.Picture, []post.Problem)) {
	t.Helper()
	for ref, c := range cases {
		t.Run(ref, func(t *testing.T) {
			var want []post.Picture
			if c.want != (post.Picture{}) {
				c.want.Alt = "Tea"
				want = append(want, c.want)
			}
			got, problems := find([]article.Image{{Path: ref, Alt: "Tea", Line: 7}})
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
			wantProblems(t, problems, c.problems)
		})
	}
}

func TestPictures(t *testing.T) {
	s, e := newBlog("hugo", "Hot.").file("assets/my lid.png", picture(3)).file("static/big.png", lfsPointer).file("assets/big.jpg", lfsPointer).link(teaDir+"out.png", "/etc/a.png").open(t)
	pot := post.Picture{Path: teaDir + "pot.png", URL: "https://ex.dev/blog/tea/pot.png"}
	checkPictures(t, map[string]pictureCase{
		"pot.png":                    {want: pot},
		"![[pot.png]]":               {want: pot},
		"/img/cup.png":               {want: cup},
		"https://ex.dev/img/cup.png": {want: cup},
		"my lid.png":                 {want: post.Picture{Path: "assets/my lid.png", URL: "https://raw.githubusercontent.com/me/blog/main/assets/my%20lid.png"}},
		"//cdn.example/a.png":        {want: post.Picture{URL: "https://cdn.example/a.png"}},
		"/big.png":                   {post.Picture{URL: "https://ex.dev/big.png"}, "7 warning: .* Git LFS pointer.*"},
		"big.jpg":                    {problems: "7 waits: .* Git LFS pointer.*"},
		"/img/gone.png":              {problems: "7 error: .* is not in the repository; .*"},
		"../../../../a.png":          {problems: "7 error: .* is outside the repository; .*"},
		"out.png":                    {problems: "7 error: .* is outside the repository; .*"},
		"brew.go":                    {problems: "7 error: .*brew.go cannot be attached: the file is not a JPEG.*"},
		"data:image/png;base64,AAAA": {problems: "7 error: .* save it as a file"},
	}, func(images []article.Image) ([]post.Picture, []post.Problem) {
		return render.Pictures(s, e, images, public)
	})

	got, problems := render.Pictures(s, e, []article.Image{{Path: "my lid.png", Line: 4}}, render.Options{})
	if diff := cmp.Diff([]post.Picture{{Path: "assets/my lid.png"}}, got); diff != "" {
		t.Error(diff)
	}
	wantProblems(t, problems, "4 warning: .* has no alt text; .*")
}

func TestPicturesBeside(t *testing.T) {
	b := newBlog("hugo", "Hot.").file("social/a b.png", picture(3)).file("a b.png", picture(4)).link("social/out.png", "../../a.png")
	s, _ := b.open(t)
	beside := func(images []article.Image) ([]post.Picture, []post.Problem) {
		return render.PicturesBeside(s, "social/queue.jsonl", images, render.Options{})
	}
	cases := map[string]pictureCase{
		"a b.png":                   {want: post.Picture{Path: "social/a b.png"}},
		"./a%20b.png":               {want: post.Picture{Path: "social/a b.png"}},
		`social\a b.png`:            {want: post.Picture{Path: "social/a b.png"}},
		"/a b.png":                  {want: post.Picture{Path: "a b.png"}},
		"../a b.png":                {want: post.Picture{Path: "a b.png"}},
		"https://cdn.example/a.png": {want: post.Picture{URL: "https://cdn.example/a.png"}},
		"../gone.png":               {problems: "7 error: .* is not in the repository; .*"},
		"static":                    {problems: "7 error: .* is not in the repository; .*"},
		"../../a.png":               {problems: "7 error: .* is outside the repository; .*"},
		"out.png":                   {problems: "7 error: .* is outside the repository; .*"},
	}
	checkPictures(t, cases, beside)
	checkPictures(t, map[string]pictureCase{"static/img/cup.png": {want: cup}, "/img/cup.png": {want: cup}, cup.URL: {want: cup}}, beside)

	var err error
	s, err = site.Open(b.files, site.Options{Articles: []string{site.None}})
	if err != nil {
		t.Fatal(err)
	}
	checkPictures(t, cases, beside)
}
