package graph

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"hongbao/internal/apierr"
)

// coerceVariables checks the variables that an operation declares, and drops the rest. It changes what it is
// given. gqlparser's VariableValues does the like by reflection, at several times the cost.
func (s *schema) coerceVariables(operation *ast.OperationDefinition, p *plan, variables map[string]any) (map[string]any, error) {
	if variables == nil {
		variables = map[string]any{}
	}
	declared := 0
	for _, variable := range operation.VariableDefinitions {
		if err := s.coerceVariable(variable, variables); err != nil {
			return nil, inArgument(variable.Variable, err)
		}
		if _, isSet := variables[variable.Variable]; isSet {
			declared++
		}
	}
	if len(variables) > declared {
		variables = onlyDeclared(operation, variables)
	}
	// Validation lets a variable with a default stand for a Boolean!, and gqlgen panics if it is then null.
	for _, name := range p.conditions {
		if variables[name] == nil {
			return nil, apierr.Invalid(name, "cannot be null in @skip or @include")
		}
	}
	return variables, nil
}

// onlyDeclared makes a new map, since one that is emptied stays as large.
func onlyDeclared(operation *ast.OperationDefinition, given map[string]any) map[string]any {
	variables := map[string]any{}
	for _, variable := range operation.VariableDefinitions {
		if value, isGiven := given[variable.Variable]; isGiven {
			variables[variable.Variable] = value
		}
	}
	return variables
}

func (s *schema) coerceVariable(variable *ast.VariableDefinition, variables map[string]any) (err error) {
	value, isGiven := variables[variable.Variable]
	switch {
	case isGiven:
	case variable.DefaultValue != nil:
		if value, err = variable.DefaultValue.Value(nil); err != nil {
			return err
		}
	case variable.Type.NonNull:
		return errors.New("must be defined")
	default:
		return nil
	}
	variables[variable.Variable], err = s.coerce(variable.Type, value)
	return err
}

// coerce checks a value that comes from JSON or from a default.
func (s *schema) coerce(expected *ast.Type, value any) (any, error) {
	switch {
	case value == nil && expected.NonNull:
		return nil, errors.New("cannot be null")
	case value == nil:
		return nil, nil
	case expected.Elem != nil:
		return s.coerceList(expected.Elem, value)
	}
	switch definition := s.Types[expected.NamedType]; definition.Kind {
	case ast.InputObject:
		return s.coerceObject(definition, value)
	case ast.Enum:
		return value, checkEnum(definition, value)
	default:
		return coerceScalar(definition.Name, value)
	}
}

func (s *schema) coerceList(expected *ast.Type, value any) (_ any, err error) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for i, item := range items {
		if items[i], err = s.coerce(expected, item); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (s *schema) coerceObject(expected *ast.Definition, value any) (_ any, err error) {
	fields, isObject := value.(map[string]any)
	if list, isList := value.([]any); isList && len(list) == 0 { // as PHP and Lua write an empty object
		fields = map[string]any{}
	} else if !isObject {
		return nil, fmt.Errorf("must be a %s, not a %s", expected.Name, kindOf(value))
	}
	for name := range fields {
		if expected.Fields.ForName(name) == nil && name != "__typename" { // clients send back what they were given
			return nil, inArgument(name, errors.New("unknown field"))
		}
	}
	for _, field := range expected.Fields {
		if inner, isGiven := fields[field.Name]; isGiven {
			fields[field.Name], err = s.coerce(field.Type, inner)
		} else if field.Type.NonNull && field.DefaultValue == nil {
			err = errors.New("must be defined")
		}
		if err != nil {
			return nil, inArgument(field.Name, err)
		}
	}
	return fields, nil
}

func checkEnum(expected *ast.Definition, value any) error {
	name, _ := value.(string)
	if !slices.ContainsFunc(expected.EnumValues, func(known *ast.EnumValueDefinition) bool { return strings.EqualFold(name, known.Name) }) {
		return fmt.Errorf("%v is not a valid %s", value, expected.Name)
	}
	return nil
}

// coerceScalar leaves the schema's own scalars to their unmarshalers.
func coerceScalar(expected string, value any) (any, error) {
	kind, fits := kindOf(value), true // a json.Number's is String
	switch expected {
	case "Int":
		return coerceInt(value)
	case "Float":
		_, err := strconv.ParseFloat(fmt.Sprint(value), 64)
		fits = err == nil
	case "String":
		fits = kind == reflect.String
	case "ID":
		fits = kind == reflect.String || kind == reflect.Int64
	case "Boolean":
		fits = kind == reflect.Bool
	}
	if !fits {
		return nil, fmt.Errorf("cannot use %s as %s", kind, expected)
	}
	return value, nil
}

func coerceInt(value any) (any, error) {
	var digits string
	switch value := value.(type) {
	case int64:
		return value, nil
	case string:
		digits = value
	case json.Number:
		digits = string(value)
		if whole, fraction, _ := strings.Cut(digits, "."); strings.Trim(fraction, "0") == "" { // many write 2 as 2.0
			digits = whole
		}
	}
	number, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return nil, errors.New("must be a whole number in plain digits")
	}
	return number, nil
}

func kindOf(value any) reflect.Kind { return reflect.TypeOf(value).Kind() }
