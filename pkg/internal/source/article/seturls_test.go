package article_test

import (
	"bytes"
	"flag"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/org/omni-publish/pkg/internal/source/article"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil { // The command line can still change it.
		panic(err)
	}
	os.Exit(m.Run())
}

func setURLs(zola bool) func([]byte, map[string]string) ([]byte, error) {
	if zola {
		return article.SetZolaURLs
	}
	return article.SetURLs
}

func TestSetURLs(t *testing.T) {
	// In these, «» marks the text that is added, and ‹› the text that goes.
	tests := map[string]string{
		"yaml":              "---\ntitle: Tea\n«published_urls:\n  devto: $\n»---\nBody",
		"yaml after a list": "---\ntags:\n- a\n\n«published_urls:\n  devto: $\n»---\n",
		"yaml indented":     "---\n  title: Tea\n«  published_urls:\n    devto: $\n»...\n",
		"yaml empty":        "---\n«published_urls:\n  devto: $\n»---",
		"yaml kept entries": "---\npublished_urls: # ours\n    old: https://o.example # gone\n«    devto: $\n»\n# next\ntitle: Tea\n---\n",
		"yaml replaced":     "---\nPublished_URLs:\n  devto: ‹https://old.example›«$»\n  b: c\n---\n",
		"yaml null":         "---\npublished_urls:«\n  devto: $»\n# note\ntitle: Tea\n---\n",
		"yaml flow":         "---\npublished_urls: {«\"devto\": \"$\", »a: b} # ours\n---\n",
		"yaml flow changed": "---\n{title: é, published_urls: {‹devto: 'a,b'›«\"devto\": \"$\"»}}\n---\n",
		"yaml list": "---\npublished_urls:\n‹- $\n- https://a.example/1\n- {site: a, url: 'https://a.example/2'}\n›" +
			"«  devto: $\n  \"a.example\": https://a.example/1\n  \"a.example_2\": https://a.example/2\n»title: Tea\n---\n",
		"yaml flow list":        "---\npublished_urls:‹ [\n  'https://a.example/]',\n]›«\n  devto: $\n  \"a.example\": \"https://a.example/]\"»\nz: 1\n---\n",
		"yaml line separator":   "---\ntitle: \"a\u2028 b\"\npublished_urls:\n  a: b\n«  devto: $\n»z: 1\n---\n",
		"no front matter":       "\ufeff«---\npublished_urls:\n  devto: $\n---\n»# Tea",
		"json":                  "{\n\t\"title\": \"Tea\"«,\n\t\"published_urls\": {\"devto\": \"$\"}»\n}\nBody",
		"json kept entries":     "{\"published_urls\": {\"a\": \"b\"«, \"devto\": \"$\"»}, \"z\": 1}",
		"json list":             "{\"published_urls\": ‹[]›«{\"devto\": \"$\"}»}",
		"toml above tables":     "+++\ntags = [\n 'a',\n] # c\n«published_urls = { devto = \"$\" }\n»\n[params]\na = 1\n+++\n",
		"toml only tables":      "+++\n«published_urls = { devto = \"$\" }\n»[params]\n+++\n",
		"toml inline":           "+++\npublished_urls = { a = 'b'«, devto = \"$\"» }\n+++\n",
		"toml replaced":         "+++\n[published_urls]\ndevto = ‹'old'›«\"$\"» # c\n+++\n",
		"zola adds extra":       "+++\n[taxonomies]\ntags = []\n«[extra]\npublished_urls = { devto = \"$\" }\n»+++\n",
		"zola extra":            "+++\n[extra] # c\n«published_urls = { devto = \"$\" }\n»\n[taxonomies]\n+++\n",
		"zola extra sub-table":  "+++\n[extra]\na = 1\n«published_urls = { devto = \"$\" }\n»[[extra.see]]\nb = 2\n+++\n",
		"zola only a sub-table": "+++\n[extra.see]\nb = 2\n«[extra]\npublished_urls = { devto = \"$\" }\n»+++\n",
		"zola dotted":           "+++\nextra.a.b = 1\n«extra.published_urls = { devto = \"$\" }\n»title = 'Tea'\n+++\n",
		"zola dotted entries":   "+++\n[extra]\npublished_urls.a = 'b'\n«published_urls.devto = \"$\"\n»+++\n",
		"zola inline":           "+++\nextra = { a.b = 1«, published_urls = { devto = \"$\" }» }\n+++\n",
		"zola inline empty":     "+++\nextra = {« published_urls = { devto = \"$\" } »}\n+++\n",
		"zola yaml":             "---\nextra:\n  a: |+\n    x\n\n«  published_urls:\n    devto: $\n»title: Tea\n---\n",
		"zola no front matter":  "«+++\n[extra]\npublished_urls = { devto = \"$\" }\n+++\n»Body\n",
	}
	const url = "https://dev.to/a/tea-1"
	for name, marked := range tests {
		for _, eol := range []string{"\n", "\r\n"} {
			text := strings.NewReplacer("$", url, "\n", eol).Replace(marked)
			before, want := version(text, "«»", "‹›"), version(text, "‹›", "«»")
			if !strings.Contains(before, eol) {
				continue
			}
			got, err := setURLs(strings.HasPrefix(name, "zola"))([]byte(before), map[string]string{"devto": url})
			if err != nil || string(got) != want {
				t.Errorf("%s: %v\n got %q\nwant %q", name, err, got, want)
			}
		}
	}
}

// version drops the text between one pair of marks, and the other pair itself.
func version(text, dropped, kept string) string {
	var b strings.Builder
	dropping := false
	for _, r := range text {
		if strings.ContainsRune(dropped, r) {
			dropping = !dropping
		} else if !dropping && !strings.ContainsRune(kept, r) {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func TestSetURLsRefusesRatherThanDamages(t *testing.T) {
	for _, file := range []string{
		"---\ntitle: \"a\"b\"\n---\n",
		"---\npublished_urls: &u\n  a: b\ncopy: *u\n---\n",
		"---\nmine: &u\n  a: b\npublished_urls: *u\n---\n",
		"+++\nextra = 'mine'\n+++\n",
		"+++\na = 1\na = 2\n+++\n",
	} {
		if got, err := article.SetZolaURLs([]byte(file), map[string]string{"devto": "https://dev.to/x"}); err == nil {
			t.Errorf("%q became %q", file, got)
		}
	}
}

func TestAListedURLStaysAHintInTheMap(t *testing.T) {
	file, err := article.SetURLs([]byte("---\npublished_urls: [https://me.hashnode.dev/tea]\n---\n"), map[string]string{"devto": "https://dev.to/x"})
	want := []article.Hint{{Key: "published_urls", URL: "https://me.hashnode.dev/tea"}}
	if diff := cmp.Diff(want, parse(string(file)).Hints); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

// frontMatters are pieces that are valid in any order and selection.
var frontMatters = []struct {
	opening, separator, closing string
	fields, tables              []string
}{
	{"---\n", "", "---\n", []string{
		"title: Tea é # c\n", "tags:\n- a\n- b\n", "text: |+\n  ---\n  # x\n\n", "folded: >-\n  a\n\n  b\n", "\n", "# published_urls: x\n",
		"deep:\n  published_urls:\n    a: b\n", "extra:\n    k: [1,\n      2]\n", "quoted: \"a\n  b: c\"\n", "empty:\n",
	}, nil},
	{"+++\n", "", "+++\n", []string{"title = 'Tea é' # c\n", "text = '''\n[extra]\npublished_urls = 1\n'''\n", "\n", "a.b = [\n1,\n]\n", "date = 2024-03-09\n"},
		[]string{"[extra]\nk = {a = 1}\n", "[extra.sub]\n", "[[extra.list]]\na = 1\n", "[taxonomies]\ntags = ['a']\n\n", "# [extra]\n"}},
	{"{\n", ",\n", "\n}\n", []string{`  "title": "Tea é }"`, `"tags": ["a", {}]`, `"extra": {}`, `"n": null`}, nil},
	{"", "", "", nil, nil},
}

func drawFile(t *rapid.T) []byte {
	some := func(label string, pieces []string) []string {
		return rapid.Permutation(pieces).Draw(t, label)[:rapid.IntRange(0, len(pieces)).Draw(t, "count")]
	}
	one := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	f := rapid.SampledFrom(frontMatters).Draw(t, "format")
	text := one("start", "", "\ufeff", "\n\n") + f.opening + strings.Join(append(some("fields", f.fields), some("tables", f.tables)...), f.separator) + f.closing +
		one("body", "", "Body", "\nOne\n\n---\n\n+++\nTwo\n")
	return []byte(strings.ReplaceAll(text, "\n", one("eol", "\n", "\r\n")))
}

func TestSetURLsProperties(t *testing.T) {
	awkward := rapid.OneOf(rapid.StringN(1, 12, -1), rapid.SampledFrom([]string{"devto", "no", "<<", "1", "a: b", "\"'\\", "x\n---\n", "https://a.example/?b=c#d"}))
	rapid.Check(t, func(t *rapid.T) {
		file, set := drawFile(t), setURLs(rapid.Bool().Draw(t, "zola"))
		all := map[string]string{}
		edited := file
		for range 3 {
			urls := rapid.MapOfN(awkward, rapid.Map(awkward, func(s string) string { return "https://a.example/" + s + "/" }), 1, 3).Draw(t, "urls")
			maps.Copy(all, urls)
			var err error
			if edited, err = set(edited, urls); err != nil {
				t.Fatal(err)
			}
			checkEdit(t, file, edited, set, all)
			if diff := cmp.Diff(all, parse(string(edited)).PublishedURLs); diff != "" {
				t.Fatal(diff)
			}
		}
		at := 0
		for at < len(file) && file[at] == edited[at] {
			at++
		}
		if !bytes.HasSuffix(edited, file[at:]) {
			t.Fatalf("more than an insertion:\n%q\n%q", file, edited)
		}
		if bytes.Contains(file, []byte("\r\n")) && bytes.Count(edited, []byte("\n")) != bytes.Count(edited, []byte("\r\n")) {
			t.Fatalf("mixed line ends: %q", edited)
		}
	})
}

func checkEdit(t rapid.TB, file, edited []byte, set func([]byte, map[string]string) ([]byte, error), urls map[string]string) {
	if article.Digest(edited) != article.Digest(file) {
		t.Fatalf("the digest changed:\n%q\n%q", file, edited)
	}
	if again, err := set(edited, urls); err != nil || !bytes.Equal(again, edited) {
		t.Fatalf("not idempotent: %v\n%q\n%q", err, edited, again)
	}
}

func TestDigest(t *testing.T) {
	const file = "---\ntitle: Tea\ntags: [a, b]\n---\nOne\nTwo\n"
	digest := func(text string) string { return article.Digest([]byte(text)) }
	for _, text := range []string{file, "---\n: [\nOne\n", "+++\na = '''\nx\ny'''\n+++\n"} {
		if digest(text) != digest("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")) {
			t.Errorf("a BOM and CRLF change the digest of %q", text)
		}
	}
	for _, edit := range [][2]string{{"Tea", "Tee"}, {"Two", "Too"}, {"[a, b]", "[ab]"}, {"title", "draft"}, {"tags", "extra"}} {
		if digest(file) == digest(strings.Replace(file, edit[0], edit[1], 1)) {
			t.Errorf("%q to %q leaves the digest as it was", edit[0], edit[1])
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, file := range []string{"---title: a\n---\nb", "+++ title = 1\n+++\n", "title: a\ntags: [b]\n---\nc", "Title: a: b\n    c\npublished_urls: {a: b}\n\nd"} {
		f.Add([]byte(file), false)
	}
	for _, format := range frontMatters {
		f.Add([]byte(format.opening+strings.Join(append(format.fields, format.tables...), format.separator)+format.closing+"# Body"), true)
	}
	f.Add([]byte("---\npublished_urls: [a, {b: 'https://c'}]\nomni_publish: {devto: {tags: a}, accounts: x}\ndraft: no\n---\n"), false)
	f.Add([]byte("---\n{a: &a {b: c}, <<: *a, published_urls: {devto: x}}\n---\n"), false)
	f.Fuzz(func(t *testing.T, file []byte, zola bool) {
		for _, problem := range article.Parse(file, article.Context{Platforms: platforms}).Problems {
			if problem.Line < 1 || problem.Message == "" {
				t.Errorf("%+v", problem)
			}
		}
		urls := map[string]string{"devto": "https://dev.to/a", "a b": "\""}
		if edited, err := setURLs(zola)(file, urls); err == nil {
			checkEdit(t, file, edited, setURLs(zola), urls)
			if removed, err := article.RemoveURLs(edited, urls, zola); err == nil && article.Digest(removed) != article.Digest(file) {
				t.Errorf("%q became %q", edited, removed)
			}
		}
	})
}
