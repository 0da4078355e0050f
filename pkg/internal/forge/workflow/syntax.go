package workflow

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

// Words are one word, or a list of them.
type Words []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (w *Words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = Words{node.Value}
		return nil
	}
	return node.Decode((*[]string)(w))
}

// Values are inputs or variables. An expression in place of the map leaves it empty.
type Values map[string]string

// UnmarshalYAML implements yaml.Unmarshaler.
func (v *Values) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return nil
	}
	return node.Decode((*map[string]string)(v))
}

// Triggers are the events that start a workflow.
type Triggers map[string]Filter

// UnmarshalYAML implements yaml.Unmarshaler.
func (t *Triggers) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.MappingNode {
		return node.Decode((*map[string]Filter)(t))
	}
	var events Words
	err := node.Decode(&events)
	*t = Triggers{}
	for _, event := range events {
		(*t)[event] = Filter{}
	}
	return err
}

// Has reports whether the event starts the workflow.
func (t Triggers) Has(event string) bool {
	_, ok := t[event]
	return ok
}

// A Filter narrows an event.
type Filter struct {
	Branches       Words `yaml:"branches"`
	BranchesIgnore Words `yaml:"branches-ignore"`
	Tags           Words `yaml:"tags"`
}

// UnmarshalYAML implements yaml.Unmarshaler. A schedule is a list, and filters nothing.
func (f *Filter) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	type plain Filter
	return node.Decode((*plain)(f))
}

// Takes reports whether a push to the branch passes the filter.
func (f Filter) Takes(branch string) bool {
	matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, branch) }
	if f.Branches == nil {
		return !slices.ContainsFunc(f.BranchesIgnore, matches) && (f.Tags == nil || f.BranchesIgnore != nil)
	}
	taken := false
	for _, pattern := range f.Branches {
		if pattern, negated := strings.CutPrefix(pattern, "!"); matches(pattern) {
			taken = !negated // The last match wins.
		}
	}
	return taken
}

// Permissions are what the workflow's token may do, by scope. They are nil where
// the repository's settings decide.
type Permissions map[string]string

// everyScope stands for the scopes of read-all and write-all.
const everyScope = "*"

// UnmarshalYAML implements yaml.Unmarshaler.
func (p *Permissions) UnmarshalYAML(node *yaml.Node) error {
	*p = Permissions{}
	if node.Kind == yaml.ScalarNode {
		(*p)[everyScope] = node.Value
		return nil
	}
	return node.Decode((*map[string]string)(p))
}

// Writes reports whether the token may write in the scope.
func (p Permissions) Writes(scope string) bool {
	return p[scope] == "write" || p[everyScope] == "write-all"
}

// Granted returns a job's permissions. Its own replace the workflow's whole.
func (f File) Granted(job string) Permissions {
	if own := f.Jobs[job].Permissions; own != nil {
		return own
	}
	return f.Permissions
}
