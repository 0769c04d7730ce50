package graph

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"go.opentelemetry.io/otel/trace"

	"hongbao/internal/apierr"
	"hongbao/internal/batch"
	"hongbao/internal/quota"
)

// Operation is a request that has passed its checks. Call Run, or for a subscription Subscribe, once.
type Operation struct {
	executor   *Executor
	usage      *quota.Usage
	arrived    time.Time
	document   *document
	plan       *plan
	definition *ast.OperationDefinition
	variables  map[string]any
	selections *selections
	most       quota.Demand

	// What the answer being built has taken so far.
	fields, items, listings, errors atomic.Int64

	mutations mutations
}

func (o *Operation) bind(definition *ast.OperationDefinition, variables map[string]any) {
	o.definition, o.variables, o.selections = definition, variables, &o.plan.selections
	if len(o.plan.conditions) > 0 {
		o.selections = new(selections)
	}
	o.most = o.plan.estimate.demand(variables)
}

func (o *Operation) rootSelection() *selection {
	return o.collect(o.definition.SelectionSet, o.plan.root.Name)
}

type operationKey struct{}

func (o *Operation) within(ctx context.Context) context.Context {
	return context.WithValue(ctx, operationKey{}, o)
}

// arrivalOf is when the request came that a resolver works for.
func arrivalOf(ctx context.Context) time.Time { return ctx.Value(operationKey{}).(*Operation).arrived }

// Kind is query, mutation or subscription.
func (o *Operation) Kind() ast.Operation { return o.definition.Operation }

// Run runs a query or a mutation to its end.
func (o *Operation) Run(ctx context.Context) Answer {
	// A caller who hangs up does not stop the work, so there is nothing to watch for.
	ctx = context.WithoutCancel(ctx)
	bounded, cancel := batch.Bound(ctx)
	defer cancel()
	if err := o.usage.Start(bounded, o.most); err != nil {
		return o.refuse(err)
	}
	o.executor.running.Add(1)
	defer o.executor.running.Add(-1)
	if span := trace.SpanFromContext(ctx); span.IsRecording() {
		_, span = span.TracerProvider().Tracer("hongbao").Start(ctx, string(o.Kind())+" "+o.plan.firstField)
		defer span.End()
	}

	var answer Answer
	if bounded = o.within(bounded); o.Kind() == ast.Mutation {
		answer = newAnswer(o.mutate(bounded))
	} else {
		answer = newAnswer(o.execute(bounded, fieldOfQuery))
	}
	if err := o.usage.Finish(ctx, o.used(answer)); err != nil {
		answer = o.withoutRoom(err)
	}
	o.executor.metrics.OperationSeconds.WithLabelValues(o.plan.firstField).Observe(time.Since(o.arrived).Seconds())
	return answer
}

func (o *Operation) refuse(err error) Answer { return o.executor.Refuse(o.usage, err) }

// withoutRoom stands in for an answer that there is no room to keep until it is read.
func (o *Operation) withoutRoom(err error) Answer {
	if o.mutations.applied == 0 {
		return o.refuse(err)
	}
	errs := gqlerror.List{o.executor.presenter.present(context.Background(), apierr.ErrUnavailable)}
	o.nameApplied(errs)
	return newAnswer([]byte("null"), errs)
}

// execute answers the root fields.
func (o *Operation) execute(ctx context.Context, answer fieldOf[root]) (data []byte, errs gqlerror.List) {
	ctx = graphql.WithResponseContext(ctx, o.present, recovered)
	data = render(ctx, func() graphql.Marshaler { return marshalObject(ctx, o, o.rootSelection(), root{}, answer) })
	return data, graphql.GetErrors(ctx)
}

// present words a field's error, or drops it once the answer has enough of them.
func (o *Operation) present(ctx context.Context, err error) *gqlerror.Error {
	const fieldsPerError = 3
	o.fields.Add(fieldsPerError)
	// A mutation's own errors are its outcome, such as one for each grab of a batch.
	if !o.mutations.resolving() && o.errors.Add(1) > quota.MaxErrors {
		return nil
	}
	if o.mutations.answering() {
		err = afterCommit(err)
	}
	return o.executor.presenter.present(ctx, err)
}

// used is what an answer took. It starts the count again, for a subscription's next.
func (o *Operation) used(answer Answer) quota.Demand {
	o.errors.Store(0)
	return quota.Demand{
		Fields: o.fields.Swap(0), Items: o.items.Swap(0), Listings: o.listings.Swap(0), Bytes: int64(len(answer.Data) + len(answer.Errors)),
		Input: o.most.Input,
	}
}
