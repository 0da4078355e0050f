package queuefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// For returns the account's options over its platform's, and those over the line's. Parts is never empty.
func (l *Line) For(account, platform string) article.Social {
	return article.Merge(l.ChoicesFor[account], l.ChoicesFor[platform], l.Choices)
}

// node reads a key's value. One that nests too deeply is no option, and stands as an empty map.
func (l *Line) node(key string, raw json.RawMessage) *tree.Node {
	n, err := tree.Parse(tree.JSON, raw)
	if err != nil {
		n = &tree.Node{Kind: tree.Map}
	}
	n.Key = key
	setLine(n, l.Number)
	return n
}

func setLine(n *tree.Node, number int) {
	n.Line = number
	for _, child := range n.Children {
		setLine(child, number)
	}
}

var errNoText = errors.New(`the line needs "text", with the post in quotes`)

func (l *Line) readText(raw json.RawMessage) error {
	n := l.node("text", raw)
	if n.Kind != tree.List && json.Unmarshal(raw, &l.Text) != nil {
		return errNoText
	}
	if err := readParts(&l.Choices, n); err != nil {
		return err
	}
	l.Text = l.Choices.Parts.Value[0].Text
	return nil
}

// readParts keeps a single text as it is typed, even if it is "yes".
func readParts(c *article.Choices, n *tree.Node) error {
	switch {
	case n.Empty():
		return errNoText
	case n.Kind == tree.Scalar:
		c.Parts = &article.Choice[[]article.Part]{Value: []article.Part{{Text: n.Text, Line: n.Line}}}
		return nil
	}
	return readChoice(c, n, nil)
}

// readChoice takes in an option. It leaves out whatever the error is about.
func readChoice(c *article.Choices, n *tree.Node, location *time.Location) error {
	read := *c
	faults, _ := read.Read(n, article.Context{Location: location})
	if fault := article.Merge(read).Fault; fault != nil {
		return *fault
	}
	if *c = read; len(faults) > 0 {
		return faults[0]
	}
	return nil
}

func isChoice(n *tree.Node) bool { return slices.Contains(article.ChoiceNames, tree.Fold(n.Key)) }

// readOption reads a key that is not among keys.
func (l *Line) readOption(n *tree.Node, location *time.Location, names []string) error {
	name := strings.ToLower(n.Key)
	switch {
	case isChoice(n):
		return l.forgive(readChoice(&l.Choices, n, location))
	case !slices.Contains(names, name):
		l.ignore(n.Key, slices.Concat(article.ChoiceNames, names))
		return nil
	case n.Kind != tree.Map:
		l.warn(`%q has no effect unless it holds options, such as {"text": "Hello"}; to choose who gets the post, use "accounts"`, n.Key)
		return nil
	}
	var own article.Choices
	for _, field := range n.Fields() {
		var err error
		switch {
		case strings.EqualFold(field.Key, "text") && field.False():
			err = errors.New(`text cannot be switched off; to choose who gets the post, use "accounts"`)
		case strings.EqualFold(field.Key, "text"):
			err = readParts(&own, field)
		case isChoice(field):
			err = readChoice(&own, field, location)
		default:
			l.ignore(field.Key, append([]string{"text"}, article.ChoiceNames...))
		}
		if err == nil {
			continue
		}
		if err = l.forgive(fmt.Errorf("%s: %w", n.Key, err)); err != nil {
			return err
		}
	}
	if l.ChoicesFor == nil {
		l.ChoicesFor = map[string]article.Choices{}
	}
	l.ChoicesFor[name] = own
	return nil
}

// forgive makes a warning of a bad option on a line that is posted, where the key may be the user's own.
func (l *Line) forgive(err error) error {
	if err == nil || !l.Posted {
		return err
	}
	l.warn("%v", err)
	return nil
}

// ignore warns of an unknown key. On a line that is posted, only a likely slip is worth it.
func (l *Line) ignore(key string, known []string) {
	if meant := suggest.Closest(key, known); meant != "" {
		l.warn("unknown key %.80q has no effect; did you mean %q?", key, meant)
	} else if !l.Posted {
		l.warn("unknown key %.80q has no effect; remove it, unless it is for your own use", key)
	}
}

// mostWarnings bounds those of one line.
const mostWarnings = 5

func (l *Line) warn(format string, args ...any) {
	if len(l.Warnings) < mostWarnings {
		l.Warnings = append(l.Warnings, fmt.Sprintf(format, args...))
	}
}
