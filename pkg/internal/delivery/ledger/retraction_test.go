package ledger

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestRetraction(t *testing.T) {
	now := time.Date(2026, time.June, 1, 9, 0, 0, 0, time.UTC)
	steps := map[string]func(*Job){
		"retract": func(j *Job) { j.Ask(now, Remove) },
		"relent":  func(j *Job) { j.Ask(now, Restore) },
		"forget":  func(j *Job) { j.Ask(now, "") },
		"edit":    func(j *Job) { j.Aim(now, Want{Fingerprint: "new"}) },
		"claim":   func(j *Job) { j.Take(now, Claim{ID: "1", Operation: j.Operation()}, Item{}) },
		"done":    func(j *Job) { j.Shifted(now, Remote{}) },
		"unsent":  func(j *Job) { j.Release(now, "") },
		"lost":    func(j *Job) { j.ReleaseUnanswered(now, nil, "") },
		"refused": func(j *Job) { j.Refuse(now, "", "no") },
		"saved":   (*Job).MayHaveShifted,
		"skip":    (*Job).DropEdit,
		"retry":   func(j *Job) { j.Retry(now, true) },
	}
	for story, want := range map[string]string{
		"retract":                              "published, owes remove",
		"retract relent":                       "published",
		"edit retract":                         "published, owes remove",
		"retract claim done":                   "published taken_down",
		"retract claim done forget":            "published taken_down",
		"retract claim done relent":            "published taken_down, owes restore",
		"retract claim done relent claim done": "published",
		"retract claim unsent":                 "retryable, owes remove",
		"retract claim lost":                   "retryable maybe_down, owes remove",
		"retract claim relent unsent":          "published",
		"retract claim relent refused":         "published",
		"retract claim relent lost":            "retryable maybe_down, owes restore",
		"retract claim relent done":            "published taken_down, owes restore",
		"edit claim retract lost":              "retryable, owes remove",
		"edit claim retract refused":           "retryable, owes remove",
		"retract claim refused retract":        "rejected",
		"retract claim refused retry":          "pending, owes remove",
		"retract claim saved refused relent":   "published maybe_down, owes restore",
		"retract skip retract":                 "published",
		"retract skip retry":                   "published, owes remove",
	} {
		job := Job{parts: parts{want: Want{Fingerprint: "old"}, post: Post{Fingerprint: "old", Public: now}}}
		for step := range strings.FieldsSeq(story) {
			steps[step](&job)
		}
		got := strings.TrimSpace(fmt.Sprint(job.State(), " ", job.retraction.Presence))
		if job.Waiting() {
			got += ", owes " + string(job.Operation())
		}
		if err := job.check(); err != nil || got != want {
			t.Errorf("%s: %s, want %s (%v)", story, got, want, err)
		}
	}
}
