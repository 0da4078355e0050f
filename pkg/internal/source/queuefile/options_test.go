package queuefile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/queuefile"
)

// secondLine parses text as the second line of a file.
func secondLine(t *testing.T, text string) *queuefile.Line {
	t.Helper()
	lines, err := queuefile.Parse([]byte("\n"+text), time.UTC, "mastodon", "team")
	if err != nil || len(lines) != 1 {
		t.Fatalf("%s: %v, %v", text, lines, err)
	}
	return &lines[0]
}

func TestOptions(t *testing.T) {
	line := secondLine(t, `{"text": ["One", "no"], "Images": [{"path": "a.png", "alt": "A pot"}], "warning": "Food", "reshare": "2026-06-01 12:00", "retract": true,`+
		` "mastodon": {"text": "Yes", "images": []}, "team": {"warning": false}}`)
	want := article.Social{
		Parts: []article.Part{{Text: "One", Line: 2}, {Text: "no", Line: 2}}, Images: []article.Image{{Path: "a.png", Alt: "A pot", Line: 2}},
		Warning: "Food", Reshare: []time.Time{noon}, Retract: true,
	}
	if diff := cmp.Diff(want, line.Social) + cmp.Diff(want, line.For("bluesky", "bluesky")); diff != "" || line.Text != "One" || line.Warnings != nil {
		t.Errorf("%+v\n%s", line, diff)
	}
	want.Parts, want.Images, want.Warning = []article.Part{{Text: "Yes", Line: 2}}, []article.Image{}, ""
	if diff := cmp.Diff(want, line.For("team", "mastodon")); diff != "" {
		t.Error(diff)
	}
	if line := secondLine(t, `{"text": " yes "}`); line.Text != " yes " || line.Social.Parts[0].Text != line.Text {
		t.Errorf("a single text became %+v", line)
	}
}

func TestABadOptionSpoilsOnlyALineThatIsNotPosted(t *testing.T) {
	for option, want := range map[string]string{
		`"images": ["a", "b", "c", "d", "e"]`: "5 images",
		`"warning": true`:                     "warning is",
		`"reshare": ["soon"]`:                 "not a date",
		`"retract": "maybe"`:                  "neither true nor false",
		`"team": {"text": ["One", ""]}`:       "team: part 2 of text is empty",
		`"team": {"text": false}`:             `use "accounts"`,
	} {
		if line := secondLine(t, `{"text": "Hi", `+option+`}`); line.Err == nil || !strings.Contains(line.Err.Error(), want) {
			t.Errorf("%s: got %v, want %q", option, line.Err, want)
		}
		line := secondLine(t, `{"text": "Hi", "posted_at": "2026-06-01", `+option+`}`)
		diff := cmp.Diff(article.Social{Parts: []article.Part{{Text: "Hi", Line: 2}}}, line.For("team", "mastodon"))
		if line.Err != nil || diff != "" || len(line.Warnings) != 1 || !strings.Contains(line.Warnings[0], want) {
			t.Errorf("%s, posted: %v, %q\n%s", option, line.Err, line.Warnings, diff)
		}
	}
	for _, text := range []string{`[]`, `["One", " "]`, `{"a": "b"}`, `null`} {
		if secondLine(t, `{"text": `+text+`}`).Err == nil {
			t.Errorf("the text %s was accepted", text)
		}
	}
}

func TestUnknownKeys(t *testing.T) {
	for keys, want := range map[string]string{
		`"image": "a.png"`:                     `did you mean "images"`,
		`"campaign": 1`:                        `"campaign" has no effect`,
		`"mastodn": {"text": "Toot"}`:          `did you mean "mastodon"`,
		`"mastodon": false`:                    `use "accounts"`,
		`"mastodon": {"txt": "Toot"}`:          `did you mean "text"`,
		`"posted_at": "now", "retrct": true`:   `did you mean "retract"`,
		`"posted_at": "now", "campaign": true`: "",
	} {
		line := secondLine(t, `{"text": "Hi", `+keys+`}`)
		if got := strings.Join(line.Warnings, "\n"); line.Err != nil || !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", keys, got, line.Err, want)
		}
	}
}
