package devto

import (
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/rewrite"
)

type span = markdown.Span

// forem is the Markdown that dev.to reads: Redcarpet's, and then Liquid.
var forem = flavor.Flavor{
	Name:    "dev.to",
	Embed:   func(url string) string { return "{% embed " + url + " %}" },
	Formula: katexTag,
	Details: detailsTags,
	IsBlock: func(line string) bool {
		return strings.HasPrefix(line, "{%") && !strings.Contains(line, "katex inline")
	},
	HeadingID: headingID,
	IDsRepeat: true,

	NewlineBreaks: true,
	PlaysVideo:    true,
	OpaqueHTML:    true,
	NoWrappers:    true,
	StandIns:      map[string]string{"i": "em", "s": "del", "strike": "del", "ins": "u", "tt": "code", "samp": "code"},

	BeforeCode: []func(*rewrite.Editor){
		unlessNative(blankLines), unlessNative(continuedLists), unlessNative(references), unlessNative(plainBraces), unlessNative(inlineMarks),
	},
	CodeBlock: codeBlock,
	AfterCode: []func(*rewrite.Editor){shield, unlessNative(mixedLists), unlessNative(lists)},
	Finish:    withoutFrontMatter,
}

// unlessNative leaves alone an article that was written for dev.to.
func unlessNative(pass func(*rewrite.Editor)) func(*rewrite.Editor) {
	return func(e *rewrite.Editor) {
		if !e.Native {
			pass(e)
		}
	}
}

// readAsMarkdown is TeX that dev.to's Markdown, which runs first, would change.
var readAsMarkdown = regexp.MustCompile(`\\[[:punct:]]|(?:^|[^[:alnum:]])_|\*|~~|<[A-Za-z/!]|\]\(|\[\^|\{[{%]|&\w+;|(?m:^\s*(?:[-+=>#]|\d+\.\s|$))`)

func katexTag(f plain.Formula) string {
	if readAsMarkdown.MatchString(f.TeX) { // The tag takes the text of whatever is inside it.
		f.TeX = plain.CodeSpan(f.OneLine())
	}
	if f.Display {
		return "{% katex %}\n" + f.TeX + "\n{% endkatex %}"
	}
	return "{% katex inline %}" + f.OneLine() + "{% endkatex %}"
}

// unsafeInTag would end a Liquid tag, or become markup inside it.
var unsafeInTag = strings.NewReplacer("`", "", "*", "", "{", "(", "}", ")", "<", "‹", ">", "›", "~", "")

func detailsTags(label string) (opening, closing string) {
	return "{% details " + unsafeInTag.Replace(label) + " %}", "{% enddetails %}"
}

// headingID drops all punctuation, hyphens too. dev.to works on the heading's
// HTML, so "&" leaves "amp" behind.
func headingID(text string) string {
	return strings.Join(strings.Fields(plain.Lower(plain.EntityNames(text), " ")), "-")
}

// withoutFrontMatter keeps dev.to from reading the body's opening as front matter.
func withoutFrontMatter(body string) string {
	if !strings.HasPrefix(strings.TrimSpace(body), "---") {
		return body
	}
	if first, _, _ := strings.Cut(body, "\n"); strings.Trim(first, "- \t") == "" {
		return "***" + body[len(first):]
	}
	return `\` + strings.TrimSpace(body)
}
