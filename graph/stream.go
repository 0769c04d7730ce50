package graph

import (
	"context"
	"weak"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// stream waits for what a subscription's resolver sends next. It gives nil at the end.
type stream func(context.Context) *change

// change is a state to be pushed.
type change struct {
	// identity is equal for the watchers of one state, and does not keep it in memory.
	identity any
	marshal  func(context.Context) graphql.Marshaler
}

// openStream calls a subscription's resolver. If it fails, it reports why and gives nil.
func openStream[State any](
	ctx context.Context,
	field *selectedField,
	readArguments func(context.Context, graphql.CollectedField) (*graphql.FieldContext, error),
	watch func(context.Context, *graphql.FieldContext) (<-chan *State, error),
	marshal func(context.Context, ast.SelectionSet, *State) graphql.Marshaler,
) stream {
	withArguments, err := readArguments(ctx, field.CollectedField)
	if err != nil {
		return nil // it has reported the argument
	}
	ctx = graphql.WithFieldContext(ctx, withArguments)
	states, err := watch(ctx, withArguments)
	if err != nil {
		graphql.AddError(ctx, graphql.AddFieldLocationToError(ctx, err))
		return nil
	}
	return func(ctx context.Context) *change {
		select {
		case <-ctx.Done():
			return nil
		case state, open := <-states:
			if !open {
				return nil
			}
			return &change{weak.Make(state), func(ctx context.Context) graphql.Marshaler {
				return marshal(graphql.WithFieldContext(ctx, &graphql.FieldContext{Field: field.CollectedField}), field.Selections, state)
			}}
		}
	}
}
