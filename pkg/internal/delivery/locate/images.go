package locate

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// askImages makes an article wait while the site lacks an image that is about to go out.
// Of an edit's, those count that the post does not show yet.
func (l *Locator) askImages(ctx context.Context, p *plan.Plan, before *ledger.State, sends []ledger.JobID) (again bool) {
	shown := map[string][]string{}
	for _, id := range sends {
		item, _ := p.Tx.Item(id.Item)
		job, _ := before.Job(id)
		e, target := l.Site.ByPath(item.Source), p.Target(id.Account)
		if found := l.looks[item.Source]; !l.IsOut(e) || !target.Platform.TakesArticles() || job.Retried() || found != nil && found.images {
			continue
		}
		made, _ := p.Render(e, target)
		for _, address := range made.Hotlinks {
			isNew := func(image post.Image) bool { return image.URL == address && job.Want().Images[image.Path] == "" }
			if !job.Exists() || slices.ContainsFunc(made.Images, isNew) {
				shown[item.ID] = append(shown[item.ID], address)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(shown)) {
		item, _ := p.Tx.Item(id)
		again = l.lookAtImages(ctx, l.Site.ByPath(item.Source), item.Page, shown[id]) || again
	}
	return again
}

// mostImages is how many of an article's are asked for.
const mostImages = 50

// lookAtImages asks for those of the images that are on the article's site, and reports whether
// that changes anything. One that is missing is taken from the article's page, or else waited for.
func (l *Locator) lookAtImages(ctx context.Context, e *site.Entry, record ledger.Page, addresses []string) (changed bool) {
	found := cmp.Or(l.looks[e.Path], &look{record: record, sighting: e.Sighting})
	s := l.siteOf(e)
	addresses = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(addresses))), func(address string) bool { return !s.Has(address) })
	for _, address := range addresses[:min(len(addresses), mostImages)] {
		if !s.LacksImage(ctx, address) {
			continue
		}
		changed = true
		seen := namesake(address, found.shown)
		if seen == "" || s.LacksImage(ctx, seen) {
			found.sighting.Awaits = "the image " + address + " does not answer yet; if the site has been deployed, correct its path"
			break
		}
		images := map[string]string{e.ImageKey(address): seen}
		maps.Copy(images, found.record.Images)
		found.record.Images, found.sighting.Images = images, images
	}
	found.images = true
	l.keep(e, found, record)
	return changed
}

// namesake returns the one image among shown that has the name of the file at address, perhaps
// with a build's hash added, or else "". A theme's code may look for a file in a folder of its own.
func namesake(address string, shown []string) string {
	stem := func(address string) string {
		u, err := url.Parse(address)
		if err != nil {
			return ""
		}
		return strings.TrimSuffix(path.Base(u.Path), path.Ext(u.Path))
	}
	want := stem(address)
	fitting := slices.DeleteFunc(slices.Clone(shown), func(other string) bool {
		rest, begins := strings.CutPrefix(stem(other), want)
		return !begins || rest != "" && !buildHash.MatchString(rest)
	})
	if len(slices.Compact(slices.Sorted(slices.Values(fitting)))) != 1 {
		return ""
	}
	return fitting[0]
}

var buildHash = regexp.MustCompile(`^(\.[\w-]{8,}|[-_](hu_?)?[0-9a-f]{8,}\w*)$`)
