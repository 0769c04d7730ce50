package graph

import (
	"context"
	"errors"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"hongbao/internal/paging"
	"hongbao/internal/service"
)

// argumentReader turns a field's arguments, in place, into the types that its resolver takes.
type argumentReader func(context.Context, *Operation, map[string]any) error

// readArguments fills a field's context, or reports the argument that cannot be read.
func (o *Operation) readArguments(ctx context.Context, field *selectedField, into *graphql.FieldContext) (ok bool) {
	if field.readArguments == nil {
		return true
	}
	defer reportPanic(ctx)
	into.Args = field.ArgumentMap(o.variables)
	err := field.readArguments(ctx, o, into.Args)
	graphql.AddError(ctx, err)
	return err == nil
}

func readArgument[T any](ctx context.Context, arguments map[string]any, name string, unmarshal func(context.Context, any) (T, error)) (err error) {
	var typed T
	if value, isGiven := arguments[name]; isGiven {
		typed, err = unmarshal(ctx, value)
	}
	arguments[name] = typed
	return inArgument(name, err)
}

func fieldOr(object map[string]any, name string, byDefault any) any {
	if value, isGiven := object[name]; isGiven {
		return value
	}
	return byDefault
}

// argumentError names the variable, the argument or the field of an input, that cannot be read.
type argumentError struct {
	error
	name string
}

func (e *argumentError) Unwrap() error { return e.error }

// inArgument keeps the innermost name.
func inArgument(name string, err error) error {
	if _, named := errors.AsType[*argumentError](err); err == nil || named {
		return err
	}
	return &argumentError{err, name}
}

// checkArguments finds whatever would refuse the mutations' arguments or their selections, and runs nothing.
func (o *Operation) checkArguments(ctx context.Context) gqlerror.List {
	ctx = graphql.WithResponseContext(ctx, o.present, recovered)
	o.checkSelection(ctx, o.rootSelection())
	return graphql.GetErrors(ctx)
}

func (o *Operation) checkSelection(ctx context.Context, s *selection) {
	for i := range s.fields {
		field := &s.fields[i]
		if field.direct {
			continue
		}
		ctx, fc := field.enter(ctx)
		if !o.readArguments(ctx, field, fc) {
			continue
		}
		if !field.isMutation {
			reportFailure(ctx, selectedArguments(fc).Check(ctx))
		}
		if len(field.Selections) > 0 {
			o.checkSelection(ctx, o.collect(field.Selections, field.Definition.Type.Name()))
		}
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
