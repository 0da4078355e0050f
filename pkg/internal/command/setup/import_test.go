package setup_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/command/setup/importer"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakehashnode"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

func (f *fixture) state() *ledger.State {
	l, err := f.app().OpenLedger(f.Context())
	f.must(err)
	return l.State()
}

func (f *fixture) tryImport() (string, error) {
	var out strings.Builder
	a := f.app()
	err := importer.Import{Root: f.root, Config: a.Config, Accounts: accountsOf(a), Ledger: f.state(), Clock: f.clock, Out: &out}.Run(f.Context())
	return out.String(), err
}

func (f *fixture) imports() string {
	f.Helper()
	out, err := f.tryImport()
	f.must(err)
	return out
}

func (f *fixture) expectFiles(want ...string) {
	f.Helper()
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(f.files()))); diff != "" {
		f.Error(diff)
	}
}

// expectAdopted publishes, and checks that each post was linked and nothing was sent.
func (f *fixture) expectAdopted(posts ...sandbox.Post) {
	f.Helper()
	before := f.writes()
	f.publish()
	f.publish()
	if n := f.writes() - before; n != 0 {
		f.Errorf("publish made %d writes:\n%s", n, &f.log)
	}
	adopted := map[string]bool{}
	for _, job := range f.state().Jobs() {
		adopted[job.Post().Remote.URL] = job.Post().Adoption.Follows
		if job.Held() || job.Waiting() || job.State() == ledger.Rejected {
			f.Errorf("%+v", job)
		}
	}
	for _, p := range posts {
		if !adopted[p.URL] {
			f.Errorf("%q is not adopted:\n%s", p.Title, &f.log)
		}
	}
}

func TestImportedPostsAreAdoptedInSilence(t *testing.T) {
	for name, files := range map[string]values{
		"an empty repository": nil,
		"Hugo":                {"hugo.toml": "baseURL = 'https://site.test/'", "content/posts/old/index.md": article("Old", "2020-01-01")},
		"Jekyll":              {"_config.yml": "url: https://site.test", "_posts/2020-01-01-old.md": article("Old", "2020-01-01")},
		"Zola":                {"config.toml": "base_url = 'https://site.test'", "content/old.md": article("Old", "2020-01-01")},
	} {
		// After a first run nothing is backlog, so only the files keep these posts at home.
		for _, hasRun := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", run before: ", hasRun), func(t *testing.T) {
				f := newFixture(t, files, sandbox.DevTo, sandbox.Hashnode, sandbox.Bluesky, sandbox.Mastodon)
				f.write(".github/omni-publish.yml", "manual: x\naccounts: {team: {platform: devto, secret-env: TEAM, url: devto.test}}")
				f.env["TEAM"] = f.world.DevTo.AddUser("team")
				if hasRun {
					f.publish()
				}
				posts := []sandbox.Post{
					f.world.DevTo.Seed(sandbox.Post{Title: "Tea", Body: "Hot.", Public: true}),
					f.world.DevTo.Seed(sandbox.Post{Title: "Milk", Body: "Cold.", Public: true, Owner: "team"}),
					f.world.Hashnode.Seed(sandbox.Post{Title: "Coffee", Body: "Black.", Public: true}),
				}
				f.world.DevTo.Seed(sandbox.Post{Title: "Unfinished", Body: "Soon."})
				f.world.Hashnode.Seed(sandbox.Post{Title: "An idea", Body: "Later."})
				f.expect(f.imports(), `^Imported 5 articles`, `unfinished.md \(a draft\)`, `an edit clears`, `!do not take them`)
				f.expectAdopted(posts...)
				f.expect(f.imports(), `^devto: 2 posts, 2 already`, `^hashnode: 2 posts, 2 already`, `!wrote`)
			})
		}
	}
}

func TestAnEditToAnImportedFileChangesOnlyWhatWasEdited(t *testing.T) {
	for service, body := range map[sandbox.Service]string{
		sandbox.DevTo:    "One line\nand the next.\n\n{% youtube dQw4w9WgXcQ %}\n\n```go\nx := 1\n```",
		sandbox.Hashnode: "One line\nand the next.\n\n%[https://example.com/a]\n\n![Pot](https://example.com/p.png align=\"center\")",
	} {
		t.Run(string(service), func(t *testing.T) {
			f := newFixture(t, nil, service)
			f.world.Hashnode.SetUser("", func(a *fakehashnode.Account) { a.Series = []string{"Brews"} })
			want := f.world.Platform(service).Seed(sandbox.Post{
				Title: "Tea", Body: body, Public: true, Tags: []string{"tea", "go"}, Series: "Brews", URL: "https://x.test/an-old-slug",
				Cover: "https://example.com/cover.png", Canonical: "https://example.com/tea",
			})
			f.imports()
			f.expectAdopted(want)
			f.edit("posts/tea.md", "\nOne line", "\nA line")
			f.publish()

			got := f.world.Posts(service)[0]
			want.Body, want.Edits, got.Body = strings.Replace(body, "One line", "A line", 1), 1, strings.TrimSpace(got.Body)
			if diff := cmp.Diff(want, got); diff != "" || len(f.world.Posts(service)) != 1 {
				t.Errorf("%s\n%s", diff, f.read("posts/tea.md"))
			}
		})
	}
}

func TestAnImportedDraftIsTheOneThatGoesOut(t *testing.T) {
	for service, mark := range map[sandbox.Service]string{sandbox.DevTo: "published: false\n", sandbox.Hashnode: "draft: true\n"} {
		f := newFixture(t, nil, service)
		f.world.Platform(service).Seed(sandbox.Post{Title: "Soon", Body: "Text."})
		f.imports()
		f.expectAdopted()
		f.edit("posts/soon.md", mark, "")
		f.publish()
		if posts := f.world.Posts(service); len(posts) != 1 || !posts[0].Public {
			t.Errorf("%s has %+v\n%s", service, posts, &f.log)
		}
	}
}

func TestImportMakesNoSecondFile(t *testing.T) {
	f := newFixture(t, values{
		"posts/by-id.md":        "---\ntitle: Weekly\nid: 101\n---\nA.\n",
		"posts/by-canonical.md": "---\ntitle: Other words\ncanonical_url: https://example.com/c/\n---\nB.\n",
		"posts/by-title.md":     "---\ntitle: Same title!\n---\nC.\n",
		"posts/taken.md":        "---\ntitle: Mine\n---\nD.\n",
	}, sandbox.DevTo, sandbox.Hashnode)
	seed := func(s sandbox.Service, p sandbox.Post) sandbox.Post {
		p.Body, p.Public = "Text.", true
		return f.world.Platform(s).Seed(p)
	}
	second := seed(sandbox.DevTo, sandbox.Post{ID: "100", Title: "Weekly"})
	seed(sandbox.DevTo, sandbox.Post{ID: "101", Title: "Weekly"})
	seed(sandbox.DevTo, sandbox.Post{Title: "Canonical", Canonical: "https://www.example.com/c"})
	seed(sandbox.DevTo, sandbox.Post{ID: "200", Title: "Same title"})
	taken := seed(sandbox.DevTo, sandbox.Post{Title: "Taken"})
	original := seed(sandbox.DevTo, sandbox.Post{Title: "Both"})
	repost := seed(sandbox.Hashnode, sandbox.Post{Title: "Both, again", Canonical: original.URL})
	seed(sandbox.Hashnode, sandbox.Post{Title: "Taken"})
	mine := f.read("posts/taken.md")

	f.expect(f.imports(), `^devto: 6 posts, 2 already`, "skipped \"Same title\", .* as posts/by-title.md.*`devto_id: 200`", `skipped "Taken", .* as a post on devto`)
	f.expectFiles("posts/both.md", "posts/by-canonical.md", "posts/by-id.md", "posts/by-title.md", "posts/taken-2.md", "posts/taken.md", "posts/weekly.md")
	if f.read("posts/taken.md") != mine {
		t.Error("a file was overwritten")
	}
	f.expectAdopted(second, taken, original, repost)
}

func TestImportSkipsWhatOnlyTheLedgerNames(t *testing.T) {
	f := newFixture(t, values{"posts/a.md": article("A", "2026-05-30")}, sandbox.DevTo)
	f.given["write-back"] = "off"
	f.publish()
	f.edit("posts/a.md", "title: A", "title: Renamed")
	f.expect(f.imports(), `^devto: 1 post, 1 already`)
	f.expectFiles("posts/a.md")
}

func TestImportKeepsAwkwardTitlesAsText(t *testing.T) {
	titles := []string{"../../up", `He said: "no" # or {{ yes }}`, "true", "2026", "日本語のタイトル", "--- draft: true", "README", "Index", "Posts", "* & !", strings.Repeat("long ", 24) + "end"}
	f := newFixture(t, nil, sandbox.DevTo)
	var posts []sandbox.Post
	for _, title := range titles {
		posts = append(posts, f.world.DevTo.Seed(sandbox.Post{Title: title, Body: "Text.\r\n\r\n---\r\n\r\nMore.", Public: true}))
	}
	f.imports()
	s, err := site.Open(f.root.FS(), site.Options{Platforms: all.Profiles})
	f.must(err)
	var got []string
	for _, e := range s.Entries {
		if got = append(got, e.Title); len(e.Problems) > 0 || e.Draft || !strings.HasPrefix(e.Path, "posts/") {
			t.Errorf("%s: %+v", e.Path, e.Problems)
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(titles)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Error(diff)
	}
	f.expectAdopted(posts...)
}

func TestOneAccountsFailureStopsNoOtherImport(t *testing.T) {
	f := newFixture(t, nil, sandbox.DevTo, sandbox.Hashnode)
	f.world.Hashnode.Seed(sandbox.Post{Title: "Coffee", Body: "Black.", Public: true})
	f.world.Inject(sandbox.Rule{Service: sandbox.Hashnode, Times: 2, Fault: sandbox.HTML(502)})
	f.world.DevTo.Revoke("")
	_, err := f.tryImport()
	f.expect(fmt.Sprint(err), `^devto: .*Generate an API key`)
	f.expectFiles("posts/coffee.md")
}
