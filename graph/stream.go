package graph

import (
	"context"
	"weak"

	"github.com/99designs/gqlgen/graphql"

	"hongbao/internal/live"
)

// stream is a feed's Follow, whatever the type of its states.
type stream func(deliver func(*change) bool, done func())

// change is a state to be pushed.
type change struct {
	// identity is equal for the watchers of one state, and does not keep it in memory.
	identity any
	marshal  func(context.Context) graphql.Marshaler
}

// openStream calls a subscription's resolver. If it fails, it reports why and gives nil. The resolver keeps
// its context, and so gets one without what gqlgen has added.
func openStream[State any](
	ctx, lifetime context.Context, o *Operation, field *selectedField, watch resolveFunc[*live.Feed[State]], marshal marshalFunc[*State],
) stream {
	ctx, fc := field.enter(ctx)
	defer reportPanic(ctx)
	if !o.readArguments(ctx, field, fc) {
		return nil
	}
	feed, err := watch(lifetime, fc)
	if err != nil {
		reportFailure(ctx, err)
		return nil
	}
	return func(deliver func(*change) bool, done func()) {
		feed.Follow(func(state *State) bool {
			return deliver(&change{weak.Make(state), func(ctx context.Context) graphql.Marshaler {
				ctx, _ = field.enter(ctx)
				return marshal(ctx, field.Selections, state)
			}})
		}, done)
	}
}
