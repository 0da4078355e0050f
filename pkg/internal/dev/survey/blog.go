package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

// asProgram, in the environment, makes this executable omni-publish itself.
const asProgram = "SURVEY_AS_OMNI_PUBLISH"

// A blog is a folder as the package's comment describes it.
type blog struct {
	dir, url string
	// truth and pages hold real addresses, by the path of their source.
	truth, pages map[string]string
}

func openBlog(dir string) (blog, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return blog{}, err
	}
	settings, err := os.ReadFile(filepath.Join(dir, "settings"))
	if err != nil {
		return blog{}, err
	}
	b := blog{dir: dir, url: strings.TrimSpace(string(settings))}
	if b.truth, err = b.addresses("truth.tsv"); err != nil {
		return blog{}, err
	}
	if len(b.truth) == 0 {
		return blog{}, errors.New("truth.tsv names no article")
	}
	if b.pages, err = b.addresses("pages.tsv"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return blog{}, err
	}
	return b, nil
}

func (b blog) addresses(name string) (map[string]string, error) {
	text, err := os.ReadFile(filepath.Join(b.dir, name))
	if err != nil {
		return nil, err
	}
	addresses := map[string]string{}
	for i, line := range slices.Collect(strings.Lines(string(text))) {
		path, address, ok := strings.Cut(strings.TrimSpace(line), "\t")
		if !ok {
			return nil, fmt.Errorf("%s:%d: the line is not a path, a tab and an address", name, i+1)
		}
		addresses[path] = address
	}
	return addresses, nil
}

var canonicalKey = regexp.MustCompile(`(?im)^canonical[_-]?(?:url)?\s*[:=]\s*["']?([^\s"']+)`)

// ownAddress returns the canonical URL that a file states, or "". It does not
// use the program's reader, which is under test.
func (b blog) ownAddress(path string) string {
	text, _ := os.ReadFile(filepath.Join(b.dir, "repo", path)) // A file that cannot be read states none.
	if match := canonicalKey.FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}

// An article is the part of preview --json that bears on addresses.
type article struct {
	Path     string         `json:"path"`
	URL      string         `json:"url"`
	Skipped  string         `json:"skipped"`
	Problems []post.Problem `json:"problems"`
}

// preview runs the program in a process of its own, so that no token or setting
// in the maintainer's environment reaches it.
func (b blog) preview(ctx context.Context, withSite bool, errs io.Writer) ([]article, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	args := []string{"preview", filepath.Join(b.dir, "repo"), "--json", "--since", "all", "--site-url", b.url}
	if withSite {
		args = append(args, "--site-dir", filepath.Join(b.dir, "site"))
	}
	var log bytes.Buffer
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Env, cmd.Stderr = []string{asProgram + "=1", "PATH=" + os.Getenv("PATH")}, &log
	// An article's error fails the program too, so its output is what counts.
	output, failure := cmd.Output()
	var document struct {
		Articles []article `json:"articles"`
	}
	if err := json.Unmarshal(output, &document); err != nil {
		return nil, fmt.Errorf("preview gave no JSON: %w\n%s", errors.Join(failure, err), &log)
	}
	if len(document.Articles) == 0 {
		fmt.Fprintf(errs, "%s: preview found no article\n%s", filepath.Base(b.dir), &log)
	}
	return document.Articles, nil
}
