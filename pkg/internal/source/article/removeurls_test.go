package article_test

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/org/omni-publish/pkg/internal/source/article"
)

func TestRemoveURLs(t *testing.T) {
	// In these, ‹› marks the text that goes.
	tests := map[string]string{
		"yaml":                 "---\n‹published_urls:\n  devto: $\n  team: '$'\n›title: Tea\n---\nBody",
		"yaml another URL":     "---\npublished_urls:\n  devto: $/2\n‹  team: $ # ours\n›  other: $\n---\n",
		"yaml comments":        "---\n‹Published_URLs:\n›  # mine\n‹  devto: $\n›\n# next\ntitle: Tea\n---\n",
		"yaml folded":          "---\npublished_urls:\n‹  devto: >-\n    $\n›  a: b\n---\n",
		"yaml twice":           "---\npublished_urls:\n‹  devto: old\n›  a: b\n‹  devto: $\n›---\n",
		"yaml flow":            "---\npublished_urls: { ‹devto: '$', ›a: b‹, team: \"$\"› } # ours\n---\n",
		"yaml flow lines":      "---\npublished_urls: {\n  a: b, # mine,\n‹  devto: '$'\n›}\n---\n",
		"yaml all flow":        "---\n{title: é‹, published_urls: {devto: '$'}›}\n---\n",
		"yaml list":            "---\npublished_urls: [$]\n---\n",
		"yaml params":          "---\ntitle: Tea\n‹params:\n  published_urls:\n    devto: $\n›---\n",
		"yaml unfenced":        "title: Tea\n‹published_urls:\n  devto: $\n›---\nBody",
		"fences":               "\ufeff‹---\npublished_urls:\n  devto: $\n---\n›# Tea",
		"fences above a rule":  "---\n‹published_urls:\n  devto: $\n›---\n---\na: b\n---\n",
		"jekyll fences":        "---\n‹published_urls:\n  devto: $\n›---\n# Tea",
		"json first":           "{\n\t‹\"published_urls\": {\"devto\": \"$\"},\n\t›\"title\": \"Tea\"\n}\nBody",
		"json entries":         "{\"published_urls\": {\n  ‹\"devto\": \"$\",\n  ›\"a\": \"b\"‹,\n  \"team\": \"$\"›\n}}",
		"toml inline":          "+++\npublished_urls = { ‹devto = '$', ›a = 'b'‹, team = '$'› }\n+++\n",
		"toml table":           "+++\na = 1\n‹[published_urls]\ndevto = '$' # c\n›\n[params]\n+++\n",
		"toml dotted":          "+++\n‹published_urls.devto = '$'\n›a = 1\n‹published_urls.team = '$'\n›+++\n",
		"toml our table":       "+++\na = 1\n‹[extra]\npublished_urls = { devto = '$' }\n›+++\n",
		"toml their table":     "+++\na = 1\n\n[extra]\n‹published_urls = { devto = '$' }\n›+++\n",
		"toml sub-table":       "+++\n[extra]\na = 1\n‹[extra.published_urls]\ndevto = '$'\n›+++\n",
		"toml inline in extra": "+++\nextra = {‹ published_urls = { devto = '$' } ›}\n+++\n",
		"headers":              "Title: Tea: hot\n‹published_urls: {\"devto\": \"$\"}\n›Tags: a\n\nBody",
		"headers entries":      "Title: Tea: hot\npublished_urls: {‹\"devto\": \"$\", ›a: b}\n\nBody",
	}
	const url = "https://dev.to/a/tea-1"
	for name, marked := range tests {
		for _, eol := range []string{"\n", "\r\n"} {
			text := strings.NewReplacer("$", url, "\n", eol).Replace(marked)
			got, err := article.RemoveURLs([]byte(version(text, "", "‹›")), map[string]string{"devto": url, "team": url, "a": ""}, strings.HasPrefix(name, "jekyll"))
			if want := version(text, "‹›", ""); err != nil || string(got) != want {
				t.Errorf("%s: %v\n got %q\nwant %q", name, err, got, want)
			}
		}
	}
}

func TestRemoveURLsRefusesRatherThanDamages(t *testing.T) {
	for _, file := range []string{
		"---\ntitle: \"a\"b\"\n---\n",
		"---\npublished_urls: &u\n  devto: x\ncopy: *u\n---\n",
		"---\nmine: &u\n  devto: x\npublished_urls: *u\n---\n",
		"---\npublished_urls:\n  devto: &u x\ncanonical: *u\n---\n",
	} {
		if got, err := article.RemoveURLs([]byte(file), map[string]string{"devto": "x"}, false); err == nil {
			t.Errorf("%q became %q", file, got)
		}
	}
}

func TestRemoveURLsUndoesSetURLs(t *testing.T) {
	awkward := rapid.OneOf(rapid.StringN(1, 12, -1), rapid.SampledFrom([]string{"devto", "no", "<<", "1", "a: b", "\"'\\", "x\n---\n", "a, #b}"}))
	rapid.Check(t, func(t *rapid.T) {
		file, zola := drawFile(t), rapid.Bool().Draw(t, "zola")
		all := rapid.MapOfN(awkward, rapid.Map(awkward, func(s string) string { return "https://a.example/" + s + "/" }), 1, 4).Draw(t, "urls")
		edited, err := setURLs(zola)(file, all)
		if err != nil {
			t.Fatal(err)
		}
		left := maps.Clone(all)
		for _, name := range rapid.Permutation(slices.Sorted(maps.Keys(all))).Draw(t, "order") {
			if edited, err = article.RemoveURLs(edited, map[string]string{name: all[name]}, zola); err != nil {
				t.Fatal(err)
			}
			delete(left, name)
			got := parse(string(edited))
			if diff := cmp.Diff(left, got.PublishedURLs, cmpopts.EquateEmpty()); diff != "" || got.Digest != article.Digest(file) {
				t.Fatalf("%q became %q\n%s", file, edited, diff)
			}
		}
		if !bytes.Equal(edited, file) && !isAmbiguous(file, zola) {
			t.Fatalf("%q became %q", file, edited)
		}
	})
}

// isAmbiguous reports a file that SetURLs makes the same of as it does of another.
func isAmbiguous(file []byte, zola bool) bool {
	text := strings.ReplaceAll(strings.TrimPrefix(string(file), "\ufeff"), "\r\n", "\n")
	if !zola {
		return strings.HasPrefix(text, "---\n---\n")
	}
	front, _, isTOML := strings.Cut(strings.TrimLeft(text, "\n"), "\n+++\n")
	isTOML = isTOML && strings.HasPrefix(front, "+++")
	return !isTOML && !strings.HasPrefix(front, "---") || isTOML && strings.HasSuffix(front, "\n")
}
