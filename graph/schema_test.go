package graph

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/vektah/gqlparser/v2/ast"
)

var served = newSchema(parsedSchema)

func TestEveryListAndTextHasASize(t *testing.T) {
	for _, owner := range served.Types {
		if !owner.IsCompositeType() {
			continue
		}
		for _, field := range owner.Fields {
			name, facts := owner.Name+"."+field.Name, served.facts[field]
			if served.Types[field.Type.Name()].IsLeafType() {
				assert.Positive(t, facts.bytes, "add %s to textBytes, or its scalar to scalarBytes", name)
			}
			if field.Type.Elem != nil && facts.sizedBy == nil && !strings.HasSuffix(owner.Name, "Connection") {
				assert.Positive(t, facts.length, "add %s to listLengths, or its argument to lengthArguments", name)
			}
			if strings.HasSuffix(field.Type.Name(), "Connection") {
				assert.NotNil(t, facts.sizedBy, "%s needs `first`", name)
			}
			assert.True(t, facts.resolved || !facts.listing, "%s needs a resolver to be counted as a listing", name)
		}
	}
}

func TestWhateverCanRefuseAMutationsSelectionIsCheckedFirst(t *testing.T) {
	checked := map[string]string{"userId": "ID", "period": "Period", "first": "Int", "after": "String"}
	seen := map[*ast.Definition]bool{}
	var visit func(owner *ast.Definition)
	visit = func(owner *ast.Definition) {
		if seen[owner] {
			return
		}
		seen[owner] = true
		assert.False(t, owner.IsAbstractType(), "checkSelection cannot look inside %s", owner.Name)
		for _, field := range owner.Fields {
			name := owner.Name + "." + field.Name
			for _, argument := range field.Arguments {
				assert.Equal(t, checked[argument.Name], argument.Type.String(), "add %s(%s) to selectedArguments", name, argument.Name)
			}
			if field.Arguments.ForName("after") != nil {
				assert.Contains(t, pagedBy, name)
			}
			visit(served.Types[field.Type.Name()])
		}
	}
	for _, mutation := range served.Mutation.Fields {
		assert.True(t, mutation.Type.NonNull, "resolveMutation takes a null %s for a failure", mutation.Name)
		visit(served.Types[mutation.Type.Name()])
	}
}
