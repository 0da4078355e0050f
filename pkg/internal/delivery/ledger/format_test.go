package ledger

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
	"github.com/org/omni-publish/pkg/internal/git/store"
)

const fixtureRef = "refs/omni-publish/state"

// formatOne returns a ledger as it was released. Its files are never to be edited.
func formatOne(t testing.TB) map[string][]byte {
	t.Helper()
	files, dir := map[string][]byte{}, os.DirFS(testfiles.Path("testdata/ledgers/format-1"))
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

func TestFormatOneOpensWhole(t *testing.T) {
	files := formatOne(t)
	l, err := openFiles(t, files)
	if err != nil {
		t.Fatal(err)
	}
	s := l.State()
	if got := s.URLs("hello")["devto"]; got != "https://dev.to/writer/hello-1" {
		t.Errorf("the published article is at %q", got)
	}
	if job, _ := s.Job(JobID{"threads", "hello"}); !job.InDoubt() || job.Held == "" || !job.HasHandle([]byte(`{"container":"18"}`)) {
		t.Errorf("the held job is %+v", job)
	}
	if _, cached := s.Cached("hashnode:1 tag go"); !cached || !s.InBaseline("devto", "docs/guide.md") {
		t.Error("the cache or the baseline is missing")
	}

	tx := s.Edit()
	for name := range files {
		tx.dirty[name] = true
	}
	rewritten, err := tx.encode()
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range files {
		if diff := cmp.Diff(string(data), string(rewritten[name])); diff != "" {
			t.Errorf("a rewrite changes %s:\n%s", name, diff)
		}
	}
}

// A release refuses a field that it does not know, so a new one needs a new format.
func TestFormatOneHasEveryField(t *testing.T) {
	filled := map[string]bool{}
	for name, data := range formatOne(t) {
		f, err := decodeFile(name, data)
		if err != nil {
			t.Fatal(err)
		}
		noteFields(reflect.ValueOf(*f), filled)
	}
	// An attempt keeps only the part of a post by which it can be found.
	for _, name := range strings.Fields("Subtitle Description Tags Cover Series AIDisclosure Language Images") {
		filled["post.Post."+name] = true
	}
	for field, ok := range filled {
		if !ok {
			t.Errorf("%s is not in format %d: raise Format, and add a fixture", field, Format)
		}
	}
}

// noteFields notes every field that v reaches, and whether it has a value anywhere.
func noteFields(v reflect.Value, filled map[string]bool) {
	switch v.Kind() {
	case reflect.Pointer:
		noteFields(v.Elem(), filled)
	case reflect.Slice, reflect.Map:
		for _, member := range v.Seq2() {
			noteFields(member, filled)
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			return
		}
		for field, value := range v.Fields() {
			name := v.Type().String() + "." + field.Name
			filled[name] = filled[name] || !value.IsZero()
			noteFields(value, filled)
		}
	}
}

func TestDamageIsRefused(t *testing.T) {
	const page = "items/000/00.json"
	for _, c := range []struct{ file, old, new, want string }{
		{headFile, `"format": 1`, `"format": 2, "accounts": 5`, "from a newer omni-publish"},
		{headFile, `"format": 1,`, ``, "names no format"},
		{headFile, `"items": 6`, `"items": 7`, "counts 7 items"},
		{headFile, `"name": "threads"`, `"name": "zthreads"`, "belongs to no account"},
		{headFile, `"name": "old"`, `"name": "devto"}, {"name": "old"`, "account devto is there twice"},
		{headFile, "{", "<<<<<<< HEAD\n{", "damaged"},
		{page, `"state": "pending"`, `"state": "sent"`, "no known state"},
		{page, `"id": "moved-in"`, `"id": "hello"`, "there twice"},
		{page, "[", "[" + strings.Repeat(`{"id": "added"},`, 11), "more than 16 items"},
		{page, `"gone"`, `"vanished"`, "vanished"},
		{page, "\n]\n", "", "damaged"},
	} {
		files := formatOne(t)
		files[c.file] = bytes.Replace(files[c.file], []byte(c.old), []byte(c.new), 1)
		if _, err := openFiles(t, files); !errors.Is(err, ErrUnreadable) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q for %q: got %v, want an error with %q", c.new, c.old, err, c.want)
		}
	}
	if _, err := openFiles(t, map[string][]byte{"README.md": []byte("A branch.")}); !errors.Is(err, ErrUnreadable) {
		t.Errorf("a ref that holds something else: got %v", err)
	}
}

func TestWhatCannotBeReadBackIsNotWritten(t *testing.T) {
	l, err := openFiles(t, formatOne(t))
	if err != nil {
		t.Fatal(err)
	}
	before := l.State()
	err = l.Update(t.Context(), "a bug", func(tx *Tx) { tx.PutJob(Job{ID: JobID{"devto", "hello"}, State: Published}) })
	if refreshErr := l.Refresh(t.Context()); err == nil || refreshErr != nil || l.State() != before {
		t.Errorf("Update gave %v, and then Refresh %v", err, refreshErr)
	}
}
