// Package setup holds what the commands that prepare a repository share. Each
// is a package below it: scaffold for init, doctor, and importer.
package setup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// Create writes a new file, whole or not at all. If the name is taken it
// returns fs.ErrExist. A dry run finds out only that.
func Create(root *os.Root, name string, data []byte, dryRun bool) error {
	if _, err := root.Lstat(name); err == nil {
		return fs.ErrExist
	}
	if dryRun {
		return nil
	}
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		// Not wrapped: a file in the folder's place is an fs.ErrExist too.
		return errors.New("making the folder for " + name + ": " + err.Error())
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, root.Remove(name))
	}
	return nil
}

// longestWait is the most of a rate limit that a person is kept waiting for.
const longestWait = time.Minute

// Ask makes a request that changes nothing, and makes it again after each of
// the delays while it fails in a way that may pass.
func Ask[T any](ctx context.Context, c clock.Clock, delays []time.Duration, request func(context.Context) (T, error)) (T, error) {
	answer, err := request(ctx)
	for ; err != nil && len(delays) > 0; delays = delays[1:] {
		e := platform.AsError(err)
		if e.Class != platform.RateLimited && !e.Repeatable || e.RetryAfter > longestWait || c.Sleep(ctx, max(delays[0], e.RetryAfter)) != nil {
			break
		}
		answer, err = request(ctx)
	}
	return answer, err
}

// Newest returns the articles that keep accepts, drafts aside, the latest first.
func Newest(s *site.Site, keep func(*site.Entry) bool) []*site.Entry {
	entries := slices.DeleteFunc(slices.Clone(s.Entries), func(e *site.Entry) bool { return e.Draft || !keep(e) })
	slices.SortStableFunc(entries, func(a, b *site.Entry) int { return b.Date.Compare(a.Date) })
	return entries
}
