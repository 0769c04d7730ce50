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
	next      stream
	failure   Answer // the only push, where next is nil
}

// Subscribe begins a subscription that lasts until the context ends. Pass its error to Refuse.
func (o *Operation) Subscribe(ctx context.Context) (s *Subscription, err error) {
	onOwnStack(func() { s, err = o.subscribe(ctx) })
	return s, err
}

// onOwnStack runs work on a goroutine that ends with it. A stack stays as large as it has grown, and a
// subscription's goroutine lasts for hours.
func onOwnStack(work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	<-done
}

func (o *Operation) subscribe(ctx context.Context) (*Subscription, error) {
	variables, err := json.Marshal(o.context.Variables)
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
	ctx = graphql.WithResponseContext(graphql.WithOperationContext(ctx, &o.context), o.present, recovered)
	func() {
		defer reportPanic(ctx)
		s.next = o.execution.openSubscription(ctx, &s.root.fields[0])
	}()
	s.failure = newAnswer(nil, graphql.GetErrors(ctx))
	return s, nil
}

// Each gives every push to send, which returns once it is written, and returns when the subscription is
// complete or the context ends. Pass its error to Refuse.
//
// send is called on another goroutine, one push at a time. It must not change the answer, which others share.
func (s *Subscription) Each(ctx context.Context, send func(Answer)) (err error) {
	if s.next == nil {
		send(s.failure)
		return nil
	}
	for err == nil {
		changed := s.next(ctx)
		if changed == nil || ctx.Err() != nil {
			return nil
		}
		onOwnStack(func() { err = s.push(ctx, changed, send) })
	}
	return err
}

func (s *Subscription) push(ctx context.Context, changed *change, send func(Answer)) error {
	o := s.operation
	if err := o.usage.StartPush(ctx, o.most); err != nil {
		return err
	}
	answer := o.executor.pushes.share(graphql.WithOperationContext(ctx, &o.context), s.audience, changed, s.build)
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
