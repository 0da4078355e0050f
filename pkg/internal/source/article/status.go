package article

import (
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

var (
	draftStatus  = regexp.MustCompile(`(?i)draft|wip|progress|review|pending|todo|idea|private|hidden|secret|unlisted|unpublished|unfinished|incomplete|archived|trash|members|paid|^not\b`)
	publicStatus = regexp.MustCompile(`(?i)^(publish(ed)?|public|live|final|finished|done|completed?|released|ready|scheduled|future|active|evergreen|budding|seedling)$`)
)

// readStatus decides whether the article is a draft. Any key that says so is
// enough, and a value that might say so is never passed over in silence.
func (r *reader) readStatus() {
	for _, value := range r.values("draft") {
		if r.flag(value) {
			r.draftBy(value)
		}
	}
	for _, value := range r.values("published") {
		if !isDate(value) && !r.flag(value) && value.False() {
			r.draftBy(value)
		}
	}
	for _, key := range []string{"status", "poststatus", "publishstatus", "visibility"} {
		for _, value := range r.fields[key] {
			r.readStatusWord(value)
		}
	}
	for _, value := range r.fields["password"] {
		if !value.Empty() && !value.False() {
			r.MarkDraft("it has a password")
		}
	}
	r.checkMisspeltStatus()
}

func (r *reader) draftBy(value *tree.Node) { r.MarkDraft(value.Key + ": " + named(value)) }

// flag reads a yes or a no, and reports anything else.
func (r *reader) flag(n *tree.Node) bool {
	value, ok := n.Bool()
	if !ok {
		r.fail(n, "%s is %s, which is neither true nor false; write one of those", n.Key, describe(n))
	}
	return value
}

func (r *reader) readStatusWord(value *tree.Node) {
	for _, item := range value.Items() {
		switch word := named(item); {
		case item.False() || draftStatus.MatchString(word):
			r.MarkDraft(value.Key + ": " + word)
		case !item.True() && !publicStatus.MatchString(word):
			r.warn(value, "%s is %s, which is not taken to mean a draft; add \"draft: true\" if this is one", value.Key, describe(item))
		}
	}
}

// lookalikes are keys that are close to draft or published, and are no slip.
var lookalikes = []string{"draw", "drag", "publisher", "publishdate", "polished", "pushed"}

func (r *reader) checkMisspeltStatus() {
	for _, field := range r.all {
		yes, ok := field.Bool()
		if !ok || r.Draft || field.Key == "" {
			continue
		}
		meant := "published"
		if yes {
			meant = "draft"
		}
		if strings.EqualFold(field.Key[:1], meant[:1]) && suggest.Closest(field.Key, append([]string{meant}, lookalikes...)) == meant {
			r.fail(field, "%q is not a key that holds an article back; did you mean %q?", field.Key, meant)
		}
	}
}
