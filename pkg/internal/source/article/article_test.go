package article_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

var platforms = article.PlatformsOf(all.Profiles)

func parse(file string) article.File {
	return article.Parse([]byte(file), article.Context{Platforms: platforms})
}

func yaml(front string) string { return "---\n" + front + "\n---\nBody\n" }

func TestACoversAltText(t *testing.T) {
	for front, want := range map[string]string{
		"cover: {image: pot.png, alt: A pot}":               "A pot",
		"images: [{src: pot.png, alt: A pot}]":              "A pot",
		"heroImage: pot.png\nheroImageAlt: A pot":           "A pot",
		"banner: pot.png\ncover_alt: A pot":                 "A pot",
		"cover: pot.png\nimage: {src: cup.png, alt: A cup}": "",
	} {
		if got := parse(yaml(front)).CoverAlt; got != want {
			t.Errorf("%q gives %q, want %q", front, got, want)
		}
	}
}

func TestEveryFormatAndWayOfSavingReadsTheSame(t *testing.T) {
	want := article.Meta{Title: "Green tea", Date: time.Date(2024, 3, 9, 0, 0, 0, 0, time.UTC), Tags: []string{"go", "tea"}, Cover: "pot.png"}
	files := []string{
		yaml("title: Green tea\ndate: 2024-03-09\ntags: [go, tea]\ncover: pot.png"),
		yaml("title: Green tea\ndate: 2024-03-09\ntags: [go, tea]\ncover: {image: <image path/url>}\nimages: [pot.png]"),
		yaml("Title: >\n  Green\n  tea\nDATE: \u00a0March 9, 2024\nTags: go, tea,\nCover: {image: pot.png, caption: A pot}\ncanonical_url:"),
		yaml("title: Old\ntitle: Green tea\npubDate: '2024/3/9'\ntags: go tea\nbanner: true\nimages: [pot.png]"),
		"+++\ntitle = 'Green tea'\ndate = 2024-03-09\n[taxonomies]\ntags = ['go', 'tea']\n[extra]\nimage = 'pot.png'\n+++\nBody\n",
		"{\n\"title\": \"Green tea\", \"published\": \"2024-03-09\",\n\"tags\": [{\"name\": \"go\"}, \"tea\"], \"heroImage\": {\"src\": \"pot.png\"}\n}\nBody\n",
		"---title: Green tea\ndate: 2024-03-09\ntags:\n- tag: go\n- {id: 7, name: tea}\ncover: pot.png\n---\nBody\n",
		"+++ title = 'Green tea'\ndate = 2024-03-09\ntags = ['go', 'tea']\ncover = 'pot.png'\n+++\nBody\n",
		"title: Green tea\ndate: 2024-03-09\ntags: [go, tea]\ncover: pot.png\n---\nBody\n",
		"title: Green tea\ndate: 2024-03-09\n\ntags: [go, tea]\ncover: pot.png\n\n---\nBody\n",
		"Title: Green\n    tea\nDate: 2024-03-09\nTags: go, tea\nCover: pot.png\n\nBody\n",
		"---json\n{\"title\": \"Green tea\", \"date\": \"2024-03-09\", \"tags\": \"go,tea\", \"cover_image\": \"![[pot.png]]\"}\n---\nBody\n",
	}
	savings := map[string]func(string) string{
		"clean":            func(s string) string { return s },
		"BOM":              func(s string) string { return "\ufeff" + s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"no final newline": strings.TrimSpace,
		"blank lines":      func(s string) string { return "\n \n" + s },
		"spaces at ends":   func(s string) string { return strings.NewReplacer("---\n", "--- \n", "+++\n", "+++\t\n").Replace(s) },
	}
	for _, clean := range files {
		for name, save := range savings {
			file := save(clean)
			got := parse(file)
			if diff := cmp.Diff(want, got.Meta, cmpopts.IgnoreTypes(article.Lines{})); diff != "" || got.Problems != nil {
				t.Errorf("%s %q: %v\n%s", name, file, got.Problems, diff)
			}
			body, line, err := article.Body([]byte(file))
			if err != nil || strings.TrimSuffix(body, "\n") != "Body" || !strings.HasPrefix(strings.Split(file, "\n")[line-1], "Body") {
				t.Errorf("%s %q: body %q on line %d, %v", name, file, body, line, err)
			}
		}
	}
}

func TestFields(t *testing.T) {
	context := article.Context{Keys: map[string]string{"title": "newstitle", "description": "seo.blurb"}}
	got := article.Parse([]byte(yaml("title: Short\nnewstitle: Long\nseo: {blurb: Hot}\ncategory: Web Dev\nseries: [Tea, Milk]\n"+
		"canonicalURL: https://a.example/\nslug: 007\nlang: fr\nsubtitle: Sub")), context).Meta
	want := article.Meta{
		Title: "Long", Subtitle: "Sub", Description: "Hot", Tags: []string{"Web Dev"}, Categories: []string{"Web Dev"},
		Series: "Tea", Canonical: "https://a.example/", Slug: "007", Language: "fr",
		Lines: article.Lines{Title: 3, Description: 4, Tags: 5, Series: 6, Canonical: 7, Slug: 8, Subtitle: 10, Date: 1, Cover: 1, Options: 1, Body: 12},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLeadingHeading(t *testing.T) {
	for body, want := range map[string]string{
		"# Tea\n":                           "Tea",
		"\n<!-- x\n-->\n# C# and F# ##\r\n": "C# and F#",
		"import A from 'a'\n\n# **Hot** `go` [tea](x) {#t}": "Hot go tea",
		"Tea\r\n===\r\n":   "Tea",
		"## Tea\n":         "",
		"Words\n\n# Tea":   "",
		"#hashtag\n":       "",
		"{{< figure >}}\n": "",
	} {
		if got := parse(body); got.Heading != want || got.Problems != nil {
			t.Errorf("%q: got %q, want %q; %v", body, got.Heading, want, got.Problems)
		}
	}
}

func TestDrafts(t *testing.T) {
	for _, front := range []string{
		"draft: true", `draft: "true"`, "draft: yes", "Draft: True", "draft: 1", "draft: on", "isDraft: true", "saveAsDraft: true",
		"published: false", `published: "false"`, "Published: No", "publish: false", "status: draft", "Status: In Progress", "status: [wip]",
		"visibility: private", "unlisted: true", "hidden: true", "password: x", "extra: {draft: true}",
		"draft: true\ndraft: false", "draft: false\npublished: false", "draft: true\ndate: TBD",
	} {
		if got := parse(yaml(front)); !got.Draft || got.DraftReason == "" || firstError(got) != "" {
			t.Errorf("%q: draft %v, %v", front, got.Draft, got.Problems)
		}
	}
	for _, front := range []string{"draft: false", "draft:", `draft: "no"`, "published: true", "published: 2024-03-09", "status: published", "craft: true", "draw: true", "publisher: no"} {
		if got := parse(yaml(front)); got.Draft || got.Problems != nil {
			t.Errorf("%q: draft %v, %v", front, got.Draft, got.Problems)
		}
	}
	if got := parse(yaml("status: brewing")); got.Draft || len(got.Problems) != 1 || got.Problems[0].Severity != post.Warning {
		t.Errorf("an unknown status: draft %v, %v", got.Draft, got.Problems)
	}
}

// firstError returns the first error as "line: message".
func firstError(f article.File) string {
	for _, p := range f.Problems {
		if p.Severity == post.Error {
			return fmt.Sprintf("%d: %s", p.Line, p.Message)
		}
	}
	return ""
}

func TestErrors(t *testing.T) {
	bomb := "a: &a [x, x, x, x, x, x, x, x, x]\n"
	for c := 'b'; c < 'm'; c++ {
		bomb += fmt.Sprintf("%c: &%[1]c [%s]\n", c, strings.Repeat(fmt.Sprintf("*%c,", c-1), 9))
	}
	tests := []struct {
		file string
		line int
		says string
	}{
		{yaml("a: b\ntitle: \"a \"b\" c\"\nz: 1"), 3, "not valid YAML"},
		{yaml("a: b\ntitle: Tea: hot"), 3, "single quotes"},
		{"---\n---\ntitle: Tea\ndraft: true\n---\n# Tea\n", 2, "before its keys begin"},
		{"// exported\n{\n  \"date\": \"2026-01-31\",\n  \"draft\": true\n}\n# Tea\n", 2, "looks like JSON front matter"},
		{yaml("```yaml\ntitle: Tea\n```"), 2, "backticks"},
		{yaml("title: Tea: hot"), 2, "not valid YAML"},
		{yaml("a: b\ntags:\n\t- a"), 4, "not valid YAML"},
		{"\n+++\na = 1\ntitle = Tea\n+++\n", 4, "not valid TOML"},
		{"{\n\"a\": 1\n\"b\": 2\n}\n", 3, "not valid JSON"},
		{yaml("a: b\ndraft:\u00a0true\nz: 1"), 3, "no-break space"},
		{yaml("a: b\ndraft:true\nz: 1"), 3, "then a space"},
		{yaml("a: b\ndraft：true\nz: 1"), 3, "plain colon"},
		{yaml("draft:true\nz: 1"), 2, "then a space"},
		{yaml("a: b\n<<<<<<< HEAD\nz: 1\n=======\nz: 2\n>>>>>>> main"), 3, "conflict markers"},
		{"+++\ntitle = “Tea”\n+++\n", 2, "curly"},
		{"---\ntitle: \x1b[32mTea\n---\n", 2, "invisible control character"},
		{"---\ntitle: Tea\n\nBody", 1, "never closed"},
		{yaml("draft:true"), 2, "space after the colon"},
		{"title: Tea\ndraft: true\nBody", 1, "looks like front matter"},
		{"title: Tea: hot\ndraft: true\n---\nBody", 1, "looks like front matter"},
		{"---title: Tea: hot\ndraft: true\n---\nBody", 2, "looks like front matter"},
		{yaml("title: \"Tea\ndate: 2024-03-09\ntags: [a]\ndescription: \"Hot\"\nz: 1"), 2, "quotation opens on this line"},
		{yaml("a: b\ntitle: 'Tea\nb: c\ndescription: It's hot"), 3, "quotation opens on this line"},
		{yaml("a: b\ntags: [a, \"b]\nb: c\ncover: \"a.png\""), 3, "quotation opens on this line"},
		{yaml("title: \"Tea\nb: c"), 2, "quotation opens on this line"},
		{yaml("a: \"b\n  c\"\ntitle: \"Tea\nb: c"), 4, "quotation opens on this line"},
		{yaml("a: \"b\n  c\"\ntitle: Tea: hot"), 4, "single quotes"},
		{"+++\ntitle = \"Tea\nb = 1\nc = \"d\"\n+++\n", 2, "not valid TOML"},
		{"<!-- note -->\n---\ndraft: true\n---\nBody", 3, "looks like front matter"},
		{"---js\n{draft: true}\n---\n", 1, "JavaScript"},
		{"\xff\xfe-\x00-\x00-\x00", 1, "UTF-8"},
		{yaml("title: caf\xe9"), 2, "UTF-8"},
		{"---\rtitle: Tea\r---\r", 1, "CR alone"},
		{strings.Repeat("a", article.MaxSize+1), 1, "2 MiB"},
		{yaml("a: " + strings.Repeat("a", article.MaxFrontMatter)), 2, "256 KiB"},
		{yaml(strings.Repeat("a: 1\n", 10_001)), 2, "10000 keys"},
		{yaml(bomb), 2, "aliases expand to too much data; move data"},
		{yaml("a: &a [*a]"), 2, "deep; move data"},
		{"+++\na = " + strings.Repeat("[", 70) + strings.Repeat("]", 70) + "\n+++\n", 2, "nest"},
		{yaml("title: [Tea]"), 2, "quotation marks"},
		{yaml("a: b\ndate: 01/02/2024"), 3, "2024-01-02 or 2024-02-01"},
		{yaml("date: 2017-02-29"), 2, "no such day"},
		{yaml("draft: maybe"), 2, "neither true nor false"},
		{yaml("draft: [true]"), 2, "neither true nor false"},
		{yaml("published: not yet"), 2, "neither true nor false"},
		{yaml("darft: true"), 2, `did you mean "draft"`},
		{yaml("publised: false"), 2, `did you mean "published"`},
		{yaml("omni-publish: false"), 2, `did you mean "omni_publish"`},
		{yaml("omniPublish: false"), 2, `did you mean "omni_publish"`},
		{yaml("onmi_publish: false"), 2, `did you mean "omni_publish"`},
		{yaml("omni_publish: flase"), 2, "write false"},
		{yaml("omni_publish:\naccounts: [devto]"), 2, "indent"},
		{yaml("omni_publish: false\nomni_publish: true"), 3, "twice"},
		{yaml("cover:\n  image: a.png\n  omni_publish: false"), 4, "top level"},
		{yaml("omni_publish:\n  anounce: false"), 3, `did you mean "announce"`},
		{yaml("omni_publish: {acounts: [devto]}"), 2, `did you mean "accounts"`},
		{yaml("omni_publish: {accounts: }"), 2, "list of names"},
		{yaml("omni_publish: {enabled: false}"), 2, "omni_publish: false"},
		{yaml("omni_publish: {devto: never}"), 2, "write false"},
		{yaml("omni_publish: {title: Tea}"), 2, "one account"},
		{yaml("omni_publish: {devto: {titel: Tea}}"), 2, `did you mean "title"`},
		{yaml("omni_publish: {ai_disclosure: some-ai}"), 2, `did you mean "some_ai"`},
	}
	for _, test := range tests {
		got := firstError(parse(test.file))
		if !strings.HasPrefix(got, fmt.Sprint(test.line, ": ")) || !strings.Contains(got, test.says) {
			t.Errorf("%.60q: got %q, want line %d and %q", test.file, got, test.line, test.says)
		}
	}
}

func TestOptOut(t *testing.T) {
	for _, file := range []string{yaml("omni_publish: false"), yaml(`Omni_Publish: "No"`), yaml("ignorePost: true"), "+++\n[extra]\nomni_publish = false\n+++\n"} {
		if got := parse(file); !got.OptOut || got.Problems != nil {
			t.Errorf("%q: opt-out %v, %v", file, got.OptOut, got.Problems)
		}
	}
}

func TestOptions(t *testing.T) {
	got := parse(yaml(`devto_sync: false
omni_publish:
  accounts: [Dev.to, team, hashnode]
  backfill: yes
  update: true
  announce: Read this
  ai_disclosure: no_ai
  footer: false
  bluesky: {text: Skeet, title: Card}
  team: {text: Ours}
  hashnode: {tags: []}
  taem: false`))
	o := got.Options
	if got.Problems != nil || !o.Backfill || !o.Update || o.Announce.Text != "Read this" || o.AIDisclosure != "no_ai" || o.Footer == nil || *o.Footer != "" {
		t.Errorf("%+v, %v", o, got.Problems)
	}
	for target, want := range map[[2]string]article.Override{
		{"devto", "devto"}:      {Off: true},
		{"team", "bluesky"}:     {Text: "Ours", Title: "Card"},
		{"bluesky", "bluesky"}:  {Off: true, Text: "Skeet", Title: "Card"},
		{"company", "hashnode"}: {Tags: []string{}},
	} {
		if diff := cmp.Diff(want, o.Override(target[0], target[1])); diff != "" {
			t.Errorf("%v: %s", target, diff)
		}
	}
	if problems := got.CheckNames(append(all.Profiles.Names(), "team")); len(problems) != 1 || problems[0].Line != 3 || !strings.Contains(problems[0].Message, `"taem"`) {
		t.Errorf("CheckNames = %v", problems)
	}
	if !parse(yaml("omni_publish: {accounts: []}")).Options.Override("devto", "devto").Off {
		t.Error("an empty list of accounts leaves devto on")
	}
}

func TestHints(t *testing.T) {
	for front, want := range map[string][]article.Hint{
		"id: 123":                                    {{Platform: "devto", Key: "id", ID: "123"}},
		"id: intro\nslug: tea":                       nil,
		"devTo: https://dev.to/a/b":                  {{Platform: "devto", Key: "devTo", URL: "https://dev.to/a/b"}},
		"devTo: true":                                nil,
		"dev_silo_id: '7'":                           {{Platform: "devto", Key: "dev_silo_id", ID: "7"}},
		"articleId: 65ab":                            {{Platform: "hashnode", Key: "articleId", ID: "65ab"}},
		"cuid: ck1\nslug: tea":                       {{Platform: "hashnode", Key: "cuid", ID: "ck1"}, {Platform: "hashnode", Key: "slug", Slug: "tea"}},
		"published_urls: [https://dev.to/a]":         {{Key: "published_urls", URL: "https://dev.to/a"}},
		"published_urls: {devto: https://dev.to/a}":  nil,
		"published_urls: {Dev_To: https://dev.to/a}": {{Key: "published_urls", URL: "https://dev.to/a"}},
	} {
		if diff := cmp.Diff(want, parse(yaml(front)).Hints); diff != "" {
			t.Errorf("%q: %s", front, diff)
		}
	}
}
