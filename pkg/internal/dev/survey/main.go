// Survey previews blogs whose real addresses are known, giving the program only
// the site's URL and the built site, and counts the addresses that it gets right.
// It exits with 1 if one is wrong and nothing says so.
//
//	go run ./pkg/internal/dev/survey [-v] [-site-dir=false] BLOG...
//
// Each BLOG is a folder that holds:
//
//	repo/      the source
//	site/      the built site
//	settings   the site's URL
//	truth.tsv  a line for each published article: its path in repo, a tab, its address
//	pages.tsv  optionally, the same for files that have a page and are no articles
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/org/omni-publish/pkg/cli"
)

func main() {
	if os.Getenv(asProgram) != "" {
		os.Exit(cli.Run(os.Args[1:]))
	}
	os.Exit(run(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, out, errs io.Writer) int {
	flags := flag.NewFlagSet("survey", flag.ContinueOnError)
	flags.SetOutput(errs)
	verbose := flags.Bool("v", false, "list each file that is not right")
	withSite := flags.Bool("site-dir", true, "give the program the built site; without it, addresses are predicted")
	if flags.Parse(args) != nil {
		return 2
	}
	if flags.NArg() == 0 {
		fmt.Fprintln(errs, "usage: survey [flags] BLOG...")
		flags.PrintDefaults()
		return 2
	}

	var scores []score
	total := score{name: "total"}
	for _, dir := range flags.Args() {
		findings, err := survey(ctx, dir, *withSite, errs)
		if err != nil {
			fmt.Fprintf(errs, "survey: %s: %v\n", dir, err)
			return 2
		}
		s := score{name: filepath.Base(dir)}
		for _, f := range findings {
			s.counts[f.outcome]++
			total.counts[f.outcome]++
			if *verbose && f.outcome != right {
				fmt.Fprintf(out, "%s: %s\n", s.name, f)
			}
		}
		scores = append(scores, s)
	}
	printScores(out, append(scores, total))
	if total.counts[silent] > 0 {
		return 1
	}
	return 0
}

func survey(ctx context.Context, dir string, withSite bool, errs io.Writer) ([]finding, error) {
	b, err := openBlog(dir)
	if err != nil {
		return nil, err
	}
	articles, err := b.preview(ctx, withSite, errs)
	if err != nil {
		return nil, err
	}
	return b.compare(articles), nil
}
