package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var image = "registry.example/org/omni-publish@sha256:" + strings.Repeat("ab", 32)

// A project is a checkout with the real action.yml, and its origin.
type project struct {
	*testing.T
	origin, checkout string
}

func newProject(t *testing.T) project {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	p := project{t, t.TempDir(), t.TempDir()}
	git(t, p.origin, "init", "--quiet", "--bare")
	git(t, p.checkout, "init", "--quiet", "--initial-branch=main")
	git(t, p.checkout, "remote", "add", "origin", p.origin)
	for _, name := range []string{"action.yml", "old-action.yml", "docs/action.yml"} {
		write(t, filepath.Join(p.checkout, name), read(t, top, "action.yml"))
	}
	return p
}

// tag pushes a new commit and its tag.
func (p project) tag(version string) release {
	git(p.T, p.checkout, "add", "--all")
	git(p.T, p.checkout, "commit", "--quiet", "--allow-empty", "--message="+version)
	git(p.T, p.checkout, "tag", "--annotate", "--message="+version, version)
	git(p.T, p.checkout, "push", "--quiet", "origin", "main", version)
	return release{dir: p.checkout, version: version, log: p.Output()}
}

func (p project) want(want string, args ...string) {
	p.Helper()
	if got := git(p.T, p.origin, args...); got != want {
		p.Errorf("git %s: got %q, want %q", strings.Join(args, " "), got, want)
	}
}

func TestPinChangesOneLineAndNoBranch(t *testing.T) {
	p := newProject(t)
	r := p.tag("v1.0.0")
	tagged := git(t, p.origin, "rev-parse", "main")
	// As on a runner, the checkout is shallow and detached.
	r.dir = t.TempDir()
	git(t, r.dir, "clone", "--quiet", "--depth=1", "--branch=v1.0.0", "file://"+p.origin, ".")
	check(t, r.pin(image))

	p.want("1\t1\taction.yml", "diff", "--numstat", "v1.0.0", "v1")
	contains(t, git(t, p.origin, "show", "v1:action.yml"), "\n  image: docker://"+image+"\n")
	for _, unmoved := range []string{"main", "v1.0.0^{commit}", "v1^", "action-v1.0.0^"} {
		p.want(tagged, "rev-parse", unmoved)
	}
	if status := git(t, r.dir, "status", "--porcelain"); status != "" {
		t.Errorf("the checkout changed: %s", status)
	}
	contains(t, fmt.Sprint(r.pin(image)), "v1.0.0 is already pinned")
}

func TestMajorTagFollowsTheNewestStableRelease(t *testing.T) {
	p := newProject(t)
	for _, step := range []struct{ version, v1 string }{
		{"v1.9.0", "v1.9.0"},
		{"v1.11.0-rc.1", "v1.9.0"},
		{"v1.10.0", "v1.10.0"},
		{"v1.9.1", "v1.10.0"},
		{"v2.0.0", "v1.10.0"},
		{"v1.10.1", "v1.10.1"},
	} {
		check(t, p.tag(step.version).pin(image))
		p.want(step.v1, "log", "-1", "--format=%s", "v1^")
		p.want(step.version, "log", "-1", "--format=%s", "action-"+step.version+"^")
	}
	p.want("v2.0.0", "log", "-1", "--format=%s", "v2^")
}

func TestRefusedPinLeavesNothingAndCanBeRepeated(t *testing.T) {
	p := newProject(t)
	r, hook := p.tag("v1.0.0"), filepath.Join(p.origin, "hooks", "update")
	write(t, hook, "#!/bin/sh\ntest $1 != refs/tags/v1\n")
	check(t, os.Chmod(hook, 0o755))
	contains(t, fmt.Sprint(r.pin(image)), "hook declined")
	p.want("v1.0.0", "tag")

	check(t, os.Remove(hook))
	check(t, r.pin(image))
	p.want("action-v1.0.0\nv1\nv1.0.0", "tag")
}

// The hook is stricter than GitHub, which also takes workflows that a branch has as they are.
func TestPinPushesNoWorkflow(t *testing.T) {
	p := newProject(t)
	write(t, filepath.Join(p.checkout, ".github/workflows/ci.yml"), "on: push\n")
	r, hook := p.tag("v1.0.0"), filepath.Join(p.origin, "hooks", "update")
	write(t, hook, "#!/bin/sh\n! git cat-file -e $3:.github/workflows\n")
	check(t, os.Chmod(hook, 0o755))
	check(t, r.pin(image))
	p.want("D\t.github/workflows/ci.yml\nM\taction.yml", "diff", "--name-status", "v1.0.0", "v1")
}

func TestPinNeedsTheLineThatItReplaces(t *testing.T) {
	p := newProject(t)
	write(t, filepath.Join(p.checkout, "action.yml"), "runs: {using: docker, image: Dockerfile}\n")
	contains(t, fmt.Sprint(p.tag("v1.0.0").pin(image)), `must have the line "image: Dockerfile"`)
	p.want("v1.0.0", "tag")
}
