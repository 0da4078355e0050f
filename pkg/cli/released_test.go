package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
)

// TestUpgrades runs the scripts in which this program takes over from the released one.
func TestUpgrades(t *testing.T) {
	if os.Getenv("TEST_RELEASED") == "" {
		t.Skip("TEST_RELEASED is not set; .ci/run upgrade builds the released program and sets it")
	}
	testscript.Run(t, testscript.Params{Dir: testfiles.Path("testdata/transcripts/upgrades"), Setup: setUp, Cmds: scriptCommands})
}

func init() {
	define(map[string]func(*testscript.TestScript, *scene, []string){"use": cmdUse})
}

// cmdUse chooses the program that runs from now on: "released" or "current". The
// released one is this package's test binary, as .ci/run builds it from that commit.
func cmdUse(ts *testscript.TestScript, _ *scene, args []string) {
	first := filepath.Dir(os.Getenv("TEST_RELEASED")) + string(os.PathListSeparator)
	path := strings.TrimPrefix(ts.Getenv("PATH"), first)
	if args[0] == "released" {
		path = first + path
	}
	ts.Setenv("PATH", path)
}
