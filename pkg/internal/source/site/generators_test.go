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
				t.Parallel()
				l.checkBuild(t, build)
			})
		}
	}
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
			routes[mark], _ = url.PathUnescape(strings.TrimPrefix(string(want[1]), l.setting("served at")))
		}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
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
		if page, err := os.ReadFile(filepath.Join(dir, "built", route)); !strings.Contains(string(page), mark) {
			t.Errorf("%s does not hold the article: %v", route, err)
		}
	}
}
