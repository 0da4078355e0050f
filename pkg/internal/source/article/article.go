// Package article reads the front matter of a Markdown file, and writes the
// one key that is ours, published_urls.
package article

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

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
	// Tags are the categories if there are none.
	Tags, Categories                         []string
	Cover, Canonical, Slug, Series, Language string
	// CoverAlt describes the cover.
	CoverAlt string
	// Authors are all the names that its authors go by.
	Authors []string
	// PublishedURLs is our key, where it has the form of a map.
	PublishedURLs map[string]string
	// Records are the addresses that other tools have put in companions' keys, by platform.
	// They are no hints: a record does not say that the article has been published elsewhere.
	Records map[string]string
	Hints   []Hint
	Options Options
	Lines   Lines
}

// Lines are where Meta's fields were written. One that was not is on line 1.
type Lines struct {
	Title, Subtitle, Description, Date, Tags, Cover, Canonical, Slug, Series, Options int
	// Body is where the text begins.
	Body int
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
	// Accounts are the user's names for them. One may also be that of a later option.
	Accounts []string
	// Keys names the author's own key for a field: see CheckKeys.
	Keys map[string]string
	// Location is that of dates without a zone. nil means UTC.
	Location *time.Location
	// MonthFirst says that the generator reads 01/02/2024 as a day in January.
	MonthFirst bool
	// NameDate is the date in the file's name, if it has one.
	NameDate time.Time
	// Inherited are values that the site gives to this file, the most specific
	// last. The file's own keys win.
	Inherited []*tree.Node
}

// A File is what Parse makes of an article.
type File struct {
	Meta
	// Written is Meta's wording before it was made plain text. Generators make
	// addresses from it, and revisions are made from it, so that a change in how
	// text is made plain edits no post.
	Written Wording
	// Unfenced is set if the front matter has no opening line, as Hexo and Pelican
	// allow. It is the error that this is for any other generator.
	Unfenced *post.Problem
	// NewlyRead reports front matter that the version with ledger format 1 could not read.
	NewlyRead bool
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
	r.Unfenced, r.NewlyRead = d.unfenced, d.irregular
	r.BodyHash = bodyHash(d.body())
	r.Digest = d.digest(r.BodyHash)
	r.Heading = leadingHeading(d.body())
	r.Lines.Body = d.line(len(file) - len(bytes.TrimLeft(d.body(), " \t\r\n")))
	r.readFields()
	r.readStatus()
	r.readOptions()
	r.readDate()
	r.readURLs(d)
	r.readRecords(d)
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
	return d.hash(bodyHash, func(field *tree.Node) bool { return isURLs(field) || d.isMirror(field) })
}

// hash leaves out the fields that are ours.
func (d *document) hash(bodyHash string, ours func(*tree.Node) bool) string {
	theirs := func(fields []*tree.Node) []*tree.Node { return slices.DeleteFunc(slices.Clone(fields), ours) }
	data := append(make([]byte, 0, 512), bodyHash...)
	for _, field := range theirs(d.root.Children) {
		if isExtension(field) && field.Kind != tree.Scalar {
			rest := *field
			if rest.Children = theirs(field.Children); len(rest.Children) == 0 {
				continue
			}
			field = &rest
		}
		data = appendNode(data, field)
	}
	return shortHash(data)
}

func isURLs(field *tree.Node) bool { return strings.EqualFold(field.Key, urlsKey) }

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
