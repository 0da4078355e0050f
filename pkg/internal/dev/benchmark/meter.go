//go:build linux

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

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
