package site

import (
	"path"
	"regexp"
	"slices"

	"github.com/org/omni-publish/pkg/internal/source/article"
)

// devtoManifest is where dev-to-git keeps its articles' ids.
const devtoManifest = "dev-to-git.json"

func (r *repository) readDevtoManifest(dir string) {
	for _, item := range r.config(path.Join(dir, devtoManifest)).data.Items() {
		r.devtoIDs[path.Join(dir, item.Get("relativePathToArticle").String())] = item.Get("id").String()
	}
}

// hashnodeID matches the names that Hashnode gives the files of a backup.
var hashnodeID = regexp.MustCompile(`^(draft-)?(c[a-z0-9]{24}|[0-9a-f]{24})$`)

// platform returns the platform whose own format the file is in, or Plain.
func (p *page) platform() Generator {
	_, hasSwitch := p.Front.Get("published").Bool()
	switch {
	case p.Front.Get("cuid") != nil, p.text("domain") != "" && p.Slug != "", hashnodeID.MatchString(p.fullName):
		return Hashnode
	case hasSwitch && (hasHint(p.Hints, "id") || p.Front.Field("cover_image") != nil):
		return DevTo
	}
	return Plain
}

func hasHint(hints []article.Hint, key string) bool {
	return slices.ContainsFunc(hints, func(h article.Hint) bool { return h.Key == key })
}

// markHashnodeDrafts finds the drafts in a Hashnode backup, which lack only a
// datePublished. One is known by its id, or by its slug and its neighbours.
func markHashnodeDrafts(entries []*Entry) {
	backups := map[string]bool{}
	for _, e := range entries {
		if e.Generator == Hashnode && hasHint(e.Hints, "cuid") {
			backups[path.Dir(e.Path)] = true
		}
	}
	for _, e := range entries {
		exported := hashnodeID.MatchString(stem(e.Path)) || backups[path.Dir(e.Path)] && (e.Slug != "" || hasHint(e.Hints, "cuid"))
		if exported && !e.Generator.hasSite() && e.Date.IsZero() && !hasError(e.Problems) {
			e.MarkDraft("it is in a Hashnode backup and has no datePublished")
		}
	}
}
