package graph

import (
	"encoding/json"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"hongbao/internal/quota"
	"hongbao/internal/service"
)

// estimate is the most that a selection can ask of the server, with the lengths that variables give left open.
type estimate struct {
	fixed     quota.Demand
	open      []repeated
	variables []string // that its arguments read, once for each use
}

// repeated is a selection that is answered for each item of a list.
type repeated struct {
	times length
	each  estimate
}

func (e *estimate) add(each estimate, times length) {
	if times.variable == "" && len(each.open) == 0 && len(each.variables) == 0 {
		e.fixed = e.fixed.Plus(each.fixed, times.fixed)
	} else {
		e.open = append(e.open, repeated{times, each})
	}
}

// valueOverhead is what a decoded value takes beside its text.
const valueOverhead = 16

func (e *estimate) addArgument(value *ast.Value) {
	if value.Kind == ast.Variable {
		e.variables = append(e.variables, value.Raw)
		return
	}
	e.fixed = e.fixed.Plus(quota.Demand{Input: int64(valueOverhead + len(value.Raw))}, 1)
	for _, child := range value.Children {
		e.addArgument(child.Value)
	}
}

// demand stops once the arguments are past their limit, since weighing them takes time too.
func (e *estimate) demand(variables map[string]any) quota.Demand {
	total := e.fixed
	for i := 0; i < len(e.variables) && total.Input <= quota.MaxInputBytes; i++ {
		total.Input += weigh(variables[e.variables[i]])
	}
	for i := 0; i < len(e.open) && total.Input <= quota.MaxInputBytes; i++ {
		total = total.Plus(e.open[i].each.demand(variables), e.open[i].times.given(variables))
	}
	return total
}

// weigh is the size of a variable's value.
func weigh(value any) int64 {
	bytes := int64(valueOverhead)
	switch value := value.(type) {
	case string:
		bytes += int64(len(value))
	case json.Number:
		bytes += int64(len(value))
	case map[string]any:
		for _, field := range value {
			bytes += weigh(field)
		}
	case []any, []string, []json.Number, []map[string]any: // gqlparser makes a typed list of a lone item
		for _, item := range graphql.CoerceList(value) {
			bytes += weigh(item)
		}
	}
	return bytes
}

// length is how many items a list can hold.
type length struct {
	fixed    int64 // also where the variable is not given
	variable string
	argument *ast.ArgumentDefinition
}

var once = length{fixed: 1}

// lengthOf reads the argument that sizes a field's list or page.
func lengthOf(field *ast.Field, argument *ast.ArgumentDefinition) length {
	l := length{argument: argument}
	value := argument.DefaultValue
	if given := field.Arguments.ForName(argument.Name); given != nil && given.Value.Kind == ast.Variable {
		l.variable = given.Value.Raw
	} else if given != nil {
		value = given.Value
	}
	literal, _ := value.Value(nil) // validation refuses one that cannot be read
	l.fixed = l.count(literal)
	return l
}

func (l length) given(variables map[string]any) int64 {
	if value, isGiven := variables[l.variable]; isGiven {
		return l.count(value)
	}
	return l.fixed
}

// count takes a value past the argument's own limit as 1, so that the resolver gets to name it.
func (l length) count(value any) int64 {
	var count int
	switch {
	case l.argument.Type.Elem != nil:
		count = len(graphql.CoerceList(value))
	case value == nil:
		count = service.DefaultPageSize
	default:
		count, _ = graphql.UnmarshalInt(value)
	}
	if count < 1 || int64(count) > lengthArguments[l.argument.Name] {
		return 1
	}
	return int64(count)
}
