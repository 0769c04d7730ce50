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

	owner                       string
	key                         []byte // `,"alias":`
	facts                       fieldFacts
	readArguments               argumentReader // nil if it has none
	nonNull, isList, isMutation bool
	// A direct field is read with no context of its own, since nothing in it can fail.
	direct bool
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
func (o *Operation) collect(set ast.SelectionSet, typeName string) *selection {
	key := selectionKey{&set[0], typeName}
	known, found := o.selections.known.Load(key)
	if !found {
		known, _ = o.selections.known.LoadOrStore(key, o.newSelection(set, o.executor.schema.Types[typeName]))
	}
	return known.(*selection)
}

func (o *Operation) newSelection(set ast.SelectionSet, owner *ast.Definition) *selection {
	request := &graphql.OperationContext{Doc: o.document.QueryDocument, Variables: o.variables}
	collected := graphql.CollectFields(request, set, append([]string{owner.Name}, owner.Interfaces...))
	s := &selection{fields: make([]selectedField, len(collected))}
	for i, field := range collected {
		if s.fields[i] = o.executor.schema.selectField(owner, field); s.fields[i].direct {
			s.direct++
		}
	}
	return s
}

func (s *schema) selectField(owner *ast.Definition, field graphql.CollectedField) selectedField {
	f := selectedField{CollectedField: field, owner: owner.Name, key: []byte(`,"` + field.Alias + `":`)} // a name needs no escapes
	definition := owner.Fields.ForName(field.Name)
	if definition == nil { // __typename
		f.direct = true
		return f
	}
	f.facts, f.readArguments = s.facts[definition], argumentReaders[owner.Name+"."+field.Name]
	f.nonNull, f.isList, f.isMutation = definition.Type.NonNull, definition.Type.Elem != nil, owner == s.Mutation
	f.direct = !f.isList && s.isStored(definition) && s.allStored(field.Selections)
	return f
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
