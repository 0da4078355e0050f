package finish

import (
	"maps"
	"slices"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// records sorts out, from an article's URLs by account, those of companions, by the key that the site's template reads.
func records(s *ledger.State, e *site.Entry, urls map[string]string) map[string][]string {
	byKey := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(urls)) {
		account, _ := s.Account(name)
		if profile, known := e.Platforms.Named(account.Platform); known && profile.Companion != nil {
			byKey[profile.Companion.AddressKey] = append(byKey[profile.Companion.AddressKey], urls[name])
		}
	}
	return byKey
}

// forgetNamed drops from urls the records that another tool has named in the file. There is nothing to add to that.
func forgetNamed(e *site.Entry, urls map[string]string) {
	maps.DeleteFunc(urls, func(_, url string) bool { return slices.Contains(e.Records, url) })
}

// rewrite returns the edit that gives e's file the URLs, and takes the retracted ones out.
func rewrite(s *ledger.State, e *site.Entry, urls, retracted map[string]string) func([]byte) ([]byte, error) {
	return func(text []byte) (_ []byte, err error) {
		step := func(edit func() ([]byte, error)) {
			if err == nil {
				text, err = edit()
			}
		}
		for key, addresses := range records(s, e, retracted) {
			step(func() ([]byte, error) { return article.RemoveMirror(text, key, addresses) })
		}
		step(func() ([]byte, error) { return e.SetURLs(text, urls) })
		for key, addresses := range records(s, e, urls) {
			step(func() ([]byte, error) { return e.SetMirror(text, key, addresses) })
		}
		if len(retracted) > 0 {
			step(func() ([]byte, error) { return e.RemoveURLs(text, retracted) })
		}
		return text, err
	}
}
