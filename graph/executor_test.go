package graph

import (
	"context"
	"encoding/json"
	"log/slog"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/internal/access"
	"hongbao/internal/apierr"
	"hongbao/internal/metrics"
	"hongbao/internal/quota"
	"hongbao/internal/service"
)

// newBareExecutor has no database behind it: a resolver that needs one panics, but for `viewer`.
func newBareExecutor() *Executor {
	e := NewExecutor(&service.Service{Metrics: metrics.New()}, slog.New(slog.DiscardHandler))
	e.generated.Resolvers = bareRoot{e.generated.Resolvers}
	return e
}

type (
	bareRoot  struct{ ResolverRoot }
	bareQuery struct{ QueryResolver }
)

func (r bareRoot) Query() QueryResolver { return bareQuery{r.ResolverRoot.Query()} }

func (bareQuery) Viewer(ctx context.Context) (*access.Caller, error) { return access.CallerOf(ctx) }

func decoded(t testing.TB, text string) (variables map[string]any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&variables))
	return variables
}

func prepare(t *testing.T, e *Executor, user, query, variables string) (context.Context, *Operation) {
	caller := &access.Caller{Subject: user}
	ctx, usage := access.WithCaller(t.Context(), caller, nil), quota.New(500, 1).Begin(caller)
	t.Cleanup(usage.End)
	o, err := e.Prepare(ctx, usage, Request{Query: query, Variables: decoded(t, variables), Arrived: time.Now()})
	require.NoError(t, err)
	return ctx, o
}

func run(t *testing.T, e *Executor, query, variables string) Answer {
	ctx, o := prepare(t, e, "ann", query, variables)
	return o.Run(ctx)
}

func TestEachRequestHasItsOwnConditions(t *testing.T) {
	const query = `query($a: Boolean!, $b: Boolean!) { viewer { id @skip(if: $a) ...R @include(if: $b) } } fragment R on Viewer { role }`
	e := newBareExecutor()
	for range runsBeforePooling + 1 {
		run(t, e, query, `{"a": false, "b": false}`)
	}
	for variables, want := range map[string]string{
		`{"a": false, "b": true}`: `{"id":"ann","role":"USER"}`, `{"a": true, "b": true}`: `{"role":"USER"}`,
		`{"a": false, "b": false}`: `{"id":"ann"}`, `{"a": true, "b": false}`: `{}`,
	} {
		assert.Equal(t, `{"viewer":`+want+`}`, string(run(t, e, query, variables).Data))
	}
}

func TestFieldsUnderOneNameAreMergedInTheOrderAsked(t *testing.T) {
	e := newBareExecutor()
	for range 2 * runsBeforePooling {
		answer := run(t, e, `{ v: viewer { role } __typename ... on Query { v: viewer { me: id role __typename } } viewer { id } }`, `{}`)
		assert.Equal(t, `{"v":{"role":"USER","me":"ann","__typename":"Viewer"},"__typename":"Query","viewer":{"id":"ann"}}`, string(answer.Data))
	}
}

func TestAPanicIsItsFieldsErrorAndNullsNoMoreThanItMust(t *testing.T) {
	answer := run(t, newBareExecutor(), `{ viewer { id } a: packet(id: "pk_01ARZ3NDEKTSV4RRFFQ69G5FAV") { id } }`, `{}`)
	assert.Equal(t, `{"viewer":{"id":"ann"},"a":null}`, string(answer.Data))
	assert.Equal(t, apierr.Internal, answer.Code)
	assert.Contains(t, string(answer.Errors), `"path":["a"]`)
	assert.NotContains(t, string(answer.Errors), "goroutine")

	assert.Equal(t, "null", string(run(t, newBareExecutor(), `{ viewer { id } now }`, `{}`).Data))
}

func TestIntrospectionTakesNoMoreThanItsEstimate(t *testing.T) {
	const members = `{ name description fields { name description args { name description } } inputFields { name description } enumValues { name description } }`
	queries := []string{introspection.Query, `{ __schema { queryType ` + members + ` } }`, `{ __schema { mutationType ` + members + ` } }`}
	for name := range served.Types {
		queries = append(queries, `{ __type(name: "`+name+`") `+members+` }`)
	}
	e := newBareExecutor()
	for _, query := range queries {
		ctx, o := prepare(t, e, "ann", query, `{}`)
		used := o.used(newAnswer(o.execute(graphql.WithOperationContext(ctx, o.context))))
		assert.Positive(t, used.Fields)
		assert.LessOrEqual(t, used.Fields, o.most.Fields, query)
		assert.LessOrEqual(t, used.Items, o.most.Items, query)
		assert.LessOrEqual(t, used.Bytes, o.most.Bytes, query)
	}
}

func TestAPanicOutsideAnyFieldIsNotShown(t *testing.T) {
	ctx, o := prepare(t, newBareExecutor(), "ann", `{ viewer { id } }`, `{}`)
	o.context.RootResolverMiddleware = func(context.Context, graphql.RootResolver) graphql.Marshaler { panic("a secret") }
	answer := o.Run(ctx)
	assert.Equal(t, apierr.Internal, answer.Code)
	assert.NotContains(t, string(answer.Errors), "secret")
}

func TestARequestSeesNothingOfTheOneWhoseContextItTakes(t *testing.T) {
	e := newBareExecutor()
	for i := range 2 * runsBeforePooling {
		user := "user-" + strconv.Itoa(i)
		ctx, o := prepare(t, e, user, `query($name: String!) { viewer { id } __type(name: $name) { name } }`, `{"name": "`+user+`"}`)
		assert.Equal(t, `{"viewer":{"id":"`+user+`"},"__type":null}`, string(o.Run(ctx).Data))
	}
}
