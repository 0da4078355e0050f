package extract

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
)

var (
	isCaption    = tag("caption")
	isHeaderCell = css("th, thead td")
	alignment    = pattern(`text-align:\s*(\w+)`)
	rules        = map[string]string{"left": ":--", "center": ":-:", "right": "--:"}
)

// table writes a table, or its cells one after another if Markdown's cannot hold them.
func (w *writer) table(n *html.Node) {
	for _, caption := range children(n, isCaption) {
		w.node(caption)
		remove(caption)
	}
	rows := grid(n)
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	if first(n, isTable) != nil || width > markdown.MaxColumns || len(rows) > markdown.MaxRows || has(n, isLongListing) {
		w.warn("a table is too large for Markdown, or holds blocks of code or other tables, so its cells follow one another; make it simpler")
		w.contents(n)
		return
	}
	if width == 0 {
		return
	}
	if slices.ContainsFunc(rows[0], func(cell *html.Node) bool { return cell != nil && !isHeaderCell(cell) && textOf(cell) != "" }) {
		rows = slices.Insert(rows, 0, nil) // Markdown has no table without a header.
	}
	lines, rule := make([]string, len(rows)), slices.Repeat([]string{"---"}, width)
	for i, row := range rows {
		cells := make([]string, width)
		for j, cell := range row {
			if cell == nil {
				continue
			}
			cells[j] = w.oneLine(cell, line{breakAs: "<br>", inCell: true})
			if aligned := rules[alignmentOf(cell)]; aligned != "" && i <= 1 {
				rule[j] = aligned
			}
		}
		lines[i] = tableRow(cells)
	}
	w.add(strings.Join(slices.Insert(lines, 1, tableRow(rule)), "\n"))
}

func isLongListing(n *html.Node) bool { return isListing(n) && strings.Contains(rawText(n), "\n") }

func tableRow(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

func alignmentOf(cell *html.Node) string {
	if m := alignment().FindStringSubmatch(attr(cell, "style")); m != nil {
		return m[1]
	}
	return attr(cell, "align")
}

// grid returns a table's cells by row and column. One that spans several stands
// in the first, and leaves nil in the rest.
func grid(table *html.Node) (rows [][]*html.Node) {
	var freeFrom [markdown.MaxColumns + 1]int // the row, for each column
	for i, tr := range outermost(table, isRow) {
		var row []*html.Node
		for _, cell := range children(tr, isDataCell) {
			for len(row) < len(freeFrom) && freeFrom[len(row)] > i {
				row = append(row, nil)
			}
			for range min(span(cell, "colspan"), len(freeFrom)-len(row)) {
				freeFrom[len(row)] = i + span(cell, "rowspan")
				row = append(row, cell)
			}
		}
		for j := len(row) - 1; j > 0; j-- {
			if row[j] == row[j-1] {
				row[j] = nil
			}
		}
		for len(row) > 0 && row[len(row)-1] == nil {
			row = row[:len(row)-1]
		}
		rows = append(rows, row)
	}
	return rows
}

func span(cell *html.Node, name string) int {
	n, _ := strconv.Atoi(attr(cell, name))
	return min(max(n, 1), markdown.MaxRows)
}
