package fakehashnode

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// An object holds a GraphQL object's fields by name: scalars, objects, lists
// of objects, and resolvers for the fields that take arguments.
type object map[string]any

type resolver = func(arguments) (any, *failure)

// arguments are those of every field in the schema.
type arguments struct {
	ID, Host, Slug, After string
	First                 int
	Input                 input
	Filter                struct {
		PublicationID, Query string
		DeletedOnly          bool
	}
}

const (
	unauthenticated  = "UNAUTHENTICATED"
	forbidden        = "FORBIDDEN"
	notFound         = "NOT_FOUND"
	badInput         = "BAD_USER_INPUT"
	internalError    = "INTERNAL_SERVER_ERROR"
	parseFailed      = "GRAPHQL_PARSE_FAILED"
	validationFailed = "GRAPHQL_VALIDATION_FAILED"
)

// A failure is one of a response's errors.
type failure struct {
	Message    string `json:"message"`
	Path       []any  `json:"path,omitempty"`
	Extensions object `json:"extensions"`
}

func failf(code, format string, args ...any) *failure {
	return &failure{Message: fmt.Sprintf(format, args...), Extensions: object{"code": code}}
}

// An execution answers one operation.
type execution struct {
	variables map[string]any
	failures  []*failure
}

// collect flattens fragments, and merges the fields that share a response name.
// No type in the schema is abstract, so every valid fragment applies.
func collect(fields []*ast.Field, set ast.SelectionSet, variables map[string]any) []*ast.Field {
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.InlineFragment:
			if included(s.Directives, variables) {
				fields = collect(fields, s.SelectionSet, variables)
			}
		case *ast.FragmentSpread:
			if included(s.Directives, variables) {
				fields = collect(fields, s.Definition.SelectionSet, variables)
			}
		case *ast.Field:
			if included(s.Directives, variables) {
				fields = merge(fields, s)
			}
		}
	}
	return fields
}

func merge(fields []*ast.Field, field *ast.Field) []*ast.Field {
	i := slices.IndexFunc(fields, func(f *ast.Field) bool { return f.Alias == field.Alias })
	if i < 0 {
		return append(fields, field)
	}
	both := *fields[i]
	both.SelectionSet = slices.Concat(both.SelectionSet, field.SelectionSet)
	fields[i] = &both
	return fields
}

func included(directives ast.DirectiveList, variables map[string]any) bool {
	return !slices.ContainsFunc(directives, func(d *ast.Directive) bool {
		condition := d.ArgumentMap(variables)["if"]
		return d.Name == "skip" && condition == true || d.Name == "include" && condition == false
	})
}

// encode returns the JSON for the selected part of a value. The fields keep the
// query's order, and a null that the schema forbids passes to the parent.
func (e *execution) encode(value any, set ast.SelectionSet, path []any) string {
	var parts []string
	switch v := value.(type) {
	case object:
		for _, field := range collect(nil, set, e.variables) {
			inner := append(slices.Clip(path), field.Alias)
			member, err := e.resolve(v, field)
			if err != nil {
				member, err.Path, e.failures = nil, inner, append(e.failures, err)
			}
			encoded := e.encode(member, field.SelectionSet, inner)
			if encoded == "null" && field.Definition.Type.NonNull {
				return encoded
			}
			parts = append(parts, `"`+field.Alias+`":`+encoded)
		}
		return "{" + strings.Join(parts, ",") + "}"
	case []object:
		for i, item := range v {
			parts = append(parts, e.encode(item, set, append(path, i)))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	scalar, _ := json.Marshal(value)
	return string(scalar)
}

func (e *execution) resolve(obj object, field *ast.Field) (any, *failure) {
	if field.Name == "__typename" {
		return field.ObjectDefinition.Name, nil
	}
	if strings.HasPrefix(field.Name, "__") {
		return nil, failf(validationFailed, "The stand-in has no introspection.")
	}
	resolve, ok := obj[field.Name].(resolver)
	if !ok {
		return obj[field.Name], nil
	}
	given := field.ArgumentMap(e.variables)
	for _, def := range field.Definition.Arguments {
		var err error
		if given[def.Name], err = coerce(def.Type, given[def.Name]); err != nil {
			return nil, failf(badInput, "Argument %q has an invalid value; %v", def.Name, err)
		}
	}
	var args arguments
	encoded, _ := json.Marshal(given)
	if err := json.Unmarshal(encoded, &args); err != nil {
		return nil, failf(badInput, "%v", err)
	}
	return resolve(args)
}
