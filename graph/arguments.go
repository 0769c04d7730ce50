package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"hongbao/internal/paging"
	"hongbao/internal/service"
)

// checkArguments finds whatever would refuse the mutations' arguments or their selections, and runs
// nothing. It lets the generated code read the arguments, but calls no resolver.
func (o *Operation) checkArguments(ctx context.Context) gqlerror.List {
	resolve := o.context.ResolverMiddleware
	defer func() { o.context.ResolverMiddleware = resolve }()
	o.context.ResolverMiddleware = func(ctx context.Context, _ graphql.Resolver) (any, error) {
		o.checkSelection(ctx, graphql.GetFieldContext(ctx))
		return graphql.Null, nil
	}
	_, errs := o.execute(ctx)
	return errs
}

func (o *Operation) checkSelection(ctx context.Context, parent *graphql.FieldContext) {
	if len(parent.Field.Selections) == 0 {
		return
	}
	owner := o.executor.schema.Types[parent.Field.Definition.Type.Name()]
	for _, selected := range graphql.CollectFields(o.context, parent.Field.Selections, append([]string{owner.Name}, owner.Interfaces...)) {
		field, err := parent.Child(ctx, selected)
		if err != nil {
			continue // it is __typename, or Child has reported an argument that cannot be read
		}
		ctx := graphql.WithFieldContext(ctx, field)
		if err := selectedArguments(field).Check(ctx); err != nil {
			graphql.AddError(ctx, graphql.AddFieldLocationToError(ctx, err))
		}
		o.checkSelection(ctx, field)
	}
}

// selectedArguments picks out a field's arguments by their names, which mean the same in every field.
func selectedArguments(field *graphql.FieldContext) (a service.Arguments) {
	a.UserID, a.ForUser = field.Args["userId"].(*string)
	a.Period, _ = field.Args["period"].(*paging.Period)
	a.Paging.First, _ = field.Args["first"].(*int)
	a.Paging.After, _ = field.Args["after"].(*string)
	a.Listing = pagedBy[field.Object+"."+field.Field.Name]
	return a
}
