// Package queuefile reads the user's own posts from a JSON Lines file, and
// writes the one key that is ours, posted_at.
package queuefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// Limits on what is read.
const (
	MaxSize  = 2 << 20
	maxLine  = 32 << 10
	maxLines = 10_000
)

// A Line is one post.
type Line struct {
	// Number counts from 1.
	Number int
	// Text is the first of Social.Parts.
	ID, Text string
	// Social is what every account is asked for, unless For says otherwise. It has no Fault: that is Err.
	Social article.Social
	// Choices are what Social is made of, and ChoicesFor those under an account's or a platform's name.
	Choices    article.Choices
	ChoicesFor map[string]article.Choices
	// Warnings are about keys that have no effect.
	Warnings []string
	// Accounts is nil for all of them.
	Accounts []string
	// At is zero for a post that takes its turn.
	At     time.Time
	Posted bool
	// PostedAt is zero unless posted_at is a time as MarkPosted writes it.
	PostedAt time.Time
	// Err says why the line cannot be used. Text is then the line as typed.
	Err error
}

var bom = []byte("\uFEFF")

// Parse returns the lines that are not blank. Times without a zone are in location.
// names are the accounts and platforms that a line may have options for.
func Parse(file []byte, location *time.Location, names ...string) ([]Line, error) {
	if len(file) > MaxSize {
		return nil, errors.New("the queue file is larger than 2 MiB; remove lines that have been posted")
	}
	if bytes.IndexByte(file, 0) >= 0 {
		return nil, errors.New("the queue file is not UTF-8 text; save it as UTF-8")
	}
	var lines []Line
	number := 0
	for raw := range bytes.Lines(bytes.TrimPrefix(file, bom)) {
		number++
		if raw = bytes.TrimSpace(raw); len(raw) == 0 {
			continue
		}
		if len(lines) == maxLines {
			return nil, fmt.Errorf("the queue file has more than %d lines; remove those that have been posted", maxLines)
		}
		line, err := parseLine(raw, number, location, names)
		if err != nil {
			line = Line{Number: number, Text: string(raw), Err: err}
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// keys are those that have a meaning. Others are the user's own, unless they
// look like a slip: a misspelt "at" would post at once.
var keys = []string{"text", "id", "accounts", "at", "posted_at"}

func parseLine(raw []byte, number int, location *time.Location, names []string) (line Line, err error) {
	line.Number = number
	if len(raw) > maxLine {
		return line, errors.New("the line is longer than 32 KiB")
	}
	if !utf8.Valid(raw) {
		return line, errors.New("the line is not UTF-8 text; save the file as UTF-8")
	}
	var given map[string]json.RawMessage
	if err := json.Unmarshal(raw, &given); err != nil || given == nil {
		_, advice := tree.Diagnose(raw, 1, "give each post a line of its own, with no comma after it and no list around them")
		return line, fmt.Errorf(`this is not a JSON object on one line, such as {"text": "Hello"}%s; %s`, because(err), advice)
	}
	fields, others := map[string]json.RawMessage{}, []string{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if name := strings.ToLower(key); fields[name] != nil {
			return line, fmt.Errorf("%q is there twice; keep one", name)
		} else if slices.Contains(keys, name) {
			fields[name] = given[key]
		} else if meant := likelyMeant(name); meant != "" && given[meant] == nil {
			return line, fmt.Errorf("unknown key %q; did you mean %q?", key, meant)
		} else {
			others = append(others, key)
		}
	}
	line.ID, line.Posted = scalar(fields["id"]), isSet(fields["posted_at"])
	line.PostedAt, _ = time.Parse(time.RFC3339, scalar(fields["posted_at"]))
	if err = line.readText(fields["text"]); err != nil {
		return line, err
	}
	for _, key := range others {
		if err = line.readOption(line.node(key, given[key]), location, names); err != nil {
			return line, err
		}
	}
	line.Social = article.Merge(line.Choices)
	if line.Accounts, err = accounts(fields["accounts"]); err != nil {
		return line, err
	}
	if at := scalar(fields["at"]); at != "" {
		if line.At, err = article.ParseDate(at, location); err != nil && !line.Posted {
			return line, fmt.Errorf("at: %w", err)
		}
	}
	return line, nil
}

func because(err error) string {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf(": %v, at column %d", syntax, syntax.Offset)
	}
	return ""
}

func likelyMeant(key string) string {
	switch key {
	case "date", "time", "when", "scheduled_at", "publish_at", "post_at":
		return "at"
	case "platform", "platforms":
		return "accounts"
	}
	return suggest.Closest(key, []string{"accounts", "posted_at"})
}

// scalar returns a string's value, or a number as it is typed.
func scalar(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return strings.TrimSpace(text)
}

func isSet(raw json.RawMessage) bool { return scalar(raw) != "" && string(raw) != "false" }

func accounts(raw json.RawMessage) ([]string, error) {
	var names []string
	if raw == nil || string(raw) == "null" {
		return nil, nil
	}
	if json.Unmarshal(raw, &names) != nil {
		names = strings.Split(scalar(raw), ",")
	}
	for i, name := range names {
		names[i] = strings.ToLower(strings.TrimSpace(name))
	}
	if len(names) == 0 {
		return nil, errors.New(`"accounts" is empty; name some, or leave the key out for all`)
	}
	return names, nil
}

// MarkPosted sets posted_at on the lines with these numbers, and changes no other byte.
func MarkPosted(file []byte, posted map[int]time.Time) []byte {
	lines := bytes.Split(file, []byte("\n"))
	for number, at := range posted {
		lines[number-1] = mark(lines[number-1], fmt.Appendf(nil, "%q", at.UTC().Format(time.RFC3339)))
	}
	return bytes.Join(lines, []byte("\n"))
}

// mark fills in an empty posted_at, or adds one. Parse has accepted the line.
func mark(line, value []byte) []byte {
	start := bytes.IndexByte(line, '{')
	decoder := json.NewDecoder(bytes.NewReader(line[start:]))
	_, _ = decoder.Token()
	end, from, to := 0, 0, 0
	for decoder.More() {
		token, _ := decoder.Token()
		var old json.RawMessage
		_ = decoder.Decode(&old)
		end = start + int(decoder.InputOffset())
		if key, _ := token.(string); strings.EqualFold(key, "posted_at") {
			from, to = end-len(old), end
		}
	}
	if to > 0 {
		return slices.Concat(line[:from], value, line[to:])
	}
	return slices.Concat(line[:end], []byte(`, "posted_at": `), value, line[end:])
}
