package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// Shares of trigrams.
const (
	// twins are one article whatever their titles, and related texts are if they have one title.
	twins   = 0.7
	related = 0.2
	// revised is the least that an edit keeps, when it comes from a file that git takes for another.
	revised = 0.5
)

// A judge knows an article by git's renames and by the text on the platform. It asks
// the ledger only which file a post was sent from, and what is held.
type judge struct {
	// lineages number the files. One keeps its number through a rename.
	lineages map[string]int
	serial   int
	posts    map[postID]*sighting
	order    []*sighting
	holds    map[ledger.JobID]*hold
	found    verdict
}

type postID struct{ account, id string }

// A sighting is a post as it last was.
type sighting struct {
	sandbox.Post
	account, path string
	lineage       int
	words         trigrams
}

func newJudge() *judge {
	return &judge{lineages: map[string]int{}, posts: map[postID]*sighting{}, holds: map[ledger.JobID]*hold{}}
}

func (j *judge) follow(c commit) {
	j.found.commits++
	j.found.last = c.name
	next := map[string]int{}
	for _, ch := range c.changes {
		if next[ch.to] = j.lineages[ch.from]; ch.from == "" {
			j.serial++
			next[ch.to] = j.serial
		}
		delete(j.lineages, ch.from)
	}
	delete(next, "")
	maps.Copy(j.lineages, next)
}

// look takes in what a run has done.
func (j *judge) look(commit string, posts map[string][]sandbox.Post, state *ledger.State) {
	j.found.runs++
	sources, current := map[string]string{}, map[string]bool{}
	for _, job := range state.Jobs() {
		item, _ := state.Item(job.ID.Item)
		sources[job.Post().Remote.URL] = item.Source
		current[job.Post().Remote.URL] = job.Want().Fingerprint == job.Post().Fingerprint
		if why := job.Turn().Held; why.Code != "" && j.holds[job.ID] == nil {
			j.holds[job.ID] = &hold{job: job.ID, commit: commit, path: item.Source, why: why}
		}
	}
	for _, account := range slices.Sorted(maps.Keys(posts)) {
		for _, p := range posts[account] {
			now := sighting{Post: p, account: account, path: sources[p.URL], lineage: j.lineages[sources[p.URL]]}
			switch old := j.posts[postID{account, p.ID}]; {
			case old == nil:
				j.created(commit, now)
			case old.Body != p.Body || old.Title != p.Title:
				j.edited(commit, old, now)
			case now.lineage != 0 && (now.lineage == old.lineage || current[p.URL]):
				// A file that gives the very same post is its file, if only since it was put back.
				old.path, old.lineage = now.path, now.lineage
			}
		}
	}
}

func (j *judge) created(commit string, now sighting) {
	now.words = trigramsOf(now.Body)
	for _, old := range j.order {
		if old.account != now.account {
			continue
		}
		share, oneFile := jaccard(old.words, now.words), now.lineage != 0 && old.lineage == now.lineage
		// Two stubs that stand side by side under one title may be two posts, as of a talk given twice.
		telling, replaced := len(now.words) >= fewTrigrams, j.lineages[old.path] == 0
		namesake := strings.EqualFold(old.Title, now.Title) && share >= related && (telling || replaced)
		if oneFile || namesake || telling && share >= twins {
			j.found.duplicates = append(j.found.duplicates, describe(commit, old, &now, share))
			break
		}
	}
	j.posts[postID{now.account, now.ID}], j.order = &now, append(j.order, &now)
}

func (j *judge) edited(commit string, old *sighting, now sighting) {
	now.words = trigramsOf(now.Body)
	if share := jaccard(old.words, now.words); old.lineage != now.lineage && share < revised {
		j.found.overwrites = append(j.found.overwrites, describe(commit, old, &now, share))
	}
	*old = now
}

func describe(commit string, old, now *sighting, share float64) string {
	files := "another file"
	if old.lineage == now.lineage {
		files = "the same file"
	}
	return fmt.Sprintf("%s, %s: %s %q after %s %q; %s to git, trigrams %.2f", commit, now.account, now.path, now.Title, old.path, old.Title, files, share)
}

func (j *judge) verdict(state *ledger.State) *verdict {
	v := j.found
	v.posts, v.jobs = len(j.posts), len(j.posts)
	for id, h := range j.holds {
		job, _ := state.Job(id)
		if h.lasts = job.Turn().Held.Code != ""; !job.Exists() {
			v.jobs++
		}
		v.holds = append(v.holds, *h)
	}
	slices.SortFunc(v.holds, func(a, b hold) int { return strings.Compare(a.path+a.job.String(), b.path+b.job.String()) })
	for _, job := range state.Jobs() {
		if job.State() == ledger.Rejected {
			v.rejected++
		}
	}
	return &v
}
