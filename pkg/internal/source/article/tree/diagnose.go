package tree

import (
	"bytes"
	"regexp"
)

// slips are the causes of a syntax error that a parser's own words do not name.
var slips = []struct {
	line   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^(<{7}|={7}|>{7})`), "finish the merge that left these conflict markers"},
	{regexp.MustCompile("^```"), "remove the lines of backticks, which were copied with the example"},
	{regexp.MustCompile(`^\s*(//|/\*)`), "remove this comment"},
	{regexp.MustCompile(`\r[^\r]`), "the lines end with CR alone; save the file with LF or CRLF line ends"},
	{regexp.MustCompile(`[\x01-\x08\x0b\x0c\x0e-\x1f]`), "remove the invisible control character on this line, which may have been pasted from a terminal"},
	{regexp.MustCompile(`^[{\w\s"-]*[:=]? *\x{a0}`), "replace the no-break space on this line with an ordinary one"},
	{regexp.MustCompile(`^[{\w\s"-]*[:=]?[\s[]*[“”‘’]`), "replace the curly quotation marks with straight ones"},
	{regexp.MustCompile(`^\s*[\w-]+(:[^\s/]|：)`), "write a plain colon after the key, and then a space"},
	{regexp.MustCompile(`^ *\t\s*(- |[\w-]+:)`), "indent with spaces, and not with tabs"},
	{regexp.MustCompile(`"\s*:.*,\s*[}\]][\s,}]*$`), "remove the comma before the closing bracket"},
}

// Diagnose says which line of a text to mend, and how, given the line at which a parser noticed
// an error. That may be the line after the slip. If none is found, the advice is the usual.
func Diagnose(text []byte, noticed int, usual string) (line int, advice string) {
	lines := bytes.SplitN(text, []byte("\n"), noticed+1)
	for _, line := range []int{noticed, noticed - 1} {
		for _, slip := range slips {
			if line >= 1 && line <= len(lines) && slip.line.Match(lines[line-1]) {
				return line, slip.advice
			}
		}
	}
	return noticed, usual
}
