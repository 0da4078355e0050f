package simulation

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakebluesky"
)

// A standard.site document is judged as any article's post is. This is the rest.

func (s *stage) publications() []fakebluesky.Stored {
	return s.world.Bluesky.Collection("site.standard.publication")
}

// judgeDocument checks that the site has one publication, and that the document is in it.
func (s *stage) judgeDocument(p *sighting) {
	if n := len(s.publications()); n > 1+s.rivals {
		s.breach(Duplicate, "the site has %d publications", n)
	}
	if !strings.HasPrefix(p.Canonical, s.world.URL(sandbox.Site)) {
		s.breach(Misplaced, "%s describes %s", p.URL, p.Canonical)
	}
}

// references returns the records that a Bluesky post's card refers to.
func (s *stage) references(id string) (refs []struct{ URI string }) {
	for _, r := range s.world.Bluesky.Collection("app.bsky.feed.post") {
		if r.URI == id {
			var post struct {
				Embed struct {
					External struct{ AssociatedRefs []struct{ URI string } }
				}
			}
			must(0, json.Unmarshal(r.Value, &post))
			refs = post.Embed.External.AssociatedRefs
		}
	}
	return refs
}

// judgeCard checks that a card refers to nothing, or to the publication and to its own article's document, which came first.
func (s *stage) judgeCard(p *sighting) {
	refs := s.references(p.ID)
	if len(refs) == 0 {
		return
	}
	document := slices.ContainsFunc(slices.Concat(s.sightings, s.superseded), func(d *sighting) bool {
		return d.ID == refs[0].URI && d.work == p.work && !d.Published.After(p.Published)
	})
	if !document || len(refs) != 2 || !slices.ContainsFunc(s.publications(), func(r fakebluesky.Stored) bool { return r.URI == refs[1].URI }) {
		s.breach(Misplaced, "the card of %s refers to %v, which are not the records of %s", p.URL, refs, p.work.name)
	}
}
