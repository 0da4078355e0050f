package article

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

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
	rest := make([]*tree.Node, 0, len(fields))
	for _, field := range fields {
		if !strings.EqualFold(field.Key, urlsKey) {
			rest = append(rest, field)
		}
	}
	return rest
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
