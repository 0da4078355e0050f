package extract

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

var (
	isMathML = tag("math")
	// layouts have the TeX for MathML's elements, with a $ and a number for each child.
	layouts = map[string]string{
		"mfrac": `\frac{$1}{$2}`, "mroot": `\sqrt[$2]{$1}`,
		"msup": "{$1}^{$2}", "msub": "{$1}_{$2}", "msubsup": "{$1}_{$2}^{$3}",
		"mover": `\overset{$2}{$1}`, "munder": `\underset{$2}{$1}`, "munderover": `\overset{$3}{\underset{$2}{$1}}`,
		"semantics": "$1",
	}
	texText = strings.NewReplacer(`\`, `\backslash `, "{", `\{`, "}", `\}`, "$", `\$`, "%", `\%`, "#", `\#`, "&", `\&`, "_", `\_`, "^", `\wedge `,
		"\u2061", "", "\u2062", "", "\u2063", "")
)

// mathML writes TeX for a formula that does not carry its own.
func mathML(n *html.Node) string {
	var parts []string
	for _, child := range children(n, isElement) {
		parts = append(parts, mathML(child))
	}
	if layout, ok := layouts[n.Data]; ok {
		parts = append(parts, "", "", "")
		return strings.NewReplacer("$1", parts[0], "$2", parts[1], "$3", parts[2]).Replace(layout)
	}
	switch n.Data {
	case "msqrt":
		return `\sqrt{` + strings.Join(parts, " ") + "}"
	case "mtable":
		return `\begin{matrix}` + strings.Join(parts, ` \\ `) + `\end{matrix}`
	case "mtr":
		return strings.Join(parts, " & ")
	case "mtext":
		return `\text{` + texText.Replace(rawText(n)) + "}"
	}
	if parts != nil {
		return strings.Join(parts, " ")
	}
	if n.Data == "mi" && utf8.RuneCountInString(textOf(n)) > 1 {
		return `\mathrm{` + texText.Replace(textOf(n)) + "}"
	}
	return texText.Replace(textOf(n))
}
