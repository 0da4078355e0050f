package article_test

import (
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/source/article"
)

var home = time.FixedZone("", 3600)

var dateSpellings = map[string][]string{
	"2024-03-09T00:00:00+01:00": {
		"2024-03-09", "2024-3-9", "2024/03/09", "2024.03.09", "20240309", "2024年3月9日", "March 9, 2024", "Mar 09 2024", "Mar. 9th, 2024",
		"9 March 2024", "09-Mar-2024", "Saturday, 9th of March 2024",
	},
	"2024-03-19T00:00:00+01:00": {"19/03/2024", "3/19/2024", "19.03.2024"},
	"2024-03-03T00:00:00+01:00": {"03/03/2024"},
	"2024-03-09T08:05:00+01:00": {"2024-03-09 08:05:00", "2024-03-09 8:05", "2024-03-09T08:05", "March 9, 2024 at 8:05 a.m.", "1709967900", "1709967900000"},
	"2024-03-09T00:05:00+01:00": {"2024-03-09 12:05 AM"},
	"2024-03-09T20:05:00-08:00": {
		"2024-03-09T20:05:00-08:00", "2024-03-09 20:05:00 -0800", "2024-03-09 8:05 pm PST", "2024-03-09 20:05:00 2024 -0800", "2024-03-09 20:05:00 -8",
		"Sat, 09 Mar 2024 20:05:00 -0800", "Sat Mar 09 2024 20:05:00 GMT-0800 (Pacific Standard Time)", "2024-03-09 20:05:00 -0800 PST",
	},
	"2024-03-09T08:05:00Z":      {"2024-03-09T08:05:00.000Z", "2024-03-09 08:05:00 UTC", "20240309T080500Z"},
	"2024-03-09T08:05:00+05:30": {"2024-03-09T08:05:00+0530"},
}

func TestParseDate(t *testing.T) {
	for want, spellings := range dateSpellings {
		for _, text := range spellings {
			if got, err := article.ParseDate(text, home); err != nil || got.Format(time.RFC3339) != want {
				t.Errorf("%q: got %s, %v; want %s", text, got.Format(time.RFC3339), err, want)
			}
		}
	}
	for text, says := range map[string]string{
		"01/02/2024": "ambiguous", "2024-03-09 08:05 IST": "IST", "2024-13-01": "no such day", "2023-02-29": "no such day", "2024-03-09 25:00": "time of day",
		"2024-03-09T08:05:00+30:00": "offset", "9/3/24": "not a date", "2024": "not a date", "2024-03": "not a date", "soon": "not a date",
		"2024-03-091": "not a date", "2024-03-09-10": "not a date",
	} {
		if _, err := article.ParseDate(text, home); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: got %v, want %q", text, err, says)
		}
	}
}

func TestWhichDateCounts(t *testing.T) {
	context := article.Context{NameDate: time.Date(2017, 3, 1, 0, 0, 0, 0, time.UTC)}
	for front, want := range map[string][2]string{
		"date: 2024-03-09\npublishDate: 2030-01-01": {"2030-01-01", "2024-03-09"},
		"date: 2024-03-09\npublishDate: 2020-01-01": {"2024-03-09", "2024-03-09"},
		"created: 2020-01-01\npubDate: 2024-03-09":  {"2024-03-09", "2024-03-09"},
		"date: 2017-02-29":                          {"2017-03-01", "2017-03-01"},
		"date: Last Modified\npublished: true":      {"2017-03-01", "2017-03-01"},
	} {
		f := article.Parse([]byte(yaml(front)), context)
		if got := [2]string{f.Date.Format(time.DateOnly), f.Dated.Format(time.DateOnly)}; got != want || firstError(f) != "" {
			t.Errorf("%q: comes out and is dated %v, want %v; %v", front, got, want, f.Problems)
		}
	}
}

func FuzzParseDate(f *testing.F) {
	for _, spellings := range dateSpellings {
		f.Add(spellings[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		date, err := article.ParseDate(text, home)
		if err != nil {
			return
		}
		if again, err := article.ParseDate(date.Format(time.RFC3339), time.UTC); err != nil || again.Format(time.RFC3339) != date.Format(time.RFC3339) {
			t.Errorf("%q gave %v, which reads back as %v, %v", text, date, again, err)
		}
	})
}
