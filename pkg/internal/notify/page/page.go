// Package page writes a preview as static HTML, which has no script and opens
// from a folder.
package page

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed" // For the style sheet.
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// Index is the file to open. It lists the articles and their problems.
const Index = "index.html"

// generator marks an Index as ours to replace.
const generator = "omni-publish preview"

// A writer fills one folder, and remembers the first write that failed.
type writer struct {
	folder *os.Root
	files  fs.FS
	// images maps the repository's files to their sources on the page.
	images  map[string]string
	readers map[*platform.Articles]reader
	style   string
	err     error
}

// Write puts the preview in dir, in place of any earlier one. Images come from
// files, the repository.
func Write(dir string, p preview.Preview, files fs.FS) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := removeEarlier(folder); err != nil {
		return err
	}
	w := &writer{folder: folder, files: files, images: map[string]string{}, readers: map[*platform.Articles]reader{}, style: styleFor(p.Platforms)}
	articles := ranked(p)
	w.writePage(Index, generator, overview(p, articles)...)
	for i, a := range articles {
		w.writePage(pageName(a), name(a)+" · "+generator, w.articlePage(articles, i)...)
	}
	return w.err
}

func removeEarlier(folder *os.Root) error {
	switch index, err := folder.ReadFile(Index); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !bytes.Contains(index, []byte(`name="generator" content="`+generator+`"`)):
		return fmt.Errorf("%s is not a preview, so it is left as it is; name an empty or new folder", filepath.Join(folder.Name(), Index))
	}
	files, err := fs.ReadDir(folder.FS(), ".")
	for _, file := range files {
		if ourPage.MatchString(file.Name()) {
			err = cmp.Or(err, folder.Remove(file.Name()))
		}
	}
	return cmp.Or(err, folder.RemoveAll(imageFolder))
}

// ourPage also matches the numbered pages that earlier versions wrote.
var ourPage = regexp.MustCompile(`^preview-(?:[\da-f]{12}|\d{1,3})\.html$`)

// pageName returns an article's file. It depends on the path alone, so that no
// reload, link or anchor can lead to another article.
func pageName(a preview.Article) string {
	sum := sha256.Sum256([]byte(a.Name()))
	return fmt.Sprintf("preview-%x.html", sum[:6])
}

func (w *writer) writePage(name, title string, content ...node) {
	sum := sha256.Sum256([]byte(w.style))
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src 'self' https: data:; media-src https:; " +
		"style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	meta := func(name, content string) node { return el("meta").set("name", name).set("content", content) }
	head := el("head",
		el("meta").set("charset", "utf-8"),
		el("meta").set("http-equiv", "Content-Security-Policy").set("content", policy),
		meta("generator", generator),
		meta("viewport", "width=device-width, initial-scale=1"),
		meta("referrer", "no-referrer"),
		meta("robots", "noindex"),
		say("title", title),
		say("style", w.style))
	page := bytes.NewBufferString("<!doctype html>\n")
	w.err = cmp.Or(w.err, html.Render(page, el("html", head, el("body", content...)).set("lang", "en").Node))
	w.write(name, page.Bytes())
}

func (w *writer) write(name string, data []byte) {
	w.err = cmp.Or(w.err, w.folder.MkdirAll(filepath.Dir(name), 0o755), w.folder.WriteFile(name, data, 0o644))
}

//go:embed style.css
var commonStyle string

// styleFor returns the style sheet, with each platform's look in the places that
// it leaves for them. A panel's class is its platform's name.
func styleFor(platforms platform.List) string {
	var covers, centered string
	for _, profile := range platforms.Where((*platform.Profile).TakesArticles) {
		look := profile.Articles.Look
		if look.CoverRatio != "" {
			covers += fmt.Sprintf(".%s .cover { aspect-ratio: %s; }\n", profile.Name, look.CoverRatio)
		}
		if look.Centered {
			centered += fmt.Sprintf(".%s .post > h2, .%[1]s .subtitle { text-align: center; }\n.%[1]s .tags { justify-content: center; }\n", profile.Name)
		}
	}
	return strings.NewReplacer("/* Look.CoverRatio */\n", covers, "/* Look.Centered */\n", centered).Replace(commonStyle)
}
