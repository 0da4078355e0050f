package devto

import (
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/tags"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

// drawTags returns the edits that turn Liquid tags into HTML.
func drawTags(doc *markdown.Doc) []markdown.Edit {
	var edits []markdown.Edit
	for _, t := range tags.Templates(doc.Source, tags.Syntax{Liquid: true}, doc.Code) {
		enclose := func(opening, closing string, fit markdown.Fit) {
			if edits = append(edits, markdown.Edit{Span: t.Span, Text: opening, Fit: fit}); t.Paired() {
				edits = append(edits, markdown.Edit{Span: t.Closing, Text: closing, Fit: fit})
			}
		}
		switch kind, _ := readTag(t); {
		case t.Kind != tags.Statement || doc.Code.Has(t.Start):
		case t.Name == "raw":
			enclose("", "", markdown.Exact)
		case kind == normalize.InlineFormula, kind == normalize.DisplayFormula:
			tex := strings.ReplaceAll(doc.Slice(t.Inner()), "\n"+doc.Prefix(t.Start), "\n")
			edits = append(edits, markdown.Edit{Span: t.Whole(), Text: flavor.DrawFormula(strings.Trim(tex, "` \n"), kind == normalize.DisplayFormula)})
		case kind == normalize.Details:
			enclose("<details><summary>"+flavor.DrawText(t.Text)+"</summary>", "</details>", markdown.Block)
		case kind == normalize.Quote, kind == normalize.Code:
			enclose("<blockquote>", "</blockquote>", markdown.Block)
		case kind == normalize.Link:
			enclose(`<a class="embed" href="`+flavor.DrawText(t.Text)+`">`, "</a>", markdown.Exact)
		case article.IsWebURL(t.Text):
			enclose(flavor.DrawEmbed(t.Text), "", markdown.Exact)
		default:
			enclose(flavor.DrawEmbed(t.Name+" "+t.Text), "", markdown.Exact)
		}
	}
	return edits
}
