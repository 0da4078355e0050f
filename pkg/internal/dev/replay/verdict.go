package main

import (
	"fmt"
	"io"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// A verdict is what came of a history.
type verdict struct {
	commits, runs int
	// last names the last commit.
	last string
	// jobs are those that were posted, or held at any time.
	posts, jobs, rejected  int
	duplicates, overwrites []string
	holds                  []hold
}

// A hold is the first time that a job was held. Nobody answers it, so it lasts unless the files change.
type hold struct {
	job          ledger.JobID
	commit, path string
	why          ledger.Reason
	lasts        bool
}

func (v *verdict) percent(jobs int) float64 { return 100 * float64(jobs) / float64(v.jobs) }

// report prints the verdict, and returns the exit status.
func (v *verdict) report(out io.Writer) int {
	fmt.Fprintf(out, "commits: %d, to %s\nruns: %d\nposts: %d\nrejected at the end: %d\n", v.commits, v.last, v.runs, v.posts, v.rejected)
	list := func(heading string, lines []string) {
		fmt.Fprintf(out, "%s: %d\n", heading, len(lines))
		for _, line := range lines {
			fmt.Fprintln(out, " ", line)
		}
	}
	list("twice", v.duplicates)
	list("overwritten", v.overwrites)
	fmt.Fprintf(out, "held: %d of %d jobs, %.1f%%\n", len(v.holds), v.jobs, v.percent(len(v.holds)))
	for _, h := range v.holds {
		end := "ended"
		if h.lasts {
			end = "still held"
		}
		fmt.Fprintf(out, "  %s, %s: %s (%s); %s: %s\n", h.commit, h.job.Account, h.path, end, h.why.Code, h.why.Detail)
	}
	return min(1, len(v.duplicates))
}
