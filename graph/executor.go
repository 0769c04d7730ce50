package graph

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"hongbao/internal/access"
	"hongbao/internal/cache"
	"hongbao/internal/metrics"
	"hongbao/internal/quota"
	"hongbao/internal/service"
)

const (
	maxDocumentCacheBytes  = 16 << 20
	maxPersistedCacheBytes = 4 << 20
)

// Executor checks and runs operations, whatever their transport. It stands in for gqlgen's own, which
// cannot keep a query's measure with it, bound its validation, or pause between a change and its push.
type Executor struct {
	schema    *schema
	generated *executableSchema
	documents *cache.Cache[string, *document]
	queries   persistedQueries
	persisted extension.AutomaticPersistedQuery
	pushes    sharedPushes
	presenter *presenter
	metrics   *metrics.Metrics
	running   atomic.Int64
}

// NewExecutor makes an executor.
func NewExecutor(s *service.Service, log *slog.Logger) *Executor {
	e := &Executor{schema: newSchema(parsedSchema), presenter: newPresenter(log, s.Metrics), metrics: s.Metrics, pushes: newSharedPushes()}
	e.generated = NewExecutableSchema(Config{Schema: e.schema.Schema, Resolvers: &resolver{s}}).(*executableSchema)
	e.documents = cache.New(cache.Options[string, *document]{
		Max: maxDocumentCacheBytes, Weigh: func(_ string, d *document) int { return d.bytes },
	})
	e.queries = newPersistedQueries()
	e.persisted.Cache = e.queries
	s.Metrics.TrackQueue("operations", func() int { return int(e.running.Load()) })
	return e
}

// ForgetQueries drops the texts that are remembered, in which values may be written, and the pushes.
func (e *Executor) ForgetQueries() {
	e.documents.Clear()
	e.queries.byHash.Clear()
	e.pushes.last.Clear()
}

// Request is the parameters that GraphQL over HTTP defines.
type Request struct {
	Query, OperationName  string
	Variables, Extensions map[string]any
	Arrived               time.Time
}

// Prepare checks a request of the context's caller, and gives the operation that is left to run. Pass its
// error to Refuse.
func (e *Executor) Prepare(ctx context.Context, usage *quota.Usage, request Request) (*Operation, error) {
	o := &Operation{executor: e, usage: usage, arrived: request.Arrived}
	text, err := e.queryText(ctx, request)
	if err != nil {
		return nil, err
	}
	if o.document, err = e.document(ctx, usage, text); err != nil {
		return nil, err
	}
	definition := o.document.Operations.ForName(request.OperationName)
	if definition == nil {
		return nil, gqlerror.Errorf("operation %s not found", request.OperationName)
	}
	o.plan = o.document.plans[definition]
	if _, noToken := access.CallerOf(ctx); noToken != nil && o.plan.rootFields > 0 {
		return nil, noToken
	}
	variables, err := e.schema.coerceVariables(definition, o.plan, request.Variables)
	if err != nil {
		return nil, err
	}
	o.bind(definition, variables)
	return o, usage.Allow(request.Arrived, quota.Operation{
		Demand: o.most, RootFields: o.plan.rootFields, Mutation: o.Kind() == ast.Mutation, Subscription: o.Kind() == ast.Subscription,
	})
}

// queryText follows Apollo's protocol for persisted queries.
func (e *Executor) queryText(ctx context.Context, request Request) (string, error) {
	if request.Extensions == nil {
		return request.Query, nil
	}
	params := &graphql.RawParams{Query: request.Query, Extensions: request.Extensions}
	if err := e.persisted.MutateOperationParameters(graphql.WithOperationContext(ctx, new(graphql.OperationContext)), params); err != nil {
		return "", err
	}
	return params.Query, nil
}

func (e *Executor) document(ctx context.Context, usage *quota.Usage, text string) (*document, error) {
	if known, cached := e.documents.Get(text); cached {
		return known, nil
	}
	var parsed *document
	var invalid error
	if err := usage.Validate(ctx, len(text), func() { parsed, invalid = e.schema.parse(text) }); err != nil {
		return nil, err
	}
	if invalid == nil {
		e.documents.Set(parsed.text, parsed)
	}
	return parsed, invalid
}
