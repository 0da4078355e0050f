package finish

import (
	"maps"
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/sketch"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/writeback"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// records sorts out, from an article's URLs by account, each companion's.
func records(s *ledger.State, e *site.Entry, urls map[string]string) map[*platform.Companion][]string {
	sorted := map[*platform.Companion][]string{}
	for _, name := range slices.Sorted(maps.Keys(urls)) {
		account, _ := s.Account(name)
		if profile, known := e.Platforms.Named(account.Platform); known && profile.Companion != nil {
			sorted[profile.Companion] = append(sorted[profile.Companion], urls[name])
		}
	}
	return sorted
}

// forgetNamed drops from urls the records that another tool has named in the file. There is nothing to add to that.
func forgetNamed(e *site.Entry, urls map[string]string) {
	for _, named := range e.Records {
		maps.DeleteFunc(urls, func(_, url string) bool { return url == named })
	}
}

// rewrite returns the edit that gives e's file the URLs, and takes the retracted ones out.
func rewrite(s *ledger.State, item ledger.Item, e *site.Entry, urls, retracted map[string]string) func([]byte) ([]byte, error) {
	return func(text []byte) (_ []byte, err error) {
		if isReplaced(item, text) {
			return nil, writeback.ErrReplaced
		}
		step := func(edit func() ([]byte, error)) {
			if err == nil {
				text, err = edit()
			}
		}
		for companion, addresses := range records(s, e, retracted) {
			step(func() ([]byte, error) { return article.RemoveMirror(text, companion, addresses) })
		}
		step(func() ([]byte, error) { return e.SetURLs(text, urls) })
		for companion, addresses := range records(s, e, urls) {
			step(func() ([]byte, error) { return e.SetMirror(text, companion, addresses) })
		}
		if len(retracted) > 0 {
			step(func() ([]byte, error) { return e.RemoveURLs(text, retracted) })
		}
		return text, err
	}
}

// isReplaced reports a file whose words are not the item's, as when two have changed places since the last plan.
func isReplaced(item ledger.Item, text []byte) bool {
	body, _, err := article.Body(text)
	return err == nil && article.Digest(text) != item.Digest && sketch.Unrelated(sketch.Of(body), sketch.Parse(item.Sketch))
}
