package gitremote_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/git/store"
)

// nextPush gives the next push a fault.
func (w world) nextPush(fault gittest.Fault) {
	var used atomic.Bool
	w.server.Hook(func(r gittest.Request) gittest.Fault {
		if r.Push && !used.Swap(true) {
			return fault
		}
		return gittest.Pass()
	})
}

func (w world) retrying(s store.Store) store.Store {
	return store.Retrying{Store: s, Clock: clock.Real{}, Delays: make([]time.Duration, 3)}
}

func TestLoserIsToldThatTheRefMoved(t *testing.T) {
	for _, ref := range []string{main, state} {
		for commits := range 3 {
			t.Run(fmt.Sprint(ref, " after ", commits), func(t *testing.T) {
				w := newWorld(t)
				ours, rival := w.open(), w.open()
				for i := range commits {
					w.put(rival, ref, "a", fmt.Sprint(i))
				}
				change := w.edit(ours, ref, "a", "ours")
				theirs := w.put(rival, ref, "a", "theirs")
				_, err := ours.Swap(t.Context(), change)
				w.wantError(err, store.ErrMoved)
				w.want(w.repo.Tip(ref), theirs.Commit)
			})
		}
	}
}

func TestRivalMovesTheRefDuringThePush(t *testing.T) {
	w := newWorld(t)
	r := w.open()
	w.commit(map[string]string{"a": "1"})
	theirs := must(w.repo.Commit("rival", map[string]string{"a": "theirs"}))
	hook := filepath.Join(w.repo.Dir, "hooks", "update")
	w.want(os.MkdirAll(filepath.Dir(hook), 0o755), nil)
	w.want(os.WriteFile(hook, []byte("#!/bin/sh\ngit update-ref $1 "+theirs+"\n"), 0o755), nil)
	_, err := r.Swap(t.Context(), w.edit(r, main, "a", "ours"))
	w.wantError(err, store.ErrMoved)
	w.want(w.repo.Tip(main), theirs)
}

func TestLockedRefIsNotARule(t *testing.T) {
	w := newWorld(t)
	r := w.open()
	w.put(r, state, "a", "1")
	w.want(os.WriteFile(filepath.Join(w.repo.Dir, state+".lock"), nil, 0o644), nil)
	_, err := r.Swap(t.Context(), w.edit(r, state, "a", "2"))
	w.wantPassing(err)
}

func TestOnlyARuleIsARefusal(t *testing.T) {
	w := newWorld(t)
	r := w.open()
	change := w.edit(r, main, "a", "1")
	const hook = "pre-receive hook declined"
	for _, c := range []struct {
		status, said string
		rule         bool
	}{
		{"Internal Server Error", "", false},
		{"failure", "fatal error in commit_refs", false},
		{"failed to update ref", "error: cannot lock ref", false},
		{"missing necessary objects", "", false},
		{"unable to migrate objects to permanent storage", "", false},
		{"something never seen before", "", false},
		{"Unable to determine if workflow can be created or updated due to timeout", "", false},
		{hook, "Gitea: Internal Server Error", false},
		{hook, "GitLab: Internal API unreachable", false},
		{"push rejected", "Too Many Requests", false},
		{hook, "down for maintenance", false},
		{hook, "", true},
		{hook, "Gitea: Not allowed to push to protected branch main", true},
		{"protected branch hook declined", "error: GH006: Cannot change this locked branch", true},
		{"push declined due to repository rule violations", "GH013: remove the secret and try again", true},
		{"refusing to allow a GitHub App to create or update workflow", "", true},
		{"deny updating a hidden ref", "", true},
		{"TF402455: Pushes to this branch are not permitted", "", true},
	} {
		w.nextPush(gittest.Report("ok", "ng "+main+" "+c.status, c.said))
		_, err := r.Swap(t.Context(), change)
		if err == nil || errors.Is(err, store.ErrRefused) != c.rule || !strings.Contains(err.Error(), strings.TrimSpace(c.status+" "+c.said)) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestADoubtfulRefusalHasToBeRepeated(t *testing.T) {
	const down = "Internal Server Error"
	for _, answers := range [][]string{
		{"permission denied"},
		{"could not load the protected branch rules: timed out"},
		{down, down, "pre-receive hook declined"},
	} {
		w := newWorld(t)
		r := w.open()
		w.server.Hook(func(req gittest.Request) gittest.Fault {
			if n := w.server.Stats().Pushes; req.Push && n <= len(answers) {
				return gittest.Report("ok", "ng "+main+" "+answers[n-1], "")
			}
			return gittest.Pass()
		})
		retrying := store.Retrying{Store: r, Clock: clock.NewVirtual(time.Time{}), Delays: make([]time.Duration, 3)}
		if _, err := retrying.Swap(t.Context(), w.edit(r, main, "a", "1")); err != nil {
			t.Errorf("after %q: %v", answers, err)
		}
	}
}

func TestProtectedBranchStopsNoOtherRef(t *testing.T) {
	w := newWorld(t)
	r, tip := w.open(), w.commit(map[string]string{"a": "1"})
	w.want(w.repo.Protect("main"), nil)
	change := w.edit(r, main, "a", "2")
	_, err := w.retrying(r).Swap(t.Context(), change)
	w.wantError(err, store.ErrRefused)
	w.want(strings.Contains(err.Error(), "Changes must be made through a pull request"), true)
	w.want(w.server.Stats().Pushes, 1)
	w.put(r, state, "a", "1")

	// A pull request's branch is made, and made afresh, on top of main.
	for _, text := range []string{"2", "3"} {
		change.Old, change.Files["a"] = must(r.Read(t.Context(), "refs/heads/urls")), []byte(text)
		must(r.Swap(t.Context(), change))
		w.want(w.git("rev-parse", "urls^")+w.git("show", "urls:a"), tip+text)
	}
}

func TestTheRefDecidesWhateverThePushAnswers(t *testing.T) {
	for name, fault := range map[string]gittest.Fault{
		"an empty 200": gittest.Empty(), "a 502": gittest.Status(502), "a drop": gittest.Drop(), "silence": gittest.Hang(),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			timeout := time.Minute
			if name == "silence" {
				timeout = 2 * time.Second
			}
			r := w.openAt(w.repo.URL, gittest.WriteToken, timeout)
			change := w.edit(r, state, "a", "1")
			w.nextPush(fault)
			_, err := r.Swap(t.Context(), change)
			w.wantPassing(err)
			w.want(w.repo.Tip(state), "")

			w.nextPush(fault.AfterEffect())
			w.want(must(r.Swap(t.Context(), change)).Commit, w.repo.Tip(state))
		})
	}
}

func TestLatePushLandsAtMostOnce(t *testing.T) {
	w := newWorld(t)
	r := w.open()
	change := w.edit(r, state, "a", "1")
	w.nextPush(gittest.Pass().Late())
	_, err := r.Swap(t.Context(), change)
	w.wantPassing(err)
	w.want(w.server.Land(), 1)
	w.want(must(r.Swap(t.Context(), change)).Commit, w.repo.Tip(state))

	w.nextPush(gittest.Pass().Late())
	must(w.retrying(r).Swap(t.Context(), w.edit(r, state, "a", "2")))
	w.put(r, state, "a", "3")
	w.want(w.server.Land(), 1)
	w.want(w.git("rev-list", "--count", state)+w.git("show", state+":a"), "33")
}

func TestUnconfirmedPushIsNoSuccess(t *testing.T) {
	w := newWorld(t)
	r := w.open()
	change := w.edit(r, state, "a", "1")
	w.nextPush(gittest.Pass().Then(func() {
		w.server.Hook(func(gittest.Request) gittest.Fault { return gittest.Status(503) })
	}))
	_, err := r.Swap(t.Context(), change)
	w.wantPassing(err)

	w.nextPush(gittest.Pass().Then(func() { w.put(w.open(), state, "b", "theirs") }))
	_, err = r.Swap(t.Context(), change)
	w.wantError(err, store.ErrMoved)
	w.want(w.text(r, state, "a"), "1")
}

func TestIdenticalChangesAreOneCommit(t *testing.T) {
	w := newWorld(t)
	ours, rival := w.open(), w.open()
	change := w.edit(ours, state, "a", "same")
	theirs := w.put(rival, state, "a", "same")
	w.want(must(ours.Swap(t.Context(), change)), theirs)
}

func TestDeletedRefIsNotRecreated(t *testing.T) {
	w := newWorld(t)
	r := w.open()
	w.put(r, state, "a", "1")
	change := w.edit(r, state, "a", "2")
	w.git("update-ref", "-d", state)
	_, err := r.Swap(t.Context(), change)
	w.wantError(err, store.ErrMoved)
	w.want(w.repo.Tip(state), "")
}

func TestRacingWritersLoseNothing(t *testing.T) {
	w := newWorld(t)
	const writers, edits = 4, 4
	var tasks []func()
	shared := w.open()
	for writer, r := range [writers]store.Store{shared, shared, w.open(), w.open()} {
		tasks = append(tasks, func() {
			for edit := 0; edit < edits; {
				_, err := w.retrying(r).Swap(t.Context(), w.edit(w.retrying(r), state, fmt.Sprint(writer, "/", edit), "x"))
				if err == nil {
					edit++
				} else if !errors.Is(err, store.ErrMoved) {
					t.Error(err)
					return
				}
			}
		})
	}
	clock.Real{}.Parallel(tasks...)
	w.want(len(strings.Fields(w.git("ls-tree", "-r", "--name-only", state))), writers*edits)
}
