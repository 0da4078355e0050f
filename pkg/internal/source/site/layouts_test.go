package site_test

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A layout is a repository in testdata. Its comment may give settings, as
// "site-url: …", and each Markdown file ends with what should become of it:
//
//	=> https://ex.dev/tea/   an article with this address
//	=> no address            an article that needs none
//	=> none                  not an article
//	=> opts out
//	=> draft: WORDS          likewise "waits" and "error"; the reason holds WORDS
type layout struct {
	name string
	*txtar.Archive
}

var expectation = regexp.MustCompile(`(?m)^=> (.*)$`)

func layouts(t *testing.T) (all []layout) {
	names, _ := filepath.Glob(testfiles.Path("testdata/blogs/layouts/*.txtar"))
	if len(names) == 0 {
		t.Fatal("testdata holds no layouts")
	}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, layout{strings.TrimSuffix(filepath.Base(name), ".txtar"), archive})
	}
	return all
}

func (l layout) setting(name string) string {
	_, rest, _ := strings.Cut(string(l.Comment), "\n"+name+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

func outcome(e *site.Entry) string {
	switch {
	case e == nil:
		return "none"
	case failure(e) != "" && e.Problems[len(e.Problems)-1].Waits:
		return "waits: " + failure(e)
	case failure(e) != "":
		return "error: " + failure(e)
	case e.OptOut:
		return "opts out"
	case e.Draft:
		return "draft: " + e.DraftReason
	}
	return cmp.Or(e.Canonical, e.URL, "no address")
}

func TestLayouts(t *testing.T) {
	asWritten := func(file []byte) []byte { return file }
	onWindows := func(file []byte) []byte {
		return append([]byte("\ufeff"), bytes.ReplaceAll(bytes.TrimSpace(file), []byte("\n"), []byte("\r\n"))...)
	}
	for _, l := range layouts(t) {
		t.Run(l.name, func(t *testing.T) { l.check(t, ".", asWritten) })
		t.Run(l.name+" saved on Windows", func(t *testing.T) { l.check(t, ".", onWindows) })
		if l.setting("subfolder") != "no" {
			t.Run(l.name+" in a subfolder", func(t *testing.T) { l.check(t, "apps/web", asWritten) })
		}
	}
}

func (l layout) check(t *testing.T, root string, save func([]byte) []byte) {
	files := fstest.MapFS{}
	for _, f := range l.Files {
		files[path.Join(root, f.Name)] = &fstest.MapFile{Data: save(f.Data)}
	}
	o := site.Options{Generator: l.setting("generator"), SiteURL: l.setting("site-url"), Permalink: l.setting("permalink")}
	for glob := range strings.FieldsSeq(l.setting("articles")) {
		o.Articles = append(o.Articles, path.Join(root, glob))
	}
	s := open(t, files, o.At(time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)))
	generator, _, _ := strings.Cut(l.name, "-")
	for _, f := range l.Files {
		want, e := "none", s.ByPath(path.Join(root, f.Name))
		if match := expectation.FindSubmatch(f.Data); match != nil {
			want = string(match[1])
		}
		got := outcome(e)
		kind, words, hasReason := strings.Cut(want, ": ")
		if matches := got == want || hasReason && strings.HasPrefix(got, kind+": ") && strings.Contains(got, words); !matches {
			t.Errorf("%s:\n got %s\nwant %s", f.Name, got, want)
		}
		if e != nil && string(e.Generator) != generator {
			t.Errorf("%s: the generator is %s", f.Name, e.Generator)
		}
	}
}
