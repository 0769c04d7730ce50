package graph

import (
	"context"
	"fmt"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"hongbao/internal/apierr"
)

// mutations is how far a request's mutations have come. They run one after another.
type mutations struct {
	started, applied int
	failed           bool
}

// resolving reports whether a mutation is being carried out.
func (m *mutations) resolving() bool { return m.started > m.applied }

// answering reports whether a mutation has been carried out, and its selection is being answered.
func (m *mutations) answering() bool { return m.started > 0 && m.started == m.applied }

// mutate runs the mutations in order, up to the first that fails.
func (o *Operation) mutate(ctx context.Context) (data []byte, errs gqlerror.List) {
	// A lone mutation's own arguments are read before it runs in any case.
	if o.plan.nestedArguments || o.plan.rootFields > 1 {
		if errs := o.checkArguments(ctx); len(errs) > 0 {
			return nil, errs
		}
	}
	o.context.RootResolverMiddleware = o.resolveMutation
	data, errs = o.execute(ctx)
	if o.mutations.failed && o.mutations.applied > 0 {
		o.nameApplied(errs)
	}
	return data, errs
}

func (o *Operation) resolveMutation(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	if o.mutations.failed {
		return graphql.Null
	}
	o.mutations.started++
	o.errors.Store(0) // the one that fails must have room for its error
	result := next(ctx)
	o.mutations.failed = result == graphql.Null // no mutation's type is nullable
	return result
}

// nameApplied tells of the mutations that took effect, since `data` is null and cannot.
func (o *Operation) nameApplied(errs gqlerror.List) {
	var names []string
	for _, field := range graphql.CollectFields(o.context, o.context.Operation.SelectionSet, mutationImplementors) {
		if field.Name != "__typename" {
			names = append(names, field.Alias)
		}
	}
	last := ast.PathName(names[o.mutations.started-1])
	for _, err := range errs {
		if len(err.Path) == 0 || err.Path[0] == last {
			err.Extensions["applied"] = names[:o.mutations.applied]
		}
	}
}

// afterCommit turns an error in a mutation's selection into one that means "repeat". Any other would
// say that nothing has changed.
func afterCommit(err error) error {
	switch apierr.CodeOf(err) {
	case apierr.Unavailable:
		return err
	case apierr.RateLimited:
		return apierr.ErrUnavailable
	default:
		return fmt.Errorf("answering a mutation that took effect: %s", err.Error())
	}
}
