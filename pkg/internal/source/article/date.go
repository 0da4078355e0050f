package article

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

// scheduleKeys say when an article comes out, which may be after its date.
var scheduleKeys = []string{
	"publishdate", "pubdate", "pubdatetime", "datepublished", "publishedat", "publisheddate", "publishedon", "publicationdate", "published",
}

// Eleventy takes these from the file system or from git.
var computedDates = []string{"created", "lastmodified", "gitcreated", "gitlastmodified"}

// renderedDate is one that Quarto or R works out when the page is rendered.
var renderedDate = regexp.MustCompile("^(today|now|`\\{?r\\}? .*`)$")

func (r *reader) readDate() {
	r.Dated, r.Lines.Date = r.NameDate, 1
	values := slices.DeleteFunc(r.values("date"), func(n *tree.Node) bool {
		rendered := renderedDate.MatchString(n.String())
		r.NewlyRead = r.NewlyRead || rendered
		return rendered || tree.Fold(n.Key) == "published" && !isDate(n) || slices.Contains(computedDates, tree.Fold(n.String()))
	})
	if len(values) > 0 {
		r.Dated, r.DateKey, r.Lines.Date = r.date(values[0]), values[0].Key, values[0].Line
	}
	r.Date = r.Dated
	for i, value := range values {
		if i > 0 && slices.Contains(scheduleKeys, tree.Fold(value.Key)) {
			if date := r.date(value); date.After(r.Date) {
				r.Date, r.Lines.Date = date, value.Line
			}
		}
	}
}

var numberedDay = regexp.MustCompile(`^(\d\d?)[-/](\d\d?)[-/](\d{4})$`)

// parseDate is ParseDate, and reports if it took MonthFirst to read the date.
func (c Context) parseDate(text string) (date time.Time, monthFirst bool, err error) {
	date, err = ParseDate(text, c.Location)
	if day := numberedDay.FindStringSubmatch(text); day != nil && err != nil && c.MonthFirst {
		date, err = ParseDate(day[3]+"-"+day[1]+"-"+day[2], c.Location)
		return date, true, err
	}
	return date, false, err
}

func (r *reader) date(n *tree.Node) time.Time {
	date, monthFirst, err := r.parseDate(within(n, "created")) // MkDocs keeps several dates in a map.
	r.NewlyRead = r.NewlyRead || monthFirst
	switch {
	case err == nil:
		return date
	case errors.Is(err, errNoSuchDay) && !r.NameDate.IsZero():
		r.warn(n, "%s is %s, but there is no such day; the date in the file's name is used", n.Key, describe(n))
	case r.Draft || r.OptOut:
		r.warn(n, "%s is %s: %v", n.Key, describe(n), err)
	default:
		r.fail(n, "%s is %s: %v", n.Key, describe(n), err)
	}
	return r.NameDate
}

// isDate reports whether a value was meant as a date, be it a good one or not.
func isDate(n *tree.Node) bool {
	if isSwitch(n) {
		return false
	}
	_, err := ParseDate(n.String(), time.UTC)
	return !errors.Is(err, errNotDate)
}

var (
	errNotDate    = errors.New("that is not a date; write it as 2024-03-09 or 2024-03-09T08:05:00-08:00")
	errNoSuchDay  = errors.New("there is no such day; write it as year-month-day")
	errNoSuchHour = errors.New("there is no such time of day; write one from 00:00 to 23:59")
)

const (
	weekday = `(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?`
	ordinal = `(?:st|nd|rd|th|\.)?`
)

// daySpellings match the start of a date in lower case. order says which group
// is the year, month and day; "?" stands for either of the last two.
var daySpellings = []struct {
	pattern *regexp.Regexp
	order   string
}{
	{regexp.MustCompile(`^(\d{4}) ?[-/.年] ?(\d\d?|[a-z]{3,9}) ?[-/.月] ?(\d\d?)[日.]?`), "ymd"},
	{regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)`), "ymd"},
	{regexp.MustCompile(`^` + weekday + `([a-z]{3,9})\.?[ -](\d\d?)` + ordinal + `(?:, ?|[ -])(\d{4})`), "mdy"},
	{regexp.MustCompile(`^` + weekday + `(\d\d?)` + ordinal + `[ /-](?:of )?([a-z]{3,9})[.,]?[ /-](\d{4})`), "dmy"},
	{regexp.MustCompile(`^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})`), "??y"},
}

var (
	timeOfDay = regexp.MustCompile(`^(?:(?:t|,? at |,? | - )(\d\d?)[:.]?(\d\d)(?::?(\d\d)([.,]\d+)?)? ?(?:([ap])\.?m\.?)?)?(?: \d{4})? ?([a-z]{1,5})? ?(?:([+-])(\d\d?):?(\d\d)?)?(?: ?\(.*\)| [a-z]{3,5})?$`)
	unixTime  = regexp.MustCompile(`^1\d{9}(\d{3})?$`)
	// Abbreviations that several zones share, such as IST and BST, are left out.
	// The North American ones are those of RFC 5322.
	zoneHours = map[string]int{
		"z": 0, "ut": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
		"cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11,
	}
)

// maxOffset is the furthest that a zone lies from UTC, in minutes.
const maxOffset = 14 * 60

// ParseDate reads a date as people and their tools write it, keeping its
// offset. One without a zone is in location. It refuses to guess whether
// 01/02/2024 is in January or February.
func ParseDate(text string, location *time.Location) (time.Time, error) {
	if date, err := time.Parse(time.RFC3339, text); err == nil { // The usual spelling, read quickly.
		if _, offset := date.Zone(); max(offset, -offset) <= maxOffset*60 {
			return date.Truncate(time.Second).In(fixedZone(offset / 60)), nil
		}
	}
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	if unixTime.MatchString(text) {
		return time.Unix(int64(number(text[:10])), 0).In(location), nil
	}
	for _, spelling := range daySpellings {
		if match := spelling.pattern.FindStringSubmatch(text); match != nil {
			day, err := calendarDay(match[1:], spelling.order)
			if err != nil {
				return time.Time{}, err
			}
			return atTime(day, text[len(match[0]):], location)
		}
	}
	return time.Time{}, errNotDate
}

func calendarDay(parts []string, order string) (time.Time, error) {
	if order == "??y" {
		first, second := number(parts[0]), number(parts[1])
		if order = "mdy"; first > 12 {
			order = "dmy"
		} else if second <= 12 && first != second {
			return time.Time{}, fmt.Errorf("that is ambiguous, as either the day or the month may come first; write %[1]s-%02[2]d-%02[3]d or %[1]s-%02[3]d-%02[2]d", parts[2], first, second)
		}
	}
	part := func(letter byte) string { return parts[strings.IndexByte(order, letter)] }
	month, day := monthOf(part('m')), number(part('d'))
	if month == 0 {
		return time.Time{}, errNotDate
	}
	date := time.Date(number(part('y')), month, day, 0, 0, 0, 0, time.UTC)
	if date.Month() != month || date.Day() != day {
		return time.Time{}, errNoSuchDay
	}
	return date, nil
}

func monthOf(text string) time.Month {
	if n := number(text); n > 0 {
		return time.Month(n)
	}
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), text) {
			return month
		}
	}
	return 0
}

// atTime completes day with the time and zone that text may give.
func atTime(day time.Time, text string, location *time.Location) (time.Time, error) {
	match := timeOfDay.FindStringSubmatch(text)
	if match == nil || match[1] == "" && match[7] != "" && match[9] == "" { // 2024-03-09-10 has no offset.
		return time.Time{}, errNotDate
	}
	hour, minute, second := number(match[1]), number(match[2]), number(match[3])
	half, zone, sign := match[5], match[6], match[7]
	if hour > 23 || minute > 59 || second > 60 {
		return time.Time{}, errNoSuchHour
	}
	if half == "p" && hour < 12 || half == "a" && hour == 12 {
		hour = (hour + 12) % 24
	}
	if zone != "" || sign != "" {
		hours, known := zoneHours[cmp.Or(zone, "z")]
		offset := hours * 60
		if sign != "" {
			offset = number(sign+"1") * (number(match[8])*60 + number(match[9]))
		} else if !known {
			return time.Time{}, fmt.Errorf("the time zone %s is unknown or ambiguous; write its offset, such as +05:30", strings.ToUpper(zone))
		}
		if max(offset, -offset) > maxOffset {
			return time.Time{}, errors.New("there is no such offset from UTC; write one from -14:00 to +14:00")
		}
		location = fixedZone(offset)
	}
	return time.Date(day.Year(), day.Month(), day.Day(), hour, minute, second, 0, location), nil
}

func fixedZone(minutes int) *time.Location {
	if minutes == 0 {
		return time.UTC
	}
	return time.FixedZone("", minutes*60)
}

// number returns 0 for a part that was left out.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
