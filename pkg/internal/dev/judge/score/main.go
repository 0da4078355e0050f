// Score converts a blog for dev.to, and prints the judge's grade for each page and
// a total. It exits with 1 if a page is unclean with no warning.
//
//	go run ./pkg/internal/dev/judge/score [-set NAME=VALUE]... [-only TEXT] [-v] DIR
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/org/omni-publish/pkg/internal/dev/judge"
)

func main() {
	settings := map[string]string{}
	only := flag.String("only", "", "judge only the articles whose path holds this `text`")
	verbose := flag.Bool("v", false, "print each body, its problems and its page")
	flag.Func("set", "a setting of the Action, as `NAME=VALUE`; repeat a name for more lines", func(text string) error {
		name, value, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("it is not NAME=VALUE")
		}
		settings[name] = strings.TrimSpace(settings[name] + "\n" + value)
		return nil
	})
	if flag.Parse(); flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: score [flags] DIR")
		flag.PrintDefaults()
		os.Exit(2)
	}
	verdicts, err := run(flag.Arg(0), settings, *only)
	if err != nil {
		fmt.Fprintln(os.Stderr, "score:", err)
		os.Exit(2)
	}
	for _, v := range verdicts {
		fmt.Println(v.Grade(), v.Path)
		for _, fault := range v.Faults {
			fmt.Println("   ", fault)
		}
		if *verbose {
			fmt.Printf("-- body --\n%s\n-- problems --\n%v\n-- page --\n%s\n", v.Body, v.Problems, v.Page.HTML)
		}
	}
	score := judge.Score{}
	score.Add(verdicts)
	if fmt.Println(score); score[judge.Silent] > 0 {
		os.Exit(1)
	}
}

func run(dir string, settings map[string]string, only string) ([]judge.Verdict, error) {
	engine, err := judge.Start()
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	verdicts, err := engine.Blog(os.DirFS(dir), settings, only)
	if err == nil && len(verdicts) == 0 {
		err = errors.New("no articles were found; name them with -set articles=GLOB")
	}
	return verdicts, err
}
