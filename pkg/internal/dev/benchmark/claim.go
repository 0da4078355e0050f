//go:build linux

package main

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/git/gitremote"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
)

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
