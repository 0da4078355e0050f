package main

import (
	"io/fs"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// folderHistory makes up a history for a folder: one commit an article, in order of
// date. The first also has every file that is no article.
func folderHistory(files fs.FS, c *config.Config) history {
	return func(yield func(commit, error) bool) {
		commits, err := folderCommits(files, c)
		if err != nil {
			yield(commit{}, err)
		}
		for _, next := range commits {
			if !yield(next, nil) {
				return
			}
		}
	}
}

// undated is when articles without a date come out, before all others.
var undated = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func folderCommits(files fs.FS, c *config.Config) ([]commit, error) {
	blog, err := site.Open(files, c.Site.At(time.Now()))
	if err != nil {
		return nil, err
	}
	var commits []commit
	var others []change
	err = fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && d.Name() == ".git" {
			return fs.SkipDir
		}
		if err != nil || !d.Type().IsRegular() {
			return err
		}
		added := change{to: name, text: placeholder}
		if !isMedia(name) {
			added.text, err = fs.ReadFile(files, name)
		}
		if e := blog.ByPath(name); e != nil {
			commits = append(commits, commit{name: name, at: slices.MaxFunc([]time.Time{e.Date, undated}, time.Time.Compare), changes: []change{added}})
		} else {
			others = append(others, added)
		}
		return err
	})
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	slices.SortStableFunc(commits, func(a, b commit) int { return a.at.Compare(b.at) })
	commits[0].changes = append(commits[0].changes, others...)
	return commits, nil
}
