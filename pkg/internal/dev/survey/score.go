package main

import (
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

// An outcome is what became of one file.
type outcome int

const (
	// A published article has one of these.
	right outcome = iota
	warned
	silent
	waiting
	skipped
	notFound
	// Any other file that the program takes for an article has one of these.
	otherPage
	noPage
	noPageWaiting

	outcomes
)

func (o outcome) String() string {
	return [outcomes]string{"right", "wrong, warned", "silently wrong", "waiting", "skipped", "not found", "other page", "no page", "no page, waiting"}[o]
}

type finding struct {
	outcome         outcome
	path, got, want string
	// said is what the program told the author about it.
	said string
}

func (f finding) String() string {
	text := fmt.Sprintf("%s: %s", f.outcome, f.path)
	for _, detail := range [][2]string{{"got ", f.got}, {"want", f.want}, {"said", f.said}} {
		if detail[1] != "" {
			text += fmt.Sprintf("\n    %s %s", detail[0], detail[1])
		}
	}
	return text
}

// compare returns a finding for each published article and for each other file
// that would be posted, in order of path.
func (b blog) compare(articles []article) []finding {
	findings := map[string]finding{}
	for path, address := range b.truth {
		findings[path] = finding{outcome: notFound, path: path, want: address}
	}
	for _, a := range articles {
		f, published := findings[a.Path]
		switch {
		case a.Skipped == "":
			findings[a.Path] = b.judge(a)
		case published:
			f.outcome, f.said = skipped, a.Skipped
			findings[a.Path] = f
		}
	}
	return slices.SortedFunc(maps.Values(findings), func(a, b finding) int { return strings.Compare(a.path, b.path) })
}

func (b blog) judge(a article) finding {
	want, published := b.truth[a.Path]
	problem := a.addressProblem()
	f := finding{path: a.Path, got: a.URL, want: want, said: problem.Message}
	correct := samePage(a.URL, want) || samePage(a.URL, b.ownAddress(a.Path))
	stopped := a.URL == "" || problem.Severity == post.Error
	switch {
	case !published && b.pages[a.Path] != "":
		f.outcome, f.want = otherPage, b.pages[a.Path]
	case !published && stopped:
		f.outcome = noPageWaiting
	case !published:
		f.outcome = noPage
	case a.URL == "", correct && stopped:
		f.outcome = waiting
	case correct:
		f.outcome = right
	case problem.Message != "":
		f.outcome = warned
	default:
		f.outcome = silent
	}
	return f
}

var aboutAddress = regexp.MustCompile(`\b(canonical|canonical_url|permalink|timezone|site-dir)\b`)

// addressProblem returns the gravest problem that names the article's address or a
// setting that decides it. A warning about a tag does not excuse a wrong address.
func (a article) addressProblem() post.Problem {
	var gravest post.Problem
	for _, p := range a.Problems {
		// An image's address may begin with the article's.
		relevant := aboutAddress.MatchString(p.Message) || a.URL != "" && strings.Contains(p.Message, a.URL+" ")
		if relevant && gravest.Severity != post.Error {
			gravest = p
		}
	}
	return gravest
}

// samePage overlooks escaping and a final index.html. A slash or a scheme that
// differs would be a redirect at best, which is no canonical URL.
func samePage(a, b string) bool {
	plain := func(address string) string {
		u, err := url.Parse(address)
		if err != nil {
			return address
		}
		if folder, ok := strings.CutSuffix(u.Path, "/index.html"); ok {
			u.Path = folder + "/"
		}
		u.RawPath = ""
		return u.String()
	}
	return a != "" && plain(a) == plain(b)
}

type score struct {
	name   string
	counts [outcomes]int
}

func printScores(out io.Writer, scores []score) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "blog\tarticles\tshare right")
	for o := range outcomes {
		fmt.Fprintf(table, "\t%s", o)
	}
	for _, s := range scores {
		articles := 0
		for _, n := range s.counts[:otherPage] {
			articles += n
		}
		fmt.Fprintf(table, "\n%s\t%d\t%.1f%%", s.name, articles, 100*float64(s.counts[right])/float64(articles))
		for _, n := range s.counts {
			fmt.Fprintf(table, "\t%d", n)
		}
	}
	fmt.Fprintln(table)
	table.Flush()
}
