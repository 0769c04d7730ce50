package graph

import (
	"context"
	"reflect"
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

const runsBeforePooling = 100

// Operation is a request that has passed its checks. Call Run, or for a subscription Subscribe, once.
type Operation struct {
	executor *Executor
	usage    *quota.Usage
	arrived  time.Time
	document *document
	plan     *plan
	kind     ast.Operation
	context  *graphql.OperationContext
	pooled   bool // the context
	most     quota.Demand

	// What the answer being built has taken so far.
	fields, items, listings, errors atomic.Int64

	mutations mutations
}

func (o *Operation) bind(definition *ast.OperationDefinition, variables map[string]any) {
	// Conditions make the fields depend on the variables. A pool keeps its text from the collector, so only a common one has any.
	if o.pooled = len(o.plan.conditions) == 0 && o.plan.runs.Add(1) > runsBeforePooling; o.pooled {
		o.context, _ = o.plan.contexts.Get().(*graphql.OperationContext)
	}
	if o.context == nil {
		o.context = new(graphql.OperationContext)
	}
	o.context.Doc, o.context.Operation, o.context.Variables = o.document.QueryDocument, definition, variables
	o.context.RecoverFunc, o.context.Stats.OperationStart = recovered, o.arrived
	o.context.ResolverMiddleware, o.context.RootResolverMiddleware = o.resolveField, resolveRoot
	o.kind, o.most = definition.Operation, o.plan.estimate.demand(variables)
}

// unbind leaves the collected fields to a later request.
func (o *Operation) unbind() {
	if o.pooled {
		o.context.Variables, o.context.ResolverMiddleware, o.context.RootResolverMiddleware = nil, nil, nil
		o.plan.contexts.Put(o.context)
	}
	o.context = nil
}

func resolveRoot(ctx context.Context, next graphql.RootResolver) graphql.Marshaler { return next(ctx) }

// Kind is query, mutation or subscription.
func (o *Operation) Kind() ast.Operation { return o.kind }

// Run runs a query or a mutation to its end.
func (o *Operation) Run(ctx context.Context) Answer {
	defer o.unbind()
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
	if bounded = graphql.WithOperationContext(bounded, o.context); o.Kind() == ast.Mutation {
		answer = newAnswer(o.mutate(bounded))
	} else {
		answer = newAnswer(o.execute(bounded))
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

// execute runs the generated code.
func (o *Operation) execute(ctx context.Context) (data []byte, errs gqlerror.List) {
	ctx = graphql.WithResponseContext(ctx, o.present, recovered)
	func() {
		defer reportPanic(ctx)
		data = o.executor.generated.Exec(ctx)(ctx).Data
	}()
	return data, graphql.GetErrors(ctx)
}

// reportPanic is deferred around the generated code, which recovers only inside fields.
func reportPanic(ctx context.Context) {
	if cause := recover(); cause != nil {
		// Outside any field, the presenter would take it for a mistake in the request, and show it.
		graphql.AddError(graphql.WithFieldContext(ctx, new(graphql.FieldContext)), recovered(ctx, cause))
	}
}

// arrivalOf is when the request came that a resolver works for.
func arrivalOf(ctx context.Context) time.Time {
	keepUnshared(ctx)
	return graphql.GetOperationContext(ctx).Stats.OperationStart
}

// resolveField counts what each field takes, and runs a listing within the caller's share of the database.
func (o *Operation) resolveField(ctx context.Context, next graphql.Resolver) (result any, err error) {
	field := graphql.GetFieldContext(ctx)
	o.fields.Add(1)
	if field.IsResolver {
		o.items.Add(1)
	}
	if field.IsResolver && o.most.Listings > 0 && o.executor.schema.facts[field.Field.Definition].listing {
		result, err = o.resolveListing(ctx, next)
	} else {
		result, err = next(ctx)
	}
	if err != nil {
		return nil, err
	}

	if page, isPage := result.(interface{ Len() int }); isPage {
		o.fields.Add(int64(page.Len()))
	} else if field.Field.Definition.Type.Elem != nil && result != nil {
		o.items.Add(int64(reflect.ValueOf(result).Len()))
	}
	if field.Object == "Mutation" {
		o.mutations.applied++
	}
	return result, nil
}

func (o *Operation) resolveListing(ctx context.Context, next graphql.Resolver) (result any, err error) {
	o.listings.Add(1)
	if refusal := o.usage.Listing(ctx, func() { result, err = next(ctx) }); refusal != nil {
		return nil, refusal
	}
	return result, err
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
