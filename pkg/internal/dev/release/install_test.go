package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"
)

// rehearses runs an installed binary as someone with no Go, git or checkout would.
func rehearses(t *testing.T, dir, version string) {
	t.Helper()
	binary, bare := filepath.Join(dir, "omni-publish"), []string{"PATH=", "HOME=" + t.TempDir(), "GITHUB_ACTIONS=", "GITHUB_EVENT_PATH=", "GITHUB_EVENT_NAME="}
	if got := succeed(t, dir, bare, binary, "--version"); got != "omni-publish "+version {
		t.Errorf("the version is %q, want %s", got, version)
	}
	contains(t, succeed(t, t.TempDir(), bare, binary, "rehearse"), ": published https://")
}

func TestInstallFromArchive(t *testing.T) {
	dist, bin := t.TempDir(), t.TempDir()
	r, host := release{dir: top, version: "v1.2.3", log: t.Output()}, target{runtime.GOOS, runtime.GOARCH}
	check(t, r.writeArchives(dist, []target{host}))

	archives, _ := filepath.Glob(filepath.Join(dist, "omni-publish_"+host.os+"_"+host.arch+".*"))
	if len(archives) != 1 {
		t.Fatalf("the archives are %q", archives)
	}
	want := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, archives[0]))), filepath.Base(archives[0]))
	if got := read(t, dist, "checksums.txt"); got != want {
		t.Errorf("checksums.txt is %q, want %q", got, want)
	}
	succeed(t, bin, nil, "tar", "-xf", archives[0])
	licenses := read(t, bin, "LICENSES.txt")
	contains(t, licenses, read(t, top, "LICENSE"))
	contains(t, licenses, "github.com/go-git/go-git/v5: LICENSE")
	rehearses(t, bin, r.version)
}

// snapshot returns a repository that has the work tree, tagged.
func snapshot(t *testing.T, version string) string {
	origin := t.TempDir()
	git(t, origin, "init", "--quiet", "--bare")
	for _, args := range [][]string{{"add", "--all"}, {"commit", "--quiet", "--message=Snapshot"}, {"tag", version}} {
		git(t, top, append([]string{"--git-dir=" + origin, "--work-tree=."}, args...)...)
	}
	return origin
}

// A source archive is also what a runner gets for "uses:".
func TestInstallFromSourceArchive(t *testing.T) {
	source, bin := t.TempDir(), t.TempDir()
	git(t, snapshot(t, "v1.2.3"), "archive", "--output="+filepath.Join(bin, "source.tar"), "v1.2.3")
	succeed(t, source, nil, "tar", "-xf", filepath.Join(bin, "source.tar"))
	succeed(t, source, []string{"GOBIN=" + bin, "CGO_ENABLED=0", "GOFLAGS=-trimpath"}, "go", "install", ".")
	rehearses(t, bin, "(devel)")
}

// TestInstallFromGit is "go install" of a tag, with a local repository in place
// of GitHub and this machine's module cache in place of a proxy.
func TestInstallFromGit(t *testing.T) {
	const module, version = "github.com/org/omni-publish", "v1.2.3"
	origin, bin := snapshot(t, version), t.TempDir()
	succeed(t, bin, []string{
		"GOBIN=" + bin, "CGO_ENABLED=0", "GOFLAGS=-trimpath -modcacherw", "GOMODCACHE=" + t.TempDir(),
		"GOPROXY=file://" + filepath.ToSlash(goEnv(t, "GOMODCACHE")) + "/cache/download", "GONOPROXY=" + module, "GOSUMDB=off",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + filepath.ToSlash(origin) + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}, "go", "install", module+"@"+version)
	rehearses(t, bin, version)
}

func TestZipHoldsItsFiles(t *testing.T) {
	var packed bytes.Buffer
	check(t, packZip(&packed, fstest.MapFS{"omni-publish.exe": {Data: []byte("MZ"), ModTime: archived}}))
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	check(t, err)
	if data, err := fs.ReadFile(archive, "omni-publish.exe"); string(data) != "MZ" {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestFailedBuildLeavesNoChecksums(t *testing.T) {
	dist := t.TempDir()
	err := release{dir: top, version: "v1.2.3", log: t.Output()}.writeArchives(dist, []target{{"linux", "z80"}})
	contains(t, fmt.Sprint(err), "linux/z80: go build")
	if left, _ := os.ReadDir(dist); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}
