package gitremote_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/git/gitremote"
	"github.com/org/omni-publish/pkg/internal/git/store"
)

const (
	main  = "refs/heads/main"
	state = "refs/omni-publish/state"
)

// A world is a real git server with one repository, empty at first.
type world struct {
	*testing.T
	server *gittest.Server
	repo   *gittest.Repo
}

func newWorld(t *testing.T) world {
	server := must(gittest.Start())
	t.Cleanup(server.Close)
	return world{t, server, must(server.Create("writer/blog"))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w world) want(got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Fatalf("got %v (-want +got):\n%s", got, diff)
	}
}

func (w world) wantError(err, want error) {
	w.Helper()
	if !errors.Is(err, want) {
		w.Fatalf("got the error %v, want %v", err, want)
	}
}

// wantPassing checks that err is one that a retry may cure.
func (w world) wantPassing(err error) {
	w.Helper()
	if err == nil || errors.Is(err, store.ErrMoved) || errors.Is(err, store.ErrDenied) || errors.Is(err, store.ErrRefused) {
		w.Fatalf("got %v, want a passing error", err)
	}
}

func (w world) open() *gitremote.Remote { return w.openAt(w.repo.URL, gittest.WriteToken, time.Minute) }

func (w world) openAt(url, token string, timeout time.Duration) *gitremote.Remote {
	r := must(gitremote.New(url, token, http.DefaultTransport, timeout))
	w.Cleanup(func() { w.want(r.Close(), nil) })
	return r
}

func (w world) git(args ...string) string { return strings.TrimSpace(must(w.repo.Git(args...))) }

func (w world) commit(files map[string]string) string { return must(w.repo.Commit("main", files)) }

// edit reads ref, and returns the change that puts text in one file.
func (w world) edit(s store.Store, ref, path, text string) store.Change {
	tree := must(s.Read(w.Context(), ref))
	return store.Change{
		Old: tree, Parent: tree, Files: map[string][]byte{path: []byte(text)},
		Message: "Edit", Author: store.Bot, When: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC),
	}
}

func (w world) put(s store.Store, ref, path, text string) *store.Tree {
	return must(s.Swap(w.Context(), w.edit(s, ref, path, text)))
}

func (w world) text(s store.Store, ref, path string) string {
	id := must(s.Read(w.Context(), ref)).Files[path]
	return string(must(s.Blobs(w.Context(), []string{id}))[id])
}

func TestReadLeavesFilesAndHistoryOnTheServer(t *testing.T) {
	w := newWorld(t)
	image := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(image)
	w.commit(map[string]string{"static/cover.png": string(image)})
	posts := map[string]string{"posts/empty.md": "", "posts/twin.md": "Post 0"}
	for i := range 200 {
		posts[fmt.Sprint("posts/", i, ".md")] = fmt.Sprint("Post ", i)
	}
	tip := w.commit(posts)

	r := w.open()
	tree := must(r.Read(t.Context(), store.DefaultBranch))
	w.want([]any{tree.Ref, tree.Commit, len(tree.Files), tree.Files["static/cover.png"]}, []any{main, tip, 203, store.BlobID(image)})
	var ids []string
	for path := range posts {
		ids = append(ids, tree.Files[path])
	}
	blobs := must(r.Blobs(t.Context(), ids))
	for path, text := range posts {
		w.want(string(blobs[tree.Files[path]]), text)
	}
	must(r.Read(t.Context(), main))
	stats := w.server.Stats()
	w.want(stats.Requests, 4) // refs, commit, files, refs
	w.want(stats.BytesOut < 20_000, true)
}

func TestDefaultBranchAndAbsentRefs(t *testing.T) {
	w := newWorld(t)
	r := w.open()
	w.want(must(r.Read(t.Context(), state)), &store.Tree{Ref: state})
	must(w.repo.Commit("trunk", map[string]string{"a": "1"}))
	w.git("symbolic-ref", "HEAD", "refs/heads/trunk")
	w.want(must(r.Read(t.Context(), store.DefaultBranch)).Ref, "refs/heads/trunk")
	w.want(must(r.Read(t.Context(), state)), &store.Tree{Ref: state})
}

func TestReadFollowsARewrittenBranch(t *testing.T) {
	w := newWorld(t)
	r, first := w.open(), w.commit(map[string]string{"posts/a.md": "first"})
	w.commit(map[string]string{"posts/a.md": "second"})
	w.git("repack", "-adb")
	for i, step := range []struct {
		rewrite func()
		want    string
	}{
		{func() {}, "second"},
		{func() { w.commit(map[string]string{"posts/a.md": "first"}) }, "first"},
		{func() {
			side := must(w.repo.Commit("side", map[string]string{"posts/a.md": "merged"}))
			w.git("update-ref", main, w.git("commit-tree", "-m", "Merge", "-p", main, "-p", side, side+"^{tree}"))
		}, "merged"},
		{func() { w.git("update-ref", main, first) }, "first"},
		{func() {
			w.git("update-ref", main, must(w.repo.Commit("other", map[string]string{"posts/a.md": "forced"})))
		}, "forced"},
	} {
		step.rewrite()
		w.want(w.text(r, main, "posts/a.md"), step.want)
		w.want(w.put(r, main, "posts/b.md", fmt.Sprint(i)).Commit, w.repo.Tip(main))
	}
	w.git("fsck", "--strict")
}

func TestSwapChangesNothingElse(t *testing.T) {
	w := newWorld(t)
	// Git sorts a folder as if its name ended in a slash.
	base := w.commit(map[string]string{"a.b": "1", "a/post.md": "2", "a0": "3", "a-": "4", `a/back\slash`: "5", "a/é ñ:?.md": "6", "a/tab\there": "7", "aux": "8"})
	work := t.TempDir()
	w.want(w.repo.Checkout(work, "main"), nil)
	blob := store.BlobID([]byte("1"))
	for _, args := range [][]string{
		{"update-index", "--chmod=+x", "a/post.md"},
		{"update-index", "--add", "--cacheinfo", "120000," + blob + ",a/link.md", "--cacheinfo", "160000," + base + ",theme"},
		{"commit", "-m", "Modes"},
		{"push", w.repo.Dir, "main"},
	} {
		must(gittest.Git(work, args...))
	}

	r := w.open()
	change := w.edit(r, main, "a/post.md", "edited\r\n")
	change.Files["new/deep/file"] = nil
	w.want(slices.Sorted(maps.Keys(change.Old.Files)), []string{"a-", "a.b", `a/back\slash`, "a/post.md", "a/tab\there", "a/é ñ:?.md", "a0", "aux"})
	tree := must(r.Swap(t.Context(), change))
	w.want(tree, must(w.open().Read(t.Context(), main)))
	w.want(w.git("show", "--format=%an %s", "--name-status", main), "github-actions[bot] Edit\n\nM\ta/post.md\nA\tnew/deep/file")
	w.want(w.git("ls-tree", main, "a/post.md"), "100755 blob "+store.BlobID([]byte("edited\r\n"))+"\ta/post.md")
	w.git("fsck", "--strict")

	for _, path := range []string{"a", "a/link.md", "theme", "theme/post.md", "a0/post.md"} {
		if _, err := r.Swap(t.Context(), w.edit(r, main, path, "text")); err == nil || w.repo.Tip(main) != tree.Commit {
			t.Fatalf("%s was written over something that is not a file", path)
		}
	}
}

// A run creates its ledger, reads the branch, and goes on with both.
func TestEveryKindOfServer(t *testing.T) {
	byID := func(r gittest.Request) bool { return len(r.Wants) > 0 && !r.Shallow }
	refusals := map[string]gittest.Fault{
		"refuses with ERR": gittest.Packets("ERR upload-pack: not our ref"), "refuses with 400": gittest.Status(400), "refuses with 403": gittest.Status(403),
		"refuses with 500": gittest.Status(500), "refuses with nothing": gittest.Empty(), "refuses by hanging up": gittest.Drop(),
	}
	for _, name := range append(slices.Sorted(maps.Keys(refusals)), "blobless", "no filter", "no single files", "bans the filter", "needs multi_ack", "a folder") {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.want(w.repo.AllowFilter(name != "no filter" && name != "a folder"), nil)
			w.want(w.repo.AllowReachable(name != "no single files" && name != "a folder"), nil)
			w.git("config", "uploadpackfilter.allow", fmt.Sprint(name != "bans the filter"))
			w.server.Hook(func(r gittest.Request) gittest.Fault {
				if name == "needs multi_ack" && len(r.Wants) > 0 && !r.MultiACK {
					return gittest.Status(400)
				} else if byID(r) {
					return refusals[name]
				}
				return gittest.Pass()
			})
			url := w.repo.URL
			if name == "a folder" {
				url = w.repo.Dir
			}
			w.commit(map[string]string{"posts/a.md": "text"})
			scratch := t.TempDir()
			t.Setenv("TMPDIR", scratch)

			r := w.openAt(url, gittest.WriteToken, time.Minute)
			w.want(r.CanPush(t.Context()), nil)
			w.put(r, state, "jobs/a", "1")
			w.want(w.text(r, main, "posts/a.md"), "text")
			w.put(r, state, "jobs/b", "2")
			w.put(r, main, "posts/a.md", "edited")
			w.want(w.text(r, state, "jobs/a")+w.text(r, main, "posts/a.md"), "1edited")
			stale := w.edit(r, main, "posts/a.md", "stale")
			w.commit(map[string]string{"posts/b.md": "more"})
			_, err := r.Swap(t.Context(), stale)
			w.wantError(err, store.ErrMoved)
			w.want(w.text(r, main, "posts/b.md"), "more")
			w.git("fsck", "--strict")
			w.want(r.Close(), nil)
			w.want(len(must(os.ReadDir(scratch))), 0)
		})
	}
}

func TestFilesComeFromTheNewTipIfTheServerSendsNothingElse(t *testing.T) {
	w := newWorld(t)
	w.commit(map[string]string{"a": "1"})
	r := w.open()
	id := must(r.Read(t.Context(), main)).Files["a"]
	tip := w.commit(map[string]string{"b": "2"})
	w.server.Hook(func(r gittest.Request) gittest.Fault {
		if len(r.Wants) > 0 && r.Wants[0] != tip {
			return gittest.Packets("ERR upload-pack: not our ref")
		}
		return gittest.Pass()
	})
	w.want(string(must(r.Blobs(t.Context(), []string{id}))[id]), "1")
}

func TestTheDefaultBranchOfAServerThatDoesNotNameIt(t *testing.T) {
	w := newWorld(t)
	w.git("update-ref", "--no-deref", "HEAD", w.commit(map[string]string{"a": "1"}))
	w.git("branch", "--move", "main", "trunk")
	w.want(must(w.open().Read(t.Context(), store.DefaultBranch)).Ref, "refs/heads/trunk")
	w.git("branch", "master")
	w.want(must(w.open().Read(t.Context(), store.DefaultBranch)).Ref, "refs/heads/master")
}

func TestSHA256IsNamed(t *testing.T) {
	w := newWorld(t)
	w.want(os.RemoveAll(w.repo.Dir), nil)
	must(gittest.Git("", "init", "--bare", "--object-format=sha256", "--initial-branch=main", w.repo.Dir))
	w.commit(map[string]string{"a": "1"})
	for _, url := range []string{w.repo.URL, w.repo.Dir} {
		_, err := w.openAt(url, gittest.WriteToken, time.Minute).Read(t.Context(), main)
		w.wantError(err, errors.ErrUnsupported)
		w.want(strings.Contains(err.Error(), "SHA-256"), true)
	}
}

func TestFailedReadIsNeverAnAbsentRef(t *testing.T) {
	w := newWorld(t)
	w.put(w.open(), state, "a", "1")
	for _, fault := range []gittest.Fault{gittest.Empty(), gittest.Status(200), gittest.Status(301), gittest.Status(502), gittest.Drop(), gittest.Hang()} {
		for from := 1; from <= 3; from++ {
			w.server.ResetStats()
			w.server.Hook(func(r gittest.Request) gittest.Fault {
				if r.Seq >= from {
					return fault
				}
				return gittest.Pass()
			})
			r := w.openAt(w.repo.URL, gittest.WriteToken, 200*time.Millisecond)
			tree, err := r.Read(t.Context(), state)
			if err == nil {
				_, err = r.Blobs(t.Context(), []string{tree.Files["a"]})
			}
			w.wantPassing(err)
		}
	}
}

func TestTokens(t *testing.T) {
	w := newWorld(t)
	w.commit(map[string]string{"a": "1"})
	_, err := w.openAt(w.repo.URL, "wrong", time.Minute).Read(t.Context(), main)
	w.wantError(err, store.ErrDenied)
	_, err = w.openAt(w.server.URL+"/writer/other.git", gittest.WriteToken, time.Minute).Read(t.Context(), main)
	w.wantError(err, store.ErrDenied)

	reader := w.openAt(w.repo.URL, gittest.ReadToken, time.Minute)
	w.wantError(reader.CanPush(t.Context()), store.ErrDenied)
	_, err = reader.Swap(t.Context(), w.edit(reader, main, "a", "2"))
	w.wantError(err, store.ErrDenied)
}

func TestAddresses(t *testing.T) {
	w := newWorld(t)
	for _, url := range []string{"http://git.test/a/b", "git@git.test:a/b.git", "ssh://git.test/a/b"} {
		if _, err := gitremote.New(url, "token", nil, time.Minute); err == nil || !strings.Contains(err.Error(), "https") {
			t.Errorf("%s: got %v, want to be asked for https", url, err)
		}
	}

	r := w.openAt(strings.Replace(w.repo.URL, "://", "://me:"+gittest.WriteToken+"@", 1), "", time.Minute)
	w.put(r, state, "a", "1")
	for _, fault := range []gittest.Fault{gittest.Status(502), gittest.Drop()} {
		w.server.Hook(func(gittest.Request) gittest.Fault { return fault })
		_, err := r.Read(t.Context(), state)
		w.wantPassing(err)
		w.want(strings.Contains(err.Error(), gittest.WriteToken), false)
	}
}
