package setup_test

import (
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// The rows of the table in docs/migrating.md.
func TestHowAPostIsRecognised(t *testing.T) {
	const follows, stays, held = "follows", "stays", "held"
	for _, c := range []struct {
		service     sandbox.Service
		front, want string
	}{
		{sandbox.DevTo, "title: Other\npublished_urls: {devto: 'URL'}", follows},
		{sandbox.DevTo, "title: Other\npublished_urls: ['URL']", follows},
		{sandbox.DevTo, "title: Other\nid: ID", follows},
		{sandbox.DevTo, "title: Other\ndevTo: ID", follows},
		{sandbox.DevTo, "title: Other\ndev_silo_id: ID", follows},
		{sandbox.DevTo, "title: Other\ndevto_url: URL", follows},
		{sandbox.DevTo, "title: Listed in dev-to-git.json", follows},
		{sandbox.Hashnode, "title: Other\ncuid: 'ID'", follows},
		{sandbox.Hashnode, "title: Other\narticleId: 'ID'", follows},
		{sandbox.Hashnode, "title: Tea\nslug: tea\ndomain: example.com", follows},
		{sandbox.DevTo, "title: Other\ncanonical_url: https://example.com/tea", stays},
		{sandbox.DevTo, "title: Tea\nid: 7", held},
		{sandbox.DevTo, "title: Other\npublished_urls: {devto: 'URL-gone'}", held},
	} {
		t.Run(c.front, func(t *testing.T) {
			f := newFixture(t, nil, c.service, sandbox.Mastodon)
			p := f.world.Platform(c.service).Seed(sandbox.Post{Title: "Tea", Body: "Old.", Canonical: "https://example.com/tea", Public: true})
			fill := strings.NewReplacer("URL", p.URL, "ID", p.ID).Replace
			f.write("posts/a.md", fill("---\ndate: 2026-05-30\n"+c.front+"\n---\nMine.\n"))
			if strings.Contains(c.front, "dev-to-git") {
				f.write("dev-to-git.json", fill(`[{"id": ID, "relativePathToArticle": "./posts/a.md"}]`))
			}
			f.world.Inject(sandbox.Rule{Match: sandbox.Op("POST /repos/*/*/labels"), Fault: sandbox.Status(403)})
			f.publish()
			f.store = store.NewMemory() // The ledger is lost, and no label tells of it.
			f.publish()
			if n := f.writes(); n != 0 {
				t.Errorf("%d writes:\n%s", n, &f.log)
			}

			f.edit("posts/a.md", "Mine.", "Edited.")
			f.publish()
			got, posts := stays, f.world.Posts(c.service)
			if strings.Contains(posts[0].Body, "Edited.") {
				got = follows
			}
			for _, job := range f.state().Jobs() {
				if job.Held() {
					got = held
				}
			}
			if got != c.want || len(posts) != 1 || len(f.world.Posts(sandbox.Mastodon)) != 0 {
				t.Errorf("the post %s, want %s; %d posts:\n%s", got, c.want, len(posts), &f.log)
			}
		})
	}
}
