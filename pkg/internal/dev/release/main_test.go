package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	// These tests build the program, so a change to it must void their cached result.
	_ "github.com/org/omni-publish/pkg/cli"
	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
)

var top = testfiles.Path(".")

func TestMain(m *testing.M) {
	sayWhatIsSkipped()
	os.Exit(m.Run())
}

// sayWhatIsSkipped writes to the terminal, because "go test ./..." hides all
// that a passing package prints.
func sayWhatIsSkipped() {
	terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0)
	if err != nil || os.Getenv("CI") != "" {
		return
	}
	defer terminal.Close()
	var skipped []string
	for _, c := range [][2]string{{imageSwitch, "the image"}, {"TEST_PDS_URL", "Bluesky's reference server"}} {
		if os.Getenv(c[0]) == "" {
			skipped = append(skipped, c[1])
		}
	}
	for _, program := range []string{"chromium", "hugo", "jekyll", "eleventy"} {
		if _, err := exec.LookPath(program); err != nil {
			skipped = append(skipped, program)
		}
	}
	if len(skipped) > 0 {
		fmt.Fprintf(terminal, "note: skipping the tests that need %s; see docs/releasing.md\n", strings.Join(skipped, ", "))
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(data)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o644))
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("want %q in:\n%s", want, text)
	}
}

// command returns a command that is killed if it hangs. The limit allows for
// compiling everything on a busy machine.
func command(t *testing.T, dir string, env []string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 15*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, append(os.Environ(), env...), 10*time.Second
	return cmd
}

// succeed returns what a command wrote to its standard output.
func succeed(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := command(t, dir, env, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func goEnv(t *testing.T, name string) string { return succeed(t, top, nil, "go", "env", name) }

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := gittest.Git(dir, args...)
	check(t, err)
	return strings.TrimSpace(out)
}

func TestBadArguments(t *testing.T) {
	for args, want := range map[string]string{
		"archives":               "usage:",
		"publish v1.2.3 dist":    "usage:",
		"archives 1.2.3 dist":    `"1.2.3" is not a version`,
		"archives v1 dist":       `"v1" is not a version`,
		"archives v1.2.3+a dist": `"v1.2.3+a" is not a version`,
		"pin v1.2.3 image:v1":    "does not name an image by digest",
		"pin v1.2.3 image@":      "does not name an image by digest",
	} {
		contains(t, fmt.Sprint(run(strings.Fields(args))), want)
	}
}
