package graph

import (
	"context"
	"reflect"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

type (
	resolveFunc[T any] func(context.Context, *graphql.FieldContext) (T, error)
	marshalFunc[T any] func(context.Context, ast.SelectionSet, T) graphql.Marshaler
)

// marshalField answers a field that is not direct. If that fails or panics, it reports why and gives null.
func marshalField[T any](ctx context.Context, o *Operation, field *selectedField, resolve resolveFunc[T], marshal marshalFunc[T]) (answer graphql.Marshaler) {
	answer = graphql.Null
	ctx, fc := field.enter(ctx)
	defer reportPanic(ctx)
	if !o.readArguments(ctx, field, fc) {
		return answer
	}
	value, err := resolveField(ctx, o, field, fc, resolve)
	if err != nil {
		reportFailure(ctx, err)
		return answer
	}
	if field.isMutation {
		o.mutations.applied++
	}
	if field.isList {
		o.items.Add(int64(reflect.ValueOf(value).Len()))
	} else if field.facts.sizedBy != nil {
		o.fields.Add(int64(any(value).(interface{ Len() int }).Len())) // a page's rows
	}
	return marshal(ctx, field.Selections, value)
}

// enter gives a field the context from which errors take their path.
func (f *selectedField) enter(ctx context.Context) (context.Context, *graphql.FieldContext) {
	fc := &graphql.FieldContext{Object: f.owner, Field: f.CollectedField, IsResolver: f.facts.resolved}
	return graphql.WithFieldContext(ctx, fc), fc
}

// resolveField counts a field, and runs a listing within the caller's share of the database.
func resolveField[T any](ctx context.Context, o *Operation, field *selectedField, fc *graphql.FieldContext, resolve resolveFunc[T]) (value T, err error) {
	o.fields.Add(1)
	if field.facts.resolved {
		o.items.Add(1)
	}
	if !field.facts.listing {
		return resolve(ctx, fc)
	}
	o.listings.Add(1)
	if refusal := o.usage.Listing(ctx, func() { value, err = resolve(ctx, fc) }); refusal != nil {
		return value, refusal
	}
	return value, err
}

func reportFailure(ctx context.Context, err error) {
	graphql.AddError(ctx, graphql.AddFieldLocationToError(ctx, err))
}

func reportPanic(ctx context.Context) {
	if cause := recover(); cause != nil {
		graphql.AddError(ctx, recovered(ctx, cause))
	}
}
