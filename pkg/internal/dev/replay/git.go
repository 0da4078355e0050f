package main

import (
	"context"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// shortID is how much of its id names a commit.
const shortID = 7

// gitHistory is the first-parent history up to the revision, with git's own view of renames.
func gitHistory(ctx context.Context, dir, revision string) history {
	return func(yield func(commit, error) bool) {
		if err := readHistory(ctx, dir, revision, func(c commit) bool { return yield(c, nil) }); err != nil {
			yield(commit{}, fmt.Errorf("reading the history of %s: %w", dir, err))
		}
	}
}

// git returns the fields of a command's output, which has to be in the form of -z.
func git(ctx context.Context, dir string, args ...string) ([]string, error) {
	var complaint strings.Builder
	command := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...)
	command.Stderr = &complaint
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, strings.TrimSpace(complaint.String()))
	}
	return strings.Split(string(out), "\x00"), nil
}

func readHistory(ctx context.Context, dir, revision string, yield func(commit) bool) error {
	fields, err := git(ctx, dir, "log", "-z", "--first-parent", "--diff-merges=first-parent", "--reverse", "--root",
		"--raw", "--no-abbrev", "--no-renames", "--format=%H %ct", "--end-of-options", revision, "--")
	if err != nil {
		return err
	}
	blobs, err := openBlobs(ctx, dir)
	if err != nil {
		return err
	}
	defer blobs.close()

	for len(fields) > 1 {
		id, stamp, _ := strings.Cut(fields[0], " ")
		seconds, err := strconv.ParseInt(stamp, 10, 64)
		if err != nil {
			return err
		}
		c := commit{name: id[:shortID], at: time.Unix(seconds, 0).UTC()}
		for fields = fields[1:]; strings.HasPrefix(strings.TrimSpace(fields[0]), ":"); fields = fields[2:] {
			ch, err := readChange(fields[0], fields[1], blobs)
			if err != nil {
				return err
			}
			c.changes = append(c.changes, ch)
		}
		if c.changes, err = joinRenames(ctx, dir, id, c.changes); err != nil {
			return err
		}
		if !yield(c) {
			break
		}
	}
	return nil
}

// readChange reads ":MODE MODE BLOB BLOB STATUS".
func readChange(line, name string, blobs *blobs) (ch change, err error) {
	raw := strings.Fields(line)
	mode, blob, status := raw[1], raw[3], raw[4]
	if ch.to = name; status != "A" {
		ch.from = name
	}
	switch {
	case !strings.HasPrefix(mode, "100"): // Deleted, or now a link or a submodule.
		ch.to = ""
	case isMedia(ch.to):
		ch.text = placeholder
	default:
		ch.text, err = blobs.read(blob)
	}
	return ch, err
}

// joinRenames makes one change of a Markdown file's deletion and addition, where git sees a
// rename. Git is shown no other files, because a filtered clone lacks the large ones.
func joinRenames(ctx context.Context, dir, id string, changes []change) ([]change, error) {
	args := []string{"diff-tree", "-z", "-r", "-M", "-l0", "--name-status", "--diff-filter=R", id + "^", id, "--"}
	var added, deleted bool
	for _, ch := range changes {
		if ch.isMarkdown() && ch.from != ch.to {
			added, deleted = added || ch.from == "", deleted || ch.to == ""
			if pattern := "*" + path.Ext(ch.from+ch.to); !slices.Contains(args, pattern) {
				args = append(args, pattern)
			}
		}
	}
	if !added || !deleted {
		return changes, nil
	}
	fields, err := git(ctx, dir, args...)
	for ; len(fields) > 3; fields = fields[3:] {
		from, to := fields[1], fields[2]
		if i := slices.IndexFunc(changes, func(ch change) bool { return ch.to == to }); i >= 0 {
			changes[i].from = from
			changes = slices.DeleteFunc(changes, func(ch change) bool { return ch.from == from && ch.to == "" })
		}
	}
	return changes, err
}
