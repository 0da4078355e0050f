package simulation

import (
	"path"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakelinkedin"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakehashnode"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakemastodon"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakethreads"
)

// scene plays a script on these accounts, lets the faults stop, and fails with
// the journal if a promise was broken. It returns what the operator had to do.
func scene(t *testing.T, script func(*stage), services ...sandbox.Service) []string {
	t.Helper()
	var journal strings.Builder
	s := newStage(1, Options{Journal: &journal})
	for _, service := range services {
		s.connect(service)
	}
	script(s)
	needed := s.recover()
	if len(s.verdict) > 0 {
		t.Fatalf("%v\n%s", s.verdict, &journal)
	}
	return needed
}

// unforgiving makes each platform turn any repeat into a second post, if it may.
func (s *stage) unforgiving() {
	s.world.Hashnode.Set(func(w *fakehashnode.Switches) { w.KeepDrafts = true })
	sandbox.StandIn[*fakelinkedin.Server](s.world, linkedIn).Set(func(w *fakelinkedin.Switches) { w.Guard = fakelinkedin.Off })
	s.world.Mastodon.Set(func(w *fakemastodon.Switches) { w.Keys = fakemastodon.KeysIgnored })
	s.world.Threads.Set(func(w *fakethreads.Switches) {
		w.Republish, w.StatusLag, w.ListingLag = fakethreads.RepublishDuplicates, maxLag, maxLag
	})
}

func (s *stage) publish(f fate) { s.run(s.publishJob(), machine{fate: f, vanishes: true}) }

// at gives the first call whose op contains part the mishap that choose returns.
func at(t *testing.T, part string, choose func() mishap) fate {
	met := false
	t.Cleanup(func() {
		if !met {
			t.Errorf("no call was %q", part)
		}
	})
	return func(c call) mishap {
		if met || !strings.Contains(c.op, part) {
			return mishap{}
		}
		met = true
		return choose()
	}
}

// meanwhile holds that call up while other things happen.
func meanwhile(t *testing.T, part string, happen func()) fate {
	return at(t, part, func() mishap { happen(); return mishap{} })
}

func suffer(t *testing.T, part string, m mishap) fate { return at(t, part, func() mishap { return m }) }

func TestEachLineOfTheQueueKeepsItsOwnRecord(t *testing.T) {
	scene(t, func(s *stage) {
		s.addLine()
		s.addLine()
		s.publish(fair)
	}, sandbox.Mastodon)
}

func TestAnotherRunRecordsARenameMeanwhile(t *testing.T) {
	scene(t, func(s *stage) {
		w := s.write()
		s.publish(meanwhile(t, "/users/me", func() {
			s.rename(w)
			s.publish(suffer(t, "/users/me", mishap{fatal: true}))
		}))
	}, sandbox.DevTo)
}

func TestAnArticleThatLandsWhileWithdrawnIsAnnouncedOnItsReturn(t *testing.T) {
	for name, moves := range map[string][2]func(*stage, *work){
		"a draft": {(*stage).toggleDraft, (*stage).toggleDraft},
		"removed": {(*stage).remove, (*stage).restore},
		"spoiled": {(*stage).spoil, (*stage).edit},
	} {
		t.Run(name, func(t *testing.T) {
			scene(t, func(s *stage) {
				w := s.write()
				s.publish(suffer(t, "publishDraft", mishap{answer: dropped, lands: true, fatal: true}))
				moves[0](s, w)
				s.publish(fair)
				if s.sighting("mastodon", w) != nil {
					t.Error("it was announced while withdrawn")
				}
				moves[1](s, w)
			}, sandbox.Hashnode, sandbox.Mastodon)
		})
	}
}

func TestALateSaveOfADraftDoesNotUndoItsSuccessor(t *testing.T) {
	for service, save := range map[sandbox.Service]string{sandbox.DevTo: "PUT", sandbox.Hashnode: "updateDraft"} {
		t.Run(string(service), func(t *testing.T) {
			scene(t, func(s *stage) {
				s.inputs["drafts"] = "upload"
				s.writeDraft()
				w := s.works[0]
				s.publish(fair)
				s.edit(w)
				s.publish(suffer(t, save, mishap{answer: dropped, lands: true, late: time.Minute}))
				s.edit(w)
				s.publish(fair)
				s.clock.Advance(time.Minute)
				s.toggleDraft(w)
			}, service)
		})
	}
}

func TestADraftThatIsRevertedAfterALostAnswer(t *testing.T) {
	for service, save := range map[sandbox.Service]string{sandbox.DevTo: "PUT", sandbox.Hashnode: "updateDraft"} {
		t.Run(string(service), func(t *testing.T) {
			scene(t, func(s *stage) {
				s.inputs["drafts"] = "upload"
				s.writeDraft()
				w := s.works[0]
				s.publish(fair)
				s.edit(w)
				s.publish(suffer(t, save, mishap{answer: dropped, lands: true, fatal: true}))
				s.revert(w)
				s.toggleDraft(w)
			}, service)
		})
	}
}

func TestARenameInDoubtIsSettledOnce(t *testing.T) {
	scene(t, func(s *stage) {
		w := s.write()
		s.publish(fair)
		s.retitle(w)
		s.rename(w)
		s.publish(fair)
		job := "mastodon/" + strings.TrimSuffix(path.Base(w.path), ".md")
		s.run(s.triageJob("published "+job+" "+s.sighting("mastodon", w).URL, "retry "+job), machine{fate: fair})
	}, sandbox.Mastodon)
}

func TestARenamedAccountKeepsItsPostsAndItsDoubts(t *testing.T) {
	for _, service := range firstFive {
		t.Run(string(service), func(t *testing.T) {
			scene(t, func(s *stage) {
				s.unforgiving()
				s.Tamper = func(a *app.App) { a.Config.Accounts[0].Name = "former" }
				w := s.write()
				s.publish(fair)
				s.write()
				s.publish(suffer(t, "published former/", mishap{answer: dropped, fatal: true}))
				s.Tamper = nil
				s.edit(w)
				s.write()
				s.publish(suffer(t, "check credential", mishap{answer: dropped, lands: true, fatal: true}))
			}, service)
		})
	}
}

func TestAPostThatWordPressSavesAndRefusesIsRecorded(t *testing.T) {
	scene(t, func(s *stage) {
		w := s.write()
		s.publish(suffer(t, "POST /wp/v2/posts/*", mishap{answer: invalid, lands: true}))
		s.toggleRetract(w)
	}, wordPress)
}

func TestARecordIsRestoredWithAnotherTextAndTheAnswerIsLost(t *testing.T) {
	for name, moves := range map[string][2]func(*stage, *work){
		"renamed twice":       {(*stage).rename, (*stage).rename},
		"edited and reverted": {(*stage).edit, (*stage).revert},
	} {
		t.Run(name, func(t *testing.T) {
			scene(t, func(s *stage) {
				s.lengths = []int{160}
				w := s.write()
				s.publish(fair)
				s.toggleRetract(w)
				s.publish(fair)
				moves[0](s, w)
				s.toggleRetract(w)
				s.publish(suffer(t, "putRecord", mishap{answer: dropped, lands: true, fatal: true}))
				moves[1](s, w)
			}, standardSite)
		})
	}
}

func TestARetryDoesNotAnswerAHoldThatIsYetToCome(t *testing.T) {
	for _, verbs := range [][]string{{"retry"}, {"skip", "retry"}} {
		t.Run(strings.Join(verbs, ", "), func(t *testing.T) {
			scene(t, func(s *stage) {
				s.writePosted()
				s.publish(suffer(t, "/users/me", mishap{fatal: true}))
				for _, job := range s.origin.state().Jobs() {
					for _, verb := range verbs {
						s.run(s.triageJob(verb+" "+job.ID.String()), machine{fate: fair})
					}
				}
			}, wordPress)
		})
	}
}

func TestWhereNothingCanBeRead(t *testing.T) {
	for name, script := range map[string]func(*stage){
		"a run without the file meets a post that only the file names": func(s *stage) {
			s.write()
			s.publish(fair)
			s.addLine()
			s.clock.Parallel(func() {
				s.run(job{title: "queue", command: (*app.App).Queue, checkout: s.origin.tip()}, machine{fate: fair})
			}, func() {
				s.clock.Advance(time.Second) // The queue waits before it posts.
				for _, line := range s.origin.state().Jobs() {
					if line.Waiting() {
						s.run(s.triageJob("skip "+line.ID.String()), machine{fate: fair})
					}
				}
				s.works[1].waived["slack"] = true
				s.writePosted()
				s.publish(suffer(t, "plan", mishap{answer: dropped, lands: true, fatal: true}))
			})
		},
		"an article is a draft while the ledger is lost": func(s *stage) {
			s.origin.protected = true
			w := s.write()
			s.publish(fair)
			s.toggleDraft(w)
			s.loseLedger()
			s.clock.Advance(day)
			s.toggleDraft(w)
		},
		"a copy has its template's receipt, and the ledger is lost": func(s *stage) {
			w := s.write()
			s.limit(1)
			s.publish(fair)
			s.copy(w)
			s.loseLedger()
		},
		"a rename is in doubt, and so is one of the posts": func(s *stage) {
			s.connect(discord)
			s.origin.protected = true
			w := s.write()
			s.publish(suffer(t, "POST /api/webhooks", mishap{answer: dropped, lands: true}))
			s.retitle(w)
			s.rename(w)
			s.publish(fair)
			s.run(s.triageJob("published discord/"+strings.TrimSuffix(path.Base(w.path), ".md")+" "+s.sighting("discord", w).URL), machine{fate: fair})
		},
		"a rename is in doubt, and one of the posts has no address": func(s *stage) {
			s.connect(sandbox.Telegram)
			s.origin.protected = true
			w := s.write()
			s.publish(fair)
			s.retitle(w)
			s.rename(w)
			s.publish(fair)
			s.run(s.triageJob("published slack/"+strings.TrimSuffix(path.Base(w.path), ".md")+" "+s.sighting("slack", w).URL), machine{fate: fair})
		},
	} {
		t.Run(name, func(t *testing.T) { scene(t, script, slack) })
	}
}

func TestAPostThatTwoFilesNameIsNotLeftToTheOneThatStays(t *testing.T) {
	scene(t, func(s *stage) {
		s.lengths = []int{160}
		w := s.write()
		s.publish(fair)
		s.copy(w)
		s.origin.protected = true
		s.publish(fair)
		s.loseLedger()
		s.remove(w)
	}, discord)
}

func TestARecordIsKnownByItsWordsWhenNothingElseIsLeft(t *testing.T) {
	scene(t, func(s *stage) {
		s.lengths, s.origin.protected = []int{160}, true
		w := s.write()
		s.publish(fair)
		s.stray(w)
		s.toggleDraft(w)
		s.loseLedger()
	}, standardSite)
}

func TestBlueskyTakesAWriteAnyTimeLate(t *testing.T) {
	scene(t, func(s *stage) {
		s.write()
		s.publish(suffer(t, "putRecord", mishap{answer: dropped, lands: true, late: 30 * time.Minute, fatal: true}))
		s.publish(fair)
	}, sandbox.Bluesky)
}

func TestAPlatformThatOutlastsTheBudgetIsNamed(t *testing.T) {
	scene(t, func(s *stage) {
		s.write()
		s.inputs["time-budget"] = "20s"
		s.publish(suffer(t, "/users/me", mishap{answer: silence}))
		delete(s.inputs, "time-budget")
		if journal := s.Journal.(*strings.Builder).String(); !strings.Contains(journal, "::warning::devto had not answered") {
			t.Errorf("no warning names the account:\n%s", journal)
		}
	}, sandbox.DevTo)
}

func TestACopyOfAFileInDoubtDoesNotTakeItsPost(t *testing.T) {
	scene(t, func(s *stage) {
		w := s.write()
		s.publish(fair)
		s.rename(w)
		s.retitle(w)
		s.copy(w)
		s.publish(fair)
		s.copy(w)
	}, sandbox.Hashnode)
}

// Each of these is the heart of a history that once broke a promise.
func TestReshuffles(t *testing.T) {
	for name, script := range map[string]func(*stage){
		"a stray copy has its template's URLs, and the ledger is lost": func(s *stage) {
			template := s.write()
			s.publish(fair)
			s.copy(template)
			s.stray(s.works[1])
			s.origin.protected = true
			s.publish(fair)
			s.loseLedger()
		},
		"a stray copy's original is a draft while the ledger is lost": func(s *stage) {
			w := s.write()
			s.stray(w)
			s.publish(fair)
			s.toggleDraft(w)
			s.loseLedger()
			s.toggleDraft(w)
		},
		"the stray copy is the one that was posted, and the ledger is lost": func(s *stage) {
			w := s.write()
			s.stray(w)
			s.toggleDraft(w)
			s.publish(fair)
			s.toggleDraft(w)
			s.edit(w)
			s.loseLedger()
		},
		"backlog is copied, and made a draft": func(s *stage) {
			s.leaveBacklog()
			s.stray(s.works[1])
			s.toggleDraft(s.works[1])
		},
		"one article of the backlog is left when the ledger is lost": func(s *stage) {
			s.leaveBacklog()
			s.remove(s.works[1])
			s.loseLedger()
		},
		"a stub takes the place of backlog that was adopted": func(s *stage) {
			w := s.write()
			s.write()
			s.loseLedger()
			s.lengths = []int{0}
			delete(s.inputs, "since")
			s.supplant(w)
		},
		"an article is away while the ledger is lost": func(s *stage) {
			w := s.write()
			s.publish(fair)
			s.remove(w)
			s.loseLedger()
			s.clock.Advance(100 * day)
			s.restore(w)
		},
		"a late run meets a file whose old path another has taken": func(s *stage) {
			w := s.write()
			s.publish(fair)
			other := s.write()
			s.push("renumbers", func(files map[string][]byte) {
				moved := s.newPath()
				files[moved], files[w.path] = files[w.path], files[other.path]
				delete(files, other.path)
				w.path, other.path, w.disguised, other.disguised = moved, w.path, true, true
			})
			late := s.publishJob()
			s.edit(other)
			s.run(late, machine{fate: fair})
		},
		"the folder is copied and the title changed while an announcement waits": func(s *stage) {
			s.configure()
			w := s.write()
			s.publish(func(c call) mishap {
				return mishap{answer: map[bool]answer{true: refused}[c.service == sandbox.Mastodon]}
			})
			s.retitle(w)
			s.repoint()
		},
	} {
		t.Run(name, func(t *testing.T) {
			scene(t, func(s *stage) {
				s.lengths = []int{160}
				script(s)
			}, sandbox.Hashnode, sandbox.Mastodon)
		})
	}
}

func TestAnAddressThatIsNotListedYetHoldsNothing(t *testing.T) {
	needed := scene(t, func(s *stage) {
		s.unforgiving()
		s.lengths = []int{80}
		w := s.write()
		s.publish(suffer(t, "published threads", mishap{answer: dropped, fatal: true}))
		s.supplant(w)
		s.publish(fair)
		s.judgeHolds(s.origin.state())
	}, sandbox.Threads)
	if len(needed) > 0 {
		t.Errorf("the operator had to say %q", needed)
	}
}

func TestWriteBackLeavesAFileThatAnotherArticleHasReplaced(t *testing.T) {
	scene(t, func(s *stage) {
		s.lengths = []int{80}
		draft, w := s.write(), s.write()
		s.toggleDraft(draft)
		s.publish(meanwhile(t, "PUT", func() {
			s.push("swaps them", func(files map[string][]byte) { files[w.path], files[draft.path] = files[draft.path], files[w.path] })
			w.path, draft.path, w.disguised, draft.disguised = draft.path, w.path, true, true
		}))
		if text := s.origin.tip().files[draft.path].Data; ourKeys.Match(text) {
			t.Errorf("the draft has another article's URL:\n%s", text)
		}
	}, sandbox.DevTo)
}
