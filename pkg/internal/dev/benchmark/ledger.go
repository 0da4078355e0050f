//go:build linux

package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/git/gitremote"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
)

// backlogTime is enough for 10,000 articles at dev.to's pace.
const backlogTime = 12 * time.Hour

// playPast has the real publish send the whole blog, on a virtual clock and with
// git in memory, and commits the ledger and the files that it leaves.
func (s *scene) playPast(articles, megabytes int) {
	files, contents, memory := fstest.MapFS{}, map[string][]byte{}, store.NewMemory()
	for path, text := range blog(articles) {
		contents[path] = []byte(text)
		files[path] = &fstest.MapFile{Data: contents[path]}
	}
	memory.Push(branch, contents)
	past := clock.NewVirtual(time.Now().Add(-backlogTime))
	s.clock.past.Store(past)
	defer s.clock.past.Store(nil)
	check(s.publishInProcess(files, memory, past))

	tree := filesOn(memory, branch)
	maps.Copy(tree, images(megabytes))
	s.tips = map[string]string{
		stateRef: must(s.repo.Commit("ledger", filesOn(memory, stateRef))),
		branch:   must(s.repo.Commit("main", tree)),
	}
	s.resetRefs()
	must(s.repo.Git("update-ref", "-d", "refs/heads/ledger"))
}

func filesOn(memory *store.Memory, ref string) map[string]string {
	tree := must(memory.Read(context.Background(), ref))
	blobs := must(memory.Blobs(context.Background(), slices.Collect(maps.Values(tree.Files))))
	files := map[string]string{}
	for path, id := range tree.Files {
		files[path] = string(blobs[id])
	}
	return files
}

// publishInProcess is the program's publish, with nothing to wait for.
func (s *scene) publishInProcess(files fs.FS, repository store.Store, c *clock.Virtual) error {
	var log bytes.Buffer
	settings := must(config.Load(config.Sources{Platforms: all.Profiles, Given: s.inputs, Getenv: func(string) string { return "" }, Files: files}))
	settings.TimeBudget, settings.FailOn = backlogTime, config.FailOnAny
	a := &app.App{
		Config: settings, Runner: runner.New(nil, &log), Files: files, Store: repository, Clock: c, Rand: rand.Reader,
		Transport: s.world.Transport(), Job: runner.Job{Ref: branch, Repository: fakegithub.Repo},
	}
	a.Forge = must(forge.New(forge.Options{
		APIURL: s.world.URL(sandbox.GitHub), Token: fakegithub.Token, Repository: fakegithub.Repo, HTTP: a.HTTP(), Scrubber: a.Runner.Scrubber,
	}))
	if !a.Publish(context.Background()) {
		return fmt.Errorf("publishing failed:\n%s", &log)
	}
	return nil
}

func (s *scene) remote() (*gitremote.Remote, error) {
	return gitremote.New(s.repo.URL, fakegithub.Token, http.DefaultTransport, time.Minute)
}

// editLedger makes one update, and returns the bytes that its push sent.
func (s *scene) editLedger(apply func(*ledger.Tx)) (int64, error) {
	remote := must(s.remote())
	defer remote.Close()
	l := must(ledger.Open(context.Background(), remote, stateRef, clock.Real{}, rand.Reader))
	seen, err := s.watch(func() error { return l.Update(context.Background(), "claim", apply) })
	return seen.git.BytesIn, err
}

// claimPush claims the first article's job, whose page of the ledger is full, and
// returns the size of the push. The job stays claimed.
func (s *scene) claimPush() (int64, error) {
	return s.editLedger(func(tx *ledger.Tx) {
		job, now := slices.Collect(tx.JobsOn(string(sandbox.DevTo)))[0], time.Now().UTC()
		job.Take(now, ledger.Claim{Operation: job.Operation(), ID: ledger.NewID(rand.Reader), Fingerprint: job.Want().Fingerprint, Began: now, Deadline: now, Settles: now}, ledger.Item{})
		tx.PutJob(job)
	})
}
