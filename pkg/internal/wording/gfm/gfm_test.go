package gfm_test

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/org/omni-publish/pkg/internal/wording/gfm"
)

func render(t *testing.T, markdown string) string {
	t.Helper()
	var out bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var (
	tag     = regexp.MustCompile(`<([^\s>/]+)`)
	quoted  = regexp.MustCompile(`(?s)<code.*?</code>|<a .*?</a>`)
	mention = regexp.MustCompile(`[@#]\w`)
)

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{"a | b", `a \| b \\| c`, "@octocat #12", "<img src=x>", "`` ` ```\n```", "![x](https://e.com/x.png)", "# *a* _b_ ~~c~~", `ends in \`, "&#64;x", "https://e.com/@a|b>", "1. a", "#\n\n@octocat | <b>"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		row := gfm.Row("a "+gfm.Text(text), gfm.Code(text), gfm.Link(text, "https://example.com/"+text), "last")
		page := render(t, gfm.Header("1", "2", "3", "4")+row+"\n"+gfm.Block(text)+"\nend "+gfm.Text(text))
		if !strings.Contains(page, "<td>last</td>") || !strings.Contains(page, "<p>end") {
			t.Fatalf("the page is broken:\n%s", page)
		}
		for _, m := range tag.FindAllStringSubmatch(page, -1) {
			if !slices.Contains(strings.Fields("table thead tbody tr th td code pre a p"), m[1]) {
				t.Fatalf("the text made a <%s>:\n%s", m[1], page)
			}
		}
		if mention.MatchString(quoted.ReplaceAllString(page, "")) {
			t.Fatalf("the text mentions someone:\n%s", page)
		}
	})
}

func TestTextKeepsNamesAndAddresses(t *testing.T) {
	const text = "Save https://mastodon.social/@me/a_b_ as MASTODON_TOKEN."
	if got, want := gfm.Text(text), "Save <https://mastodon.social/@me/a_b_> as MASTODON_TOKEN."; got != want {
		t.Errorf("Text = %q, want %q", got, want)
	}
	const address = "https://mastodon.social/@me/1"
	if got, want := gfm.Link(address, address), "["+address+"]("+address+")"; got != want {
		t.Errorf("Link = %+q, want %q", got, want)
	}
	if got := gfm.Link("x", "javascript:alert(1)"); got != "`javascript:alert(1)`" {
		t.Errorf("Link = %q, want the address as code", got)
	}
}
