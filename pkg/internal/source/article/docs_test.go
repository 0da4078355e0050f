package article_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

func TestTheManualIsTrue(t *testing.T) {
	page, err := os.ReadFile(testfiles.Path("docs/articles.md"))
	if err != nil {
		t.Fatal(err)
	}
	// each returns what the first group of pattern matches in text.
	each := func(pattern, text string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found = append(found, match[1])
		}
		if found == nil {
			t.Fatalf("nothing matches %s", pattern)
		}
		return found
	}
	codeInRow := func(label string) []string {
		return each("`([^`]+)`", strings.Join(each(`(?m)^\| (?:`+label+`) \|([^|]*)`, string(page)), ""))
	}
	for _, example := range each("(?s)```markdown\n(.*?)```", string(page)) {
		if f := parse(example); f.Problems != nil || f.CheckNames(all.Profiles.Names()) != nil {
			t.Errorf("%s%v", example, f.Problems)
		}
	}
	for label, isRead := range map[string]func(string) bool{
		"`description`":       func(key string) bool { return parse(yaml(key+": Hot")).Description == "Hot" },
		"`date`":              func(key string) bool { return parse(yaml(key+": 2024-03-09")).Date.Day() == 9 },
		"`tags`|`categories`": func(key string) bool { return len(parse(yaml(key+": a")).Tags) == 1 },
		"`cover`":             func(key string) bool { return parse(yaml(key+": a.png")).Cover == "a.png" },
		"`canonical`":         func(key string) bool { return parse(yaml(key+": /a")).Canonical == "/a" },
		"A key that is true":  func(key string) bool { return parse(yaml(key + ": true")).Draft },
		"A key that is false": func(key string) bool { return parse(yaml(key + ": false")).Draft },
		"A day|With a time|With a zone": func(text string) bool {
			_, err := article.ParseDate(text, home)
			return err == nil
		},
		"Refused as ambiguous": func(text string) bool { return strings.Contains(firstError(parse(yaml("date: "+text))), "ambiguous") },
	} {
		for _, code := range codeInRow(label) {
			if !isRead(code) {
				t.Errorf("%s: %s is not read as the manual says", label, code)
			}
		}
	}
}
