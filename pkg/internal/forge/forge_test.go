package forge_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
	"github.com/org/omni-publish/pkg/internal/secret"
)

const (
	marker = "<!-- ours -->"
	key    = "a-key-for-some-platform"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// A world is the stand-in, and a client with the workflow's token.
type world struct {
	*testing.T
	*sandbox.World
	*forge.Client
	clock *clock.Virtual
	wire  *platformtest.Wire
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, clock: clock.NewVirtual(epoch)}
	w.World = sandbox.New(w.clock)
	w.wire = &platformtest.Wire{Next: w.Transport()}
	w.GitHub.SetRole("stranger", fakegithub.Outsider)
	scrubber := new(secret.Scrubber)
	scrubber.Add(key)
	var err error
	w.Client, err = forge.New(forge.Options{
		APIURL: w.URL(sandbox.GitHub) + "/api/v3", Token: fakegithub.Token, Repository: fakegithub.Repo,
		HTTP:        &platform.HTTP{Transport: w.wire, Clock: w.clock, Timeout: 30 * time.Second},
		RetryDelays: []time.Duration{time.Second, 5 * time.Second}, Scrubber: scrubber,
	})
	w.want(err, nil)
	return w
}

func (w *world) want(got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Fatalf("got %v (-want +got):\n%s", got, diff)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTokenNeedsAPrivateLine(t *testing.T) {
	if _, err := forge.New(forge.Options{APIURL: "http://github.test"}); err == nil {
		t.Error("an http address was accepted")
	}
}

func TestRepository(t *testing.T) {
	w := newWorld(t)
	w.want(must(w.Repository(t.Context())), forge.Repository{HasIssues: true, DefaultBranch: "main"})
	w.GitHub.Set(func(s *fakegithub.Switches) { s.Private, s.NoIssues, s.DefaultBranch = true, true, "trunk" })
	w.want(must(w.Repository(t.Context())), forge.Repository{Private: true, DefaultBranch: "trunk"})
	_, err := w.CreateIssue(t.Context(), "Title", "", "label")
	w.want(forge.Status(err), http.StatusGone)
}

func TestCanWrite(t *testing.T) {
	w := newWorld(t)
	for role := fakegithub.Outsider; role <= fakegithub.Admin; role++ {
		w.GitHub.SetRole("ann", role)
		w.want(must(w.CanWrite(t.Context(), "ann")), role >= fakegithub.Write)
	}
	w.want(must(w.CanWrite(t.Context(), "nobody")), false)
	w.Inject(sandbox.Rule{Fault: sandbox.HTML(502)})
	may, err := w.CanWrite(t.Context(), "ann")
	w.want(fmt.Sprint(may, " ", err), "false GitHub answered 502: Bad Gateway")
}

func TestIssueLife(t *testing.T) {
	w := newWorld(t)
	made := must(w.CreateIssue(t.Context(), "Title", marker, "watch"))
	w.want(made, forge.Issue{Number: 1, Title: "Title", Body: marker, Open: true, URL: "https://github.test/writer/blog/issues/1"})
	w.want(w.GitHub.Issues()[0].Labels, []string{"watch"})

	w.GitHub.Edit(1, func(i *fakegithub.Issue) { i.Title = "Renamed" })
	for _, open := range []bool{false, true} {
		made.Title, made.Body, made.Open = "Renamed", fmt.Sprint(marker, open), open
		w.want(w.EditIssue(t.Context(), 1, made.Body, open), nil)
		w.want(must(w.Issue(t.Context(), 1)), made)
		w.want(must(w.FindIssue(t.Context(), forge.Search{Marker: marker})), made)
		w.want(must(w.FindIssue(t.Context(), forge.Search{Marker: marker, OpenOnly: true})).Open, open)
	}
	w.want(must(w.Issue(t.Context(), 2)), forge.Issue{})
	w.want(must(w.Issue(t.Context(), w.GitHub.Seed(fakegithub.Issue{Author: "stranger", Body: marker}).Number)), forge.Issue{})
}

func TestFindIssueTakesOurOldest(t *testing.T) {
	w := newWorld(t)
	w.GitHub.Seed(fakegithub.Issue{Author: "stranger", Body: marker})
	w.GitHub.Seed(fakegithub.Issue{Author: fakegithub.Bot, Body: marker, Labels: []string{"watch"}, Head: "a", Base: "main"})
	w.want(must(w.FindIssue(t.Context(), forge.Search{Marker: marker})).Number, 0)

	byOwner := w.GitHub.Seed(fakegithub.Issue{Body: marker, Closed: true})
	w.GitHub.Seed(fakegithub.Issue{Author: fakegithub.Bot, Body: marker, Labels: []string{"watch"}})
	for range 250 {
		w.GitHub.Seed(fakegithub.Issue{Body: "Another", Labels: []string{"watch"}})
	}
	w.want(must(w.FindIssue(t.Context(), forge.Search{Marker: marker})).Number, byOwner.Number)

	// A list with a page missing must not read as "no issue yet".
	w.Inject(sandbox.Rule{Skip: 1, Fault: sandbox.Status(500)})
	_, err := w.FindIssue(t.Context(), forge.Search{Marker: marker})
	w.want(forge.Status(err), 500)
}

func TestFindCommentIgnoresCopies(t *testing.T) {
	w := newWorld(t)
	w.GitHub.Seed(fakegithub.Issue{Head: "a", Base: "main"})
	for range 120 {
		w.GitHub.AddComment(1, "stranger", marker)
	}
	w.GitHub.AddComment(1, sandbox.DefaultUser, "> "+marker)
	w.want(must(w.FindComment(t.Context(), 1, marker)), forge.Comment{})

	w.want(w.AddComment(t.Context(), 1, marker+"one"), nil)
	id := must(w.FindComment(t.Context(), 1, marker)).ID
	w.want(w.EditComment(t.Context(), id, marker+"two"), nil)
	w.want(must(w.FindComment(t.Context(), 1, marker)), forge.Comment{ID: id, Body: marker + "two"})
}

func TestPullLife(t *testing.T) {
	w := newWorld(t)
	w.GitHub.Seed(fakegithub.Issue{Head: "other", Base: "main"})
	pull := forge.Pull{Head: "omni-publish/urls", Base: "main", Title: "URLs"}
	w.want(must(w.FindPull(t.Context(), pull.Head)).Number, 0)
	made := must(w.OpenPull(t.Context(), pull))
	w.want(must(w.FindPull(t.Context(), pull.Head)), forge.Pull{Number: 2, URL: made.URL})
	_, err := w.OpenPull(t.Context(), pull)
	w.want(err.Error(), "GitHub answered 422: Validation Failed A pull request already exists for writer:omni-publish/urls.")
	w.want(w.ClosePull(t.Context(), made.Number), nil)
	w.want(must(w.FindPull(t.Context(), pull.Head)).Number, 0)
}

func TestChangedFiles(t *testing.T) {
	w := newWorld(t)
	files, want := []fakegithub.File{{Path: "gone.md", Status: "removed"}, {Path: "new.md", Status: "renamed"}}, []string{"new.md"}
	for i := range 1200 {
		files, want = append(files, fakegithub.File{Path: fmt.Sprint(i)}), append(want, fmt.Sprint(i))
	}
	w.GitHub.Seed(fakegithub.Issue{Head: "a", Base: "main", Files: files})
	w.want(must(w.ChangedFiles(t.Context(), 1)), want)
}

func TestSecretsStayOutOfGitHub(t *testing.T) {
	w := newWorld(t)
	must(w.CreateIssue(t.Context(), "Title", key, "watch"))
	must(w.OpenPull(t.Context(), forge.Pull{Head: "a", Base: "main", Title: "Title", Body: key}))
	w.want(w.EditIssue(t.Context(), 1, key, true), nil)
	w.want(w.AddComment(t.Context(), 1, key), nil)
	w.want(w.EditComment(t.Context(), w.GitHub.Comments(1)[0].ID, key), nil)
	w.want(w.Count(sandbox.GitHub, func(r sandbox.Request) bool { return strings.Contains(string(r.Body), key) }), 0)
}

func TestOnlyWhatCannotDuplicateIsRetried(t *testing.T) {
	answer := platformtest.Answer
	const spent = `{"message":"API rate limit exceeded"}`
	for name, c := range map[string]struct {
		fault          platformtest.Fault
		edits, creates int
		waited         time.Duration // by an edit
		status         int
	}{
		"refused":      {platformtest.Refused, 3, 3, 6 * time.Second, 0},
		"reset":        {platformtest.Reset, 3, 1, 6 * time.Second, 0},
		"502":          {answer(502, platformtest.Page), 3, 1, 6 * time.Second, 502},
		"503 and wait": {answer(503, platformtest.Page, "Retry-After", "2"), 3, 1, 4 * time.Second, 503},
		"429":          {answer(429, "{}", "Retry-After", "7"), 3, 3, 14 * time.Second, 429},
		"long 429":     {answer(429, "{}", "Retry-After", "600"), 1, 1, 0, 429},
		"spent":        {answer(403, spent, "X-RateLimit-Remaining", "0"), 1, 1, 0, 429},
		"403":          {answer(403, "{}"), 1, 1, 0, 403},
		"redirect":     {answer(307, "", "Location", "https://elsewhere.test"), 1, 1, 0, 307},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.wire.Fault = c.fault
			err := w.EditIssue(t.Context(), 1, "Body", true)
			w.want([]any{w.wire.Requests, w.clock.Now().Sub(epoch), forge.Status(err)}, []any{c.edits, c.waited, c.status})
			w.want(strings.Contains(err.Error(), "/repos/"), false)
			w.want(forge.Status(w.AddComment(t.Context(), 1, "Body")), c.status)
			w.want(w.wire.Requests-c.edits, c.creates)
		})
	}
}
