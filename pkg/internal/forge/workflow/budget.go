package workflow

import "time"

const (
	// startUp is for what a job does before our step: fetching the image and
	// checking out. The runner does not say how long that took.
	startUp = 90 * time.Second
	// work is kept clear of the queue's delay.
	work = 2 * time.Minute
)

// Budget returns how long a run may take in a job with that timeout.
func Budget(timeBudget, timeout time.Duration) time.Duration {
	if timeout == 0 {
		return timeBudget
	}
	return min(timeBudget, timeout-min(startUp, timeout/3))
}

// LongestDelay returns how much of a budget can be slept away.
func LongestDelay(budget time.Duration) time.Duration { return budget - min(work, budget/2) }

// TimeoutFor returns the shortest timeout-minutes that leaves a delay uncut.
func TimeoutFor(delay time.Duration) int {
	return int((delay + startUp + work + time.Minute - 1) / time.Minute)
}
