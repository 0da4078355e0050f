package cli

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

func init() {
	define(map[string]func(*testscript.TestScript, *scene, []string){"located-photo": cmdLocatedPhoto})
}

func cmdLocatedPhoto(ts *testscript.TestScript, _ *scene, args []string) {
	name := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(name), 0o700))
	ts.Check(os.WriteFile(name, platformtest.Photo(number(ts, args[1]), number(ts, args[2])), 0o600))
}
