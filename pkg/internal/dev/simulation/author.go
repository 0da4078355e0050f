package simulation

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

const (
	queueFile = "queue.jsonl"
	gifHeader = "GIF89a\x01\x00\x01\x00\x00\x00\x00"
)

// push commits a change on top of whatever the branch has, as after a pull.
func (s *stage) push(what string, change func(files map[string][]byte)) {
	files := map[string][]byte{queueFile: {}}
	for path, file := range s.origin.tip().files {
		files[path] = file.Data
	}
	if change(files); s.talkative {
		files[snapshotPath] = snapshot()
	}
	s.origin.replace(files)
	// A blog's only article is new, even to a first run.
	out := standin.Filter(s.worksOf(ledger.Article), func(w *work) bool { return w.offered() && w.date.IsZero() && !w.disguised })
	for _, w := range s.works {
		w.early = (w.early || len(s.jobs) == 0) && len(out) > 1 && slices.Contains(out, w)
	}
	s.say("author", "%s, in commit %d", what, s.origin.tip().number)
}

// save pushes the article as it now is, which was in the file at from.
func (s *stage) save(verb string, w *work, from string) {
	s.push(fmt.Sprintf("%s %s: %s, %q, take%d", verb, w.name, w.path, w.title, w.take()), func(files map[string][]byte) {
		old := files[from]
		delete(files, from)
		if files[w.path] = w.text(old); w.picture {
			files[w.picturePath()] = fmt.Append(nil, gifHeader, w.take()/2)
		}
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
	link := s.world.URL(sandbox.Site) + "/" + strings.TrimSuffix(path.Base(w.path), ".md") + "/"
	publications := len(s.publications())
	post := addressed(s.world.Platform(a.service).Seed(sandbox.Post{Title: w.title, Body: w.title + " " + link, Canonical: link, Public: true}))
	if s.rivals += len(s.publications()) - publications; a.SendOnly() {
		s.push("names its post", func(files map[string][]byte) {
			files[w.path] = w.text(fmt.Appendf(nil, "published_urls:\n  %s: %q\n", a.Name, post.URL))
		})
	}
	s.sightings = append(s.sightings, &sighting{Post: post, account: a.Name, work: w, byHand: true, named: a.SendOnly() || a.Companion != nil, announcement: a.Announces()})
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
	w.title, w.disguised = fmt.Sprintf("Thought %d on %s", w.take(), w.name), true
	s.save("retitles", w, w.path)
}

// rewrite keeps nothing of the text, so only its path says what it is.
func (s *stage) rewrite(w *work) {
	w.takes = append(w.takes, s.next())
	w.rewrites, w.rooted = append(w.rewrites, w.take()), true
	s.save("rewrites", w, w.path)
}

func (s *stage) spoil(w *work) {
	w.spoiled = true
	s.save("spoils", w, w.path)
}

func (s *stage) toggleDraft(w *work) {
	if w.draft = !w.draft; w.draft {
		w.released = w.released || w.wasNote // If it is first seen as a draft, it is meant to go.
		s.save("withdraws", w, w.path)
	} else {
		s.save("releases", w, w.path)
	}
}

func (s *stage) rename(w *work) {
	from := w.path
	w.path, w.disguised = s.newPath(), true
	s.save("renames", w, from)
}

// copy starts a new article from the file of another, URLs and all.
func (s *stage) copy(from *work) {
	w, kept := s.newArticleFrom(from)
	s.push(fmt.Sprintf("copies %s to make %s: %s", from.name, w.name, w.path), func(files map[string][]byte) { files[w.path] = w.text(kept(files[from.path])) })
}

// newArticleFrom also returns what the new file keeps of the template's. A short file with the URLs of a
// short one that has gone is that one, by every sign that there is, so the author avoids that.
func (s *stage) newArticleFrom(template *work) (w *work, kept func(file []byte) []byte) {
	w, kept = s.newArticle(), bytes.Clone
	w.template, w.toml, w.picture = template, template.toml, false
	for older := template; older != nil && w.short(); older = older.template {
		if older.short() && older.shelved != nil {
			kept = func([]byte) []byte { return nil }
		} else if older.short() {
			w.kin, older.kin = true, true
		}
	}
	return w, kept
}

func (s *stage) remove(w *work) {
	if s.hasLentItsPath(w) {
		return
	}
	s.push("removes "+w.name, func(files map[string][]byte) {
		w.shelved, w.rooted, w.vanished = files[w.path], w.rooted || w.short(), true
		delete(files, w.path)
	})
}

func (s *stage) restore(w *work) {
	s.push("restores "+w.name, func(files map[string][]byte) { files[w.path], w.shelved = w.shelved, nil })
}

func (s *stage) addLine() {
	w := s.newWork(ledger.Line)
	w.title = "A line about " + w.name + ", from thw queue"
	text := strconv.Quote(w.title)
	if s.talkative {
		s.tell(w, s.dice.IntN(3), false)
		text = w.parts(w.title)
	}
	s.push("queues "+w.name, func(files map[string][]byte) {
		files[queueFile] = fmt.Appendf(bytes.Clone(files[queueFile]), "{\"text\": %s}\n", text)
	})
}

func (s *stage) fixTypo(w *work) {
	w.disguised = true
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
