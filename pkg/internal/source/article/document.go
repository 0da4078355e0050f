package article

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

const bom = "\ufeff"

// A document is a file cut into front matter and body.
type document struct {
	file []byte
	// format is "" when there is no front matter.
	format tree.Format
	// start and end bound the front matter, without its fences.
	start, end, bodyStart int
	root                  *tree.Node
	// irregular reports that no line of its own opens the front matter. unfenced
	// says so if nothing does.
	irregular bool
	unfenced  *post.Problem
}

func (d *document) front() []byte { return d.file[d.start:d.end] }
func (d *document) body() []byte  { return d.file[d.bodyStart:] }

func (d *document) line(offset int) int {
	return bytes.Count(d.file[:offset], []byte("\n")) + 1
}

// eol returns the line end that the file begins with.
func (d *document) eol() string {
	if i := bytes.IndexByte(d.file, '\n'); i > 0 && d.file[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

func open(file []byte) (*document, *post.Problem) {
	d := &document{file: file, root: &tree.Node{Kind: tree.Map}}
	if problem := d.checkText(); problem != nil {
		return nil, problem
	}
	if problem := d.split(); problem != nil {
		return nil, problem
	}
	if d.format != "" {
		if len(bytes.TrimSpace(d.front())) == 0 && d.goesOn() && d.checkNoStrayKeys() != nil {
			return nil, errorAt(d.line(d.end), "this line ends the front matter before its keys begin; remove it")
		}
		return d, d.parse()
	}
	stray := d.checkNoStrayKeys()
	if other := d.splitIrregular(stray); other != nil {
		return other, nil
	}
	return d, stray
}

var moreKeys = regexp.MustCompile(`^(?:\s*\n|[\w-]+:.*\n|[ \t]+\S.*\n|- .*\n)*---[ \t\r]*(?:\n|$)`)

// goesOn reports whether the body begins with the rest of YAML front matter.
func (d *document) goesOn() bool { return moreKeys.Match(d.body()) }

// firstKey matches a key that opens a file, and any fence before it on its line.
var firstKey = regexp.MustCompile(`^\s*(?:(---|\+\+\+)[ \t]*)?(\w[\w-]*(?:[ \t]*=|:\s))`)

// splitIrregular reads front matter whose first key stands on the opening line, as
// Hugo allows, or that has no opening line but has stray keys. It returns nil
// unless the keys parse, since they may be prose.
func (d document) splitIrregular(stray *post.Problem) *document {
	match := firstKey.FindSubmatchIndex(d.body())
	if match == nil {
		return nil
	}
	fence := "---"
	if match[2] >= 0 {
		fence = string(d.body()[match[2]:match[3]])
	} else if d.unfenced = stray; stray == nil {
		return nil
	}
	d.format, d.start, d.irregular = fences[fence], d.bodyStart+match[4], true
	// A rule further down the body closes nothing.
	if asHeaders := d; d.unfenced != nil && asHeaders.readHeaders() && !asHeaders.goesOn() {
		return &asHeaders
	}
	if d.close(fence) && d.parse() == nil {
		return &d
	}
	return nil
}

func (d *document) checkText() *post.Problem {
	if len(d.file) > MaxSize {
		return errorAt(1, "the file is larger than the limit of %d MiB; split it, or move embedded data into files of their own", MaxSize>>20)
	}
	if !utf8.Valid(d.file) || bytes.IndexByte(d.file, 0) >= 0 {
		at := bytes.IndexFunc(d.file, func(r rune) bool { return r == utf8.RuneError || r == 0 })
		return errorAt(d.line(at), "the file is not UTF-8 text (it may be UTF-16 or a Windows code page); save it with the encoding UTF-8")
	}
	if bytes.IndexByte(d.file, '\n') < 0 && bytes.IndexByte(d.file, '\r') >= 0 {
		return errorAt(1, "the file's lines end with CR alone; save it with LF or CRLF line ends")
	}
	return nil
}

// fences are the lines that open front matter. Those that name a language are
// gray-matter's, which JavaScript generators use.
var fences = map[string]tree.Format{
	"---": tree.YAML, "+++": tree.TOML, "---yaml": tree.YAML, "---toml": tree.TOML, "---json": tree.JSON,
}

var jsonOpening = regexp.MustCompile(`^\{\s*("[^"\n]*"\s*:|\})`)

func (d *document) split() *post.Problem {
	text := bytes.TrimPrefix(d.file, []byte(bom))
	d.bodyStart = len(d.file) - len(text)
	text = bytes.TrimLeft(text, " \t\r\n")
	at := len(d.file) - len(text)
	if jsonOpening.Match(text) {
		d.splitJSON(at)
		return nil
	}
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	fence := string(bytes.TrimSpace(first))
	if fence == "---js" || fence == "---javascript" || fence == "---node" {
		return errorAt(d.line(at), "the front matter is JavaScript, which is not run; write it as YAML")
	}
	if d.format = fences[fence]; d.format == "" {
		return nil
	}
	if d.start = len(d.file) - len(rest); !d.close(fence[:3]) {
		return errorAt(d.line(at), "the front matter that begins here is never closed; end it with a line that holds only %s", fence[:3])
	}
	return nil
}

// close finds the line that ends the front matter.
func (d *document) close(fence string) (found bool) {
	d.end = d.start
	for line := range bytes.Lines(d.file[d.start:]) {
		if closing := bytes.TrimRight(line, " \t\r\n"); string(closing) == fence || d.format == tree.YAML && string(closing) == "..." {
			d.bodyStart = d.end + len(line)
			return true
		}
		d.end += len(line)
	}
	return false
}

// splitJSON takes the object at start as front matter. If it is broken, the
// rest of the file is taken, so that parsing reports the fault.
func (d *document) splitJSON(start int) {
	d.format, d.start, d.end = tree.JSON, start, min(len(d.file), start+MaxFrontMatter+1)
	decoder := json.NewDecoder(bytes.NewReader(d.front()))
	if decoder.Decode(new(json.RawMessage)) == nil {
		d.end = start + int(decoder.InputOffset())
	}
	d.bodyStart = d.end
	if rest, _, found := bytes.Cut(d.body(), []byte("\n")); found && len(bytes.TrimSpace(rest)) == 0 {
		d.bodyStart += len(rest) + 1
	}
}

var syntaxAdvice = map[tree.Format]string{
	tree.YAML: `indent with spaces, and put a value that holds ": " or quotation marks inside single quotes`,
	tree.TOML: `write each line as key = "value"`,
	tree.JSON: "check the commas and quotation marks",
}

func (d *document) parse() *post.Problem {
	first := d.line(d.start)
	if len(d.front()) > MaxFrontMatter {
		return errorAt(first, "the front matter is larger than the limit of %d KiB; move data out of it", MaxFrontMatter>>10)
	}
	root, err := tree.Parse(d.format, d.front())
	if syntax, ok := errors.AsType[*tree.SyntaxError](err); ok {
		if syntax.PastLimit() {
			return errorAt(first+syntax.Line-1, "the front matter is past a limit: %v; move data out of it", syntax.Err)
		}
		line, advice := tree.Diagnose(d.front(), syntax.Line, syntaxAdvice[d.format])
		if errors.Is(syntax, tree.ErrOpenQuotation) {
			line, advice = syntax.Line, "close it with the mark that opens it, or remove that mark"
		}
		return errorAt(first+line-1, "the front matter is not valid %s: %v; %s", d.format, syntax.Err, advice)
	}
	if root.Kind != tree.Map {
		return errorAt(first, `the front matter is not a set of keys and values; write each line as "key: value", with a space after the colon`)
	}
	if shiftAndCount(root, first-1) > maxKeys {
		return errorAt(first, "the front matter has more than the limit of %d keys; move data out of it", maxKeys)
	}
	d.root = root
	return nil
}

// shiftAndCount turns lines of the front matter into lines of the file, and counts its keys.
func shiftAndCount(n *tree.Node, linesAbove int) (keys int) {
	n.Line += linesAbove
	for _, child := range n.Children {
		keys += shiftAndCount(child, linesAbove)
	}
	return keys + len(n.Fields())
}

var strayKey = regexp.MustCompile(`(?i)^\W{0,8}?(title\s*[:=]|omni.?publish"?\s*[:=]|(draft|publish|published|status)"?\s*[:=]\W*(true|false|yes|no|draft)\W*$)`)

var strayJSON = regexp.MustCompile(`(?i)^\{\s*(".*\s*){0,30}?"(title|draft|published|omni.?publish)"\s*:`)

var exportedKeys = regexp.MustCompile(`^export const (meta|metadata|frontmatter)\b`)

// checkNoStrayKeys refuses front matter that has lost its opening fence or has
// something above it. Taken for prose, it would publish a draft.
func (d *document) checkNoStrayKeys() *post.Problem {
	const linesChecked = 30
	number, rest := 0, d.body()
	for line := range bytes.Lines(rest) {
		if number++; number > linesChecked || bytes.HasPrefix(line, []byte("```")) || bytes.HasPrefix(line, []byte("~~~")) {
			break
		}
		if exportedKeys.Match(line) {
			return errorAt(number, "the title and other keys are exported as JavaScript, which is not run; write them as YAML front matter")
		}
		if !bytes.ContainsAny(line[:1], "#*->| \t`") && strayKey.Match(line) {
			return errorAt(number, "this looks like front matter, but the file does not begin with a line that holds only --- (or +++ for TOML); put that line first, and another after the keys")
		}
		if line[0] == '{' && strayJSON.Match(rest[:min(len(rest), MaxFrontMatter)]) {
			return errorAt(number, "this looks like JSON front matter, but the file does not begin with it; remove what is above it")
		}
		rest = rest[len(line):]
	}
	return nil
}
