package post

import (
	"flag"
	"fmt"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestMoveImagesLeavesCodeAndOtherImages(t *testing.T) {
	p := Post{
		Body:  "![](/b.png) `/a.png` ![](/a.png) ![](/a.png.png)",
		Cover: "/a.png",
		Images: []Image{
			{Path: "a.png", URL: "/a.png", Offsets: []int{25}},
			{Path: "b.png", URL: "/b.png", Offsets: []int{4}},
			{Path: "a.png.png", URL: "/a.png.png", Offsets: []int{37}},
		},
	}
	want := Post{
		Body:  "![](https://cdn.example/b) `/a.png` ![](https://cdn.example/a) ![](/a.png.png)",
		Cover: "https://cdn.example/a",
		Images: []Image{
			{Path: "a.png", URL: "https://cdn.example/a", Hosted: true, Offsets: []int{40}},
			{Path: "b.png", URL: "https://cdn.example/b", Hosted: true, Offsets: []int{4}},
			{Path: "a.png.png", URL: "/a.png.png", Offsets: []int{67}},
		},
	}
	before := p.Fingerprint()
	got := p.MoveImages(map[string]string{"a.png": "https://cdn.example/a", "b.png": "https://cdn.example/b", "unused.png": "x"})
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if p.Fingerprint() != before || p.Images[0].Offsets[0] != 25 {
		t.Errorf("the original changed: %+v", p)
	}
}

func TestMoveImagesGivesThePostAsIfWrittenWithTheNewAddresses(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		uses := rapid.SliceOfN(rapid.IntRange(0, 2), 0, 8).Draw(t, "uses")
		prose := rapid.SliceOfN(rapid.SampledFrom([]string{"", "é ", "`/old/0`"}), len(uses), len(uses)).Draw(t, "prose")
		cover := rapid.IntRange(0, 2).Draw(t, "cover")
		write := func(urls map[string]string) Post {
			var p Post
			for i := range 3 {
				image := Image{Path: fmt.Sprint(i), URL: fmt.Sprint("/old/", i)}
				if url, ok := urls[image.Path]; ok {
					image.URL, image.Hosted = url, true
				}
				p.Images = append(p.Images, image)
			}
			for n, i := range uses {
				p.Images[i].Offsets = append(p.Images[i].Offsets, len(p.Body))
				p.Body += p.Images[i].URL + prose[n]
			}
			p.Cover = p.Images[cover].URL
			return p
		}
		urls := rapid.MapOf(rapid.SampledFrom([]string{"0", "1", "2"}), rapid.StringMatching(`/[a-z]{1,12}`)).Draw(t, "urls")
		if diff := cmp.Diff(write(urls), write(nil).MoveImages(urls)); diff != "" {
			t.Fatal(diff)
		}
	})
}

// Ledgers hold fingerprints, so a new recipe would make every article look edited.
func TestFingerprintIsStable(t *testing.T) {
	p := Post{Title: "Tea", Body: "Milk first.", Tags: []string{}}
	if got, want := p.Fingerprint(), "ab6f377a15ae54f7"; got != want {
		t.Errorf("Fingerprint = %s, want %s", got, want)
	}
}

func TestFingerprintTellsEveryFieldApart(t *testing.T) {
	posts := []Post{
		{},
		{Tags: []string{"x"}},
		{Tags: []string{"x", "y"}},
		{Tags: []string{"x,y"}},
		{Images: []Image{{Path: "x", Hash: "1"}}},
		{Images: []Image{{Path: "x", Hash: "2"}}},
	}
	for field := range reflect.TypeFor[Post]().Fields() {
		if field.Type.Kind() == reflect.String && field.Tag.Get("json") != "-" { // Those are no part of the content.
			var p Post
			reflect.ValueOf(&p).Elem().FieldByIndex(field.Index).SetString("x")
			posts = append(posts, p)
		}
	}
	seen := map[string]Post{}
	for _, p := range posts {
		if other, ok := seen[p.Fingerprint()]; ok {
			t.Errorf("%+v and %+v share a fingerprint", p, other)
		}
		seen[p.Fingerprint()] = p
	}
}
