package tree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

func parseJSON(src []byte) (*Node, error) {
	lines := lineCounter{src: src}
	// The token reader's offsets are unreliable after a fault, so check first.
	var syntax *json.SyntaxError
	if err := json.Unmarshal(src, new(json.RawMessage)); errors.As(err, &syntax) {
		return nil, &SyntaxError{lines.at(int(syntax.Offset) - 1), err}
	}
	r := jsonReader{json.NewDecoder(bytes.NewReader(src)), lines}
	r.UseNumber()
	n, err := r.node(0)
	if err != nil {
		return nil, &SyntaxError{r.lines.at(r.offset()), err}
	}
	return n, nil
}

type jsonReader struct {
	*json.Decoder
	lines lineCounter
}

// offset returns where the next token begins.
func (r *jsonReader) offset() int {
	src := r.lines.src
	return len(src) - len(bytes.TrimLeft(src[r.InputOffset():], " \t\r\n,:"))
}

func (r *jsonReader) node(depth int) (*Node, error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	n := &Node{Line: r.lines.at(r.offset())}
	n.start = r.offset()
	token, err := r.Token()
	if err != nil {
		return nil, err
	}
	switch token {
	case nil:
	case json.Delim('{'):
		n.Kind, n.inline = Map, true
	case json.Delim('['):
		n.Kind, n.inline = List, true
	default:
		n.Kind, n.Text = Scalar, fmt.Sprint(token)
	}
	if n.inline {
		err = r.children(n, depth)
	}
	n.end = int(r.InputOffset())
	return n, err
}

func (r *jsonReader) children(n *Node, depth int) error {
	for r.More() {
		var key string
		if n.Kind == Map {
			token, err := r.Token()
			if err != nil {
				return err
			}
			key = fmt.Sprint(token)
		}
		child, err := r.node(depth + 1)
		if err != nil {
			return err
		}
		child.Key = key
		n.Children = append(n.Children, child)
	}
	_, err := r.Token() // The closing bracket.
	return err
}
