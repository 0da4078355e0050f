package triage_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/org/omni-publish/pkg/internal/command/triage"
)

func TestCommentsAsPeopleTypeThem(t *testing.T) {
	retry := triage.Command{Verb: triage.Retry, Target: "devto/a"}
	forced := triage.Command{Verb: triage.Retry, Target: "devto/a", Force: true}
	for body, want := range map[string][]triage.Command{
		"/omni-publish retry devto/a":                                    {retry},
		"\r\n /Omni-Publish  Retry `devto/a` \r\nThanks!":                {retry},
		"/omni-publish retry devto/a —force":                             {forced},
		"/omni-publish retry --force devto/a\n\n/omni-publish resume me": {forced, {Verb: triage.Resume, Target: "me"}},
		"/omni-publish published devto/a <https://dev.to/A/b>":           {{Verb: triage.Published, Target: "devto/a", URL: "https://dev.to/A/b"}},
		"/omni-publish help me, please\n/omni-publish Status?":           {{Verb: triage.Help}, {Verb: triage.Status}},
		"Should I say\n/omni-publish retry devto/a":                      nil,
		"> /omni-publish retry devto/a":                                  nil,
		"/omni-publisher retry devto/a":                                  nil,
	} {
		if diff := cmp.Diff(want, triage.FromComment(body), cmpopts.IgnoreFields(triage.Command{}, "Text")); diff != "" {
			t.Errorf("%q:\n%s", body, diff)
		}
	}
}

func TestMistakesSayWhatToWrite(t *testing.T) {
	for words, want := range map[string]string{
		"":                      "published JOB URL, retry JOB, skip JOB|ACCOUNT, pause ACCOUNT, resume ACCOUNT, status [JOB], help",
		"rety devto/a":          `did you mean "retry"? The verbs: published`,
		"pause":                 "pause ACCOUNT",
		"status a/b c/d":        "status [JOB]",
		"retry":                 "retry JOB",
		"retry devto/a force":   "retry JOB",
		"published devto/a":     "published JOB URL",
		"published devto/a URL": "whole address",
	} {
		if c := triage.Parse(strings.Fields(words)); c.Err == nil || !strings.Contains(c.Err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", words, c.Err, want)
		}
	}
}

func FuzzFromComment(f *testing.F) {
	f.Add("/omni-publish published a/b https://e.com --force\n/omni-publish")
	f.Fuzz(func(t *testing.T, body string) {
		for _, c := range triage.FromComment(body) {
			if known := slices.Contains(triage.Verbs(), c.Verb); c.Err == nil && (!known || (c.URL != "") != (c.Verb == triage.Published)) {
				t.Errorf("accepted %+v", c)
			}
		}
	})
}
