package simulation

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/git/gitremote"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

var wholeGit = flag.Bool("whole-git", false, "fail every HTTP request to real git, and not only those about the claim")

// A wire is one process's connection to real git.
type wire struct {
	store.Store
	process *process
	fault   *wireFault
}

// A wireFault fails the nth HTTP request of a run, whose requests it notes.
type wireFault struct {
	nth   int
	fault gittest.Fault
	fatal bool

	mu   sync.Mutex
	seen []wireRequest
	// change is the message of the swap that is under way.
	change string
}

type wireRequest struct {
	change string
	push   bool
}

func (f *wireFault) choose(r gittest.Request) gittest.Fault {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.seen = append(f.seen, wireRequest{f.change, r.Push}); len(f.seen) == f.nth {
		return f.fault
	} else if f.fatal && len(f.seen) > f.nth {
		return gittest.Drop() // The rest of a dead process's call.
	}
	return gittest.Pass()
}

// during notes what the next requests are for, and returns whether the process has died.
func (f *wireFault) during(change string) (dead bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.change = change
	return f.fatal && len(f.seen) >= f.nth
}

func (w wire) after() {
	if w.fault.during("") {
		w.process.kill()
	}
	w.process.live()
}

func (w wire) Read(ctx context.Context, ref string) (*store.Tree, error) {
	defer w.after()
	return w.Store.Read(ctx, ref)
}

func (w wire) Blobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	defer w.after()
	return w.Store.Blobs(ctx, ids)
}

func (w wire) Swap(ctx context.Context, c store.Change) (*store.Tree, error) {
	w.fault.during(c.Message)
	defer w.after()
	return w.Store.Swap(ctx, c)
}

// overRealGit publishes one article through the fault, to a Mastodon that ignores
// idempotency keys, so that only the ledger stands between it and a second post.
func overRealGit(t *testing.T, f *wireFault) {
	server := must(gittest.Start())
	defer server.Close()
	repo := must(server.Create("writer/blog"))
	connect := func() store.Store {
		remote := must(gitremote.New(repo.URL, gittest.WriteToken, http.DefaultTransport, gitTimeout))
		t.Cleanup(func() { _ = remote.Close() })
		return remote
	}
	needed := scene(t, func(s *stage) {
		s.unforgiving()
		s.origin.store = connect()
		s.origin.replace = func(files map[string][]byte) {
			texts := map[string]string{}
			for path, data := range files {
				texts[path] = string(data)
			}
			must(repo.Commit("main", texts))
		}
		s.write()
		publish := s.publishJob()
		s.Tamper = func(a *app.App) { a.Store = wire{connect(), a.Store.(*process), f} }
		server.Hook(f.choose)
		s.run(publish, machine{fate: fair, vanishes: true})
		server.Hook(nil)
		server.Land()
		s.Tamper = func(a *app.App) { a.Store = connect() }
	}, sandbox.Mastodon)
	if len(needed) > 0 {
		t.Errorf("a person had to step in: %q", needed)
	}
}

func TestEveryCrashPointOverRealGit(t *testing.T) {
	t.Parallel()
	clean := new(wireFault)
	overRealGit(t, clean)
	points := 0
	for i, r := range clean.seen {
		if !*wholeGit && !strings.HasSuffix(r.change, "claim mastodon/file1") {
			continue
		}
		faults := map[string]*wireFault{
			"lost on the way": {fault: gittest.Drop()},
			"death before":    {fault: gittest.Drop(), fatal: true},
		}
		if r.push {
			faults["answer lost"] = &wireFault{fault: gittest.Status(http.StatusBadGateway).AfterEffect()}
			faults["empty answer"] = &wireFault{fault: gittest.Empty()}
			faults["late"] = &wireFault{fault: gittest.Pass().Late()}
			faults["death after"] = &wireFault{fault: gittest.Drop().AfterEffect(), fatal: true}
			faults["death and late"] = &wireFault{fault: gittest.Pass().Late(), fatal: true}
		}
		for name, f := range faults {
			points++
			f.nth = i + 1
			t.Run(fmt.Sprintf("%d %s: %s", f.nth, r.change, name), func(t *testing.T) { overRealGit(t, f) })
		}
	}
	if t.Logf("%d requests, %d crash points", len(clean.seen), points); points == 0 {
		t.Errorf("no claim among %v", clean.seen)
	}
}
