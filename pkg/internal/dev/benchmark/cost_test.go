//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// publish runs on the checkout, against the git server.
func (s *scene) publish() (traffic, error) {
	remote, err := s.remote()
	if err != nil {
		return traffic{}, err
	}
	defer remote.Close()
	return s.watch(func() error { return s.publishInProcess(os.DirFS(s.workspace()), remote, clock.NewVirtual(time.Now())) })
}

func play(t *testing.T, articles, megabytes int, accounts platform.List, use func(*scene) error) {
	t.Parallel()
	if err := try(func() { onScene(articles, megabytes, accounts, func(s *scene) { check(use(s)) }) }); err != nil {
		t.Fatal(err)
	}
}

func TestIdleRunIsNearlyFree(t *testing.T) {
	play(t, 20, 0, fiveAccounts, func(s *scene) error {
		seen, err := s.publish()
		if seen.platform != 0 || seen.github > 1 || seen.git.Pushes != 0 || seen.git.Requests > 5 {
			t.Errorf("the servers saw %+v", seen)
		}
		return err
	})
}

func TestWriteBackDownloadsNoImage(t *testing.T) {
	play(t, 3, 2, devtoOnly, func(s *scene) error {
		return s.withNewArticle(func() error {
			seen, err := s.publish()
			if diff, _ := s.repo.Git("show", branch); !strings.Contains(diff, "+published_urls:") {
				t.Errorf("the last commit is no write-back:\n%s", diff)
			}
			if seen.git.BytesOut > 50_000 {
				t.Errorf("the run downloaded %d bytes", seen.git.BytesOut)
			}
			return err
		})
	})
}

func TestClaimDoesNotGrowWithTheLedger(t *testing.T) {
	play(t, 16, 0, devtoOnly, func(s *scene) error {
		var pushes []int64
		for _, more := range []int{500, 4500} {
			_, err := s.editLedger(func(tx *ledger.Tx) {
				for i := range more {
					tx.AddItem(ledger.Item{ID: fmt.Sprint(more, "-", i), Kind: ledger.Article})
				}
			})
			if err != nil {
				return err
			}
			push, err := s.claimPush()
			if err != nil {
				return err
			}
			pushes = append(pushes, push)
		}
		// The one thing that grows is a list with a line for every 512 items.
		if small, large := pushes[0], pushes[1]; small == 0 || large > small+500 {
			t.Errorf("a claim pushes %d bytes among 500 items, and %d among 5,000", small, large)
		}
		return nil
	})
}
