package compose_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/content/post"
)

func TestAReleasesPlaceholders(t *testing.T) {
	const link = "https://a.example/r"
	release := func(tag, changes string) post.Teaser {
		return post.Teaser{Title: "Pot", Description: "Hot", Link: link, Tag: tag, Changes: changes}
	}
	article := release("", "")
	worded := func(t post.Teaser, text string) post.Teaser { t.Text = text; return t }
	for name, c := range map[string]struct {
		teaser         post.Teaser
		template, want string
	}{
		"all three":         {release("v1.2.0", "Faster"), "{tag} is {version}: {changes} {url}", "v1.2.0 is 1.2.0: Faster " + link},
		"in text":           {worded(release("v2", "Faster"), "{version}: {changes} {url}"), "{title}", "2: Faster " + link},
		"a module's tag":    {release("k8s/v1.2.0-rc-1", ""), "{version} {url}", "1.2.0-rc-1 " + link},
		"a package's tag":   {release("@ann/pot@1.2.0", ""), "{tag} {version} {url}", "@\u200Bann/pot@1.2.0 1.2.0 " + link},
		"a tag of words":    {release("vanilla", ""), "{version} {url}", "vanilla " + link},
		"no changes":        {release("v1", ""), "{tag} ({changes}) {url}", "v1 " + link},
		"said once":         {release("v1", "Hot"), "{description}\n{changes}\n{url}", "Hot\n" + link},
		"a mention":         {release("v1", "Thank @ann for {tag}"), "{changes} {url}", "Thank @\u200Bann for {tag} " + link},
		"a link":            {release("v1", "See https://b.example/x"), "{changes} {url}", "See b.example/x " + link},
		"too many changes":  {release("v1", strings.Repeat("more tea ", 20)), "{tag}: {changes} {url} Enjoy", "v1: more tea more tea more tea… " + link + " Enjoy"},
		"an article":        {article, "{title} {tag}\n{changes}\n{url}", "Pot\n" + link},
		"not for articles":  {article, "Version {version} is out {url}", "Pot\n\nHot\n\n" + link},
		"an article's text": {worded(article, "How to use {tag} {url}"), "", "How to use {tag} " + link},
	} {
		if err := compose.Check(c.template); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		got, err := compose.Post(c.teaser, c.template, post.Measure{Limit: 60, Count: utf8.RuneCountInString, FirstLinkCard: true})
		if err != nil || got.Body != c.want {
			t.Errorf("%s: got %q, %v\nwant %q", name, got.Body, err, c.want)
		}
	}
}
