// Command release does the work of the release workflow, from the top of a
// checkout. docs/releasing.md describes it.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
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
	"testing/fstest"
	"time"

	"golang.org/x/mod/semver"

	"github.com/org/omni-publish/pkg/internal/git/store"
)

const usage = `usage:
  release archives VERSION DIR      build each platform's archive, and checksums.txt
  release pin VERSION IMAGE@DIGEST  tag a commit whose action.yml names that image`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 3 {
		return errors.New(usage)
	}
	r := release{dir: ".", version: args[1], log: os.Stdout}
	if r.version == "" || semver.Canonical(r.version) != r.version {
		return fmt.Errorf("%q is not a version such as v1.2.3 or v1.2.3-rc.1", r.version)
	}
	switch args[0] {
	case "archives":
		return r.writeArchives(args[2], targets)
	case "pin":
		return r.pin(args[2])
	}
	return errors.New(usage)
}

// A release is a version of the checkout in dir.
type release struct {
	dir, version string
	log          io.Writer
}

// output runs a program in the checkout, with env added to its environment.
func (r release) output(env []string, stdin, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = r.dir, append(os.Environ(), env...), strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", program, args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}

type target struct{ os, arch string }

var targets = []target{
	{"linux", "amd64"}, {"linux", "arm64"},
	{"darwin", "amd64"}, {"darwin", "arm64"},
	{"windows", "amd64"}, {"windows", "arm64"},
}

func (t target) env() []string { return []string{"CGO_ENABLED=0", "GOOS=" + t.os, "GOARCH=" + t.arch} }

// archived is the date of every file, so that one source gives one checksum.
var archived = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// writeArchives writes an archive for each target, and then checksums.txt as
// sha256sum would.
func (r release) writeArchives(dir string, targets []target) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, t := range targets {
		name, data, err := r.archive(t)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", t.os, t.arch, err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(data), name)
		fmt.Fprintf(r.log, "%s: %.1f MB\n", name, float64(len(data))/1e6)
	}
	return os.WriteFile(filepath.Join(dir, "checksums.txt"), checksums.Bytes(), 0o644)
}

// archive leaves the version out of the name, so that the latest release's
// archive has a lasting address.
func (r release) archive(t target) (name string, data []byte, err error) {
	program, extension, pack := "omni-publish", ".tar.gz", packTar
	if t.os == "windows" {
		program, extension, pack = "omni-publish.exe", ".zip", packZip
	}
	binary, err := r.build(t)
	if err != nil {
		return "", nil, err
	}
	licenses, err := r.licenses(t)
	if err != nil {
		return "", nil, err
	}
	var packed bytes.Buffer
	err = pack(&packed, fstest.MapFS{
		program:        {Data: binary, Mode: 0o755, ModTime: archived},
		"LICENSES.txt": {Data: licenses, Mode: 0o644, ModTime: archived},
	})
	return "omni-publish_" + t.os + "_" + t.arch + extension, packed.Bytes(), err
}

// build compiles as the Dockerfile does.
func (r release) build(t target) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "binary")
	if _, err := r.output(t.env(), "", "go", "build", "-trimpath", "-o", binary,
		"-ldflags=-s -w -X github.com/org/omni-publish/pkg/cli.version="+r.version, "."); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

// licenses gathers the terms of every module in the binary, ours included.
func (r release) licenses(t target) ([]byte, error) {
	listing, err := r.output(t.env(), "", "go", "list", "-deps", "-f", "{{with .Module}}{{.Path}} {{.Dir}}{{end}}", ".")
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(listing))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !licenseFile.MatchString(entry.Name()) {
				continue
			}
			terms, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(&text, "==== %s: %s ====\n\n%s\n", module, entry.Name(), terms)
		}
	}
	return text.Bytes(), nil
}

var licenseFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

func packTar(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func packZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}

const (
	tags = "refs/tags/"
	// pinned begins the tag that keeps a pinned commit alive once v1 has moved on.
	pinned   = tags + "action-"
	unpinned = "  image: Dockerfile\n"
)

var byDigest = regexp.MustCompile(`^[a-z0-9][a-z0-9.:/_-]*@sha256:[0-9a-f]{64}$`)

// pin pushes a child of the version's commit whose action.yml names the image.
// The major version's tag moves to it if it is the newest stable release. The
// version's own tag never moves: Go's checksum database has recorded it.
func (r release) pin(image string) error {
	if !byDigest.MatchString(image) {
		return fmt.Errorf("%q does not name an image by digest, as in NAME@sha256:HEX, in lower case", image)
	}
	remote, err := r.remoteTags()
	if err != nil {
		return err
	}
	if commit := remote[pinned+r.version]; commit != "" {
		return fmt.Errorf("%s is already pinned, at %s: to change its image, release a new version", r.version, commit)
	}
	commit, err := r.commitPinned(image)
	if err != nil {
		return err
	}
	major := semver.Major(r.version)
	push, outcome := []string{"push", "--atomic", "origin", commit + ":" + pinned + r.version}, "stays where it is"
	if r.newestStable(remote) {
		// The lease makes this fail if another release has moved the tag meanwhile.
		push = append(push, commit+":"+tags+major, "--force-with-lease="+tags+major+":"+remote[tags+major])
		outcome = "moved to it"
	}
	if _, err := r.git("", push...); err != nil {
		return err
	}
	fmt.Fprintf(r.log, "%s is pinned at %s, and %s %s.\n", r.version, commit, major, outcome)
	return nil
}

// remoteTags returns what each of origin's tags names, by its full name.
func (r release) remoteTags() (map[string]string, error) {
	listing, err := r.git("", "ls-remote", "--tags", "--refs", "origin")
	objects := map[string]string{}
	for line := range strings.Lines(listing) {
		object, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		objects[ref] = object
	}
	return objects, err
}

func (r release) newestStable(remote map[string]string) bool {
	for ref := range remote {
		other, ok := strings.CutPrefix(ref, pinned)
		if ok && semver.Prerelease(other) == "" && semver.Major(other) == semver.Major(r.version) && semver.Compare(other, r.version) > 0 {
			return false
		}
	}
	return semver.Prerelease(r.version) == ""
}

// commitPinned makes the commit without touching a branch or the work tree. It leaves .github
// out: a workflow's token may not push a tag whose workflows differ from those on the branches.
func (r release) commitPinned(image string) (string, error) {
	parent := tags + r.version + "^{commit}"
	action, err := r.output(nil, "", "git", "show", parent+":action.yml")
	if err != nil {
		return "", err
	}
	if strings.Count(action, unpinned) != 1 {
		return "", fmt.Errorf("action.yml at %s must have the line %q, once", r.version, strings.TrimSpace(unpinned))
	}
	blob, err := r.git(strings.Replace(action, unpinned, "  image: docker://"+image+"\n", 1), "hash-object", "-w", "--stdin")
	if err != nil {
		return "", err
	}
	entries, err := r.git("", "ls-tree", parent)
	if err != nil {
		return "", err
	}
	tree, err := r.git(githubEntry.ReplaceAllLiteralString(actionEntry.ReplaceAllLiteralString(entries, blob+"\taction.yml"), ""), "mktree")
	if err != nil {
		return "", err
	}
	return r.git("", "commit-tree", tree, "-p", parent, "-m", "Run "+r.version+" from its released image")
}

var (
	actionEntry = regexp.MustCompile(`(?m)[0-9a-f]+\taction\.yml$`)
	githubEntry = regexp.MustCompile(`(?m)^.*\t\.github\n`)
)

func (r release) git(stdin string, args ...string) (string, error) {
	identity := []string{
		"GIT_AUTHOR_NAME=" + store.Bot.Name, "GIT_AUTHOR_EMAIL=" + store.Bot.Email,
		"GIT_COMMITTER_NAME=" + store.Bot.Name, "GIT_COMMITTER_EMAIL=" + store.Bot.Email,
	}
	out, err := r.output(identity, stdin, "git", args...)
	return strings.TrimSpace(out), err
}
