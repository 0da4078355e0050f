package article_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

func july(day int) time.Time { return time.Date(2026, 7, day, 0, 0, 0, 0, time.UTC) }

func TestSocialOptionsInEveryFormat(t *testing.T) {
	want := article.Social{
		Parts:   []article.Part{{Text: "One", Line: 4}, {Text: "Two", Line: 5}},
		Images:  []article.Image{{Path: "a.png", Alt: "A pot", Line: 7}, {Path: "b.png", Line: 8}},
		Warning: "Food", Reshare: []time.Time{july(1), july(9)}, Retract: true,
	}
	for _, file := range []string{
		yaml("omni_publish:\n  announce:\n  - One\n  - text: Two\n  images:\n  - {path: a.png, alt: A pot}\n  - b.png\n  warning: Food\n" +
			"  reshare: [2026-07-09, 2026-07-01, 2026-07-01 18:00]\n  retract: yes"),
		"+++\n[extra.omni_publish.team]\ntext = [\n'One',\n'Two']\nimages = [\n{src = 'a.png', alt = 'A pot'},\n'b.png']\nwarning = 'Food'\nreshare = [2026-07-01, 2026-07-09]\nretract = true\n+++\n",
		"{\n\"omni_publish\": {\"Mastodon\": {\n\"text\": [\n\"One\",\n\"Two\"],\n\"Images\": [\n{\"path\": \"a.png\", \"alt\": \"A pot\"},\n{\"url\": \"b.png\"}],\n" +
			`"warning": "Food", "reshare": "2026-07-01, 2026-07-09", "retract": true}}}`,
	} {
		got := parse(strings.ReplaceAll(file, "\n", "\r\n"))
		if diff := cmp.Diff(want, got.Options.Social("team", "mastodon")); diff != "" || got.Problems != nil || got.Options.Faults != nil {
			t.Errorf("%q: %v %v\n%s", file, got.Problems, got.Options.Faults, diff)
		}
		if first := got.Options.Announce.Text + got.Options.Override("team", "mastodon").Text; first != "One" {
			t.Errorf("%q: the first part is %q", file, first)
		}
	}
}

func TestTheMoreSpecificOptionWins(t *testing.T) {
	o := parse(yaml(`omni_publish:
  announce: [One, ""]
  images: {path: a.png}
  warning: Food
  reshare: July 1, 2026
  retract: true
  mastodon: {text: Toot, images: [], retract: false}
  team: {warning: false, reshare: false, images: b.png}
  bluesky: {text: [], retract: flase}`)).Options
	toot := []article.Part{{Text: "Toot", Line: 8}}
	for target, want := range map[[2]string]article.Social{
		{"mastodon", "mastodon"}: {Parts: toot, Images: []article.Image{}, Warning: "Food", Reshare: []time.Time{july(1)}},
		{"team", "mastodon"}:     {Parts: toot, Images: []article.Image{{Path: "b.png", Line: 9}}},
		{"bluesky", "bluesky"}:   {Images: []article.Image{{Path: "a.png", Line: 4}}, Warning: "Food", Reshare: []time.Time{july(1)}},
	} {
		if diff := cmp.Diff(want, o.Social(target[0], target[1])); diff != "" {
			t.Errorf("%v: %s", target, diff)
		}
	}
	if other := o.Social("threads", "threads"); other.Fault == nil || !other.Retract {
		t.Errorf("an account without options of its own got %+v", other)
	}
}

func TestABadSocialOptionStopsOnlyTheAnnouncement(t *testing.T) {
	for option, want := range map[string]string{
		"images:\n  - a\n  - b\n  - c\n  - d\n  - e": "8: images has 5 images",
		"images:\n  - path: a.png\n  - alt: A pot":   "5: an image has no path",
		"images: true":                                 "3: an image has no path",
		"images: [{path: a.png, atl: A pot}]":          `3: unknown field for an image "atl"; use one of: path, alt`,
		"images: [{path: a.png, alt: A pot, hot}]":     "3: an image's alt ends at a comma",
		"images:\n    path: a.png\n    path: b.png":    "5: an image has two paths",
		"announce:\n  - One\n  - #two":                 "5: part 2 of announce is empty",
		"announce:\n  - Tip: boil it":                  "4: part 1 of announce is a map",
		"announce: {url}":                              "3: announce is a map",
		"announce: []":                                 "3: announce is an empty list",
		"announce: [" + strings.Repeat("a,", 26) + "]": "3: announce has 26 parts",
		"warning: true":                                `3: warning is "true"`,
		"mastodon: {warning: [Food]}":                  "3: warning is a list",
	} {
		got := parse(yaml("omni_publish:\n  " + option))
		fault := got.Options.Social("mastodon", "mastodon").Fault
		if got.Problems != nil || fault == nil || !strings.HasPrefix(fmt.Sprint(fault.Line, ": ", fault.Message), want) {
			t.Errorf("%q: fault %+v, problems %v; want %q", option, fault, got.Problems, want)
		}
	}
}

func TestABadDateOrRetractIsDroppedAlone(t *testing.T) {
	got := parse(yaml("omni_publish:\n  reshare:\n  - soon\n  - 2026-07-01\n  retract: maybe"))
	faults := got.Options.Faults
	if got.Problems != nil || len(faults) != 2 || faults[0].Line != 4 || !strings.Contains(faults[0].Message, `"soon"`) || faults[1].Line != 6 {
		t.Errorf("problems %v, faults %+v", got.Problems, faults)
	}
	if diff := cmp.Diff(article.Social{Reshare: []time.Time{july(1)}}, got.Options.Social("a", "b")); diff != "" {
		t.Error(diff)
	}
}

func TestAnAccountMayHaveAnOptionsName(t *testing.T) {
	accounts := []string{"images", "retract", "warning", "reshared"}
	got := article.Parse([]byte(yaml("omni_publish: {images: {title: Tea}, retract: true, warning: false, reshared: false}")), article.Context{Platforms: platforms, Accounts: accounts})
	o := got.Options
	if got.Problems != nil || got.CheckNames(accounts) != nil || o.Override("images", "devto").Title != "Tea" || !o.Override("warning", "devto").Off || !o.Override("reshared", "devto").Off {
		t.Errorf("%+v, %v", o, got.Problems)
	}
	if diff := cmp.Diff(article.Social{}, o.Social("mastodon", "mastodon")); diff != "" {
		t.Error(diff)
	}
	slip := parse(yaml("omni_publish: {retrct: true}"))
	if problems := slip.CheckNames(all.Profiles.Names()); len(problems) != 1 || !strings.Contains(problems[0].Message, `did you mean "retract"`) {
		t.Errorf("a slip got %v", problems)
	}
}
