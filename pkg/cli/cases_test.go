package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/dev/judge"
	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
)

// A siteCase is an expected.json. testdata/cases/README.md has its keys.
type siteCase struct {
	Flags  []string
	Why    string
	Expect struct {
		URLs               map[string]string
		Shows, Hides, HTML []string
		NotHTML            []string `json:"not_html"`
		Mentions           string
		Problem            bool
		NoError            bool `json:"no_error"`
		OrProblem          bool `json:"or_problem"`
	}
}

func TestCases(t *testing.T) {
	files, _ := filepath.Glob(testfiles.Path("testdata/cases/*/expected.json"))
	if len(files) == 0 {
		t.Fatal("there are no cases")
	}
	for _, file := range files {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			t.Parallel()
			var c siteCase
			text, err := os.ReadFile(file)
			decoder := json.NewDecoder(bytes.NewReader(text))
			if decoder.DisallowUnknownFields(); err != nil || decoder.Decode(&c) != nil {
				t.Fatalf("%s cannot be read (%v)", file, err)
			}
			t.Log(c.Why)
			c.check(t, filepath.Join(filepath.Dir(file), "site"))
		})
	}
}

// previewOf previews a copy of a site, outside this repository and with no network.
func previewOf(t *testing.T, site string, flags []string) (d preview.Document, output string) {
	var stdout, stderr bytes.Buffer
	s, dir := machine(), t.TempDir()
	s.environ, s.stdout, s.stderr = nil, &stdout, &stderr
	s.transport = roundTripper(func(r *http.Request) (*http.Response, error) {
		t.Errorf("preview asked for %s", r.URL)
		return nil, errors.New("offline")
	})
	must(os.CopyFS(dir, os.DirFS(site)))
	s.run(append([]string{"preview", dir, "--json", "--since", "all"}, flags...))
	if err := json.Unmarshal(stdout.Bytes(), &d); err != nil || len(d.Articles) == 0 {
		t.Fatalf("no articles (%v):\n%s%s", err, &stdout, &stderr)
	}
	return d, stdout.String() + stderr.String()
}

func (c siteCase) check(t *testing.T, site string) {
	d, output := previewOf(t, site, c.Flags)
	urls, problems := map[string]string{}, []post.Problem{}
	for _, a := range d.Articles {
		urls[a.Path], problems = a.URL, append(problems, a.Problems...)
	}
	want := c.Expect
	if diff := cmp.Diff(want.URLs, urls); want.URLs != nil && diff != "" {
		t.Errorf("the addresses (-want +got):\n%s", diff)
	}
	failed := slices.ContainsFunc(problems, func(p post.Problem) bool { return p.Severity == post.Error })
	if want.Problem && len(problems) == 0 || want.NoError && failed || !strings.Contains(output, want.Mentions) {
		t.Errorf("want %+v in\n%s", want, output)
	}
	if len(slices.Concat(want.Shows, want.Hides, want.HTML, want.NotHTML)) == 0 {
		return
	}

	page, err := judge.ForTest(t).Render(d.Articles[0].Posts["devto"].Body)
	if err != nil || page.Refusal != "" || failed {
		t.Fatalf("there is no page: %v %s %v", err, page.Refusal, problems)
	}
	warned := want.OrProblem && slices.ContainsFunc(problems, func(p post.Problem) bool { return p.Line > 1 })
	holds := func(text string, wanted bool, parts []string) {
		for _, part := range parts {
			if strings.Contains(text, part) != wanted && !warned {
				t.Errorf("having %q should be %t of\n%s", part, wanted, text)
			}
		}
	}
	holds(page.Text(), true, want.Shows)
	holds(page.Text(), false, want.Hides)
	holds(page.HTML, true, want.HTML)
	holds(page.HTML, false, want.NotHTML)
}
