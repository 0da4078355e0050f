package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

const maxFileSize = 1 << 20

var (
	// sectionKeys are the config file's keys that are not settings.
	sectionKeys = []string{"accounts", "components", "sources"}
	// SourceKeys are the keys of an entry of sources.
	SourceKeys = []string{"accounts", "articles", "body", "content-selector", "generator", "keys", "note", "permalink", "site-url"}
)

// readFile adds the config file's values to those that are not set yet.
func (l *loader) readFile() {
	data, err := l.fileBytes()
	if err != nil {
		l.errs = append(l.errs, err)
		return
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for first := true; ; first = false {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			l.failSyntax(data, err)
			return
		case first:
			l.readDocument(document.Content[0])
		case document.Content[0].Tag != "!!null":
			l.fail(document.Content[0].Line, errors.New("a second YAML document begins here; remove the --- above it"))
		}
	}
}

func (l *loader) readDocument(root *yaml.Node) {
	for _, e := range l.entries(root, "the file") {
		switch e.key {
		case "accounts":
			for _, account := range l.entries(e.node, "accounts") {
				l.declare(account)
			}
		case "components":
			l.readComponents(e)
		case "sources":
			l.readSources(e)
		default:
			l.readSetting(e)
		}
	}
}

func (l *loader) fileBytes() ([]byte, error) {
	chosen, explicit := l.values["config"]
	l.config.File = DefaultFile
	if explicit {
		name, err := RepoPath(chosen.text)
		if err != nil {
			return nil, Usagef("config: %w", err)
		}
		l.config.File = name
	}
	if l.Unsaved != nil {
		return l.Unsaved, nil
	}
	info, err := fs.Stat(l.Files, l.config.File)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !explicit:
		// Settings in a file that is never read could be ones that hold posts back.
		if _, err := fs.Stat(l.Files, strings.TrimSuffix(DefaultFile, "yml")+"yaml"); err == nil {
			return nil, fmt.Errorf("rename .github/omni-publish.yaml to %s, or name it in the config setting", DefaultFile)
		}
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("the config file %s cannot be read: %w", l.config.File, err)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("the config file %s is larger than 1 MiB", l.config.File)
	}
	return fs.ReadFile(l.Files, l.config.File)
}

var syntaxLine = regexp.MustCompile(`(?s)^(?:yaml: (?:line (\d+): )?)?(.*)`)

func (l *loader) failSyntax(data []byte, err error) {
	parts := syntaxLine.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	line, advice := tree.Diagnose(data, max(line, 1), "a value that starts with *, { or @ needs quotes")
	if strings.Contains(parts[2], "UTF-8") {
		line, advice = 0, "save the file with the encoding UTF-8"
	}
	l.fail(line, fmt.Errorf("this is not valid YAML: %s; %s", parts[2], advice))
}

func (l *loader) readSetting(e entry) {
	switch s, known := l.config.Settings.Named(e.key); {
	case !known || e.key == "config":
		l.fail(e.line, suggest.Unknown("key", e.key, append(slices.DeleteFunc(l.config.Settings.Names(), func(n string) bool { return n == "config" }), sectionKeys...)))
	case s.PerRun:
		l.fail(e.line, fmt.Errorf("%s belongs to one run; pass it as an input", e.key))
	case s.Secret:
		l.fail(e.line, fmt.Errorf("%s is a secret, and this file is not; revoke it, and pass a new one as an input from a repository secret", e.key))
	case l.values[e.key].text == "":
		l.keep(l.values, e)
	}
}

func (l *loader) readComponents(components entry) {
	l.config.Render.Components = map[string]string{}
	for _, e := range l.entries(components.node, components.key) {
		if kind := strings.ToLower(l.value(e).text); slices.Contains(render.ComponentKinds, kind) {
			l.config.Render.Components[e.key] = kind
		} else {
			l.fail(e.line, fmt.Errorf("components: %s: %w", e.key, suggest.Unknown("kind", kind, render.ComponentKinds)))
		}
	}
}

func (l *loader) readSources(sources entry) {
	if sources.node.Kind != yaml.SequenceNode && sources.node.Tag != "!!null" {
		l.fail(sources.line, errors.New("sources has to be a list: start each source with a dash"))
		return
	}
	for _, node := range sources.node.Content {
		var source site.Source
		for _, e := range l.entries(node, "a source") {
			checked := source
			switch e.key {
			case "articles":
				source.Articles = lines(l.value(e).text)
			case "generator":
				source.Generator = l.value(e).text
			case "site-url":
				source.SiteURL = l.value(e).text
			case "permalink":
				source.Permalink = l.value(e).text
			case "body":
				source.Body = strings.ToLower(l.value(e).text)
			case "content-selector":
				source.Selector = l.value(e).text
			case "note":
				var err error
				if source.Note, err = parseSwitch(cmp.Or(l.value(e).text, "false")); err != nil {
					l.fail(e.line, fmt.Errorf("%s: %w", e.key, err))
				}
			case "keys":
				source.Keys = l.strings(e)
			case "accounts":
				source.Accounts = names(l.value(e).text)
				l.mentions = append(l.mentions, mention{"accounts", source.Accounts, value{line: e.line}})
			default:
				l.fail(e.line, suggest.Unknown("key", e.key, SourceKeys))
			}
			if err := source.Check(l.Platforms); err != nil {
				l.fail(e.line, fmt.Errorf("%s: %w", e.key, err))
				source = checked
			}
		}
		l.config.Site.Sources = append(l.config.Site.Sources, source)
	}
}

// An entry is a key of a YAML map, with its value.
type entry struct {
	key  string
	line int
	node *yaml.Node
}

func (l *loader) entries(node *yaml.Node, what string) []entry {
	if node = resolved(node); node.Kind != yaml.MappingNode {
		if node.Tag != "!!null" {
			l.fail(node.Line, fmt.Errorf("%s has to be a map of key: value pairs", what))
		}
		return nil
	}
	var entries []entry
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		e := entry{pair[0].Value, pair[0].Line, resolved(pair[1])}
		if seen[e.key] {
			l.fail(e.line, fmt.Errorf("%s is set twice; keep one", e.key))
		}
		seen[e.key], entries = true, append(entries, e)
	}
	return entries
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// value returns a scalar as it is typed, and a list as an input would have it.
func (l *loader) value(e entry) value {
	members := []*yaml.Node{e.node}
	if e.node.Kind == yaml.SequenceNode {
		members = e.node.Content
	}
	var lines []string
	for _, member := range members {
		if member = resolved(member); member.Kind != yaml.ScalarNode {
			l.fail(e.line, fmt.Errorf("%s takes text; put it in quotes if it starts with a brace", e.key))
		} else if strings.Contains(member.Value, "${{") {
			l.fail(e.line, fmt.Errorf("%s: only a workflow can use ${{ }}; write the value itself, or pass it as an input", e.key))
		} else if member.Tag != "!!null" {
			lines = append(lines, member.Value)
		}
	}
	return value{text: strings.TrimSpace(strings.Join(lines, "\n")), line: e.line}
}

// keep adds the entry to values, unless it is empty.
func (l *loader) keep(values map[string]value, e entry) {
	if v := l.value(e); v.text != "" {
		values[e.key] = v
	}
}

func (l *loader) strings(section entry) map[string]string {
	values := map[string]string{}
	for _, e := range l.entries(section.node, section.key) {
		values[e.key] = l.value(e).text
	}
	return values
}
