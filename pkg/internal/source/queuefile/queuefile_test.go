package queuefile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/org/omni-publish/pkg/internal/source/queuefile"
)

var noon = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

func TestLinesAsPeopleSaveThem(t *testing.T) {
	want := []queuefile.Line{{Number: 1, ID: "7", Text: "Hi", Accounts: []string{"a", "b"}, At: noon}}
	for _, file := range []string{
		`{"id": "7", "text": "Hi", "accounts": ["a", "b"], "at": "2026-06-01T12:00:00Z"}`,
		"\uFEFF" + ` {"ID": 7, "Text": "Hi", "accounts": "A, b", "at": "2026-06-01 12:00", "posted_at": null, "note": 1}` + "\r\n\r\n",
		`{"id": "7", "text": "Hi", "accounts": ["a", "b"], "at": "2026-06-01T14:00+02:00", "posted_at": ""}` + "\n",
	} {
		got, err := queuefile.Parse([]byte(file), time.UTC)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(queuefile.Line{}, "Social", "Choices", "Warnings")); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", file, err, diff)
		}
	}
}

func TestBadLinesNameTheCause(t *testing.T) {
	for line, want := range map[string]string{
		`{"text": "Hi"},`:                      "column 15",
		`{"text": "Hi",}`:                      "remove the comma before",
		`{“text”: “Hi”}`:                       "curly quotation marks",
		"{\"text\": \"A\"}\r{\"text\": \"B\"}": "CR alone",
		`["Hi"]`:                               "not a JSON object",
		`null`:                                 "not a JSON object",
		`{"txt": "Hi"}`:                        `needs "text"`,
		`{"text": 5}`:                          `needs "text"`,
		`{"text": "Hi", "when": "2026-06-01"}`: `did you mean "at"`,
		`{"text": "Hi", "account": "a"}`:       `did you mean "accounts"`,
		`{"text": "Hi", "postedAt": "x"}`:      `did you mean "posted_at"`,
		`{"text": "Hi", "accounts": []}`:       "is empty",
		`{"text": "Hi", "at": "01/02/2026"}`:   "at: ",
		"{\"text\": \"caf\xe9\"}":              "UTF-8",
		strings.Repeat("x", 40_000):            "longer than",
	} {
		lines, err := queuefile.Parse([]byte(line+"\n{\"text\": \"Next\"}"), time.UTC)
		if err != nil || len(lines) != 2 || lines[0].Err == nil || !strings.Contains(lines[0].Err.Error(), want) || lines[1].Err != nil {
			t.Errorf("%.50s: got %.200v, %v; want an error with %q on the first line alone", line, lines, err, want)
		}
	}
}

func TestUnreadableFiles(t *testing.T) {
	for _, file := range []string{"\xff\xfe{\x00}\x00", strings.Repeat("\n", queuefile.MaxSize+1), strings.Repeat("x\n", 10_001)} {
		if _, err := queuefile.Parse([]byte(file), time.UTC); err == nil {
			t.Errorf("%.10q was accepted", file)
		}
	}
}

func TestMarkPostedChangesNothingElse(t *testing.T) {
	const stamp = `"2026-06-01T12:00:00Z"`
	before := "\uFEFF{ \"text\":\"a }\" }\r\n\r\n{\"posted_at\" : null,\"text\":\"b\"}\r\n{\"text\":\"c\"}"
	want := "\uFEFF{ \"text\":\"a }\", \"posted_at\": " + stamp + " }\r\n\r\n{\"posted_at\" : " + stamp + ",\"text\":\"b\"}\r\n{\"text\":\"c\"}"
	if got := string(queuefile.MarkPosted([]byte(before), map[int]time.Time{1: noon, 3: noon})); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func FuzzMarkPosted(f *testing.F) {
	f.Add(`{"text": "a", "x": {"posted_at": 1}}` + "\n" + `{"Posted_At": false, "text": "b"}` + "\nrubbish")
	f.Add(`{"posted_at": null, "text": "a", "Posted_at": ""}`)
	f.Fuzz(func(t *testing.T, file string) {
		before, _ := queuefile.Parse([]byte(file), time.UTC)
		times := map[int]time.Time{}
		for i, line := range before {
			if line.Err == nil && !line.Posted && len(line.Text) < 1000 {
				times[line.Number], before[i].Posted, before[i].PostedAt = noon, true, noon
			}
		}
		after, _ := queuefile.Parse(queuefile.MarkPosted([]byte(file), times), time.UTC)
		if diff := cmp.Diff(before, after, cmpopts.IgnoreFields(queuefile.Line{}, "Warnings"), cmp.Comparer(func(a, b error) bool { return (a == nil) == (b == nil) })); diff != "" {
			t.Error(diff)
		}
	})
}
