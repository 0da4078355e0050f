package cli

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/org/omni-publish/pkg/internal/sandbox/fakebluesky"
)

func init() {
	define(map[string]func(*testscript.TestScript, *scene, []string){"records": cmdRecords})
}

// cmdRecords prints the standard.site records, and then which of them each Bluesky card refers to.
// It checks the numbers of publications and documents, and sets $PUBLICATION and $DOCUMENT to the last.
func cmdRecords(ts *testscript.TestScript, s *scene, args []string) {
	collection := s.world.Bluesky.Collection
	if ts.Getenv("PDS_HANDLE") != "" {
		collection = func(name string) []fakebluesky.Stored { return pdsCollection(ts, name) }
	}
	var all []fakebluesky.Stored
	for i, kind := range [][2]string{{"publication", "PUBLICATION"}, {"document", "DOCUMENT"}} {
		records := collection("site.standard." + kind[0])
		for _, r := range records {
			fmt.Fprintf(ts.Stdout(), "%s %s\n", kind[0], r.Value)
			ts.Setenv(kind[1], r.URI)
		}
		if all = append(all, records...); len(records) != number(ts, args[i]) {
			ts.Fatalf("there are %d of the %ss, want %s", len(records), kind[0], args[i])
		}
	}
	for _, post := range collection("app.bsky.feed.post") {
		var p struct {
			Embed struct {
				External struct {
					URI            string
					AssociatedRefs []struct{ URI, CID string }
				}
			}
		}
		ts.Check(json.Unmarshal(post.Value, &p))
		fmt.Fprintf(ts.Stdout(), "card %s:", p.Embed.External.URI)
		for _, ref := range p.Embed.External.AssociatedRefs {
			named := struct{ Path, URL string }{Path: "outdated"}
			if i := slices.IndexFunc(all, func(r fakebluesky.Stored) bool { return r.URI == ref.URI && r.CID == ref.CID }); i >= 0 {
				named.Path = ""
				ts.Check(json.Unmarshal(all[i].Value, &named))
			}
			fmt.Fprint(ts.Stdout(), " ", named.Path, named.URL)
		}
		fmt.Fprintln(ts.Stdout())
	}
}
