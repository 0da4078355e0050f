package simulation

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// These are the author's moves after which only its words say what an article is.

const configFile = ".github/omni-publish.yml"

// configure moves articles into the config file, where it keeps a folder out that would otherwise be found.
func (s *stage) configure() {
	delete(s.inputs, "articles")
	s.configured = true
	w := s.newWork(ledger.Kind("private"))
	w.released, w.backlog = false, true
	s.push("sets the blog up", func(files map[string][]byte) {
		files[configFile] = []byte("articles: " + s.folder + "/*.md\n")
		files["private/diary.md"] = fmt.Appendf(nil, "---\ntitle: On %s\ndate: 2030-03-01\n---\nThis is %[1]s.\n", w.name)
	})
}

// leaveBacklog writes articles and a note that are older than the first run, and has that run.
func (s *stage) leaveBacklog() {
	delete(s.inputs, "since")
	if s.chance(2) {
		s.inputs["since"] = "2030-03-01" // It says nothing of articles with no date.
	}
	for i := range 3 {
		w := s.newArticle()
		if w.backlog, w.words, w.picture = true, slices.Max(s.lengths), false; i == 0 {
			w.path, s.note = "notes/"+path.Base(w.path), w
		}
		s.save("has long had", w, "")
	}
	s.run(s.publishJob(), machine{fate: fair})
}

// migrate moves an article to another generator's ways, and drops our key.
func (s *stage) migrate(w *work) {
	from := w.path
	w.path, w.toml, w.disguised = s.newPath(), !w.toml, true
	w.title = strings.ToUpper(w.title[:2]) + w.title[2:]
	s.replaceFile("migrates", w, from)
}

// amend forces a new name and title over the commit that had the URLs.
func (s *stage) amend(w *work) {
	from := w.path
	w.takes = append(w.takes, s.next())
	w.path, w.title, w.disguised = s.newPath(), fmt.Sprintf("Second thoughts %d on %s", w.take(), w.name), true
	s.replaceFile("amends", w, from)
}

func (s *stage) replaceFile(verb string, w *work, from string) {
	s.push(fmt.Sprintf("%s %s: %s, %q, take%d", verb, w.name, w.path, w.title, w.take()), func(files map[string][]byte) {
		delete(files, from)
		files[w.path] = w.text(nil)
	})
}

// supplant makes a new article from an old one's file, and removes that in the same commit.
func (s *stage) supplant(old *work) {
	if s.hasLentItsPath(old) {
		return
	}
	w, kept := s.newArticleFrom(old)
	s.push(fmt.Sprintf("turns %s into %s: %s", old.name, w.name, w.path), func(files map[string][]byte) {
		files[w.path], old.shelved, old.vanished = w.text(kept(files[old.path])), files[old.path], true
		delete(files, old.path)
	})
}

// stray leaves a copy of the file beside it. Were the original to move now, either could be the article.
func (s *stage) stray(w *work) {
	w.rooted, w.kin, w.disguised = true, true, true
	w.stray = strings.TrimSuffix(w.path, ".md") + " copy.md"
	s.push("leaves "+w.stray, func(files map[string][]byte) { files[w.stray] = files[w.path] })
}

// swap gives two articles each other's paths. They keep their addresses.
func (s *stage) swap(w *work) {
	other := pick(s, s.worksOf(ledger.Article)...)
	if other == w || isFixed(other) || other.shelved != nil || other == s.note {
		return
	}
	for _, w := range []*work{w, other} {
		w.slug, w.disguised = cmp.Or(w.slug, strings.TrimSuffix(path.Base(w.path), ".md")), true
	}
	w.path, other.path = other.path, w.path
	s.push(fmt.Sprintf("swaps %s and %s", w.name, other.name), func(files map[string][]byte) {
		files[w.path], files[other.path] = w.text(files[other.path]), other.text(files[w.path])
	})
}

// hasLentItsPath reports that another work, which the ledger does not know, is where the ledger has w. Were w's
// words to leave the branch now, that would be w rewritten, by every sign that there is.
func (s *stage) hasLentItsPath(w *work) bool {
	recorded := map[*work]string{}
	for item := range s.origin.state().Items() {
		recorded[s.workOf(item)] = item.Source
	}
	return slices.ContainsFunc(s.worksOf(ledger.Article), func(o *work) bool { return o != w && o.path == recorded[w] && recorded[o] == "" })
}

// repoint copies the folder, and points articles at the copy.
func (s *stage) repoint() {
	articles := s.worksOf(ledger.Article)
	if !s.configured || slices.ContainsFunc(articles, func(w *work) bool { return w.short() || w.rooted }) {
		return
	}
	from := s.folder + "/"
	s.folder = fmt.Sprint("posts", s.next())
	moved := func(path string) string { return strings.Replace(path, from, s.folder+"/", 1) }
	for _, w := range articles {
		w.path, w.disguised = moved(w.path), true
	}
	s.push("copies "+from+" to "+s.folder, func(files map[string][]byte) {
		for path, text := range maps.Clone(files) {
			files[moved(path)] = text
		}
		files[configFile] = []byte("articles: " + s.folder + "/*.md\n")
	})
}

// thin returns what a sparse checkout has of a commit: no settings, no pictures, and some of the articles.
func (s *stage) thin(c *commit) *commit {
	part := &commit{number: c.number, id: c.id, files: maps.Clone(c.files), partial: true}
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		if name == configFile || path.Dir(name) == "pictures" || strings.HasPrefix(name, "posts") && s.chance(4) {
			delete(part.files, name)
		}
	}
	return part
}
