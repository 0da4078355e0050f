package ledger

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
	"github.com/org/omni-publish/pkg/internal/git/store"
)

const fixtureRef = "refs/omni-publish/state"

// sample returns a stored ledger. The files of a released format are never to be edited.
func sample(t testing.TB, format int) map[string][]byte {
	t.Helper()
	files, dir := map[string][]byte{}, os.DirFS(testfiles.Path(fmt.Sprint("testdata/ledgers/format-", format)))
	err := fs.WalkDir(dir, ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			files[path], err = fs.ReadFile(dir, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func openFiles(t *testing.T, files map[string][]byte) (*Ledger, error) {
	repository := store.NewMemory()
	repository.Push(fixtureRef, files)
	return Open(t.Context(), repository, fixtureRef, clock.NewVirtual(time.Time{}), rand.Reader)
}

func mustOpen(t *testing.T, files map[string][]byte) *Ledger {
	t.Helper()
	l, err := openFiles(t, files)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// rewrite returns every file of s as this version writes it.
func rewrite(t *testing.T, s *State) map[string]string {
	t.Helper()
	tx := s.Edit()
	tx.format = 0
	for name := range tx.lists {
		tx.dirty[name] = true
	}
	files, err := tx.encode()
	if err != nil {
		t.Fatal(err)
	}
	return texts(files)
}

func texts(files map[string][]byte) map[string]string {
	all := map[string]string{}
	for name, data := range files {
		all[name] = string(data)
	}
	return all
}

// The samples hold the same records, so each comes out as the latest.
func TestEveryFormatOpensWhole(t *testing.T) {
	for format := 1; format <= Format; format++ {
		s := mustOpen(t, sample(t, format)).State()
		if diff := cmp.Diff(texts(sample(t, Format)), rewrite(t, s)); diff != "" {
			t.Errorf("format %d:\n%s", format, diff)
		}
		if got := s.URLs("hello", InView)["devto"]; got != "https://dev.to/writer/hello-1" {
			t.Errorf("the published article is at %q", got)
		}
		job, _ := s.Job(JobID{"threads", "hello"})
		if job.State() != Unknown || job.Claim().Operation != Create || !job.Held() || !job.HasHandle([]byte(`{"container":"18"}`)) {
			t.Errorf("the held job is %+v", job)
		}
		if _, cached := s.Cached("hashnode:1 tag go"); !cached || s.Baseline("devto")["docs/guide.md"] == "" {
			t.Error("the cache or the baseline is missing")
		}
	}
}

func TestTheFirstChangeMigratesEveryPage(t *testing.T) {
	l := mustOpen(t, sample(t, 1))
	before := l.tree.Commit
	if err := l.Update(t.Context(), "nothing", func(*Tx) {}); err != nil || l.tree.Commit != before {
		t.Errorf("with nothing to record, it wrote or failed: %v", err)
	}
	if err := l.Update(t.Context(), "the head alone", func(tx *Tx) { tx.EditMeta(func(m *Meta) { m.Pull = 0 }) }); err != nil {
		t.Fatal(err)
	}
	reopened, err := Open(t.Context(), l.store, fixtureRef, l.clock, rand.Reader)
	if err != nil || reopened.State().format != Format || rewrite(t, reopened.State())[firstPage] != string(sample(t, Format)[firstPage]) {
		t.Errorf("the items did not come through: %v", err)
	}
}

const firstPage = "items/000/00.json"

func TestMigratingAJob(t *testing.T) {
	const claim, posted = `"attempt": {"id": "1"}`, `"posted": "2026-06-01T09:00:00Z"`
	for old, want := range map[string]string{
		`"state": "outcome_unknown", ` + claim:                                                                         "outcome_unknown create",
		`"state": "outcome_unknown", "draft": true, ` + claim:                                                          "outcome_unknown save_draft",
		`"state": "outcome_unknown", ` + claim + ", " + posted:                                                         "outcome_unknown update",
		`"state": "pending", ` + claim:                                                                                 "outcome_unknown create",
		`"state": "pending", ` + posted:                                                                                "pending",
		`"state": "rejected", "reason": "a bad tag", ` + posted:                                                        "rejected refused a bad tag",
		`"state": "skipped", "reason": "it is a draft (a (b))"`:                                                        "skipped draft a (b)",
		`"state": "skipped", "reason": "it turned out to be a"`:                                                        "skipped merged a",
		`"state": "skipped", "reason": "its line has posted_at"`:                                                       "skipped line_posted",
		`"state": "skipped", "reason": "something else"`:                                                               "skipped obstacle something else",
		`"state": "skipped", "reason": "it is a draft, and is saved as one on the platform"`:                           "skipped draft_saved",
		`"state": "skipped", "reason": "it was skipped in triage", ` + claim:                                           "skipped create skipped_in_triage",
		`"state": "skipped", "reason": "backlog: it was already out at this account's first run", "revision": "clues"`: "skipped backlog clues",
		`"state": "pending", "blocked": "https://a.example/ does not answer yet; if the site has been deployed, check site-url and permalink"`: "pending page_down https://a.example/",
	} {
		records, err := decodePage(1, []byte(`[{"id": "a", "jobs": {"me": {`+old+`}}}]`))
		if err != nil {
			t.Fatalf("%s: %v", old, err)
		}
		j := records[0].Jobs["me"]
		got := fmt.Sprintln(j.State(), j.claim.Operation, j.standing.Reason.Code, j.standing.Reason.Detail, j.standing.Basis, j.turn.Blocked.Code, j.turn.Blocked.Detail)
		if got = strings.Join(strings.Fields(got), " "); got != want {
			t.Errorf("%s: got %q, want %q", old, got, want)
		}
	}
}

// recordStart matches where a record opens, and not a map of names or a client's handle.
var recordStart = regexp.MustCompile(`(?m)^\t*(?:"([^"]+)": )?\{$`)

func TestFieldsOfALaterReleaseSurviveChanges(t *testing.T) {
	files, added := sample(t, Format), 0
	for _, name := range []string{headFile, firstPage} {
		files[name] = recordStart.ReplaceAllFunc(files[name], func(start []byte) []byte {
			if key := string(recordStart.FindSubmatch(start)[1]); slices.Contains([]string{"jobs", "images", "audience", "alerts", "handle"}, key) {
				return start
			}
			added++
			return fmt.Appendf(nil, `%s "later": {"n": %d},`, start, added)
		})
	}
	l := mustOpen(t, files)
	err := l.Update(t.Context(), "an edit, and a rename", func(tx *Tx) {
		tx.EditMeta(func(m *Meta) { m.AddObeyed("102.0") })
		item, _ := tx.Item("hello")
		item.SetAnnouncement(Announcement{Teaser: Teaser{Title: "Hello again"}})
		tx.PutItem(item)
		job, _ := tx.Job(JobID{"devto", "hello"})
		job.Aim(item.Seen, Want{Fingerprint: "f3"})
		job.Take(item.Seen, Claim{ID: "1", Operation: Update, Fingerprint: "f3"}, item)
		job.Updated(item.Seen, Remote{})
		tx.PutJob(job)
		job, _ = tx.Job(JobID{"old", "moved-in"})
		job.Skip(Reason{Code: SkippedInTriage})
		tx.PutJob(job)
		tx.RenameAccount("old", "new")
	})
	if err != nil {
		t.Fatal(err)
	}
	reopened, err := Open(t.Context(), l.store, fixtureRef, l.clock, rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	written := rewrite(t, reopened.State())
	if kept := strings.Count(written[headFile]+written[firstPage], `"later"`); kept != added || added < 40 {
		t.Errorf("%d of %d are kept:\n%s%s", kept, added, written[headFile], written[firstPage])
	}
}

func TestDamageIsRefused(t *testing.T) {
	for _, c := range []struct {
		format               int
		file, old, new, want string
	}{
		{2, headFile, `"format": 2`, `"format": 3, "accounts": 5`, "from a newer omni-publish"},
		{0, headFile, `"format": `, `"version": `, "names no format"},
		{0, headFile, `"items": 6`, `"items": 7`, "counts 7 items"},
		{0, headFile, `"name": "threads"`, `"name": "zthreads"`, "belongs to no account"},
		{0, headFile, `"name": "old"`, `"name": "devto"}, {"name": "old"`, "account devto is there twice"},
		{0, headFile, "{", "<<<<<<< HEAD\n{", "damaged"},
		{0, firstPage, `"state": "pending"`, `"state": "sent"`, "no known state"},
		{0, firstPage, `"state": "pending"`, `"state": "published"`, "no known state"},
		{0, firstPage, `"state": "pending"`, `"state": "outcome_unknown"`, "no known state"},
		{0, firstPage, `"id": "moved-in"`, `"id": "hello"`, "there twice"},
		{0, firstPage, "[", "[" + strings.Repeat(`{"id": "added"},`, 11), "more than 16 items"},
		{0, firstPage, "\n]\n", "", "damaged"},
		{1, firstPage, `"setbacks"`, `"mishaps"`, "mishaps"},
		{2, firstPage, `"claim": {`, `"standing": {"state": "pending"}, "claim": {`, "pending although it has a claim"},
		{2, firstPage, `"want": {`, `"claim": {"operation": "update"}, "want": {`, "a claim without an id"},
		{2, firstPage, `"state": "pending"`, `"state": "pending", "search": true`, "in the backlog although it is pending"},
		{2, firstPage, `"want": {`, `"standing": {"state": "skipped"}, "want": {`, "skipped although it has a post"},
	} {
		for format := 1; format <= Format; format++ {
			if c.format != 0 && c.format != format {
				continue
			}
			files := sample(t, format)
			files[c.file] = bytes.Replace(files[c.file], []byte(c.old), []byte(c.new), 1)
			if _, err := openFiles(t, files); !errors.Is(err, ErrUnreadable) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("format %d with %q for %q: got %v, want an error with %q", format, c.new, c.old, err, c.want)
			}
		}
	}
	if _, err := openFiles(t, map[string][]byte{"README.md": []byte("A branch.")}); !errors.Is(err, ErrUnreadable) {
		t.Errorf("a ref that holds something else: got %v", err)
	}
}

func TestWhatCannotBeReadBackIsNotWritten(t *testing.T) {
	l := mustOpen(t, sample(t, Format))
	before := l.State()
	err := l.Update(t.Context(), "a bug", func(tx *Tx) { tx.PutJob(Job{ID: JobID{"devto", "hello"}}) })
	if refreshErr := l.Refresh(t.Context()); err == nil || refreshErr != nil || l.State() != before {
		t.Errorf("Update gave %v, and then Refresh %v", err, refreshErr)
	}
}
