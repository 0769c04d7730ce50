package graph

import (
	"context"
	"weak"

	"hongbao/internal/live"
)

// stream is a feed's Follow, whatever the type of its states.
type stream func(deliver func(*change) bool, done func())

// change is a state to be pushed.
type change struct {
	// identity is equal for the watchers of one state, and does not keep it in memory.
	identity any
	// offer puts the state in the channel that gqlgen reads.
	offer func()
}

// opening is how a subscription's resolver reaches the subscription.
type opening struct {
	lifetime context.Context // without what gqlgen adds, since the feed keeps it
	stream   *stream
}

type openingKey struct{}

func withOpening(ctx context.Context, into *stream) context.Context {
	return context.WithValue(ctx, openingKey{}, opening{ctx, into})
}

// openStream is a subscription's resolver. gqlgen reads the channel only once a state has been offered,
// so no goroutine waits on it.
func openStream[State any](ctx context.Context, watch func(context.Context, string) (*live.Feed[State], error), id string) (<-chan *State, error) {
	opened := ctx.Value(openingKey{}).(opening)
	feed, err := watch(opened.lifetime, id)
	if err != nil {
		return nil, err
	}
	states := make(chan *State, 1)
	*opened.stream = func(deliver func(*change) bool, done func()) {
		feed.Follow(func(state *State) bool { return deliver(&change{weak.Make(state), func() { states <- state }}) }, done)
	}
	return states, nil
}
