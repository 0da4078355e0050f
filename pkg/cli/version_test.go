package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// A small mend leaves a program's size as it was, and has to end an idle span all the same.
func TestBuildTellsProgramsOfOneSizeApart(t *testing.T) {
	compile := func(comparison string) string {
		dir := t.TempDir()
		source := "package main\n\nvar n int\n\nfunc main() { println(n " + comparison + " 2) }\n"
		if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-ldflags=-s -w", "-o", "program", "main.go")
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return buildAt(filepath.Join(dir, "program"))
	}
	if before, after := compile(">"), compile("<"); before == after {
		t.Errorf("both are %s", before)
	}
}
