package cli

import (
	"cmp"
	"fmt"
	"html"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakesite"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

func init() {
	define(map[string]func(*testscript.TestScript, *scene, []string){"deploy": cmdDeploy, "page": cmdPage})
}

// TestHugoSite runs the scripts whose site the real Hugo builds. CI fails if it cannot install that.
func TestHugoSite(t *testing.T) {
	if _, err := exec.LookPath("hugo"); err != nil {
		t.Skip("hugo is not installed")
	}
	testscript.Run(t, testscript.Params{Dir: testfiles.Path("testdata/transcripts/hugo"), Setup: setUp, Cmds: scriptCommands})
}

func named(args []string) map[string]string {
	values := map[string]string{}
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		values[name] = value
	}
	return values
}

// deploy DIR [after=40s] [missing=FILE]
func cmdDeploy(ts *testscript.TestScript, s *scene, args []string) {
	built, dir, o := fstest.MapFS{}, os.DirFS(ts.MkAbs(args[0])), named(args[1:])
	ts.Check(fs.WalkDir(dir, ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			built[name] = &fstest.MapFile{}
			built[name].Data, err = fs.ReadFile(dir, name)
		}
		return err
	}))
	var host http.HandlerFunc = func(w http.ResponseWriter, r *http.Request) {
		probe := httptest.NewRecorder()
		if http.FileServerFS(built).ServeHTTP(probe, r); probe.Code == http.StatusNotFound && o["missing"] != "" {
			_, _ = w.Write(built[o["missing"]].Data)
			return
		}
		http.FileServerFS(built).ServeHTTP(w, r)
	}
	from := s.Now().Add(duration(ts, cmp.Or(o["after"], "0s")))
	s.world.Site.Set(func(sw *fakesite.Switches) { sw.Before, sw.Built, sw.BuiltFrom = sw.Built, host, from })
}

// page FILE PAGE [canonical=URL] [end=HTML]
func cmdPage(ts *testscript.TestScript, _ *scene, args []string) {
	file, o := []byte(ts.ReadFile(args[0])), named(args[2:])
	body, _, err := article.Body(file)
	ts.Check(err)
	title, head := html.EscapeString(article.Parse(file, article.Context{}).Title), ""
	if o["canonical"] != "" {
		head = fmt.Sprintf(`<link rel="canonical" href="%s">`, o["canonical"])
	}
	text := fmt.Sprintf(`<!DOCTYPE html><html><head><title>%s | A blog</title>%s</head><body><nav><a href="/">Home</a></nav><article><h1>%[1]s</h1><p>%[3]s</p>%s</article></body></html>`,
		title, head, strings.ReplaceAll(html.EscapeString(body), "\n\n", "</p><p>"), o["end"])
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[1])), 0o777))
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(text), 0o666))
}
