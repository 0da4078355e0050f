//go:build linux

// Command benchmark measures omni-publish as a runner starts it, against a real
// git server and the stand-ins on loopback, beside @sinedied/devto-cli. It needs
// go, git, node and npm, and prints Markdown.
package main

import (
	"bytes"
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
	if report := os.Getenv(meterVariable); report != "" {
		os.Exit(meter(report, os.Args[1:]))
	}
	log.SetFlags(0)
	runs := flag.Int("runs", 11, "the runs with nothing changed, of which the median is reported")
	only := flag.String("only", "sizes,loose,images,accounts", "the cases to run")
	program := flag.String("program", "", "measure this binary instead of building one")
	flag.Parse()
	if err := run(*program, *runs, strings.Split(*only, ",")); err != nil {
		log.Fatal("benchmark: ", err)
	}
}

func run(program string, runs int, names []string) error {
	if runs < 1 {
		return fmt.Errorf("-runs is %d; make it at least 1", runs)
	}
	for _, name := range names {
		if cases[name] == nil {
			return fmt.Errorf("there is no case %q; -help lists them", name)
		}
	}
	dir, err := os.MkdirTemp("", "omni-publish-benchmark")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if program == "" {
		program = filepath.Join(dir, "omni-publish")
		if err := build(program); err != nil {
			return err
		}
	}
	if program, err = filepath.Abs(program); err != nil {
		return err
	}
	size, err := gzipped(program)
	if err != nil {
		return err
	}
	fmt.Printf("%d cores. The binary is %.1f MB gzipped.\n", runtime.NumCPU(), float64(size)/1e6)
	for _, name := range names {
		t := &table{program: program, runs: runs}
		if err := cases[name](t); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		load, _ := os.ReadFile("/proc/loadavg") // It is only a remark.
		fmt.Printf("\n%s\nLoad average: %.4s\n", t, load)
	}
	return nil
}

// build compiles the program as a release does.
func build(program string) error {
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", program, "github.com/org/omni-publish")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return cmd.Run()
}

func gzipped(file string) (size int, err error) {
	data, err := os.ReadFile(file)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data) // Memory cannot fail.
	_ = w.Close()
	return packed.Len(), err
}
