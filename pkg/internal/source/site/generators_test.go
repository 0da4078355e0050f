package site_test

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// builds are the commands that build a site into the folder "built".
var builds = map[string][]string{
	"hugo":     {"hugo", "--destination", "built"},
	"jekyll":   {"jekyll", "build", "--destination", "built"},
	"eleventy": {"eleventy", "--output", "built"},
	"hexo":     {"hexo", "generate"},
	"mkdocs":   {"mkdocs", "build", "--site-dir", "built"},
	"quarto":   {"quarto", "render", "--output-dir", "built"},
}

// TestLayoutsAgainstGenerators checks the addresses that the layouts expect
// against what each generator builds, where it is installed.
func TestLayoutsAgainstGenerators(t *testing.T) {
	for _, l := range layouts(t) {
		generator, _, _ := strings.Cut(l.name, "-")
		if build := builds[generator]; build != nil && l.setting("served at") != "" {
			t.Run(l.name, func(t *testing.T) {
				if _, err := exec.LookPath(build[0]); err != nil {
					t.Skip(build[0], "is not installed")
				}
				if generator == "mkdocs" && !hasBlogPlugin(t) {
					t.Skip("Material's blog plugin is not installed")
				}
				t.Parallel()
				l.checkBuild(t, build)
			})
		}
	}
}

func hasBlogPlugin(t *testing.T) bool {
	command := exec.CommandContext(t.Context(), "mkdocs", "build", "--config-file", "-")
	command.Dir, command.Stdin = t.TempDir(), strings.NewReader("site_name: Tea\ntheme: material\nplugins: [blog]")
	return os.Mkdir(filepath.Join(command.Dir, "docs"), 0o700) == nil && command.Run() == nil
}

func (l layout) checkBuild(t *testing.T, build []string) {
	dir := t.TempDir()
	files, routes := fstest.MapFS{}, map[string]string{}
	if build[0] == "hugo" {
		files["layouts/_default/single.html"] = &fstest.MapFile{Data: []byte("{{ .Content }}")}
	}
	for i, f := range l.Files {
		if bytes.Contains(f.Data, []byte("=> error: not valid")) {
			continue // It would stop the build.
		}
		mark := fmt.Sprintf("Page%dText", i)
		files[f.Name] = &fstest.MapFile{Data: expectation.ReplaceAll(f.Data, []byte(mark))}
		if want := expectation.FindSubmatch(f.Data); want != nil && strings.HasPrefix(string(want[1]), "http") {
			routes[mark] = strings.TrimPrefix(string(want[1]), l.setting("served at"))
		}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	if program, _ := exec.LookPath(build[0]); build[0] == "hexo" {
		// Hexo runs from the site's own packages, which are those that it was installed among.
		if err := os.Symlink(filepath.Dir(filepath.Dir(program)), filepath.Join(dir, "node_modules")); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.CommandContext(t.Context(), build[0], build[1:]...)
	command.Dir, command.Env = dir, append(os.Environ(), "TZ=UTC", "LC_ALL=C.UTF-8")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for mark, route := range routes {
		if strings.HasSuffix(route, "/") {
			route += "index.html"
		} else if !strings.HasSuffix(route, ".html") {
			route += ".html"
		}
		// Hugo names a folder with a slug's escapes as they are.
		if _, err := os.Stat(filepath.Join(dir, "built", route)); err != nil || build[0] != "hugo" {
			route, _ = url.PathUnescape(route)
		}
		if page, err := os.ReadFile(filepath.Join(dir, "built", route)); !strings.Contains(string(page), mark) {
			t.Errorf("%s does not hold the article: %v", route, err)
		}
	}
}
