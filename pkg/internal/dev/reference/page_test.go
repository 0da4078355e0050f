package reference

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/notify/report"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/generator"
)

const page = "docs/configuration.md"

func code(words ...string) string {
	if len(words) == 0 || words[0] == "" {
		return ""
	}
	return "`" + strings.Join(words, "`, `") + "`"
}

func required(name string) bool {
	for _, profile := range all.Profiles {
		for _, f := range profile.Fields {
			if profile.Name+"-"+f.Name == name {
				return f.Required
			}
		}
	}
	return false
}

func ofAccount(s config.Setting) bool {
	return slices.ContainsFunc(all.Profiles.Names(), func(name string) bool {
		return s.Name == name || strings.HasPrefix(s.Name, name+"-")
	})
}

// table names a setting's variables only where they are not the one that the page gives the rule for.
func table(ofAccounts bool) string {
	rows := []string{"| Name | Default | Meaning |", "|---|---|---|"}
	for _, s := range settings {
		if ofAccount(s) != ofAccounts {
			continue
		}
		meaning := s.Help
		switch {
		case s.Secret:
			meaning = "**Secret.** " + meaning
		case required(s.Name):
			meaning = "**Required.** " + meaning
		case s.Choices != nil && s.Type == config.List:
			meaning += " Any of " + code(s.Choices...) + "."
		case s.Choices != nil:
			meaning += " One of " + code(s.Choices...) + "."
		case s.Type == config.Switch:
			meaning += " `true` or `false`."
		}
		name := code(s.Name)
		if !slices.Equal(s.Env, []string{"OMNI_PUBLISH_" + strings.ToUpper(strings.ReplaceAll(s.Name, "-", "_"))}) {
			name += "<br>" + code(s.Env...)
		}
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |", name, code(s.Default), meaning))
	}
	return strings.Join(rows, "\n")
}

func TestPageIsCurrent(t *testing.T) {
	text := readFile(t, page)
	for name, content := range map[string]string{
		"accounts": table(true),
		"settings": table(false),
		"fields":   code(article.FieldNames()...),
	} {
		section := regexp.MustCompile(`(?s)<!-- ` + name + ` -->\n.*?<!-- end -->`)
		if !section.MatchString(text) {
			t.Fatalf("%s has no place for its %s", page, name)
		}
		text = section.ReplaceAllLiteralString(text, "<!-- "+name+" -->\n\n"+content+"\n\n<!-- end -->")
	}
	keepCurrent(t, page, text)
}

// listed returns the names in the first column of the table under a heading.
func listed(t *testing.T, file, heading string) []string {
	t.Helper()
	_, section, _ := strings.Cut(readFile(t, file), "# "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n#")
	var names []string
	for _, cell := range regexp.MustCompile("(?m)^\\| `(.*?)` \\|").FindAllStringSubmatch(section, -1) {
		names = append(names, strings.Split(cell[1], "`, `")...)
	}
	return names
}

func outputs() []string {
	var names []string
	for _, o := range new(report.Run).Outputs(nil) {
		names = append(names, o.Name)
	}
	return names
}

func sameNames(t *testing.T, what string, got, want []string) {
	t.Helper()
	if got, want := slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		t.Errorf("%s\n has %q\nwant %q", what, got, want)
	}
}

func TestPageListsEveryKeyAndOutput(t *testing.T) {
	sameNames(t, "sources", listed(t, page, "`sources`"), config.SourceKeys)
	sameNames(t, "accounts", listed(t, page, "`accounts`"), config.AccountKeys)
	sameNames(t, "outputs", listed(t, page, "Outputs"), outputs())
	sameNames(t, "generators", listed(t, "docs/sites.md", "Generators"), generator.Names(all.Profiles))
}
