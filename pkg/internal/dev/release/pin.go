package main

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/org/omni-publish/pkg/internal/git/store"
)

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

// commitPinned makes the commit without touching a branch or the work tree.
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
	tree, err := r.git(actionEntry.ReplaceAllLiteralString(entries, blob+"\taction.yml"), "mktree")
	if err != nil {
		return "", err
	}
	return r.git("", "commit-tree", tree, "-p", parent, "-m", "Run "+r.version+" from its released image")
}

var actionEntry = regexp.MustCompile(`(?m)[0-9a-f]+\taction\.yml$`)

func (r release) git(stdin string, args ...string) (string, error) {
	identity := []string{
		"GIT_AUTHOR_NAME=" + store.Bot.Name, "GIT_AUTHOR_EMAIL=" + store.Bot.Email,
		"GIT_COMMITTER_NAME=" + store.Bot.Name, "GIT_COMMITTER_EMAIL=" + store.Bot.Email,
	}
	out, err := r.output(identity, stdin, "git", args...)
	return strings.TrimSpace(out), err
}
