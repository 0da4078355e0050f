package simulation

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

const queueFile = "queue.jsonl"

// A work is one thing that the author means to be posted once on each account.
// Its name, such as opus3, is in all that is made from it, and each text of an
// article has a number, such as take7. The judge goes by those alone.
type work struct {
	name string
	kind ledger.Kind

	path, title string
	// takes are its texts, in the order in which the author pushed them.
	takes          []int
	draft, spoiled bool
	// shelved is the file, while it is off the branch.
	shelved []byte
	// released reports that the branch has at some time offered it for posting.
	released bool
	// byHand reports that the author had posted it already.
	byHand bool
	// rooted works keep their path and title, and kin are never removed: past
	// that, no program could tell a renamed article from a new one.
	rooted, kin bool
	// waived are the accounts that a person has said or made go without it.
	waived map[string]bool
}

var (
	namePattern = regexp.MustCompile(`opus(\d+)`)
	takePattern = regexp.MustCompile(`take(\d+)`)
	// ourKeys are what the program may write in a file.
	ourKeys = regexp.MustCompile(`(?m)^published_urls:.*\n(?:  .*\n)*|, ?"posted_at": ?"[^"]*"`)
)

func numberIn(pattern *regexp.Regexp, text string) (n int) {
	if m := pattern.FindStringSubmatch(text); m != nil {
		n, _ = strconv.Atoi(m[1])
	}
	return n
}

// workIn returns the work that a text names; nil if none.
func (s *stage) workIn(text string) *work {
	if n := numberIn(namePattern, text); n > 0 {
		return s.works[n-1]
	}
	return nil
}

func (s *stage) newWork(kind ledger.Kind) *work {
	w := &work{name: fmt.Sprint("opus", len(s.works)+1), kind: kind, waived: map[string]bool{}, released: kind != ledger.Article}
	s.works = append(s.works, w)
	return w
}

func (s *stage) newArticle() *work {
	w := s.newWork(ledger.Article)
	w.path, w.title, w.takes = s.newPath(), "On "+w.name, []int{s.next()}
	return w
}

func (s *stage) newPath() string { return fmt.Sprintf("posts/file%d.md", s.next()) }

func (w *work) take() int { return w.takes[len(w.takes)-1] }

// offered reports whether the branch now asks for the work to be posted.
func (w *work) offered() bool { return !w.draft && !w.spoiled && w.shelved == nil }

// text is the article's file. It keeps the URLs that were written into old.
func (w *work) text(old []byte) []byte {
	w.released = w.released || w.offered()
	keys := ""
	if w.draft {
		keys += "draft: true\n"
	}
	if w.spoiled {
		keys += "date: some day\n"
	}
	return fmt.Appendf(nil, "---\ntitle: %s\n%s%s---\n\nThis is %s in take%d.\n", w.title, keys, ourKeys.Find(old), w.name, w.take())
}

// push commits a change on top of whatever the branch has, as after a pull.
func (s *stage) push(what string, change func(files map[string][]byte)) {
	files := map[string][]byte{queueFile: {}}
	for path, file := range s.origin.tip().files {
		files[path] = file.Data
	}
	change(files)
	s.origin.replace(files)
	s.say("author", "%s, in commit %d", what, s.origin.tip().number)
}

// save pushes the article as it now is, which was in the file at from.
func (s *stage) save(verb string, w *work, from string) {
	s.push(fmt.Sprintf("%s %s: %s, %q, take%d", verb, w.name, w.path, w.title, w.take()), func(files map[string][]byte) {
		old := files[from]
		delete(files, from)
		files[w.path] = w.text(old)
	})
}

func (s *stage) write() *work {
	w := s.newArticle()
	s.save("writes", w, "")
	return w
}

func (s *stage) writeDraft() {
	w := s.newArticle()
	w.draft = true
	s.save("drafts", w, "")
}

// writePosted adds an article that is on one of the accounts already.
func (s *stage) writePosted() {
	a, w := pick(s, s.accounts...), s.write()
	w.byHand, w.rooted = true, true
	link := s.world.URL(sandbox.Site) + "/" + w.path[len("posts/"):len(w.path)-len(".md")] + "/"
	post := s.world.Platform(a.service).Seed(sandbox.Post{Title: w.title, Body: w.title + " " + link, Canonical: link, Public: true})
	s.sightings = append(s.sightings, &sighting{Post: post, account: a.Name, work: w, byHand: true})
	s.say("author", "had posted it by hand: %s", post.URL)
}

func (s *stage) edit(w *work) {
	w.takes, w.spoiled = append(w.takes, s.next()), false
	s.save("edits", w, w.path)
}

func (s *stage) revert(w *work) {
	w.takes = append(w.takes, w.takes[max(0, len(w.takes)-2)])
	s.save("reverts", w, w.path)
}

func (s *stage) retitle(w *work) {
	w.takes = append(w.takes, s.next())
	w.title = fmt.Sprintf("Thought %d on %s", w.take(), w.name)
	s.save("rewrites", w, w.path)
}

func (s *stage) spoil(w *work) {
	w.spoiled = true
	s.save("spoils", w, w.path)
}

func (s *stage) toggleDraft(w *work) {
	if w.draft = !w.draft; w.draft {
		s.save("withdraws", w, w.path)
	} else {
		s.save("releases", w, w.path)
	}
}

func (s *stage) rename(w *work) {
	from := w.path
	w.path = s.newPath()
	s.save("renames", w, from)
}

// copy starts a new article from the file of another, URLs and all.
func (s *stage) copy(from *work) {
	w := s.newArticle()
	w.kin, from.kin = true, true
	s.push(fmt.Sprintf("copies %s to make %s: %s", from.name, w.name, w.path), func(files map[string][]byte) { files[w.path] = w.text(files[from.path]) })
}

func (s *stage) remove(w *work) {
	s.push("removes "+w.name, func(files map[string][]byte) {
		w.shelved, w.rooted = files[w.path], true
		delete(files, w.path)
	})
}

func (s *stage) restore(w *work) {
	s.push("restores "+w.name, func(files map[string][]byte) { files[w.path], w.shelved = w.shelved, nil })
}

func (s *stage) addLine() {
	w := s.newWork(ledger.Line)
	w.title = "A line about " + w.name + ", from thw queue"
	s.push("queues "+w.name, func(files map[string][]byte) {
		files[queueFile] = fmt.Appendf(bytes.Clone(files[queueFile]), "{\"text\": %q}\n", w.title)
	})
}

func (s *stage) fixTypo(w *work) {
	s.push("fixes a typo in "+w.name, func(files map[string][]byte) {
		files[queueFile] = bytes.Replace(files[queueFile], []byte(w.name+", from thw"), []byte(w.name+", from the"), 1)
	})
}

func (s *stage) releaseJob() job {
	w := s.newWork(ledger.Release)
	j := job{title: "announce the release " + w.name, command: (*app.App).Announce, checkout: s.origin.tip()}
	r := &j.event.Release
	r.Tag = fmt.Sprint("v", s.next())
	r.Name, r.Body, r.URL, r.Published = w.name, "It is out.", "https://github.com/writer/blog/releases/tag/"+r.Tag, s.clock.Now()
	return j
}

func (s *stage) textJob() job {
	w := s.newWork(ledger.Text)
	return job{title: "announce the text " + w.name, command: (*app.App).Announce, checkout: s.origin.tip(), text: "A word on " + w.name}
}
