//go:build linux

package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/wording/gfm"
)

// A table is one case's results.
type table struct {
	program string
	runs    int

	rows, notes []string
}

// A contender is one row, and how to take a sample for it.
type contender struct {
	name string
	run  func() sample
}

// race runs the contenders in turns, so that all meet the same load, adds their
// rows and returns their medians. The first round only warms the caches.
func (t *table) race(runs int, contenders ...contender) []sample {
	samples := make([][]sample, len(contenders))
	for range runs + 1 {
		for i, c := range contenders {
			if err := try(func() { samples[i] = append(samples[i], c.run()) }); err != nil {
				failf("%s: %w", c.name, err)
			}
		}
	}
	medians := make([]sample, len(contenders))
	for i, c := range contenders {
		medians[i] = t.add(c.name, samples[i][1:])
	}
	return medians
}

// add reports the run of median time, with the median CPU time and memory.
func (t *table) add(name string, samples []sample) sample {
	cpu := median(samples, func(m sample) int64 { return int64(m.CPU) }).CPU
	peak := median(samples, func(m sample) int64 { return m.PeakKiB }).PeakKiB
	m := median(samples, func(m sample) int64 { return int64(m.Wall) })
	m.CPU, m.PeakKiB = cpu, peak
	t.rows = append(t.rows, gfm.Row(name,
		fmt.Sprintf("%d ms (%d to %d)", m.Wall.Milliseconds(), samples[0].Wall.Milliseconds(), samples[len(samples)-1].Wall.Milliseconds()),
		fmt.Sprintf("%d ms", m.CPU.Milliseconds()), fmt.Sprintf("%d MiB", m.PeakKiB>>10),
		strconv.Itoa(m.platform), strconv.Itoa(m.github), fmt.Sprintf("%d (%d)", m.git.Requests, m.git.Pushes),
		fmt.Sprintf("%d / %d kB", m.git.BytesOut/1000, m.git.BytesIn/1000),
	))
	return m
}

// median leaves the samples sorted by the key.
func median(samples []sample, key func(sample) int64) sample {
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(key(a), key(b)) })
	return samples[len(samples)/2]
}

func (t *table) notef(format string, args ...any) {
	t.notes = append(t.notes, "- "+fmt.Sprintf(format, args...)+"\n")
}

func (t *table) String() string {
	header := gfm.Header("Run", "Time (range)", "CPU", "Peak memory", "Platform requests", "GitHub API", "Git (pushes)", "Git down / up")
	return header + strings.Join(t.rows, "") + "\n" + strings.Join(t.notes, "")
}

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }
