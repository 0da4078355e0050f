//go:build linux

package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/devto"
	"github.com/org/omni-publish/pkg/internal/platform/mastodon"
)

// growth looks for work that grows faster than its input. Each figure is of one run.
func growth(t *table) {
	for _, jobs := range []int{1000, 8000} {
		t.waitingJobs(jobs)
	}
	for _, lines := range []int{50, 400, 3200} {
		t.replacedQueue(lines)
	}
	for _, piece := range []string{"[a](", "- a\n"} {
		t.hugeArticle(piece)
	}
}

// push commits the files, and checks the branch out afresh.
func (s *scene) push(files map[string]string) {
	must(s.repo.Commit("main", files))
	s.checkOut()
}

func (t *table) once(s *scene, posts int, format string, args ...any) {
	log.Printf(format, args...)
	t.add(fmt.Sprintf(format, args...), []sample{s.step(t.program, posts)})
}

// waitingJobs has a backlog wait for the daily limit.
func (t *table) waitingJobs(jobs int) {
	onScene(0, 0, devtoOnly, func(s *scene) {
		s.inputs["daily-limit"] = "1"
		s.push(blog(jobs + 1))
		t.once(s, 1, "%d jobs are queued", jobs)
		s.push(map[string]string{oldArticle(jobs).path(): oldArticle(jobs).text("series: Edited\n")})
		t.once(s, 0, "%d jobs wait", jobs)
	})
}

// replacedQueue gives a queue file, whose posts are all still to come, other lines.
func (t *table) replacedQueue(lines int) {
	onScene(0, 0, platform.List{mastodon.Profile}, func(s *scene) {
		s.inputs["queue-file"] = "queue.jsonl"
		s.push(map[string]string{"queue.jsonl": queueFile(lines, 1)})
		s.step(t.program, 0)
		s.push(map[string]string{"queue.jsonl": queueFile(lines, 2)})
		t.once(s, 0, "%d lines are replaced", lines)
	})
}

// queueFile returns lines of about 250 characters. They share their few words, which is the hard case.
func queueFile(lines int, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var file strings.Builder
	for i := range lines {
		var text []string
		for range 45 {
			text = append(text, vocabulary[random.IntN(len(vocabulary))])
		}
		fmt.Fprintf(&file, "{\"text\": %q, \"at\": %q}\n", strings.Join(text, " "), time.Now().UTC().AddDate(0, 0, 2+i).Format(time.DateOnly))
	}
	return file.String()
}

// hugeArticle pushes one that is to be refused, beside one that is to go out.
func (t *table) hugeArticle(piece string) {
	onScene(0, 0, platform.List{devto.Profile}, func(s *scene) {
		s.inputs["fail-on"] = "never"
		huge, other := s.nextArticle(), s.nextArticle()
		s.push(map[string]string{huge.path(): huge.text("") + "\n" + strings.Repeat(piece, 500_000)})
		t.once(s, 0, "%q, 500,000 times", piece)
		s.push(map[string]string{other.path(): other.text("")})
		t.once(s, 1, "Another article beside it")
	})
}
