package graph

import (
	"context"
	"encoding/json"

	"github.com/99designs/gqlgen/graphql"

	"hongbao/internal/apierr"
)

var errNotOneStream = apierr.Errorf(apierr.BadUserInput, "a subscription selects exactly one field")

// Subscription is a subscription that has begun, or that its resolver has refused.
type Subscription struct {
	operation *Operation
	root      *selection
	audience  audience
	stream    stream
	failure   Answer // the only push, where stream is nil
}

// Subscribe begins a subscription that lasts until the context ends. Pass its error to Refuse.
func (o *Operation) Subscribe(ctx context.Context) (*Subscription, error) {
	variables, err := json.Marshal(o.variables)
	if err != nil {
		return nil, err
	}
	if err := o.usage.Subscribe(ctx, o.document.bytes+len(variables)); err != nil {
		return nil, err
	}
	s := &Subscription{operation: o, root: o.rootSelection(), audience: audienceOf(o, variables)}
	if len(s.root.fields) != 1 {
		return nil, errNotOneStream
	}
	opening := graphql.WithResponseContext(ctx, o.present, recovered)
	s.stream = o.openSubscription(opening, ctx, &s.root.fields[0])
	s.failure = newAnswer(nil, graphql.GetErrors(opening))
	if !o.plan.nestedArguments && len(o.plan.conditions) == 0 {
		o.variables = nil // no push needs them
	}
	return s, nil
}

// Follow has send called with every push, one at a time, and then done, once the subscription is complete or
// its context has ended. It waits for neither, so an idle subscription needs no goroutine.
//
// send returns once the push is written, and must not change it: others share it. Pass done's error to Refuse.
func (s *Subscription) Follow(ctx context.Context, send func(Answer), done func(error)) {
	if s.stream == nil {
		send(s.failure)
		done(nil)
		return
	}
	var err error
	s.stream(func(changed *change) bool {
		if ctx.Err() != nil {
			return false
		}
		err = s.push(ctx, changed, send)
		return err == nil
	}, func() { done(err) })
}

// Each is Follow for a caller who waits until it is done.
func (s *Subscription) Each(ctx context.Context, send func(Answer)) error {
	ended := make(chan error, 1)
	s.Follow(ctx, send, func(err error) { ended <- err })
	return <-ended
}

func (s *Subscription) push(ctx context.Context, changed *change, send func(Answer)) error {
	o := s.operation
	if err := o.usage.StartPush(ctx, o.most); err != nil {
		return err
	}
	answer := o.executor.pushes.share(o.within(ctx), s.audience, changed, s.build)
	if err := o.usage.FinishPush(ctx, o.used(answer)); err != nil {
		return err
	}
	if ctx.Err() == nil { // or the client has moved on, and may have used the id again
		send(answer)
	}
	o.usage.Pushed()
	return nil
}

func (s *Subscription) build(ctx context.Context, changed *change) Answer {
	ctx = graphql.WithResponseContext(ctx, s.operation.present, recovered)
	data := render(ctx, func() graphql.Marshaler {
		return &object{s.root, []graphql.Marshaler{changed.marshal(ctx)}}
	})
	return newAnswer(data, graphql.GetErrors(ctx))
}
