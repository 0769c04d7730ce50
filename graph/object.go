package graph

import (
	"bytes"
	"context"
	"io"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// root is the object that has an operation's root fields.
type root struct{}

// fieldOf answers one field of an object. It recovers from a panic in any that is not direct.
type fieldOf[Object any] func(context.Context, *Operation, *selectedField, Object) graphql.Marshaler

// marshalObject answers an object's fields. It is null if one of them is that may not be. Resolvers wait side by
// side, so that they can share a batch.
func marshalObject[Object any](ctx context.Context, o *Operation, s *selection, of Object, answer fieldOf[Object]) graphql.Marshaler {
	o.fields.Add(s.direct)
	out := &object{s, make([]graphql.Marshaler, len(s.fields))}
	var others *sync.WaitGroup
	first := -1 // of the fields with a resolver, which needs no goroutine
	for i := range s.fields {
		switch field := &s.fields[i]; {
		case !field.facts.resolved || field.isMutation:
			out.values[i] = answer(ctx, o, field, of)
		case first < 0:
			first = i
		default:
			if others == nil {
				others = new(sync.WaitGroup)
				defer others.Wait() // also after a panic
			}
			others.Go(func() { out.values[i] = answer(ctx, o, field, of) })
		}
	}
	if first >= 0 {
		out.values[first] = answer(ctx, o, &s.fields[first], of)
	}
	if others != nil {
		others.Wait()
	}
	for i, value := range out.values {
		if value == graphql.Null && s.fields[i].nonNull {
			return graphql.Null
		}
	}
	return out
}

// marshalList answers a list's items: side by side if they may wait for something, and otherwise in turn.
func (o *Operation) marshalList(ctx context.Context, set ast.SelectionSet, length int, item func(context.Context, int) graphql.Marshaler) graphql.Array {
	if !o.executor.schema.allStored(set) {
		return graphql.MarshalSliceConcurrently(ctx, length, 0, false, item)
	}
	items := make(graphql.Array, length)
	for i := range items {
		items[i] = item(ctx, i)
	}
	return items
}

// object is the answer to a selection.
type object struct {
	*selection
	values []graphql.Marshaler
}

var openBrace, closeBrace = []byte("{"), []byte("}")

// MarshalGQL writes the object as JSON.
func (o *object) MarshalGQL(w io.Writer) {
	_, _ = w.Write(openBrace)
	for i, value := range o.values {
		key := o.fields[i].key
		if i == 0 {
			key = key[len(","):]
		}
		_, _ = w.Write(key)
		value.MarshalGQL(w)
	}
	_, _ = w.Write(closeBrace)
}

// render gives the JSON of what answer makes.
func render(ctx context.Context, answer func() graphql.Marshaler) (data []byte) {
	const usualBytes = 128
	data = []byte("null")
	defer func() {
		if cause := recover(); cause != nil {
			// Outside any field, the presenter would take it for a mistake in the request.
			graphql.AddError(graphql.WithFieldContext(ctx, new(graphql.FieldContext)), recovered(ctx, cause))
		}
	}()
	buffer := bytes.NewBuffer(make([]byte, 0, usualBytes))
	answer().MarshalGQL(buffer)
	return buffer.Bytes()
}
