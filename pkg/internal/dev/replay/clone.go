package main

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/org/omni-publish/pkg/internal/source/article"
)

// A clone is the author's: their files, with what they have pulled of ours.
type clone struct {
	files map[string][]byte
	// urls are those written back, by path.
	urls map[string]map[string]string
}

func newClone() *clone {
	return &clone{files: map[string][]byte{}, urls: map[string]map[string]string{}}
}

// apply makes the changes as if on top of our commits, so that our key stays in its file.
func (c *clone) apply(changes []change) {
	carried := map[string]map[string]string{}
	for _, ch := range changes {
		carried[ch.to] = c.urls[ch.from]
		delete(c.files, ch.from)
		delete(c.urls, ch.from)
	}
	for _, ch := range changes {
		if ch.to == "" {
			continue
		}
		c.files[ch.to] = ch.text
		if urls := carried[ch.to]; len(urls) > 0 {
			c.urls[ch.to] = urls
			// Front matter that is broken for now gets the key back once it is mended.
			if text, err := article.SetURLs(ch.text, urls); err == nil {
				c.files[ch.to] = text
			}
		}
	}
}

func (c *clone) pull(written map[string][]byte) {
	for name, text := range written {
		c.files[name], c.urls[name] = text, article.Parse(text, article.Context{}).PublishedURLs
	}
}

func (c *clone) checkout() fs.FS {
	files := fstest.MapFS{}
	for name, text := range c.files {
		files[name] = &fstest.MapFile{Data: text}
	}
	return files
}

// placeholder stands for every picture, video and font, which every run would otherwise hash.
var placeholder = []byte("\x89PNG\r\n\x1a\n")

var media = strings.Fields(".png .jpg .jpeg .gif .webp .avif .svg .ico .pdf .mp3 .mp4 .mov .webm .woff .woff2 .ttf .otf .eot .zip .gz")

func isMedia(name string) bool { return slices.Contains(media, strings.ToLower(path.Ext(name))) }
