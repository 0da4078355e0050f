package cli

import (
	"encoding/json"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	define(map[string]func(*testscript.TestScript, *scene, []string){"json-keeps": cmdJSONKeeps})
}

// cmdJSONKeeps checks that a program which read the file's JSON would read the same in the output.
func cmdJSONKeeps(ts *testscript.TestScript, _ *scene, args []string) {
	var before, after any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &before))
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &after))
	added := cmp.FilterPath(func(p cmp.Path) bool {
		key, isKey := p.Last().(cmp.MapIndex)
		if !isKey {
			return false
		}
		old, _ := key.Values()
		return !old.IsValid()
	}, cmp.Ignore())
	if diff := cmp.Diff(before, after, added); diff != "" {
		ts.Fatalf("the JSON has changed:\n%s", diff)
	}
}
