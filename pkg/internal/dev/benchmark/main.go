//go:build linux

// Command benchmark measures omni-publish as a runner starts it, against a real
// git server and the stand-ins on loopback, beside @sinedied/devto-cli. It needs
// go, git, node and npm, and prints Markdown.
package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

func main() {
	log.SetFlags(0)
	var err error
	if report := os.Getenv(meterVariable); report != "" {
		err = try(func() { meter(report, os.Args[1:]) })
	} else {
		err = try(run)
	}
	if err != nil {
		log.Fatal("benchmark: ", err)
	}
}

func run() {
	runs := flag.Int("runs", 11, "the runs with nothing changed, of which the median is reported")
	only := flag.String("only", "sizes,loose,images,accounts", "the cases to run")
	given := flag.String("program", "", "measure this binary instead of building one")
	flag.Parse()
	if *runs < 1 {
		failf("-runs is %d; make it at least 1", *runs)
	}
	for name := range strings.SplitSeq(*only, ",") {
		if cases[name] == nil {
			failf("there is no case %q; -help lists them", name)
		}
	}
	dir := must(os.MkdirTemp("", "omni-publish-benchmark"))
	defer os.RemoveAll(dir)
	program := must(filepath.Abs(cmp.Or(*given, filepath.Join(dir, "omni-publish"))))
	if *given == "" {
		build(program)
	}
	fmt.Printf("%d cores. The binary is %.1f MB gzipped.\n", runtime.NumCPU(), float64(gzipped(program))/1e6)
	for name := range strings.SplitSeq(*only, ",") {
		t := &table{program: program, runs: *runs}
		if err := try(func() { cases[name](t) }); err != nil {
			failf("%s: %w", name, err)
		}
		load, _ := os.ReadFile("/proc/loadavg") // It is only a remark.
		fmt.Printf("\n%s\nLoad average: %.4s\n", t, load)
	}
}

// build compiles the program as a release does.
func build(program string) {
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", program, "github.com/org/omni-publish")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(cmd.Run())
}

func gzipped(file string) int {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write(must(os.ReadFile(file))))
	check(w.Close())
	return packed.Len()
}

// A failure ends the benchmark, since no figure would be worth having after
// one. It travels as a panic, so that scenes are cleared away, as far as try.
type failure struct{ err error }

func try(step func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.err
		default:
			panic(r)
		}
	}()
	step()
	return nil
}

func failf(format string, args ...any) { check(fmt.Errorf(format, args...)) }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
