package listing

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

// A Config is a generator's configuration or data file.
type Config struct {
	Text string
	// Data is nil for a file that is code, or is broken.
	Data *tree.Node
	Err  error
}

// IsData reports whether Config parses a file of that name as data.
func IsData(name string) bool { return formats[path.Ext(name)] != "" }

var formats = map[string]tree.Format{".toml": tree.TOML, ".yaml": tree.YAML, ".yml": tree.YAML, ".json": tree.JSON}

// Config reads a file once. One that does not exist is empty.
func (l *Listing) Config(name string) *Config {
	if !l.IsFile(name) {
		return &Config{}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.configs[name] == nil {
		l.configs[name] = l.readConfig(name)
	}
	return l.configs[name]
}

func (l *Listing) readConfig(name string) *Config {
	file, err := new(Buffer).Read(l.FS, name)
	c := &Config{Text: strings.TrimPrefix(string(file), "\ufeff"), Err: err}
	switch format, isData := formats[path.Ext(name)]; {
	case err != nil:
	case len(file) > article.MaxSize:
		c.Text, c.Err = "", fmt.Errorf("it is larger than the limit of %d MiB", article.MaxSize>>20)
	case isData:
		c.Data, c.Err = tree.Parse(format, []byte(c.Text))
	case IsMarkdown(name):
		section := article.Parse(file, article.Context{})
		if c.Data = section.Front; c.Data == nil {
			c.Err = fmt.Errorf("line %d: %w", section.Problems[0].Line, section.Problems[0])
		}
	}
	if c.Err != nil {
		c.Data, c.Err = nil, fmt.Errorf("%s cannot be read: %w", name, c.Err)
	}
	return c
}

// ConfigFiles returns the files that Config has read, sorted.
func (l *Listing) ConfigFiles() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Sorted(maps.Keys(l.configs))
}

// A Buffer reads one file after another into the same memory.
type Buffer struct{ memory bytes.Buffer }

// Read stops just past article.MaxSize, which is enough to refuse the file.
func (b *Buffer) Read(files fs.FS, name string) ([]byte, error) {
	f, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	b.memory.Reset()
	_, err = b.memory.ReadFrom(io.LimitReader(f, article.MaxSize+1))
	return b.memory.Bytes(), err
}
