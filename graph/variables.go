package graph

import (
	"encoding/json"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"

	"hongbao/internal/apierr"
)

// coerceVariables checks the variables that an operation declares, and drops the rest.
func (s *schema) coerceVariables(operation *ast.OperationDefinition, p *plan, given map[string]any) (map[string]any, error) {
	for _, variable := range operation.VariableDefinitions {
		if value, isGiven := given[variable.Variable]; isGiven {
			given[variable.Variable] = s.asTyped(variable.Type, value)
		}
	}
	variables, err := validator.VariableValues(s.Schema, operation, given)
	if err != nil {
		return nil, err
	}
	// Validation lets a variable with a default stand for a Boolean!, and gqlgen panics if it is then null.
	for _, name := range p.conditions {
		if variables[name] == nil {
			return nil, apierr.Invalid(name, "cannot be null in @skip or @include")
		}
	}
	return variables, nil
}

// asTyped undoes what JSON writers do that have fewer types than GraphQL: PHP and Lua write an empty object
// as [], and many write a whole number as 2.0.
func (s *schema) asTyped(expected *ast.Type, value any) any {
	switch value := value.(type) {
	case json.Number:
		if whole, fraction, hasPoint := strings.Cut(string(value), "."); hasPoint && expected.Name() == "Int" && strings.Trim(fraction, "0") == "" {
			return json.Number(whole)
		}
	case []any:
		if expected.Elem == nil && len(value) == 0 && s.Types[expected.NamedType].Kind == ast.InputObject {
			return map[string]any{}
		}
		for i := 0; expected.Elem != nil && i < len(value); i++ {
			value[i] = s.asTyped(expected.Elem, value[i])
		}
	case map[string]any:
		for _, field := range s.Types[expected.Name()].Fields {
			if inner, isGiven := value[field.Name]; isGiven {
				value[field.Name] = s.asTyped(field.Type, inner)
			}
		}
	}
	return value
}
