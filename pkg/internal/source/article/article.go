// Package article reads the front matter of a Markdown file, and writes the
// one key that is ours, published_urls.
package article

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

// Limits on what is read, in bytes.
const (
	MaxSize        = 2 << 20
	MaxFrontMatter = 256 << 10
)

// maxKeys bounds the time to check a write-back, which in TOML grows with the
// square of their number.
const maxKeys = 10_000

// Meta is an article's front matter, normalised.
type Meta struct {
	Title, Subtitle, Description string
	// Date is when the article comes out, in the author's offset. It is zero
	// for an undated article.
	Date  time.Time
	Draft bool
	// DraftReason says what makes it a draft, such as "published: false".
	DraftReason string
	OptOut      bool
	// Tags are as the author wrote them, or the categories if there are none.
	Tags, Categories                         []string
	Cover, Canonical, Slug, Series, Language string
	// PublishedURLs is our key, where it has the form of a map.
	PublishedURLs map[string]string
	Hints         []Hint
	Options       Options
	Lines         Lines
}

// Lines are where Meta's fields were written. One that was not is on line 1.
type Lines struct {
	Title, Subtitle, Description, Date, Tags, Cover, Canonical, Slug, Series, Options int
}

// MarkDraft makes the article a draft. The first reason given is kept.
func (m *Meta) MarkDraft(reason string) {
	if !m.Draft {
		m.Draft, m.DraftReason = true, reason
	}
}

// Context is what a file's surroundings add to its front matter.
type Context struct {
	Platforms Platforms
	// Keys names the author's own key for a field: see CheckKeys.
	Keys map[string]string
	// Location is that of dates without a zone. nil means UTC.
	Location *time.Location
	// NameDate is the date in the file's name, if it has one.
	NameDate time.Time
	// Inherited are values that the site gives to this file, the most specific
	// last. The file's own keys win.
	Inherited []*tree.Node
}

// A File is what Parse makes of an article.
type File struct {
	Meta
	// Front is the front matter with what it inherits, for the keys that mean
	// something to one generator only. It is nil if the file is unreadable.
	Front *tree.Node
	// Dated is the date that addresses are made from. Date is later when
	// another key schedules the article.
	Dated time.Time
	// DateKey is the key that Dated was read from, or "".
	DateKey string
	// Heading is the text of a first-level heading that opens the body.
	Heading          string
	Digest, BodyHash string
	Problems         []post.Problem
}

// Parse reads an article. What is wrong with it is among the result's
// Problems. The result holds no reference to file.
func Parse(file []byte, c Context) File {
	d, problem := open(file)
	if problem != nil {
		return File{Digest: rawDigest(file), Problems: []post.Problem{*problem}}
	}
	c.Location = cmp.Or(c.Location, time.UTC)
	r := newReader(d.root, c)
	r.BodyHash = bodyHash(d.body())
	r.Digest = d.digest(r.BodyHash)
	r.Heading = leadingHeading(d.body())
	r.readFields()
	r.readStatus()
	r.readOptions()
	r.readDate()
	r.readURLs(d)
	for _, p := range c.Platforms.tools {
		r.readHints(p)
	}
	return r.File
}

// Body returns the text after the front matter, with LF line ends, and the
// line of the file on which it begins. Any error is a post.Problem.
func Body(file []byte) (text string, firstLine int, err error) {
	d, problem := open(file)
	if problem != nil {
		return "", 0, *problem
	}
	return string(unixLines(d.body())), d.line(d.bodyStart), nil
}

func errorAt(line int, format string, args ...any) *post.Problem {
	return &post.Problem{Line: max(line, 1), Severity: post.Error, Message: fmt.Sprintf(format, args...)}
}

// Digest is a short hash of a file's body and front matter values, less
// published_urls. SetURLs, a BOM and line ends do not change it. An unreadable
// file has one too.
func Digest(file []byte) string {
	d, problem := open(file)
	if problem != nil {
		return rawDigest(file)
	}
	return d.digest(bodyHash(d.body()))
}

func shortHash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

func rawDigest(file []byte) string {
	return shortHash(unixLines(bytes.TrimPrefix(file, []byte(bom))))
}

func bodyHash(body []byte) string {
	if body = bytes.TrimSpace(body); len(body) == 0 {
		return ""
	}
	return shortHash(unixLines(body))
}

// digest hashes values and not bytes, because adding our key can also add a
// comma, a table header or the fences.
func (d *document) digest(bodyHash string) string {
	data := append(make([]byte, 0, 512), bodyHash...)
	for _, field := range withoutURLs(d.root.Children) {
		if isExtension(field) && field.Kind != tree.Scalar {
			rest := *field
			if rest.Children = withoutURLs(field.Children); len(rest.Children) == 0 {
				continue
			}
			field = &rest
		}
		data = appendNode(data, field)
	}
	return shortHash(data)
}

func withoutURLs(fields []*tree.Node) []*tree.Node {
	return slices.DeleteFunc(slices.Clone(fields), func(field *tree.Node) bool { return strings.EqualFold(field.Key, urlsKey) })
}

func appendNode(data []byte, n *tree.Node) []byte {
	text := strings.ReplaceAll(n.Text, "\r\n", "\n") // TOML's long strings keep their line ends.
	for _, size := range [...]int{int(n.Kind), len(n.Key), len(text), len(n.Children)} {
		data = binary.AppendUvarint(data, uint64(size))
	}
	data = append(append(data, n.Key...), text...)
	for _, child := range n.Children {
		data = appendNode(data, child)
	}
	return data
}

const bom = "\ufeff"

// A document is a file cut into front matter and body.
type document struct {
	file []byte
	// format is "" when there is no front matter.
	format tree.Format
	// start and end bound the front matter, without its fences.
	start, end, bodyStart int
	root                  *tree.Node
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
	if d.format == "" {
		return d, d.checkNoStrayKeys()
	}
	return d, d.parse()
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
	d.start = len(d.file) - len(rest)
	d.end = d.start
	for line := range bytes.Lines(rest) {
		if closing := bytes.TrimRight(line, " \t\r\n"); string(closing) == fence[:3] || d.format == tree.YAML && string(closing) == "..." {
			d.bodyStart = d.end + len(line)
			return nil
		}
		d.end += len(line)
	}
	return errorAt(d.line(at), "the front matter that begins here is never closed; end it with a line that holds only %s", fence[:3])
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

// slips are the causes of a syntax error that are hard to see.
var slips = []struct {
	line   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^(<{7}|={7}|>{7})`), "finish the merge that left these conflict markers"},
	{regexp.MustCompile(`^[\w\s"-]*[:=]? *\x{a0}`), "replace the no-break space on this line with an ordinary one"},
	{regexp.MustCompile(`^[\w\s"-]*[:=]?[\s[]*[“”‘’]`), "replace the curly quotation marks with straight ones"},
	{regexp.MustCompile(`^\s*\w+(:[^\s/]|：)`), "write a plain colon after the key, and then a space"},
}

// diagnose says which line of the front matter to mend, and how. A parser may
// notice a slip only on the next line.
func (d *document) diagnose(noticed int) (line int, advice string) {
	lines := bytes.SplitN(d.front(), []byte("\n"), noticed+1)
	for line := min(noticed, len(lines)); line >= max(1, noticed-1); line-- {
		for _, slip := range slips {
			if slip.line.Match(lines[line-1]) {
				return line, slip.advice
			}
		}
	}
	return noticed, syntaxAdvice[d.format]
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
		line, advice := d.diagnose(syntax.Line)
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

var exportedKeys = regexp.MustCompile(`^export const (meta|metadata|frontmatter)\b`)

// checkNoStrayKeys refuses front matter that has lost its opening fence or has
// something above it. Taken for prose, it would publish a draft.
func (d *document) checkNoStrayKeys() *post.Problem {
	const linesChecked = 30
	number := 0
	for line := range bytes.Lines(d.body()) {
		if number++; number > linesChecked || bytes.HasPrefix(line, []byte("```")) || bytes.HasPrefix(line, []byte("~~~")) {
			break
		}
		if exportedKeys.Match(line) {
			return errorAt(number, "the title and other keys are exported as JavaScript, which is not run; write them as YAML front matter")
		}
		if !bytes.ContainsAny(line[:1], "#*->| \t`") && strayKey.Match(line) {
			return errorAt(number, "this looks like front matter, but the file does not begin with a line that holds only --- (or +++ for TOML); put that line first, and another after the keys")
		}
	}
	return nil
}

var (
	preamble      = regexp.MustCompile(`^(?:\s|<!--(?s:.*?)-->|import .*\n)*`)
	heading       = regexp.MustCompile(`^(?:#[ \t]+(.+?)(?:[ \t]+#+)?(?:[ \t]+\{#.*\})?|(.+)\n=+)[ \t\r]*(?:\n|$)`)
	headingMarkup = regexp.MustCompile("\\[([^]]*)\\]\\([^)]*\\)|\\*\\*?([^*\\s][^*]*)\\*\\*?|`([^`]+)`")
)

func leadingHeading(body []byte) string {
	const reach = 2 << 10
	body = body[:min(len(body), reach)]
	if body = bytes.TrimSpace(body); bytes.HasPrefix(body, []byte("<!--")) || bytes.HasPrefix(body, []byte("import ")) {
		body = body[len(preamble.Find(body)):]
	}
	if _, second, _ := bytes.Cut(body, []byte("\n")); !bytes.HasPrefix(body, []byte("#")) && !bytes.HasPrefix(second, []byte("=")) {
		return ""
	}
	match := heading.FindSubmatch(body)
	if match == nil {
		return ""
	}
	return strings.TrimSpace(headingMarkup.ReplaceAllString(string(match[1])+string(match[2]), "$1$2$3"))
}

func unixLines(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}
