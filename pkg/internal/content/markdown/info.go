package markdown

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	infoLanguage = regexp.MustCompile(`^(?:\{\s*\.?)?(?:language-)?([\w+#][\w+#.-]*)(=?)`)
	infoTitle    = regexp.MustCompile(`(?:^|[\s,{:])(?:title|filename|file|name)\s*[=:]\s*(?:"([^"]*)"|'([^']*)'|([^\s,}]+))`)
	// "js:pot.js", "js [pot.js]" and "js pot.js"
	infoFile = regexp.MustCompile(`^[\w+#-]+(?::([^\s{:=]*[./][^\s{=]*)|\s+\[([^\[\]]*[A-Za-z][^\[\]]*)\]|\s+([\w@./-]+\.[A-Za-z]\w*)$)`)
	fileOnly = regexp.MustCompile(`^[\w./-]+\.([a-z]\w*)$`)
)

// ReadInfo reads a fence's info string, in any of the forms that give a title.
func ReadInfo(info string) (language, title string) {
	if m := infoLanguage.FindStringSubmatch(info); m != nil && m[2] == "" && (info[0] != '{' || strings.Trim(m[1], "0123456789-") != "") {
		language = m[1]
	}
	if strings.HasPrefix(language, "diff-") {
		language = "diff"
	}
	if m := fileOnly.FindStringSubmatch(info); m != nil && m[1] != "net" {
		return m[1], info
	}
	for _, pattern := range []*regexp.Regexp{infoTitle, infoFile} {
		if m := pattern.FindStringSubmatch(info); m != nil {
			return language, strings.TrimSpace(cmp.Or(m[1:]...))
		}
	}
	return language, ""
}

// TitleAttribute returns the attribute among others that gives code a title, or "".
func TitleAttribute(attributes string) string {
	return strings.TrimLeft(infoTitle.FindString(attributes), " {:,")
}
