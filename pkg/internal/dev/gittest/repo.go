package gittest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Repo is a bare repository on a server.
type Repo struct {
	// URL carries no credentials. It also works without its ".git".
	URL string
	Dir string
}

// Create makes an empty repository, OWNER/REPO, whose default branch is main.
func (s *Server) Create(name string) (*Repo, error) {
	r := &Repo{URL: s.URL + "/" + name + ".git", Dir: filepath.Join(s.root, name+".git")}
	if _, err := Git(s.root, "init", "--bare", "--template=", "--initial-branch=main", r.Dir); err != nil {
		return nil, err
	}
	_, err := r.Git("config", "receive.autogc", "false")
	return r, cmp.Or(err, r.AllowFilter(true), r.AllowReachable(true))
}

// Git runs git in dir, free of the machine's settings, and returns its output
// as it is.
func Git(dir string, args ...string) (string, error) { return run(dir, nil, args...) }

func run(dir string, stdin io.Reader, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, stdin, &stderr
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH")}, isolation...)
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), err
}

// Git runs git in the repository: r.Git("show", "main:README.md"), say.
func (r *Repo) Git(args ...string) (string, error) { return Git(r.Dir, args...) }

// Tip returns the commit that a ref names, or "" if there is no such ref.
func (r *Repo) Tip(ref string) string {
	hash, _ := r.Git("rev-parse", "--verify", "--quiet", ref)
	return strings.TrimSpace(hash)
}

// Commit writes and removes files on a branch, as someone whom no protection
// stops, and returns the new commit. A new branch starts empty.
func (r *Repo) Commit(branch string, files map[string]string, remove ...string) (string, error) {
	ref := "refs/heads/" + branch
	var script bytes.Buffer
	fmt.Fprintf(&script, "commit %s\ncommitter Writer <writer@example.com> now\ndata 5\nEdit\n", ref)
	if tip := r.Tip(ref); tip != "" {
		fmt.Fprintf(&script, "from %s\n", tip)
	}
	for _, path := range remove {
		fmt.Fprintf(&script, "D %s\n", path)
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&script, "M 100644 inline %s\ndata %d\n%s\n", path, len(files[path]), files[path])
	}
	if _, err := run(r.Dir, &script, "fast-import", "--quiet", "--date-format=now"); err != nil {
		return "", err
	}
	return r.Tip(ref), nil
}

// Checkout makes dir a shallow clone of a branch, as actions/checkout does,
// with URL as its origin. The server sees no request.
func (r *Repo) Checkout(dir, branch string) error {
	if _, err := Git("", "clone", "--quiet", "--template=", "--depth=1", "--branch="+branch, "file://"+r.Dir, dir); err != nil {
		return err
	}
	_, err := Git(dir, "remote", "set-url", "origin", r.URL)
	return err
}

// Protect refuses pushes to these branches, and to no others.
func (r *Repo) Protect(branches ...string) error {
	hooks := filepath.Join(r.Dir, "hooks")
	if err := os.MkdirAll(hooks, 0o755); err != nil {
		return err
	}
	script := fmt.Sprintf("#!/bin/sh\nprotected='%s'\n%s", strings.Join(branches, " "), protection)
	return os.WriteFile(filepath.Join(hooks, "pre-receive"), []byte(script), 0o755)
}

// AllowFilter says whether a fetch may leave blobs out. At first it may.
func (r *Repo) AllowFilter(allow bool) error { return r.allow("allowFilter", allow) }

// AllowReachable says whether a fetch may ask for an object that no ref names.
// At first it may.
func (r *Repo) AllowReachable(allow bool) error { return r.allow("allowReachableSHA1InWant", allow) }

func (r *Repo) allow(setting string, allow bool) error {
	_, err := r.Git("config", "uploadpack."+setting, strconv.FormatBool(allow))
	return err
}
