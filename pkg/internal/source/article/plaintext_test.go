package article_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/org/omni-publish/pkg/internal/source/article"
)

func TestTitlesAndExcerptsArePlainText(t *testing.T) {
	tests := map[string]string{
		"Tea &#8211; a guide":                                  "Tea – a guide",
		"Q&amp;A &#x1F375; &hellip;":                           "Q&A 🍵 …",
		"Write &amp;nbsp; or &lt;b&gt;x&lt;/b&gt;":             "Write &nbsp; or <b>x</b>",
		"Tea&#10;pot":                                          "Tea pot",
		`<p>A <a href="/x"><EM>hot</EM> pot</a>.</p><p>Go</p>`: "A hot pot. Go",
		"H<sub>2</sub>O when <b>a < b</b>":                     "H2O when a < b",
		"Tea<br>a guide <br /> in short":                       "Tea a guide in short",
		`<img src="a.png" alt=""> Tea<!--more-->`:              "Tea",
		"**Hot** *green* _tea_, [brewed](/x) ~~not~~ ![](a.b)": "Hot green tea, brewed not",
		"*Very* *very* *hot*":                                  "Very very hot",
		"Use `<b>x</b>`, `&amp;` and **`*p`**":                 "Use <b>x</b>, &amp; and *p",
	}
	for _, own := range []string{
		"The <details> element", "Vec<T>", "Map<K, V> and <T>x</T>", "The <br> tag, and <b> or <i>", `Why <a href="#"> is bad`, "<div></div> soup",
		"R&D &notes; ?a=1&copy=2", "*args and **kwargs", "2 * 3 * 4", "A* and B*", "*.md and *.txt", "__init__ and snake_case_name", "_config.yml and _posts",
		"a[0](x)", "[WIP] Tea (part 1)", "It`s hot", "<!-- -->",
	} {
		tests[own] = own
	}
	for written, want := range tests {
		got := parse(yaml(fmt.Sprintf("title: %q\nsubtitle: %[1]q\nexcerpt: %[1]q", written)))
		if got.Title != want || got.Subtitle != want || got.Description != want {
			t.Errorf("%q: got %q, %q and %q, want %q", written, got.Title, got.Subtitle, got.Description, want)
		}
		if got.Written.Title != written || got.Written.Description != written {
			t.Errorf("%q is kept as %+v", written, got.Written)
		}
	}
}

func TestTags(t *testing.T) {
	for _, test := range []struct {
		front         string
		want, written []string
		warnings      int
	}{
		{"tags: ['Q&amp;A', <b>go</b>]", []string{"Q&A", "go"}, []string{"Q&amp;A", "<b>go</b>"}, 0},
		{"tags: Q&amp;A tea", []string{"Q&A", "tea"}, []string{"Q&amp", "A tea"}, 0},
		{"category: Tips &amp; tricks", []string{"Tips & tricks"}, []string{"Tips &amp", "tricks"}, 0},
		{"tags: [{tag: go}, {tagName: tea}, {id: 3, value: pot}, {tag: {name: cup}}]", []string{"go", "tea", "pot", "cup"}, nil, 0},
		{"categories: [{category: go}]", []string{"go"}, nil, 0},
		{"tags: [go, {id: 7}]", []string{"go"}, []string{"go"}, 1},
	} {
		got := parse(yaml(test.front))
		if !slices.Equal(got.Tags, test.want) || !slices.Equal(got.Written.Tags, test.written) || len(got.Problems) != test.warnings {
			t.Errorf("%q: got %q, written %q, and %v", test.front, got.Tags, got.Written.Tags, got.Problems)
		}
	}
}

func TestURLsAreWrittenToIrregularFrontMatter(t *testing.T) {
	for file, want := range map[string]string{
		"---title: Tea\n---\nBody\n":                "---title: Tea\npublished_urls:\n  a: https://a.example/\n---\nBody\n",
		"title: Tea\n---\nBody\n":                   "title: Tea\npublished_urls:\n  a: https://a.example/\n---\nBody\n",
		"Title: A: b\n\nBody\n\n---\n":              "Title: A: b\npublished_urls: {\"a\": \"https://a.example/\"}\n\nBody\n\n---\n",
		"Title: A\npublished_urls: {b: c}\nSlug: a": "Title: A\npublished_urls: {\"a\": \"https://a.example/\", b: c}\nSlug: a\n",
		"--- Note: prose\n\nBody\n":                 "---\npublished_urls:\n  a: https://a.example/\n---\n--- Note: prose\n\nBody\n",
		"Note: a heading\n---\n\nBody\n":            "---\npublished_urls:\n  a: https://a.example/\n---\nNote: a heading\n---\n\nBody\n",
	} {
		got, err := article.SetURLs([]byte(file), map[string]string{"a": "https://a.example/"})
		if string(got) != want || article.Digest(got) != article.Digest([]byte(file)) {
			t.Errorf("%q became %q, %v", file, got, err)
		}
	}
}
