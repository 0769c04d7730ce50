package graph

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/99designs/gqlgen/graphql"
)

// Subscription is a subscription that has begun, or that its resolver has refused.
type Subscription struct {
	operation *Operation
	audience  audience
	stream    stream
	// next takes the change that has been offered, and gives what will build its push.
	next    func(context.Context) graphql.Marshaler
	failure Answer // the only push, where next is nil
}

// Subscribe begins a subscription that lasts until the context ends. Pass its error to Refuse.
func (o *Operation) Subscribe(ctx context.Context) (*Subscription, error) {
	variables, err := json.Marshal(o.context.Variables)
	if err != nil {
		return nil, err
	}
	if err := o.usage.Subscribe(ctx, o.document.bytes+len(variables)); err != nil {
		return nil, err
	}
	s := &Subscription{operation: o, audience: audienceOf(o, variables)}
	ctx = s.withResponse(withOpening(ctx, &s.stream))
	func() {
		defer reportPanic(ctx)
		s.next = newExecutionContext(o.context, o.executor.generated, nil)._Subscription(ctx, o.context.Operation.SelectionSet)
	}()
	s.failure = newAnswer(nil, graphql.GetErrors(ctx))
	return s, nil
}

func (s *Subscription) withResponse(ctx context.Context) context.Context {
	return graphql.WithResponseContext(graphql.WithOperationContext(ctx, s.operation.context), s.operation.present, recovered)
}

// Follow has send called with every push, one at a time, and then done, once the subscription is complete or
// its context has ended. It waits for neither, so an idle subscription needs no goroutine.
//
// send returns once the push is written, and must not change it: others share it. Pass done's error to Refuse.
func (s *Subscription) Follow(ctx context.Context, send func(Answer), done func(error)) {
	if s.next == nil {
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

func (s *Subscription) push(ctx context.Context, changed *change, send func(Answer)) (err error) {
	defer func() { // on a feed's goroutine nothing else would
		if cause := recover(); cause != nil {
			err = recovered(ctx, cause)
		}
	}()
	o := s.operation
	if err := o.usage.StartPush(ctx, o.most); err != nil {
		return err
	}
	answer := o.executor.pushes.share(ctx, s.audience, changed, s.build)
	if err := o.usage.FinishPush(ctx, o.used(answer)); err != nil {
		return err
	}
	if ctx.Err() == nil { // or the client has moved on, and may have used the id again
		send(answer)
	}
	o.usage.Pushed()
	return nil
}

// build resolves a push's fields. Each has a buffer of its own, so an idle subscription keeps none.
func (s *Subscription) build(observed *observedContext, changed *change) Answer {
	ctx := s.withResponse(observed)
	changed.offer()
	push := s.next(ctx)
	if push == nil { // the context has ended, so nothing is sent
		return Answer{}
	}
	observed.used.Store(false) // so far only by gqlgen, to wait for the change
	data := []byte("null")
	func() {
		defer reportPanic(ctx)
		var buffer bytes.Buffer
		push.MarshalGQL(&buffer)
		data = buffer.Bytes()
	}()
	return newAnswer(data, graphql.GetErrors(ctx))
}
