package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/dev/prose"
)

// A push is files to write, and with no text, to delete.
type push map[string]string

func titled(title, body string) string { return "---\ntitle: " + title + "\n---\n" + body }

func repository(t *testing.T, pushes ...push) string {
	t.Helper()
	dir := t.TempDir()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	git := func(args ...string) {
		_, err := gittest.Git(dir, append([]string{"-c", "user.name=Writer", "-c", "user.email=writer@example.com"}, args...)...)
		must(err)
	}
	git("init", "--quiet")
	for _, files := range pushes {
		for name, text := range files {
			if text == "" {
				must(os.Remove(filepath.Join(dir, name)))
			} else {
				must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
			}
		}
		git("add", "--all")
		git("commit", "--quiet", "--message=Edit")
	}
	return dir
}

func TestReplay(t *testing.T) {
	one, two := prose.Text("one", 200), prose.Text("two", 200)
	first := push{"a.md": titled("One", one), "b.md": titled("Two", two)}
	// To git this stub is one file under both names. We have only our key to know it by.
	stub := func(title, body string) string {
		return titled(title+"\ndescription: "+strings.Repeat("long ", 40), body)
	}
	renamedStub := []push{{"a.md": stub("Slides", "They are here.")}, {"a.md": "", "b.md": stub("A talk", "Here they are.")}}
	// Past that commit, nothing has just vanished that the new file could be held for.
	unlistedStub := []push{renamedStub[0], {"a.md": "", "a.markdown": stub("Slides", "They are here.")}, {"a.markdown": "", "b.md": stub("A talk", "Here they are.")}}

	for name, c := range map[string]struct {
		pushes []push
		flag   string
		status int
		want   string
	}{
		"a move":                    {[]push{first, {"a.md": "", "c.md": titled("Uno", prose.Wrap(one, 7))}, {"x.txt": "x"}}, "-write-back=false", 0, "runs: 2\nposts: 2\nrejected at the end: 0\ntwice: 0\noverwritten: 0\nheld: 0 "},
		"a stray copy":              {[]push{first, {"a copy.md": first["a.md"]}}, "-write-back", 0, "held: 1 of 3 jobs, 33.3%"},
		"our key follows a rename":  {renamedStub, "-write-back", 0, "posts: 1\nrejected at the end: 0\ntwice: 0\noverwritten: 0\nheld: 0 "},
		"without our key":           {renamedStub, "-write-back=false", 0, "(still held); lookalike: it appeared in place of a.md"},
		"a duplicate by git":        {unlistedStub, "-write-back=false", 1, "the same file to git"},
		"a title that is used anew": {[]push{first, {"a.md": ""}, {"c.md": titled("One", "A stub.")}}, "-write-back=false", 0, "overwritten: 1"},
		"a folder":                  {[]push{first}, "-folder", 0, "runs: 2\nposts: 2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			status := run(t.Context(), []string{"-set", "articles=*.md", "-set", "only=devto", c.flag, repository(t, c.pushes...)}, &out, &out)
			if status != c.status || !strings.Contains(out.String(), c.want) {
				t.Errorf("exit %d, want %d and %q in\n%s", status, c.status, c.want, &out)
			}
		})
	}
}

func TestArticlesArePointedAtACopy(t *testing.T) {
	text := titled("One", prose.Text("one", 200))
	dir := repository(t, push{"old.md": text}, push{"new.md": text})
	id, err := gittest.Git(dir, "rev-parse", "HEAD")
	var out strings.Builder
	run(t.Context(), []string{"-set", "articles=*.md", "-articles-from", strings.TrimSpace(id) + "=new*.md", dir}, &out, &out)
	if want := "twice: 0\noverwritten: 0\nheld: 0 of 2 "; err != nil || !strings.Contains(out.String(), want) {
		t.Errorf("want %q (%v) in\n%s", want, err, &out)
	}
}

func TestNoHistoryPassesForAGoodOne(t *testing.T) {
	for _, args := range [][]string{{}, {"-set", "articles"}, {t.TempDir()}, {"-set", "articles=*.md", "-articles-from", "0000000=*.md", repository(t, push{"a.md": titled("One", "Text.")})}, {"-set", "articles=posts/*.md", repository(t, push{"a.md": "Text."})}} {
		var out strings.Builder
		if status := run(t.Context(), args, &out, &out); status != 2 {
			t.Errorf("%q: exit %d\n%s", args, status, &out)
		}
	}
}
