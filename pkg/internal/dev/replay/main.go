// Replay takes a blog's git history through the real publish command, on the
// stand-ins and a virtual clock, and reports what went out twice, was overwritten or
// was held. It exits with 1 if anything went out twice.
//
//	go run ./pkg/internal/dev/replay [-set NAME=VALUE]... [-write-back=false] [-v] GIT_DIR
//	go run ./pkg/internal/dev/replay [-set NAME=VALUE]... -folder DIR
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing/fstest"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/platform/all"
)

func main() { os.Exit(run(context.Background(), os.Args[1:], os.Stdout, os.Stderr)) }

func run(ctx context.Context, args []string, out, errs io.Writer) int {
	flags, given := flag.NewFlagSet("replay", flag.ContinueOnError), map[string]string{}
	flags.SetOutput(errs)
	writeBack := flags.Bool("write-back", true, "commit URLs, and carry them into the author's later commits")
	folder := flags.Bool("folder", false, "publish a plain folder, one article at a time in order of date")
	verbose := flags.Bool("v", false, "print each run's log")
	revision := flags.String("to", "HEAD", "the last `commit` to replay")
	flags.Func("set", "a setting of the Action, as `NAME=VALUE`; repeat a name for more lines", func(text string) error {
		name, value, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("it is not NAME=VALUE")
		}
		given[name] = strings.TrimSpace(given[name] + "\n" + value)
		return nil
	})
	globs := map[string][]string{}
	flags.Func("articles-from", "the articles setting from a commit on, as `COMMIT=GLOB`; repeat it for more globs", func(text string) error {
		id, glob, _ := strings.Cut(text, "=")
		if len(id) < shortID || glob == "" {
			return errors.New("it is not COMMIT=GLOB")
		}
		globs[id[:shortID]] = append(globs[id[:shortID]], glob)
		return nil
	})
	if flags.Parse(args) != nil {
		return 2
	}
	if flags.NArg() != 1 {
		fmt.Fprintln(errs, "usage: replay [flags] GIT_DIR")
		flags.PrintDefaults()
		return 2
	}
	if !*writeBack {
		given["write-back"] = string(config.WriteBackOff)
	}
	log := io.Discard
	if *verbose {
		log = errs
	}

	var files fs.FS = fstest.MapFS{}
	if *folder {
		files = os.DirFS(flags.Arg(0))
	}
	c, err := settings(given, files)
	var v *verdict
	if err == nil && *folder {
		v, err = replay(ctx, c, folderHistory(files, c), log)
	} else if err == nil {
		v, err = replay(ctx, c, repointed(gitHistory(ctx, flags.Arg(0), *revision), globs), log)
	}
	if err != nil {
		fmt.Fprintln(errs, "replay:", err)
		return 2
	}
	return v.report(out)
}

// settings sends every article at once by default, so that each can go wrong.
func settings(given map[string]string, files fs.FS) (*config.Config, error) {
	inputs := map[string]string{"since": "all", "daily-limit": "0", "only": "devto,hashnode"}
	maps.Copy(inputs, given)
	return config.Load(config.Sources{Platforms: all.Profiles, Given: inputs, Getenv: func(string) string { return "" }, Files: files})
}
