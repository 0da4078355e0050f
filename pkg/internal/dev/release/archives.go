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
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"
	"time"
)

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
