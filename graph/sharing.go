package graph

import (
	"context"
	"crypto/sha256"
	"sync/atomic"
	"time"

	"hongbao/internal/cache"
)

const (
	maxSharedPushBytes = 8 << 20
	// sharedPushLifetime bounds how old a push can be, should a resolver read the clock without its context.
	sharedPushLifetime = time.Second
)

// audience names the subscriptions that have one text, operation and variables.
type audience string

func audienceOf(o *Operation, variables []byte) audience {
	hash := sha256.New()
	for _, part := range [][]byte{variables, []byte(o.context.Operation.Name), []byte(o.document.text)} {
		hash.Write(part)
		hash.Write([]byte{0}) // which neither JSON nor a name holds
	}
	return audience(hash.Sum(nil))
}

// sharedPushes holds each audience's last push, if it is the same for whoever watches.
type sharedPushes struct {
	last *cache.Cache[audience, *sharedPush]
}

type sharedPush struct {
	state   any // a change's identity
	builtAt time.Time
	answer  Answer
}

func newSharedPushes() sharedPushes {
	const entryBytes = 300
	weigh := func(_ audience, push *sharedPush) int { return entryBytes + cap(push.answer.Data) }
	return sharedPushes{cache.New(cache.Options[audience, *sharedPush]{Max: maxSharedPushBytes, Weigh: weigh})}
}

// share builds a push, unless another of the audience has built it without using their context. A resolver
// has no other way to learn who is calling, so no list of private fields is needed, and none can be forgotten.
func (p sharedPushes) share(ctx context.Context, to audience, changed *change, build func(*observedContext, *change) Answer) Answer {
	now := time.Now()
	if last, found := p.last.Get(to); found && last.state == changed.identity && now.Sub(last.builtAt) < sharedPushLifetime {
		return last.answer
	}
	observed := &observedContext{inner: ctx}
	answer := build(observed, changed)
	if !observed.used.Load() && answer.Data != nil && answer.Errors == nil {
		p.last.Set(to, &sharedPush{changed.identity, now, answer})
	}
	return answer
}

// observedContext notes whether anything was learned from a context: a value, such as the caller, or when it
// ends, which whatever reads the database asks.
type observedContext struct {
	inner context.Context
	used  atomic.Bool
}

// keepUnshared counts as a use of the context. Reading gqlgen's own values does not, since every field does it.
func keepUnshared(ctx context.Context) { ctx.Deadline() }

func (c *observedContext) use() context.Context {
	c.used.Store(true)
	return c.inner
}

func (c *observedContext) Deadline() (time.Time, bool) { return c.use().Deadline() }
func (c *observedContext) Done() <-chan struct{}       { return c.use().Done() }
func (c *observedContext) Err() error                  { return c.use().Err() }

func (c *observedContext) Value(key any) any {
	value := c.inner.Value(key)
	if value != nil { // gqlgen looks for values of its own that are not there
		c.use()
	}
	return value
}
