package simulation

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/dev/prose"
)

// A work is one thing that the author means to be posted once on each account.
// Its name, such as opus3, is in all that is made from it, and each text of an
// article has a number, such as take7. The judge goes by those alone.
type work struct {
	name string
	kind ledger.Kind
	telling

	path, title, slug string
	// date is zero unless the file has one.
	date time.Time
	// stray is the path of a copy that has been left beside it, if any.
	stray string
	// template is the work whose file it was made from, if any.
	template *work
	// takes are its texts, in the order in which the author pushed them.
	takes []int
	// words is its length. With none, it is too short to be known by them.
	words int
	// pen chooses the words.
	pen uint32
	// rewrites holds the takes from which on it has had wholly other words.
	rewrites []int
	// fixes are the paragraphs that the author has copied from a platform.
	fixes                         string
	draft, spoiled, toml, picture bool
	// shelved is the file, while it is off the branch.
	shelved []byte
	// released reports that the branch has at some time offered it for posting.
	released bool
	// byHand reports that the author had posted it already; backlog, that it was
	// there at the first run, and is to stay unposted.
	byHand, backlog bool
	// early reports that it has been on offer, among others, since before the first run.
	early bool
	// mails counts the times that subscribers have been sent it.
	mails int
	// wasNote reports backlog that has been moved in from outside the folder.
	wasNote bool
	// rooted works keep their path and title, and kin are never removed: past
	// that, no program could tell a renamed article from a new one.
	rooted, kin bool
	// disguised reports that its address or its title has changed, and lost that it is older than the ledger.
	disguised, lost bool
	// waived are the accounts that a person has said or made go without it; retried,
	// those on which they have said to send it whatever is there.
	waived, retried map[string]bool
}

var (
	namePattern = regexp.MustCompile(`opus(\d+)`)
	takePattern = regexp.MustCompile(`take(\d+)`)
	// ourKeys are what the program may write in a file.
	ourKeys = regexp.MustCompile(`(?m)^published_urls(?::.*\n(?:  .*\n)*| = .*\n)|^atUri[: ].*\n|, ?"posted_at": ?"[^"]*"`)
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
	w := &work{name: fmt.Sprint("opus", len(s.works)+1), kind: kind, waived: map[string]bool{}, retried: map[string]bool{}, released: kind != ledger.Article}
	s.works = append(s.works, w)
	return w
}

func (s *stage) newArticle() *work {
	w := s.newWork(ledger.Article)
	w.path, w.title, w.takes = s.newPath(), "On "+w.name, []int{s.next()}
	w.words, w.pen, w.picture = pick(s, s.lengths...), s.dice.Uint32(), s.illustrated && s.chance(2)
	if s.talkative && !s.chance(4) {
		s.tell(w, s.dice.IntN(3), s.chance(3))
	}
	return w
}

func (s *stage) newPath() string { return fmt.Sprintf("%s/file%d.md", s.folder, s.next()) }

func (w *work) take() int { return w.takes[len(w.takes)-1] }

func (w *work) short() bool { return w.words == 0 }

// offered reports whether the branch now asks for the work to be posted.
func (w *work) offered() bool {
	w = w.root()
	return !w.draft && !w.spoiled && w.shelved == nil && !w.backlog && !w.retract
}

func (w *work) picturePath() string { return "pictures/" + w.name + ".gif" }

// text is the article's file. It keeps the URLs that were written into old.
func (w *work) text(old []byte) []byte {
	w.released = w.released || w.offered()
	fence, is := "---", ": "
	if w.toml {
		fence, is = "+++", " = "
	}
	keys := "title" + is + strconv.Quote(w.title) + "\n"
	if w.slug != "" {
		keys += "slug" + is + strconv.Quote(w.slug) + "\n"
	}
	if w.draft {
		keys += "draft" + is + "true\n"
	}
	if w.spoiled {
		keys += "date" + is + "\"some day\"\n"
	} else if !w.date.IsZero() {
		keys += "date" + is + strconv.Quote(w.date.Format(time.RFC3339)) + "\n"
	}
	keys += w.options(is)
	return fmt.Appendf(nil, "%s\n%s%s%[1]s\n\n%[4]s", fence, keys, bytes.Join(ourKeys.FindAll(old, -1), nil), w.body())
}

// body changes about one word in twenty from any take to any other.
func (w *work) body() string {
	var b strings.Builder
	fmt.Fprintf(&b, "This is %s in take%d.\n", w.name, w.take())
	if !w.short() {
		edition := 0
		for _, from := range w.rewrites {
			if from <= w.take() {
				edition = from
			}
		}
		text := prose.Edit(prose.Text(fmt.Sprint(w.pen, " ", edition), w.words), fmt.Sprint(w.take()), 40)
		if w.toml {
			text = prose.Wrap(text, 9)
		}
		b.WriteString("\n" + text)
	}
	if w.picture {
		b.WriteString("\n![A picture](../" + w.picturePath() + ")\n")
	}
	return b.String() + w.fixes
}
