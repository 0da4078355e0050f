package hashnode

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakehashnode"
)

// page answers every query with one page of a list.
func page(nodes, pageInfo string) platformtest.Fault {
	return platformtest.Answer(http.StatusOK, fmt.Sprintf(`{"data":{"publication":{"posts":{"edges":[%s],"pageInfo":%s}}}}`, nodes, pageInfo))
}

func TestExportReadsEveryPageOfPostsAndDrafts(t *testing.T) {
	w := newWorld(t)
	w.Hashnode.Set(func(s *fakehashnode.Switches) { s.MaxPage = 2 })
	for i := range 10 {
		w.Hashnode.Seed(sandbox.Post{Title: fmt.Sprint("Old ", i), Body: "Text.", Public: i%2 == 0})
	}
	all, err := w.Export(t.Context())
	if err != nil || len(all) != 10 {
		t.Fatalf("Export gave %d, %v; want 10", len(all), err)
	}
	for i, e := range all {
		if isDraft := i >= 5; isDraft != (e.Draft != nil) || isDraft != (e.URL == "") || e.Post.Body != "Text." {
			t.Errorf("entry %d is %+v", i, e)
		}
	}
}

func TestExportGivesWhatTheAuthorWrote(t *testing.T) {
	w := newWorld(t)
	w.wire.Fault = page(`{"node":{"id":"1","cuid":"ck1","slug":"tea","url":"https://b.example/tea","title":"Tea","subtitle":"Hot",
		"canonicalUrl":"https://b.example/tea","publishedAt":"2026-01-01T00:00:00.000Z","tags":[{"slug":"go"}],"content":{"markdown":"Text."},
		"coverImage":{"url":"https://b.example/c.png"},"seo":{"description":"How."},"series":{"name":"Drinks"}}}`, `{"hasNextPage":false}`)
	all, err := w.Export(t.Context())
	w.must(err)
	want := platform.Existing{
		Remote: platform.Remote{ID: "1", URL: "https://b.example/tea"}, Aliases: []string{"ck1"}, Published: epoch,
		Post: post.Post{Title: "Tea", Subtitle: "Hot", Description: "How.", Body: "Text.", Slug: "tea", Tags: []string{"go"}, Cover: "https://b.example/c.png", Series: "Drinks"},
	}
	if diff := cmp.Diff(want, all[0]); diff != "" {
		t.Error(diff)
	}
}

func TestListDoesWithoutFieldsThatTheAPIHasDropped(t *testing.T) {
	w := newWorld(t)
	w.Hashnode.Seed(sandbox.Post{Title: "Old", Public: true})
	w.wire.Fault = func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		if strings.Contains(bodyOf(r), "cuid") {
			return failure(http.StatusBadRequest, "GRAPHQL_VALIDATION_FAILED", "No cuid.")(r, server)
		}
		return server.RoundTrip(r)
	}
	if all, err := w.List(t.Context(), time.Time{}); err != nil || len(all) != 1 {
		t.Errorf("List = %+v, %v", all, err)
	}
}

func TestAnIncompleteListIsAnError(t *testing.T) {
	for _, c := range []struct{ nodes, pageInfo, says string }{
		{`{"node":{"id":"1"}}`, `{"hasNextPage":true,"endCursor":"1"}`, "does not advance"},
		{`{"node":{"id":"1"}}`, `{"hasNextPage":true}`, "does not advance"},
		{`{"node":{"id":"1"}}`, `{}`, "without the list"},
		{`{"node":null}`, `{"hasNextPage":false}`, "has a gap"},
	} {
		w := newWorld(t)
		w.wire.Fault = page(c.nodes, c.pageInfo)
		_, err := w.List(t.Context(), time.Time{})
		platformtest.WantError(t, err, platform.Down, c.says)
	}
}

// bodyOf reads a request's body, and leaves it to be read again.
func bodyOf(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return string(body)
}
