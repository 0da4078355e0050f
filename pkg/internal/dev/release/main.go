// Command release does the work of the release workflow, from the top of a
// checkout. docs/releasing.md describes it.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/mod/semver"
)

const usage = `usage:
  release archives VERSION DIR      build each platform's archive, and checksums.txt
  release pin VERSION IMAGE@DIGEST  tag a commit whose action.yml names that image`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 3 {
		return errors.New(usage)
	}
	r := release{dir: ".", version: args[1], log: os.Stdout}
	if r.version == "" || semver.Canonical(r.version) != r.version {
		return fmt.Errorf("%q is not a version such as v1.2.3 or v1.2.3-rc.1", r.version)
	}
	switch args[0] {
	case "archives":
		return r.writeArchives(args[2], targets)
	case "pin":
		return r.pin(args[2])
	}
	return errors.New(usage)
}

// A release is a version of the checkout in dir.
type release struct {
	dir, version string
	log          io.Writer
}

// output runs a program in the checkout, with env added to its environment.
func (r release) output(env []string, stdin, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = r.dir, append(os.Environ(), env...), strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", program, args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}
