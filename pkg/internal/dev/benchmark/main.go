//go:build linux

// Command benchmark measures omni-publish as a runner starts it, against a real
// git server and the stand-ins on loopback, beside @sinedied/devto-cli. It needs
// go, git, node and npm, and prints Markdown.
package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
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
	only := flag.String("only", "pushes,thousand,sizes,images,accounts", "the cases to run")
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

// meterVariable makes this program a meter, and names the file for its reading.
// Linux counts a parent's memory in its child's peak, so what is measured has
// to be started by a small process, and not by the one that holds the servers.
const meterVariable = "BENCHMARK_METER"

// usage is what one process took of the machine.
type usage struct {
	Wall, CPU time.Duration
	PeakKiB   int64
}

func meter(report string, command []string) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	start := time.Now()
	check(cmd.Run())
	wall, state := time.Since(start), cmd.ProcessState
	reading := usage{wall, state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss}
	check(os.WriteFile(report, must(json.Marshal(reading)), 0o600))
}

// traffic is what the servers saw of one run.
type traffic struct {
	git              gittest.Stats
	platform, github int
	// published counts the requests that made a post public.
	published int
}

// watch returns the traffic that run causes.
func (s *scene) watch(run func() error) (t traffic, err error) {
	before := s.world.Count("", nil)
	s.git.ResetStats()
	err = run()
	t.git = s.git.Stats()
	for _, r := range s.world.Requests("", nil)[before:] {
		if r.Service == sandbox.GitHub {
			t.github++
		} else {
			t.platform++
		}
		if r.Publishes {
			t.published++
		}
	}
	return t, err
}

// A sample is one run of a process.
type sample struct {
	usage
	traffic
}

// measure runs a command in dir, and fails unless it makes that many posts.
func (s *scene) measure(posts int, dir string, env []string, command ...string) (m sample) {
	report := filepath.Join(s.dir, "usage.json")
	cmd := exec.Command(must(os.Executable()), command...)
	// The proxy is the author's site, and takes whatever is not for loopback.
	site := s.world.URL(sandbox.Site)
	cmd.Dir = dir
	cmd.Env = slices.Concat(env, []string{meterVariable + "=" + report, "HTTP_PROXY=" + site, "HTTPS_PROXY=" + site})
	var output []byte
	seen, err := s.watch(func() (err error) { output, err = cmd.CombinedOutput(); return err })
	if err != nil {
		failf("%w\n%s", err, output)
	}
	if seen.published != posts {
		failf("the run made %d posts, and should have made %d\n%s", seen.published, posts, output)
	}
	check(json.Unmarshal(must(os.ReadFile(report)), &m.usage))
	return sample{m.usage, seen}
}
