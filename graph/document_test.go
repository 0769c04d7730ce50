package graph

import (
	"errors"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"hongbao/internal/apierr"
	"hongbao/internal/quota"
)

func demandOf(t *testing.T, query string, variables map[string]any) quota.Demand {
	d, err := served.parse(query)
	require.NoError(t, err)
	return d.plans[d.Operations[0]].estimate.demand(variables)
}

func TestAVariableMeasuresAsItsValueWould(t *testing.T) {
	const winners = `{ nodes { userId } pageInfo { endCursor } }`
	const open = `query($ids: [ID!]!, $n: Int) { nodes(ids: $ids) { ...P } } fragment P on Packet { records(first: $n) ` + winners + ` }`
	for literal, variables := range map[string]map[string]any{
		`(first: 500)`: {"n": int64(500)}, `(first: null)`: {"n": nil}, ``: {}, `(first: 1001)`: {"n": int64(1001)},
	} {
		variables["ids"] = []any{"a", "b", "c"}
		written := `{ nodes(ids: ["a", "b", "c"]) { ... on Packet { records` + literal + winners + ` } } }`
		want, got := demandOf(t, written, nil), demandOf(t, open, variables)
		assert.InDelta(t, want.Input, got.Input, 3*valueOverhead, literal)
		got.Input = want.Input
		assert.Equal(t, want, got, literal)
	}
}

func TestAPageMultipliesItsItemsAlone(t *testing.T) {
	d := demandOf(t, `{ packets(first: 10) { nodes { greeting myStatus } pageInfo { endCursor } } }`, nil)
	assert.Equal(t, quota.Demand{Fields: 4 + 10*3, Items: 1 + 10*2, Listings: 1, Bytes: d.Bytes, Input: valueOverhead + 2}, d)
	assert.InDelta(t, 10*3000, d.Bytes, 1000)
}

func TestAnArgumentCountsAtEachUse(t *testing.T) {
	long := strings.Repeat("x", 500_000)
	variables := map[string]any{"a": long, "ids": []string{long}}
	assert.InDelta(t, len(long), demandOf(t, `query($a: ID!) { nodes(ids: [$a]) { id } }`, variables).Input, 100)
	assert.InDelta(t, len(long), demandOf(t, `query($ids: [ID!]!) { nodes(ids: $ids) { id } }`, variables).Input, 100)
	for _, query := range []string{
		`query($a: ID!) { nodes(ids: [` + strings.Repeat("$a ", 100) + `]) { id } }`,
		`query($a: String) { packets(first: 100) { nodes { records(first: 1, after: $a) { __typename } } } }`,
		`{ packets(first: 100) { nodes { records(first: 1, after: "` + long + `") { __typename } } } }`,
	} {
		assert.Greater(t, demandOf(t, query, variables).Input, int64(quota.MaxInputBytes), query[:60])
	}
}

func TestValidationStopsAtAFewErrors(t *testing.T) {
	for _, query := range []string{"{" + strings.Repeat("a: now a: __typename ", 50) + "}", "{" + strings.Repeat("nonsense ", 100) + "}"} {
		_, err := served.parse(query)
		errs, _ := errors.AsType[gqlerror.List](err)
		assert.Len(t, errs, quota.MaxValidationErrors)
	}
}

// FuzzParse checks that a text within the limits is accepted exactly when gqlparser alone accepts it.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		introspection.Query,
		`query A($n: Int = 5, $s: Boolean!) { packets(first: $n, filter: {period: {since: "x"}}) { nodes { ...F @skip(if: $s) } } } fragment F on Packet { id }`,
		`mutation { grabPackets(inputs: [{packetId: 1}]) { packet { records(first: 99999999999999999999) { edges { cursor } } } } }`,
		`subscription { packetUpdated(id: "x") { ... { a: id a: version } } }`,
		`{ ...A nodes(ids: null) { ... on Nothing { id } } } fragment A on Query { ...A } fragment A on Query { now }`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := served.parse(text)
		if apierr.CodeOf(err) == apierr.LimitExceeded {
			return
		}
		plain, plainErr := parser.ParseQuery(&ast.Source{Input: text})
		valid := plainErr == nil && len(plain.Operations) > 0 && len(validator.ValidateWithRules(served.Schema, plain, nil)) == 0
		require.Equal(t, valid, err == nil, "%v", err)
		if !valid {
			return
		}
		for _, p := range d.plans {
			most := p.estimate.demand(map[string]any{"n": int64(1000)})
			require.Positive(t, most.Fields)
			require.Greater(t, most.Bytes, most.Fields)
		}
	})
}
