package render_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
)

var update = flag.Bool("update", false, "write the examples' results into the files that hold them")

// An example is a fenced archive: a source named for its generator, then results.
var example = regexp.MustCompile("(?ms)^`````text\n(-- .*?)^`````$")

// exampleFiles are the manual's page, the examples that it links to, and those that are too odd for either.
var exampleFiles = []string{testfiles.Path("docs/conversion.md"), "testdata/examples.md", "testdata/corners.md"}

func TestReference(t *testing.T) {
	for _, file := range exampleFiles {
		checkExamples(t, file)
	}
}

func checkExamples(t *testing.T, file string) {
	text, err := os.ReadFile(file)
	if err != nil || !example.Match(text) {
		t.Fatalf("%s has no examples: %v", file, err)
	}
	rewritten := example.ReplaceAllStringFunc(string(text), func(written string) string {
		got := "`````text\n" + runExample(t, exampleSource(written)) + "`````"
		if diff := cmp.Diff(strings.Split(written, "\n"), strings.Split(got, "\n")); diff != "" && !*update {
			t.Errorf("%s (-written +got); -update rewrites it:\n%s", file, diff)
		}
		return got
	})
	if *update {
		if err := os.WriteFile(file, []byte(rewritten), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func exampleSource(written string) txtar.File {
	return txtar.Parse([]byte(example.FindStringSubmatch(written)[1])).Files[0]
}

// exampleSettings reads a name such as "hugo" or "hugo, notice: quote".
func exampleSettings(source txtar.File) (generator string, components map[string]string) {
	settings := strings.Split(source.Name, ", ")
	components = map[string]string{}
	for _, setting := range settings[1:] {
		name, kind, _ := strings.Cut(setting, ": ")
		components[name] = kind
	}
	return settings[0], components
}

func runExample(t *testing.T, source txtar.File) string {
	generator, components := exampleSettings(source)
	o := public
	o.Components = components
	var bodies, warnings []string
	for _, to := range targets {
		p, problems := newBlog(generator, string(source.Data)).post(t, to, o)
		bodies = append(bodies, p.Body)
		for _, problem := range problems {
			if line := fmt.Sprintf("%d: %s\n", problem.Line-frontLines, problem.Message); !slices.Contains(warnings, line) {
				warnings = append(warnings, line)
			}
		}
	}
	result := fmt.Sprintf("-- %s --\n%s", source.Name, source.Data)
	section := func(name, body string) {
		if body+"\n" == string(source.Data) {
			result += "-- " + name + ": unchanged --\n"
		} else {
			result += "-- " + name + " --\n" + body + "\n"
		}
	}
	if bodies[0] == bodies[1] {
		section("both", bodies[0])
	} else {
		section("dev.to", bodies[0])
		section("Hashnode", bodies[1])
	}
	if len(warnings) > 0 {
		result += "-- problems --\n" + strings.Join(warnings, "")
	}
	return result
}

func TestReferenceNamesEveryComponentKind(t *testing.T) {
	text, _ := os.ReadFile(testfiles.Path("docs/conversion.md"))
	for _, kind := range render.ComponentKinds {
		if !strings.Contains(string(text), "| `"+kind+"` |") {
			t.Errorf("the kind %q has no row", kind)
		}
	}
}

func examplesIn(t testing.TB, file string) []string {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return example.FindAllString(string(text), -1)
}
