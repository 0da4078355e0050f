package main

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"io/fs"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	imageSwitch  = "TEST_IMAGE"
	imageVersion = "v1.2.3"
	sizeLimit    = 10_000_000
	caRoots      = "/etc/ssl/certs/ca-certificates.crt"
	// zstdLevel is how the release workflow compresses the image.
	zstdLevel = "19"
)

// A builtImage is what the Dockerfile makes.
type builtImage struct {
	root       string
	entrypoint []string
	user       string
	// size is that of the compressed layers.
	size int
}

func TestImage(t *testing.T) {
	if os.Getenv(imageSwitch) == "" {
		t.Skip("the image needs buildah, bubblewrap and " + imageSwitch + "=1")
	}
	skipWithoutNamespaces(t)
	image := buildImage(t)

	t.Run("is small", func(t *testing.T) {
		contains(t, read(t, top, ".github/workflows/release.yml"), "compression=zstd,compression-level="+zstdLevel)
		t.Logf("%d bytes compressed", image.size)
		if image.size == 0 || image.size > sizeLimit {
			t.Errorf("the limit is %d", sizeLimit)
		}
	})
	t.Run("holds what it should", func(t *testing.T) {
		var files []string
		check(t, fs.WalkDir(os.DirFS(image.root), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && (!entry.IsDir() || path == "tmp") {
				files = append(files, "/"+path)
			}
			return err
		}))
		if want := []string{caRoots, "/omni-publish", "/omni-publish-post", "/tmp"}; !slices.Equal(files, want) || image.user != "" {
			t.Errorf("got %q as user %q, want %q as root", files, image.user, want)
		}
		contains(t, succeed(t, "", nil, "bwrap", "--ro-bind", image.root, "/", image.entrypoint[0], "--version"), imageVersion)
	})
	t.Run("publishes", func(t *testing.T) { testPublishing(t, image) })
	t.Run("finishes when cancelled", func(t *testing.T) { testCancelling(t, image) })
}

func skipWithoutNamespaces(t *testing.T) {
	_, err := exec.LookPath("bwrap")
	check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	probe := exec.CommandContext(ctx, "bwrap", "--unshare-pid", "--die-with-parent", "--ro-bind", "/", "/", "--proc", "/proc", "true")
	if out, err := probe.CombinedOutput(); err != nil {
		t.Skipf("this machine does not allow the namespaces that the image runs in: %v: %s", err, out)
	}
}

// buildImage builds the real Dockerfile with no engine and no network. In place
// of the golang image is an empty one, with this machine's shell, Go and caches
// mounted in it.
func buildImage(t *testing.T) builtImage {
	dir := t.TempDir()
	buildah := func(args ...string) {
		succeed(t, dir, []string{"BUILDAH_ISOLATION=chroot"},
			append([]string{"buildah", "--root=" + dir + "/store", "--runroot=" + dir + "/run", "--storage-driver=vfs"}, args...)...)
	}
	goroot, cache, modules := goEnv(t, "GOROOT"), goEnv(t, "GOCACHE"), goEnv(t, "GOMODCACHE")

	// Every httptest server has this certificate, so the image's roots can be put to use.
	server := httptest.NewTLSServer(nil)
	server.Close()
	write(t, dir+"/base/roots", read(t, caRoots)+string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	write(t, dir+"/base/Dockerfile", "FROM scratch\nCOPY roots "+caRoots+"\nWORKDIR /tmp\n"+
		"ENV PATH=/goroot/bin:/usr/bin:/bin GOCACHE=/cache GOMODCACHE=/modules GOPROXY=off GOTOOLCHAIN=local\n")
	buildah("build", "--tag=localhost/base", dir+"/base")

	image := builtImage{root: dir + "/root"}
	build := []string{"build", "--pull-never", "--from=localhost/base", "--tag=localhost/image", "--build-arg=VERSION=" + imageVersion,
		"--output=type=local,dest=" + image.root, "--volume=" + goroot + ":/goroot:ro", "--volume=" + cache + ":/cache", "--volume=" + modules + ":/modules:ro"}
	for _, system := range []string{"/usr", "/bin", "/lib", "/lib64"} {
		if _, err := os.Stat(system); err == nil {
			build = append(build, "--volume="+system+":"+system+":ro")
		}
	}
	buildah(append(build, top)...)

	buildah("push", "--compression-format=zstd", "--compression-level="+zstdLevel, "localhost/image", "oci:"+dir+"/oci")
	image.inspect(t, dir+"/oci")
	return image
}

// inspect reads an OCI layout.
func (image *builtImage) inspect(t *testing.T, layout string) {
	type blob struct {
		Digest string
		Size   int
	}
	decode := func(name string, into any) {
		check(t, json.Unmarshal([]byte(read(t, filepath.Join(layout, strings.Replace(name, "sha256:", "blobs/sha256/", 1)))), into))
	}
	var index struct{ Manifests []blob }
	decode("index.json", &index)
	var manifest struct {
		Config blob
		Layers []blob
	}
	decode(index.Manifests[0].Digest, &manifest)
	var settings struct {
		Config struct {
			Entrypoint []string
			User       string
		}
	}
	decode(manifest.Config.Digest, &settings)
	image.entrypoint, image.user = settings.Config.Entrypoint, settings.Config.User
	for _, layer := range manifest.Layers {
		image.size += layer.Size
	}
}
