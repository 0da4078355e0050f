package structure

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
)

const (
	module   = "github.com/org/omni-publish/"
	internal = "pkg/internal/"
)

var top = os.DirFS(testfiles.Path("."))

// goFiles returns the text of each Go file, by its path from the top.
func goFiles(t *testing.T) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(top, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case d.Name() == ".git" && d.IsDir(), d.Name() == "node_modules":
			return fs.SkipDir
		case path.Ext(name) == ".go":
			var text []byte
			text, err = fs.ReadFile(top, name)
			files[name] = string(text)
		}
		return err
	})
	if err != nil || files["main.go"] == "" {
		t.Fatalf("the source was not found: %v", err)
	}
	return files
}

// under reports whether name is one of the places, or inside one.
func under(name string, places ...string) bool {
	return slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(name+"/", place+"/") })
}

func TestTheBinaryHasNoCodeForMaintainers(t *testing.T) {
	goFiles(t) // Reading them voids the cached result when one changes.
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", path.Clean(module)).Output()
	packages := strings.Fields(string(out))
	if err != nil || !slices.Contains(packages, module+"pkg/cli") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for _, p := range packages {
		if under(p, module+internal+"dev", module+internal+"platform/platformtest", "testing") {
			t.Errorf("the binary depends on %s; go mod why says how", p)
		}
	}
}

func TestTheTopFloorIsSmall(t *testing.T) {
	const most = 15
	entries, err := fs.ReadDir(top, path.Clean(internal))
	if folders := slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() }); err != nil || len(folders) > most {
		t.Errorf("%s has %d folders, and the limit is %d (%v)", internal, len(folders), most, err)
	}
}

func TestNoFileNamesTheFolderOfRealBlogs(t *testing.T) {
	outside := path.Join("..", "shared")
	for name, text := range goFiles(t) {
		if strings.Contains(text, outside) {
			t.Errorf("%s names %s; use testfiles.RealBlog", name, outside)
		}
	}
}
