package graph

import (
	"slices"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// selection is the fields that a selection set asks of one type, with fragments and conditions worked out.
type selection struct {
	fields []selectedField
	direct int64 // how many of them are
}

type selectedField struct {
	graphql.CollectedField

	key     []byte // `,"alias":`
	nonNull bool
	// A direct field is read with no context of its own, since nothing in it can fail.
	direct bool
	// A concurrent one has a resolver, which waits beside the others so that they can share a batch.
	concurrent bool
}

// selectedFieldBytes is about what a field takes in selections, beside its alias.
const selectedFieldBytes = 400

// selections remembers an operation's, by selectionKey.
type selections struct{ known sync.Map }

type selectionKey struct {
	first    *ast.Selection // each set has an array of its own
	typeName string
}

// collect finds what a selection set asks of an object of the type.
func (ec *executionContext) collect(set ast.SelectionSet, typeName string) *selection {
	key := selectionKey{&set[0], typeName}
	known, found := ec.selections.known.Load(key)
	if !found {
		known, _ = ec.selections.known.LoadOrStore(key, ec.newSelection(set, ec.schema.Types[typeName]))
	}
	return known.(*selection)
}

func (ec *executionContext) newSelection(set ast.SelectionSet, owner *ast.Definition) *selection {
	collected := graphql.CollectFields(ec.OperationContext, set, append([]string{owner.Name}, owner.Interfaces...))
	s := &selection{fields: make([]selectedField, len(collected))}
	for i, field := range collected {
		f := &s.fields[i]
		f.CollectedField, f.key = field, []byte(`,"`+field.Alias+`":`) // a name needs no escapes
		definition := owner.Fields.ForName(field.Name)
		if definition == nil { // __typename
			continue
		}
		f.nonNull = definition.Type.NonNull
		f.direct = definition.Type.Elem == nil && ec.schema.isStored(definition) && ec.schema.allStored(field.Selections)
		f.concurrent = ec.schema.facts[definition].resolved && owner != ec.schema.Mutation
		if f.direct {
			s.direct++
		}
	}
	return s
}

// isStored reports whether a field's value is simply there in its object.
func (s *schema) isStored(field *ast.FieldDefinition) bool {
	return !s.facts[field].resolved && len(field.Arguments) == 0 && field.Name != "__schema"
}

// allStored is isStored for every field in a set, at any depth.
func (s *schema) allStored(set ast.SelectionSet) bool {
	return !slices.ContainsFunc(set, func(selection ast.Selection) bool {
		switch selection := selection.(type) {
		case *ast.Field:
			return !s.isStored(selection.Definition) || !s.allStored(selection.SelectionSet)
		case *ast.InlineFragment:
			return !s.allStored(selection.SelectionSet)
		default:
			return !s.allStored(selection.(*ast.FragmentSpread).Definition.SelectionSet)
		}
	})
}
