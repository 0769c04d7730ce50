package graph

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/internal/access"
	"hongbao/internal/packet"
)

// oneState serves packetUpdated with a single state, and has the resolver of remainingAmount call a function.
type oneState struct {
	SubscriptionResolver
	PacketResolver

	state   *packet.Packet
	resolve func(context.Context) error
	builds  int64
}

type oneStateRoot struct {
	ResolverRoot
	*oneState
}

func (r oneStateRoot) Subscription() SubscriptionResolver { return r.oneState }
func (r oneStateRoot) Packet() PacketResolver             { return r.oneState }

func (s *oneState) PacketUpdated(ctx context.Context, _ string) (<-chan *packet.Packet, error) {
	states := make(chan *packet.Packet, 1)
	*ctx.Value(openingKey{}).(opening).stream = func(deliver func(*change) bool, done func()) {
		deliver(&change{s.state, func() { states <- s.state }})
		done()
	}
	return states, nil
}

func (s *oneState) RemainingAmount(ctx context.Context, _ *packet.Packet) (int64, error) {
	s.builds++
	return s.builds, s.resolve(ctx)
}

func watching(resolve func(context.Context) error) (*Executor, *oneState) {
	e, served := newBareExecutor(), &oneState{state: &packet.Packet{Terms: new(packet.Terms)}, resolve: resolve}
	e.generated.Resolvers = oneStateRoot{e.generated.Resolvers, served}
	return e, served
}

const watchQuery = `subscription($terse: Boolean!) { p: packetUpdated(id: "x") { remainingAmount version @skip(if: $terse) } }`

func pushOf(ctx context.Context, t *testing.T, o *Operation) (sent string) {
	s, err := o.Subscribe(ctx)
	require.NoError(t, err)
	require.NoError(t, s.Each(ctx, func(answer Answer) { sent = string(answer.Data) }))
	return sent
}

func pushTo(t *testing.T, e *Executor, user, variables string) string {
	ctx, o := prepare(t, e, user, watchQuery, variables)
	return pushOf(ctx, t, o)
}

func TestAPushIsSharedOnlyIfItsResolversLearnedNothingFromTheContext(t *testing.T) {
	builds := func(resolve func(context.Context) error) int64 {
		e, served := watching(resolve)
		pushTo(t, e, "ann", `{"terse": true}`)
		pushTo(t, e, "bo", `{"terse": true}`)
		return served.builds
	}
	for name, learn := range map[string]func(context.Context){
		"the caller":   func(ctx context.Context) { _, _ = access.CallerOf(ctx) },
		"the arrival":  func(ctx context.Context) { arrivalOf(ctx) },
		"the deadline": func(ctx context.Context) { ctx.Deadline() },
		"the end":      func(ctx context.Context) { ctx.Done() },
	} {
		assert.EqualValues(t, 2, builds(func(ctx context.Context) error { learn(ctx); return nil }), name)
	}
	assert.EqualValues(t, 2, builds(func(context.Context) error { return packet.ErrNotFound }), "an error")
}

func TestWatchersShareAPushOfOneStateTextAndVariables(t *testing.T) {
	const terse, full = `{"terse": true}`, `{"terse": false}`
	synctest.Test(t, func(t *testing.T) {
		e, served := watching(func(context.Context) error { return nil })
		assert.Equal(t, `{"p":{"remainingAmount":1}}`, pushTo(t, e, "ann", terse))
		assert.Equal(t, `{"p":{"remainingAmount":1}}`, pushTo(t, e, "bo", terse))
		assert.Equal(t, `{"p":{"remainingAmount":2,"version":0}}`, pushTo(t, e, "bo", full))
		time.Sleep(sharedPushLifetime)
		assert.Equal(t, `{"p":{"remainingAmount":3}}`, pushTo(t, e, "bo", terse))
		served.state = new(*served.state)
		assert.Equal(t, `{"p":{"remainingAmount":4}}`, pushTo(t, e, "bo", terse))
	})
}

func TestNoPushIsSentOnceTheClientHasCompleted(t *testing.T) {
	var complete context.CancelFunc
	e, served := watching(func(context.Context) error { complete(); return nil })
	ctx, o := prepare(t, e, "ann", watchQuery, `{"terse": true}`)
	ctx, complete = context.WithCancel(ctx)
	defer complete()
	assert.Empty(t, pushOf(ctx, t, o))
	assert.EqualValues(t, 1, served.builds)
}

func TestAPanicInAPushEndsOnlyItsSubscription(t *testing.T) {
	e, _ := watching(func(context.Context) error { return nil })
	ctx, o := prepare(t, e, "ann", watchQuery, `{"terse": true}`)
	s, err := o.Subscribe(ctx)
	require.NoError(t, err)
	err = s.Each(ctx, func(Answer) { panic("a secret") })
	require.ErrorContains(t, err, "a secret")
	assert.NotContains(t, string(e.Refuse(o.usage, err).Errors), "secret")
}
