package reference

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/org/omni-publish/pkg/cli"
)

func TestActionHasEverySettingAndOutput(t *testing.T) {
	var action struct {
		Inputs, Outputs map[string]struct{ Description, Default string }
	}
	if err := yaml.Unmarshal([]byte(readFile(t, "action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	sameNames(t, "action.yml's inputs", slices.Collect(maps.Keys(action.Inputs)), inputs())
	sameNames(t, "action.yml's outputs", slices.Collect(maps.Keys(action.Outputs)), outputs())
	for _, s := range settings {
		input := action.Inputs[s.Name]
		for _, fact := range append([]string{s.Help, s.Default}, s.Choices...) {
			if !strings.Contains(input.Description, fact) {
				t.Errorf("action.yml's description of %s lacks %q", s.Name, fact)
			}
		}
		if (input.Default != "") != (s.Name == "github-token") {
			t.Errorf("%s has the default %q in action.yml; any but github-token's would overrule the config file", s.Name, input.Default)
		}
	}
	for _, command := range commands(t) {
		if local := command == "init" || command == "import"; strings.Contains(action.Inputs["command"].Description, command) == local {
			t.Errorf("action.yml's description of command is wrong about %s", command)
		}
	}
}

// helpSection returns the names that begin the lines under one heading of the help.
func helpSection(t *testing.T, heading, name string, args ...string) []string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "help"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = file
	code := cli.Run(append(args, "--help"))
	text, err := os.ReadFile(file.Name())
	if code != 0 || err != nil {
		t.Fatalf("%q --help: exit code %d, %v", args, code, err)
	}
	_, section, _ := strings.Cut(string(text), "\n"+heading+":\n")
	section, _, _ = strings.Cut(section, "\n\n")
	var names []string
	for _, m := range regexp.MustCompile(`(?m)^ {2,6}`+name).FindAllStringSubmatch(section, -1) {
		names = append(names, m[1])
	}
	return names
}

func commands(t *testing.T) []string { return helpSection(t, "Commands", `(\w+)`) }

func TestFlagsAreTheSettingsThatAreNotSecret(t *testing.T) {
	var public []string
	for _, s := range settings {
		if !s.Secret {
			public = append(public, s.Name)
		}
	}
	sameNames(t, "the flags", helpSection(t, "Settings", `--([\w-]+)`, "publish"), public)
}

func TestPageListsEveryCommandWithItsOwnFlags(t *testing.T) {
	sameNames(t, "the page's commands", listed(t, page, "Commands"), commands(t))
	for _, command := range commands(t) {
		row := regexp.MustCompile("(?m)^\\| `" + command + "` \\|.*").FindString(readFile(t, page))
		var shown []string
		for _, m := range regexp.MustCompile("`--([\\w-]+)").FindAllStringSubmatch(row, -1) {
			shown = append(shown, m[1])
		}
		sameNames(t, "the page's flags for "+command, shown, helpSection(t, "Flags", `--([\w-]+)`, command))
	}
}
