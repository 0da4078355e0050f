package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
)

// A Job is the workflow job that the program runs in. Outside one it is mostly empty.
type Job struct {
	// ID is the job's key in the file Workflow, a path in the repository.
	ID, Workflow string
	// Ref and Commit are what triggered the run. A re-run keeps both.
	Ref, Commit string
	// Repository is "owner/name".
	Repository        string
	ServerURL, APIURL string
	RunURL            string
	EventName         string
	Event             Event
}

// Event holds the parts of the event's payload that the program uses.
type Event struct {
	Action     string `json:"action"`
	Repository struct {
		DefaultBranch string `json:"default_branch"`
		Private       *bool  `json:"private"`
	} `json:"repository"`
	Release struct {
		Tag        string    `json:"tag_name"`
		Name       string    `json:"name"`
		Body       string    `json:"body"`
		URL        string    `json:"html_url"`
		Draft      bool      `json:"draft"`
		Published  time.Time `json:"published_at"`
		Prerelease bool      `json:"prerelease"`
	} `json:"release"`
	Issue struct {
		Number int `json:"number"`
	} `json:"issue"`
	Comment struct {
		ID   int64  `json:"id"`
		Body string `json:"body"`
		User struct {
			Login string `json:"login"`
		} `json:"user"`
	} `json:"comment"`
	PullRequest struct {
		Number int `json:"number"`
	} `json:"pull_request"`
}

// Job reads the job's context and its event file.
func (r *Runner) Job() (Job, error) {
	job := Job{
		ID: r.env["GITHUB_JOB"], Ref: r.env["GITHUB_REF"], Commit: r.env["GITHUB_SHA"],
		Repository: r.env["GITHUB_REPOSITORY"], EventName: r.env["GITHUB_EVENT_NAME"],
		ServerURL: strings.TrimRight(cmp.Or(r.env["GITHUB_SERVER_URL"], "https://github.com"), "/"),
		APIURL:    strings.TrimRight(r.env["GITHUB_API_URL"], "/"),
	}
	// The variable reads "owner/name/.github/workflows/file.yml@ref".
	workflow, _, _ := strings.Cut(r.env["GITHUB_WORKFLOW_REF"], "@")
	if _, file, ok := strings.Cut(workflow, "/.github/workflows/"); ok {
		job.Workflow = ".github/workflows/" + file
	}
	if id := r.env["GITHUB_RUN_ID"]; id != "" {
		job.RunURL = job.ServerURL + "/" + job.Repository + "/actions/runs/" + id
	}
	path := r.env["GITHUB_EVENT_PATH"]
	if path == "" {
		return job, nil
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &job.Event)
	}
	if err != nil {
		return job, fmt.Errorf("reading the event: %w", err)
	}
	return job, nil
}

// PullRequest reports whether the run is about changes that are not merged yet.
func (j Job) PullRequest() bool {
	return strings.HasPrefix(j.EventName, "pull_request") || j.EventName == "merge_group"
}
