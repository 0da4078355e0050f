package simulation

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/git/store"
)

// Each rule is broken from outside, by a world that lies to the program.
func TestABrokenInvariantIsCaught(t *testing.T) {
	const patience = 1000
	for _, test := range []struct {
		invariant string
		tamper    func() func(*app.App)
		want      Offence
	}{
		{"1 claim then send", func() func(*app.App) {
			return func(a *app.App) { a.Store = unconfirmed{a.Store} }
		}, Duplicate},
		{"2 an unknown outcome is reconciled", func() func(*app.App) {
			return func(a *app.App) { a.Transport = overconfident{a.Transport} }
		}, Duplicate},
		{"7 an article is known by its words", func() func(*app.App) {
			ghosts := map[string]string{}
			return func(a *app.App) { a.Store = haunted{a.Store, ghosts} }
		}, Duplicate},
		{"8 an old checkout undoes nothing", func() func(*app.App) {
			return func(a *app.App) { a.Store = flattering{a.Store, a} }
		}, Overwritten},
		{"7 an unrelated article is new", func() func(*app.App) {
			return func(a *app.App) { a.Store = wordless{a.Store} }
		}, Needless},
		{"9 an edit on the platform is kept", func() func(*app.App) {
			return func(a *app.App) { a.Config.Overwrite = true }
		}, Overwritten},
		{"9 a post is removed only by name", func() func(*app.App) {
			return func(a *app.App) { a.Transport = heavyHanded{a.Transport} }
		}, Unasked},
		{"a reply keeps its place", func() func(*app.App) {
			return func(a *app.App) { a.Transport = threadless{a.Transport} }
		}, Misplaced},
		{"the daily limit", func() func(*app.App) {
			return func(a *app.App) { a.Config.Accounts[0].DailyLimit = 0 }
		}, OverLimit},
		{"an idle run skips nothing", func() func(*app.App) {
			return func(a *app.App) { a.Store = sleepy{a.Store} }
		}, Skipped},
		{"the watchdog", func() func(*app.App) {
			return func(a *app.App) { a.Config.GitHubToken = "" }
		}, Silent},
	} {
		t.Run(test.invariant, func(t *testing.T) {
			t.Parallel()
			for seed := uint64(1); seed <= patience; seed++ {
				verdict := Play(seed, Options{Platforms: firstFive, Tamper: test.tamper()})
				if i := slices.IndexFunc(verdict, func(b Breach) bool { return b.Offence == test.want }); i >= 0 {
					t.Logf("seed %d: %v", seed, verdict[i])
					if honest := Play(seed, Options{Platforms: firstFive}); len(honest) > 0 {
						t.Errorf("it fails without the lie too: %v", honest)
					}
					return
				}
			}
			t.Errorf("%d histories had nothing %s", patience, test.want)
		})
	}
}

// unconfirmed says of every push to the ledger that it landed.
type unconfirmed struct{ store.Store }

func (u unconfirmed) Swap(ctx context.Context, c store.Change) (*store.Tree, error) {
	tree, err := u.Store.Swap(ctx, c)
	if err != nil && c.Old.Ref == stateRef {
		return c.Result("never made"), nil
	}
	return tree, err
}

// overconfident says of every request that got no answer that it never left.
type overconfident struct{ http.RoundTripper }

func (o overconfident) RoundTrip(r *http.Request) (*http.Response, error) {
	resp, err := o.RoundTripper.RoundTrip(r)
	if err != nil {
		return nil, &net.OpError{Op: "dial", Err: errors.New("refused")}
	}
	return resp, nil
}

// haunted goes on listing the files that have left the branch, so that no rename is seen.
type haunted struct {
	store.Store
	ghosts map[string]string
}

func (h haunted) Read(ctx context.Context, ref string) (*store.Tree, error) {
	tree, err := h.Store.Read(ctx, ref)
	if err != nil || tree.Ref != branch {
		return tree, err
	}
	maps.Copy(h.ghosts, tree.Files)
	return &store.Tree{Ref: branch, Commit: tree.Commit, Files: maps.Clone(h.ghosts)}, nil
}

// Swap keeps the ghosts out of the real branch.
func (h haunted) Swap(ctx context.Context, c store.Change) (*store.Tree, error) {
	if c.Old.Ref == branch {
		return nil, store.ErrRefused
	}
	return h.Store.Swap(ctx, c)
}

// wordless leaves the sketches out of the ledger.
type wordless struct{ store.Store }

var sketches = regexp.MustCompile(`(?m)^\s*"sketch": .*\n`)

func (w wordless) Blobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	blobs, err := w.Store.Blobs(ctx, ids)
	for id, data := range blobs {
		blobs[id] = sketches.ReplaceAll(data, nil)
	}
	return blobs, err
}

// sleepy says that a ledger which is idle now stays so for ever.
type sleepy struct{ store.Store }

var idleUntil = regexp.MustCompile(`(?m)^\t"until": "\d{4}`)

func (s sleepy) Blobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	blobs, err := s.Store.Blobs(ctx, ids)
	for id, data := range blobs {
		blobs[id] = idleUntil.ReplaceAll(data, []byte("\t\"until\": \"2999"))
	}
	return blobs, err
}

// flattering says that the run's checkout is the tip of the branch.
type flattering struct {
	store.Store
	app *app.App
}

func (f flattering) Read(ctx context.Context, ref string) (*store.Tree, error) {
	if ref != store.DefaultBranch {
		return f.Store.Read(ctx, ref)
	}
	tree := &store.Tree{Ref: branch, Commit: f.app.Job.Commit, Files: map[string]string{}}
	return tree, fs.WalkDir(f.app.Files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(f.app.Files, path)
		tree.Files[path] = store.BlobID(data)
		return err
	})
}

// heavyHanded turns a correction on Mastodon into a deletion.
type heavyHanded struct{ http.RoundTripper }

func (h heavyHanded) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/statuses/") {
		r.Method = http.MethodDelete
	}
	return h.RoundTripper.RoundTrip(r)
}

// threadless keeps from Mastodon which post a reply answers.
type threadless struct{ http.RoundTripper }

func (t threadless) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		body := must(io.ReadAll(r.Body))
		r.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte("in_reply_to_id"), []byte("no_such_option"))))
	}
	return t.RoundTripper.RoundTrip(r)
}
