package tree

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Aliases can make a small document stand for a vast one, so each node is paid
// for from a budget as it is expanded.
const (
	expansionBudget = 16 << 20
	nodeCost        = 100
)

var (
	errExpansion = errors.New("its aliases expand to too much data")
	yamlMessage  = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
)

// A position counts lines and characters from 1.
type position struct{ line, column int }

func parseYAML(src []byte) (*Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(src, &document); err != nil {
		return nil, locate(src, err)
	}
	if len(document.Content) == 0 {
		return &Node{Kind: Map, Line: 1}, nil
	}
	converter := yamlConverter{budget: expansionBudget}
	return converter.node(document.Content[0], 0)
}

// locate finds the line of a fault. The library often names the line where the
// enclosing map began, so this looks for the shortest start of src that has
// the same fault.
func locate(src []byte, err error) *SyntaxError {
	parts := yamlMessage.FindStringSubmatch(err.Error())
	named, _ := strconv.Atoi(parts[1])
	lines := slices.Collect(bytes.Lines(src))
	first := max(1, min(named, len(lines)))
	line := first + sort.Search(len(lines)-first, func(i int) bool {
		err := yaml.Unmarshal(bytes.Join(lines[:first+i], nil), new(yaml.Node))
		return err != nil && strings.HasSuffix(err.Error(), parts[2])
	})
	return &SyntaxError{line, errors.New(parts[2])}
}

type yamlConverter struct{ budget int }

func (c *yamlConverter) node(y *yaml.Node, depth int) (*Node, error) {
	n := &Node{Line: y.Line}
	n.value = position{y.Line, y.Column}
	n.inline = y.Style&yaml.FlowStyle != 0
	if y.Kind == yaml.AliasNode {
		y = y.Alias
	}
	if c.budget -= nodeCost + len(y.Value); c.budget < 0 {
		return nil, &SyntaxError{n.Line, errExpansion}
	}
	if depth > MaxDepth {
		return nil, &SyntaxError{n.Line, errTooDeep}
	}
	switch {
	case y.Kind == yaml.MappingNode:
		n.Kind = Map
		return n, c.fields(n, y, depth)
	case y.Kind == yaml.SequenceNode:
		n.Kind = List
		for _, item := range y.Content {
			child, err := c.node(item, depth+1)
			if err != nil {
				return nil, err
			}
			n.Children = append(n.Children, child)
		}
	case y.Tag != "!!null":
		n.Kind, n.Text = Scalar, y.Value
	}
	return n, nil
}

func (c *yamlConverter) fields(n *Node, y *yaml.Node, depth int) error {
	var merged []*Node
	n.Children = make([]*Node, 0, len(y.Content)/2)
	for i := 0; i+1 < len(y.Content); i += 2 {
		key := y.Content[i]
		c.budget -= len(key.Value)
		child, err := c.node(y.Content[i+1], depth+1)
		if err != nil {
			return err
		}
		if key.Tag == "!!merge" {
			for _, item := range child.Items() {
				merged = append(merged, item.Fields()...)
			}
			continue
		}
		child.Key, child.Line = key.Value, key.Line
		child.key = position{key.Line, key.Column}
		n.Children = append(n.Children, child)
	}
	if merged != nil {
		n.Children = append(merged, n.Children...) // The map's own keys win.
	}
	return nil
}
