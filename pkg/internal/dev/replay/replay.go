package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/rehearse"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// A commit is one push by the author.
type commit struct {
	name    string
	at      time.Time
	changes []change
	// articles, if any, replace that setting from here on.
	articles []string
}

// A change is one file's. It has no from if the file is new, and no to if it is deleted.
type change struct {
	from, to string
	text     []byte
}

// A history yields commits, oldest first.
type history = iter.Seq2[commit, error]

func (c change) isMarkdown() bool { return listing.IsMarkdown(c.from) || listing.IsMarkdown(c.to) }

// repointed is the history of an author who points articles at other globs in the given commits.
func repointed(commits history, globs map[string][]string) history {
	return func(yield func(commit, error) bool) {
		left := maps.Clone(globs)
		for next, err := range commits {
			next.articles = left[next.name]
			if delete(left, next.name); !yield(next, err) {
				return
			}
		}
		if len(left) > 0 {
			yield(commit{}, fmt.Errorf("the first-parent history lacks %s", slices.Sorted(maps.Keys(left))))
		}
	}
}

// replay publishes after each commit that changes Markdown.
func replay(ctx context.Context, c *config.Config, commits history, log io.Writer) (*verdict, error) {
	var series *rehearse.Series
	clone, j := newClone(), newJudge()
	for next, err := range commits {
		if err != nil {
			return nil, err
		}
		clone.apply(next.changes)
		j.follow(next)
		if next.articles == nil && !slices.ContainsFunc(next.changes, change.isMarkdown) {
			continue
		}
		if series == nil {
			if series, err = (rehearse.Rehearsal{Files: fstest.MapFS{}, Config: c, Start: next.at, Out: log}).Series(ctx); err != nil {
				return nil, err
			}
		}
		if next.articles != nil {
			series.SetArticles(next.articles)
		}
		fmt.Fprintf(log, "== %s, %s\n", next.name, next.at.Format(time.DateOnly))
		written, err := series.Push(next.at, clone.files, clone.checkout())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", next.name, err)
		}
		clone.pull(written)
		j.look(next.name, series.Articles(), series.State())
	}
	if len(j.posts) == 0 {
		return nil, errors.New("nothing was published: check the articles setting, or read the log with -v")
	}
	return j.verdict(series.State()), nil
}
