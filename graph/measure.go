package graph

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vektah/gqlparser/v2/ast"

	"hongbao/internal/apierr"
	"hongbao/internal/quota"
)

// plan is what is known of an operation from its text alone.
type plan struct {
	estimate   estimate
	rootFields int    // that need a token
	firstField string // of those
	// nestedArguments is whether any field below the root has arguments, which could refuse it.
	nestedArguments bool
	conditions      []string // the variables of @skip and @include
	// contexts holds gqlgen's contexts of finished requests, for the sake of the fields that they have collected.
	contexts sync.Pool
	runs     atomic.Int64
}

// measurer walks a document with its fragments written out, and stops at the first limit. It runs before
// validation, whose time it bounds, so it passes over whatever validation will refuse.
type measurer struct {
	*schema
	fragments ast.FragmentDefinitionList
	used      map[*ast.FragmentDefinition]bool
	plan      *plan // of the operation being walked

	fields, spreads, depth int
	steps                  int // of validation
}

// position is where in a document the walk is.
type position struct {
	owner     *ast.Definition // nil if the schema lacks it
	depth     int
	page      *length  // of the connection whose fields these are
	fragments []string // that enclose it, the inline ones as ""
	merged    *mergedField
}

// mergedField is the fields that share a place in the answer. Validation compares every two of them.
type mergedField struct {
	count    int
	children map[string]*mergedField
}

func (m *mergedField) child(alias string) *mergedField {
	if m.children == nil {
		m.children = map[string]*mergedField{}
	}
	if m.children[alias] == nil {
		m.children[alias] = new(mergedField)
	}
	return m.children[alias]
}

// measure plans each operation of a document, or refuses an outsize one.
func (s *schema) measure(document *ast.QueryDocument) (map[*ast.OperationDefinition]*plan, error) {
	m := measurer{schema: s, fragments: document.Fragments, used: map[*ast.FragmentDefinition]bool{}}
	roots := map[ast.Operation]*ast.Definition{ast.Query: s.Query, ast.Mutation: s.Mutation, ast.Subscription: s.Subscription}
	plans := map[*ast.OperationDefinition]*plan{}
	for _, operation := range document.Operations {
		m.plan = new(plan)
		m.selections(&m.plan.estimate, operation.SelectionSet, position{owner: roots[operation.Operation], depth: 1, merged: new(mergedField)})
		plans[operation] = m.plan
	}
	m.plan = new(plan)
	for _, fragment := range document.Fragments {
		if !m.used[fragment] { // validation walks it all the same
			m.spreads++
			m.selections(new(estimate), fragment.SelectionSet, position{depth: 1, merged: new(mergedField)})
		}
	}
	if err := m.excess(); err != nil || m.steps <= quota.MaxValidationSteps {
		return plans, err
	}
	return nil, apierr.Errorf(apierr.LimitExceeded, "the query takes too long to validate: it repeats fields under one name, or nests fragments, too often")
}

func (m *measurer) excess() error {
	switch {
	case m.depth > quota.MaxDepth:
		return apierr.Errorf(apierr.LimitExceeded, "the query nests more than %d levels deep", quota.MaxDepth)
	case m.spreads > quota.MaxSpreads:
		return apierr.Errorf(apierr.LimitExceeded, "the query has more than %d fragment spreads", quota.MaxSpreads)
	case m.fields > quota.MaxFields:
		return apierr.Errorf(apierr.LimitExceeded, "the query has more than %d fields", quota.MaxFields)
	default:
		return nil
	}
}

func (m *measurer) selections(into *estimate, selections ast.SelectionSet, at position) {
	for _, selection := range selections {
		if m.excess() != nil {
			return
		}
		switch selection := selection.(type) {
		case *ast.Field:
			m.directives(selection.Directives, at)
			m.field(into, selection, at)
		case *ast.InlineFragment:
			m.spreads++
			m.directives(selection.Directives, at)
			m.selections(into, selection.SelectionSet, m.inFragment(at, "", selection.TypeCondition))
		case *ast.FragmentSpread:
			m.spreads++
			m.directives(selection.Directives, at)
			if fragment := m.fragments.ForName(selection.Name); fragment != nil && !slices.Contains(at.fragments, fragment.Name) {
				m.used[fragment] = true
				m.directives(fragment.Directives, at)
				m.selections(into, fragment.SelectionSet, m.inFragment(at, fragment.Name, fragment.TypeCondition))
			}
		}
	}
}

func (m *measurer) inFragment(at position, name, typeCondition string) position {
	at.fragments = append(at.fragments, name)
	if typeCondition != "" {
		at.owner = m.Types[typeCondition]
	}
	return at
}

// validation counts steps, which are taken again for each fragment around them.
func (m *measurer) validation(steps int, at position) { m.steps += steps * (1 + len(at.fragments)) }

func (m *measurer) directives(directives ast.DirectiveList, at position) {
	for _, directive := range directives {
		m.validation(1+countValues(directive.Arguments), at)
		if condition := directive.Arguments.ForName("if"); condition != nil && condition.Value.Kind == ast.Variable {
			m.plan.conditions = append(m.plan.conditions, condition.Value.Raw)
		}
	}
}

func countValues(arguments ast.ArgumentList) (count int) {
	for _, argument := range arguments {
		count += valuesIn(argument.Value)
	}
	return count
}

func valuesIn(value *ast.Value) int {
	count := 1
	for _, child := range value.Children {
		count += valuesIn(child.Value)
	}
	return count
}

func (m *measurer) field(into *estimate, field *ast.Field, at position) {
	const comparisonSteps = 10
	m.fields++
	m.depth = max(m.depth, at.depth)
	merged, values := at.merged.child(field.Alias), countValues(field.Arguments)
	m.validation(1+values+merged.count*(comparisonSteps+values), at)
	merged.count++
	if at.depth == 1 && !strings.HasPrefix(field.Name, "__") {
		m.plan.rootFields++
		if m.plan.firstField == "" {
			m.plan.firstField = field.Name
		}
	}

	inside := position{depth: at.depth + 1, fragments: at.fragments, merged: merged}
	into.fixed = into.fixed.Plus(quota.Demand{Fields: 1, Bytes: int64(len(field.Alias) + len(`"":null,`))}, 1)
	for _, argument := range field.Arguments {
		into.addArgument(argument.Value)
	}
	var definition *ast.FieldDefinition
	if at.owner != nil {
		definition = at.owner.Fields.ForName(field.Name)
	}
	if definition == nil { // __typename, or a mistake
		into.fixed.Bytes += typeNameBytes
		m.selections(into, field.SelectionSet, inside)
		return
	}
	if at.depth > 1 && len(definition.Arguments) > 0 {
		m.plan.nestedArguments = true
	}
	inside.owner = m.Types[definition.Type.Name()]
	m.value(into, field, definition, at.page, inside)
}

const typeNameBytes = 32

// value adds what a field's value takes: one of it, a list of them, or a page.
func (m *measurer) value(into *estimate, field *ast.Field, definition *ast.FieldDefinition, page *length, inside position) {
	facts, isList := m.facts[definition], definition.Type.Elem != nil
	if facts.resolved {
		into.fixed.Items++
	}
	if facts.listing {
		into.fixed.Listings++
	}

	times := once
	switch {
	case facts.sizedBy != nil && isList:
		times = lengthOf(field, facts.sizedBy)
	case facts.sizedBy != nil: // a connection, whose rows are read even if none is selected
		inside.page = new(lengthOf(field, facts.sizedBy))
		into.add(estimate{fixed: quota.Demand{Fields: 1}}, *inside.page)
	case isList && page != nil:
		times = *page
	case isList:
		times = length{fixed: facts.length}
	case chosenTypes[field.Name]:
		times = length{fixed: largestType}
	}

	each := estimate{fixed: quota.Demand{Bytes: facts.bytes}}
	if isList {
		each.fixed.Items++
		each.fixed.Bytes += int64(len("null,"))
	}
	m.selections(&each, field.SelectionSet, inside)
	into.add(each, times)
}
