package structure

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
)

// knowEveryPlatform are the list, the stand-ins, and what drives the stand-ins.
var knowEveryPlatform = []string{
	internal + "platform/all",
	internal + "sandbox",
	internal + "command/rehearse/standins.go",
	internal + "dev",
}

// otherUses are the places that name a service for something other than an account:
// drafts to post by hand, and alerts.
var otherUses = map[string][]string{
	"linkedin": {internal + "content/manual"},
	"telegram": {
		internal + "notify/telegram", internal + "config/config.go", internal + "config/settings.go",
		internal + "command/finish", internal + "command/rehearse/rehearse.go", internal + "command/setup",
	},
}

// mentions returns the places at which a file singles out a platform other than
// its own. Any comparison, case, map key or call needs the name from somewhere:
// a string, the platform's package, or a name in another package, such as
// sandbox.DevTo. So those are what is looked for.
func mentions(name, text string, platforms platform.List) ([]string, error) {
	if under(name, knowEveryPlatform...) || strings.HasSuffix(name, "_test.go") {
		return nil, nil
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	others := platforms.Where(func(p *platform.Profile) bool {
		return !under(name, internal+"platform/"+strings.ReplaceAll(p.Name, "-", "")) && !under(name, otherUses[p.Name]...)
	})
	for _, p := range platforms { // A companion names its host.
		if p.Companion != nil && !slices.Contains(others, p) {
			others = others.Where(func(other *platform.Profile) bool { return other != p.Companion.Host })
		}
	}
	var found []string
	ast.Inspect(file, func(node ast.Node) bool {
		word := wordOf(node)
		if slices.ContainsFunc(others, func(p *platform.Profile) bool {
			return strings.EqualFold(word, p.Name) || strings.EqualFold(word, p.Title)
		}) {
			found = append(found, fmt.Sprintf("%s: %s", positions.Position(node.Pos()), word))
		}
		return true
	})
	return found, nil
}

// wordOf returns what a node says that could be a platform's name, or "".
func wordOf(node ast.Node) string {
	switch n := node.(type) {
	case *ast.BasicLit:
		text, _ := strconv.Unquote(n.Value) // A number says nothing.
		return text
	case *ast.ImportSpec:
		return strings.TrimPrefix(path.Base(wordOf(n.Path)), "fake")
	case *ast.SelectorExpr:
		return n.Sel.Name
	}
	return ""
}

func TestOnlyItsOwnPackageNamesAPlatform(t *testing.T) {
	files := goFiles(t)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		found, err := mentions(name, files[name], all.Profiles)
		if err != nil {
			t.Fatal(err)
		}
		for _, place := range found {
			t.Errorf("%s: ask the platform's profile instead", place)
		}
	}
}

func TestMentionsAreFound(t *testing.T) {
	const elsewhere = internal + "app/app.go"
	platforms := platform.List{{Name: "gazette", Title: "The Gazette"}, {Name: "chirp", Title: "Chirp"}}
	for _, c := range []struct {
		file, code string
		want       int
	}{
		{elsewhere, `var _ = p.Name == "gazette"`, 1},
		{elsewhere, "var _ = `The Gazette` != p.Title", 1},
		{elsewhere, `func f() { switch p.Name { case "gazette", "chirp": } }`, 2},
		{elsewhere, `var _ = map[string]int{"gazette": 1}`, 1},
		{elsewhere, `var _ = limits["chirp"]`, 1},
		{elsewhere, `var _ = slices.Contains(names, "gazette")`, 1},
		{elsewhere, `var _ = strings.EqualFold(p.Name, "GAZETTE")`, 1},
		{elsewhere, `const favourite Name = "gazette"`, 1},
		{elsewhere, `var _ = service == sandbox.Gazette`, 1},
		{elsewhere, `import g "` + module + internal + `platform/gazette"`, 1},
		{elsewhere, `import "` + module + internal + `sandbox/fakegazette"`, 1},
		{elsewhere, `var _ = p.Name == other.Name // Such as "gazette".`, 0},
		{internal + "platform/gazette/api.go", `var _ = []string{"gazette", "chirp"}`, 1},
		{internal + "platform/gazetteer/api.go", `var _ = "gazette"`, 1},
		{internal + "sandbox/world.go", `var _ = "gazette"`, 0},
		{internal + "app/app_test.go", `var _ = "gazette"`, 0},
	} {
		if found, err := mentions(c.file, "package p\n"+c.code, platforms); err != nil || len(found) != c.want {
			t.Errorf("%s in %s: found %q (%v), want %d", c.code, c.file, found, err, c.want)
		}
	}
}

func TestOnlyTheCommandLineImportsTheList(t *testing.T) {
	for name, text := range goFiles(t) {
		if strings.Contains(text, strconv.Quote(module+internal+"platform/all")) && !strings.HasSuffix(name, "_test.go") && !under(name, "pkg/cli", internal+"dev") {
			t.Errorf("%s imports the list of platforms; take it from Config.Platforms", name)
		}
	}
}
