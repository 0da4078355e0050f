package fakehashnode

import (
	_ "embed" // for the schema
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

//go:embed schema.graphql
var schemaSource string

var schema = sync.OnceValue(func() *ast.Schema {
	return gqlparser.MustLoadSchema(&ast.Source{Name: "schema.graphql", Input: schemaSource})
})

const maxDepth = 10

// validated holds the verdict on each operation, by query and name. It is shared
// by every world, since a simulation sends the same few queries a million times.
var validated sync.Map

var queryName = standin.Pattern(`^query [A-Za-z_]\w*\(`)

// parse returns the named operation of a query that fits the schema.
func parse(query, name string) (*ast.OperationDefinition, *failure) {
	// A name that is not asked for has no effect, and a client may make up a new
	// one for each request.
	if name == "" {
		query = queryName().ReplaceAllLiteralString(query, "query Query(")
	}
	type verdict struct {
		op      *ast.OperationDefinition
		refusal *failure
	}
	known, ok := validated.Load([2]string{query, name})
	if !ok {
		op, refusal := validate(query, name)
		known, _ = validated.LoadOrStore([2]string{query, name}, verdict{op, refusal})
	}
	return known.(verdict).op, known.(verdict).refusal
}

func validate(query, name string) (*ast.OperationDefinition, *failure) {
	doc, err := parser.ParseQuery(&ast.Source{Input: query})
	if err != nil {
		return nil, failf(parseFailed, "Syntax Error: %v", err)
	}
	if errs := validator.ValidateWithRules(schema(), doc, nil); len(errs) > 0 {
		return nil, failf(validationFailed, "%s", errs[0].Message)
	}
	op := doc.Operations.ForName(name)
	switch {
	case op == nil:
		return nil, failf(badInput, "Unknown operation named %q.", name)
	case depth(op.SelectionSet) > maxDepth:
		return nil, failf(validationFailed, "The query exceeds the maximum depth of %d.", maxDepth)
	}
	return op, nil
}

func depth(set ast.SelectionSet) (deepest int) {
	for _, field := range collect(nil, set, nil) {
		deepest = max(deepest, 1+depth(field.SelectionSet))
	}
	return deepest
}

// coerceVariables checks the variables against their declarations.
func coerceVariables(op *ast.OperationDefinition, given map[string]any) (map[string]any, *failure) {
	variables := map[string]any{}
	for _, def := range op.VariableDefinitions {
		value, ok := given[def.Variable]
		if !ok && def.DefaultValue != nil {
			value, _ = def.DefaultValue.Value(nil)
			ok = true
		}
		value, err := coerce(def.Type, value)
		if err != nil {
			return nil, failf(badInput, "Variable \"$%s\" got an invalid value; %v", def.Variable, err)
		}
		if ok {
			variables[def.Variable] = value
		}
	}
	return variables, nil
}

// coerce takes the place of the parser's own check, which accepts a string for
// an Int and anything for an ObjectId, and reports in map order.
func coerce(t *ast.Type, value any) (any, error) {
	switch {
	case value == nil && t.NonNull:
		return nil, fmt.Errorf("expected non-nullable type %q not to be null", t)
	case value == nil:
		return nil, nil
	case t.Elem != nil:
		return coerceList(t.Elem, value)
	}
	if def := schema().Types[t.NamedType]; def.Kind == ast.InputObject {
		return coerceObject(def, value)
	}
	if !isScalar(t.NamedType, value) {
		return nil, fmt.Errorf("%s cannot represent %v", t.NamedType, value)
	}
	return value, nil
}

func coerceList(elem *ast.Type, value any) (_ any, err error) {
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	for i := range list {
		if list[i], err = coerce(elem, list[i]); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func coerceObject(def *ast.Definition, value any) (any, error) {
	fields, ok := value.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("expected type %q to be an object", def.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if def.Fields.ForName(name) == nil {
			return nil, fmt.Errorf("field %q is not defined by type %q", name, def.Name)
		}
	}
	for _, field := range def.Fields {
		coerced, err := coerce(field.Type, fields[field.Name])
		if err != nil {
			return nil, fmt.Errorf("at %q: %w", field.Name, err)
		}
		if coerced != nil {
			fields[field.Name] = coerced
		}
	}
	return fields, nil
}

func isScalar(name string, value any) bool {
	switch v := value.(type) {
	case bool:
		return name == "Boolean"
	case int64:
		return name == "Int"
	case float64:
		return name == "Int" && v == float64(int32(v))
	case string:
		if name == "DateTime" {
			_, err := time.Parse(time.RFC3339, v)
			return err == nil
		}
		return name == "String" || name == "ID" || name == "ObjectId" && isObjectID(v)
	}
	return false
}

func isObjectID(s string) bool {
	raw, err := hex.DecodeString(s)
	return err == nil && len(raw) == 12
}
